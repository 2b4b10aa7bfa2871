"""Blends chosen curves of a take back to those of an earlier state of it, which has the same frames."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mocap_studio.maths import Array, quaternions
from mocap_studio.maths.keys.hermite import Keys
from mocap_studio.maths.keys.key_fitting import fit_keys
from mocap_studio.maths.spans import runs
from mocap_studio.model import layer_evaluation, tracks
from mocap_studio.model.channels import MASKS, POSITIONS
from mocap_studio.model.layers import Layer
from mocap_studio.model.markers import marker_filled, marker_positions, with_markers
from mocap_studio.model.offset_transfer import OFFSET_TOLERANCE
from mocap_studio.model.offsets import NO_OFFSET, key_times
from mocap_studio.model.skeleton import ROTATIONS, Channel, rotation_kinds
from mocap_studio.model.take import Take
from mocap_studio.progress import Progress, counted, silent


def restored(
    take: Take, earlier: Take, channels: Sequence[Channel], weights: Array, progress: Progress = silent
) -> Take:
    """weights: for every frame, how much of the earlier state it gets. Curves that it lacks stay."""
    if not len(touched := np.flatnonzero(weights)):
        return take
    frames = slice(int(touched[0]), int(touched[-1]) + 1)
    kinds: dict[str, set[str]] = {}
    for channel in channels:
        kinds.setdefault(channel.target, set()).add(channel.kind)
    joints = [name for name in kinds if name in take.skeleton.indices and name in earlier.skeleton.indices]
    curves = dict[Channel, Array]()
    for name in counted(joints, progress):
        curves |= _joint_curves(take, earlier, name, kinds[name], frames, weights[frames])
    for channel in channels:
        if channel.kind not in (*POSITIONS, *MASKS) and channel in take.non_joint_curves and channel in earlier.curves:
            curves[channel] = _mixed(take.curves[channel], earlier.curves[channel], weights)
    edited = take.with_curves(curves)
    if (weights == 1).all():
        own = (c for c in curves if c in earlier.keys and np.array_equal(edited.samples(c), earlier.curves[c]))
        edited = edited.with_keys({channel: earlier.keys[channel] for channel in own})
    markers = [name for name in take.markers if name in earlier.markers and kinds.get(name, set()) & {*POSITIONS}]
    edited = _with_markers(edited, earlier, markers, weights)
    return _with_layers(take, edited, earlier, {name: kinds[name] for name in joints}, frames, weights[frames])


def _mixed(now: Array, then: Array, weights: Array) -> Array:
    """Exact at either end. A gap is in or out, never half."""
    either = np.where(weights >= 0.5, then, now)
    mixed = now + (then - now) * weights
    return np.where(np.isnan(mixed) | (weights == 1) | (weights == 0), either, mixed)


def _joint_curves(
    take: Take, earlier: Take, name: str, kinds: set[str], frames: slice, weights: Array
) -> dict[Channel, Array]:
    joint, was = take.skeleton.index(name), earlier.skeleton.index(name)
    order, curves = take.skeleton[joint].order, {}
    plain = kinds.difference(ROTATIONS).intersection(take.skeleton[joint].channels)
    if order == earlier.skeleton[was].order and len(weights) == take.frames and (weights == 1).all():
        plain |= kinds.intersection(ROTATIONS)  # the very numbers, flips and all
    for channel in (Channel(name, kind) for kind in plain):
        curves[channel] = take.samples(channel).copy()
        curves[channel][frames] = _mixed(curves[channel][frames], earlier.samples(channel)[frames], weights)
    turns = [Channel(name, kind) for kind in rotation_kinds(order) if kind in kinds - plain]
    differing = np.flatnonzero(np.any([take.samples(c)[frames] != earlier.samples(c)[frames] for c in turns], axis=0))
    if not len(differing):
        return curves
    if order == earlier.skeleton[was].order:  # an edit is mostly short, however long the range
        first, stop = int(differing[0]), int(differing[-1]) + 1
        frames, weights = slice(frames.start + first, frames.start + stop), weights[first:stop]
    wanted = tracks.rotations(earlier, was, frames)
    if len(turns) == len(ROTATIONS):
        wanted = quaternions.slerp(tracks.rotations(take, joint, frames), wanted, weights)
        return curves | tracks.rotation_curves(take, joint, wanted, frames.start)
    whole = tracks.rotation_curves(take, joint, wanted, frames.start)
    for channel in filter(whole.__contains__, turns):
        curves[channel] = take.samples(channel).copy()
        curves[channel][frames] = _mixed(curves[channel][frames], whole[channel][frames], weights)
    return curves


def _with_markers(take: Take, earlier: Take, names: Sequence[str], weights: Array) -> Take:
    if not names:
        return take
    now, then = (marker_positions(one, names=names) for one in (take, earlier))
    filled = np.where(weights >= 0.5, *(marker_filled(one, names=names) for one in (earlier, take)))
    mixed = _mixed(now, then, weights)
    return take if np.array_equal(mixed, now, equal_nan=True) else with_markers(take, names, mixed, filled)


def _with_layers(
    before: Take, edited: Take, earlier: Take, kinds: dict[str, set[str]], frames: slice, weights: Array
) -> Take:
    """Layer by layer from the bottom, what plays so far is blended with what played so far then."""
    layers, names = list(edited.layers), set[str]()
    for layer in before.playing:
        names.add(layer.name)
        if layer.chains:
            layers[layers.index(layer)] = _with_offsets(before, layer, earlier, kinds, frames, weights)
            continue
        now, then, lower = (
            replace(one, layers=tuple(replace(own, solo=False) for own in stack if own.name in names))
            for one, stack in ((before, before.playing), (earlier, earlier.playing), (edited, layers))
        )
        turned, moved = {}, {}
        for name in layer.joints & kinds.keys():
            joint, was = before.skeleton.index(name), earlier.skeleton.index(name)
            if Channel(name, "rx") in layer.curves and not kinds[name].isdisjoint(ROTATIONS):
                ends = (layer_evaluation.local_rotations(*side, frames) for side in ((now, joint), (then, was)))
                turned[joint] = quaternions.slerp(next(ends), next(ends), weights)
            if Channel(name, "tx") in layer.curves and any(kind[0] == "t" for kind in kinds[name]):
                ends = (layer_evaluation.local_translations(*side, frames) for side in ((now, joint), (then, was)))
                moved[joint] = _mixed(next(ends), next(ends), weights)
        posed = layer_evaluation.posed(lower, turned, moved, frames.start, layer.name)
        if posed is not lower:
            layers[layers.index(layer)] = replace(posed.layer(layer.name), solo=layer.solo)
    return edited if tuple(layers) == edited.layers else replace(edited, layers=tuple(layers))


def _with_offsets(
    take: Take, layer: Layer, earlier: Take, kinds: dict[str, set[str]], frames: slice, weights: Array
) -> Layer:
    """An offset turns its whole limb, so it goes back with any joint of that."""
    was = next((own for own in earlier.playing if own.name == layer.name), Layer(""))
    for chain in layer.solved:
        if all(kinds.get(name, set()).isdisjoint(ROTATIONS) for name in chain.joints):
            continue
        now = layer.offset_keys(chain)
        then = was.offset_keys(chain) if was.chain(chain.end) else [Keys.constant(0.0)] * 3
        played, past = (np.array([keys.sampled(take.frames) for keys in curves]) for curves in (now, then))
        wanted = played.copy()
        wanted[:, frames] = _mixed(played[:, frames], past[:, frames], weights)
        if np.array_equal(wanted, past) and not np.array_equal(wanted, played):
            layer = layer.with_offset(chain, then)
        elif len(changed := np.flatnonzero(np.abs(wanted - played).max(axis=0) > NO_OFFSET)):
            first, stop = max(changed[0] - 1, 0), changed[-1] + 2
            whole = np.array(runs(weights == 1)).ravel() + frames.start
            pins = np.r_[key_times(now), whole] - first
            pieces = fit_keys(wanted[:, first:stop], OFFSET_TOLERANCE / 5 / take.space.cm_per_unit, pins)
            spliced = (keys.spliced(replace(new, times=new.times + first)) for keys, new in zip(now, pieces))
            layer = layer.with_offset(chain, [keys.without_idle_ends() for keys in spliced])
    return layer

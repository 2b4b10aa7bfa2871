"""The layers of a sequence on its new render: each key stays with its moment of its clip."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from mocap_studio.algorithms.root_motion.root_joints import yaw_turns
from mocap_studio.algorithms.root_motion.trajectory import bearings, facing
from mocap_studio.maths import Array, quaternions
from mocap_studio.maths.keys.hermite import Keys
from mocap_studio.maths.spans import ease
from mocap_studio.model.layer_evaluation import FIT_TOLERANCE
from mocap_studio.model.layers import Layer
from mocap_studio.model.offset_transfer import OFFSET_TOLERANCE, or_fitted
from mocap_studio.model.offsets import OFFSETS, combined, key_times
from mocap_studio.model.skeleton import Channel
from mocap_studio.model.take import Take
from mocap_studio.wording import listed

_EASE_SECONDS = 0.2
"""On each side of a place where a correction is cut off."""
_JUMP_FRAMES = 12
"""More than the fastest clip skips."""
_HEADING_FRAMES = 30
_SHAPE_SHARE = 0.02
"""Of an offset's size. Its few keys matter more than its exact shape, where a transition retimes it."""
_NONE = 1e-9


class _Carry:
    def __init__(self, old: Take, new: Take, sources: Array) -> None:
        self._old, self._new, self._sources = old, new, sources
        self._known = np.flatnonzero(np.isfinite(sources))
        steps = np.diff(sources[self._known])
        broken = np.flatnonzero((np.diff(self._known) > 1) | (steps < 0) | (steps > _JUMP_FRAMES)) + 1
        self._pieces = [self._known[a:b] for a, b in pairwise([0, *broken, len(self._known)])]
        self._nearest = np.interp(np.arange(new.frames), self._known, np.arange(len(self._known))).round().astype(int)
        self._plays = np.zeros(old.frames, bool)
        for piece in self._pieces:
            self._plays[round(sources[piece[0]]) : round(sources[piece[-1]]) + 1] = True

    def loses(self, curves: Sequence[Keys]) -> bool:
        """Whether the frame on which they do most no longer plays."""
        sizes = np.abs([keys.sampled(self._old.frames) for keys in curves]).max(axis=0)
        return bool(sizes[self._plays].max(initial=0) < 0.95 * sizes.max())

    def turns(self, clips: Array) -> Array:
        """(3, 3, frames): how far each frame's clip has turned on the floor. clips: its number on each frame."""
        yaws = np.zeros(self._new.frames)
        for piece in self._pieces:
            for own in np.split(piece, np.flatnonzero(np.diff(clips[piece])) + 1):
                frames = own[:: 1 + len(own) // _HEADING_FRAMES]
                pairs = ((self._old, self._sources[frames].round().astype(int)), (self._new, frames))
                was, now = (bearings(take.space, facing(replace(take, layers=()), at)) for take, at in pairs)
                yaws[own] = np.median(np.unwrap(now - was))
        turns = yaw_turns(self._new.space, yaws[self._known][self._nearest])
        return np.stack([quaternions.rotate(turns, axis[:, None]) for axis in np.eye(3)], axis=1)

    def curves(self, curves: Sequence[Keys], tolerance: float, turns: Array | None = None) -> Sequence[Keys]:
        """A correction that is zero somewhere is zero on new frames; one that never is holds there."""
        if turns is None and all(len(keys) == 1 for keys in curves):
            return curves
        wanted = np.array([keys.at(self._sources[self._known][self._nearest]) for keys in curves])
        if np.abs([keys.sampled(self._old.frames) for keys in curves]).max(axis=0).min() < _NONE:
            wanted[:, np.isnan(self._sources)] = 0
        moved = [self._moved(keys) for keys in curves]
        if turns is not None:
            wanted = np.einsum("ijf,jf->if", turns, wanted)
            moved = combined(moved, turns[..., key_times(moved).round().astype(int)])
        return or_fitted(moved, self._eased(wanted, turns), tolerance)

    def _moved(self, keys: Keys) -> Keys:
        columns = []
        for piece in self._pieces:
            sources = self._sources[piece]
            own = (keys.times >= sources[0]) & (keys.times <= sources[-1])
            times = np.interp(keys.times[own], sources, piece)
            pace = np.interp(times, piece, np.gradient(sources)) if len(piece) > 1 else 1
            slopes = keys.arriving[own] * pace, keys.leaving[own] * pace
            columns.append((times.round(), keys.values[own], keys.modes[own], *slopes))
        table = [np.concatenate(column) for column in zip(*columns)]
        return Keys.of(*table) if len(table[0]) else Keys.constant(0.0)

    def _eased(self, values: Array, turns: Array | None) -> Array:
        """Each side of a cut makes up half of the jump, so that no pop is left there."""
        cuts = {edge for piece in self._pieces for edge in (piece[0], piece[-1] + 1)}
        cuts.update(np.flatnonzero(np.diff(self._nearest) * np.isnan(self._sources[1:])) + 1)
        cuts.update(() if turns is None else np.flatnonzero(np.abs(np.diff(turns)).max(axis=(0, 1)) > _NONE) + 1)
        eased, reach = values.copy(), max(round(_EASE_SECONDS * self._new.fps), 1)
        for cut in (cut for cut in cuts if 0 < cut < self._new.frames):
            near = np.arange(max(cut - reach, 0), min(cut + reach, self._new.frames))
            share = ease((near - cut + reach + 0.5) / (2 * reach)) - (near >= cut)
            eased[:, near] += np.outer(values[:, cut] - values[:, cut - 1], share)
        return eased


def with_carried_layers(old: Take, new: Take, sources: Array, clips: Array) -> tuple[Take, list[str]]:
    """The new render with the old one's layers, and warnings of what no longer applies.

    sources: each new frame's time in the old render, or NaN. clips: the number of each new frame's clip.
    """
    if (old.skeleton.names, old.space) != (new.skeleton.names, new.space) or np.isnan(sources).all():
        why = "the frames that it changed are gone" if np.isnan(sources).all() else "the sequence has another skeleton"
        return new, [f"The layer {layer.name} no longer applies, and is dropped: {why}." for layer in old.layers]
    carry = _Carry(old, new, sources)
    roots, turns = {old.skeleton.names[root] for root in old.skeleton.roots}, carry.turns(clips)
    layers, warnings = list[Layer](), []
    for layer in old.layers:
        curves, lost = dict[Channel, Keys](), []
        for joint, family in dict.fromkeys((channel.target, channel.kind[0]) for channel in layer.curves):
            channels = [Channel(joint, family + axis) for axis in "xyz"]
            own, is_offset = [layer.curves[channel] for channel in channels], channels[0].kind in OFFSETS
            tolerance = FIT_TOLERANCE / (1 if family == "r" else new.space.cm_per_unit)
            if is_offset:
                size = max(np.abs(keys.values).max() for keys in own)
                tolerance = max(OFFSET_TOLERANCE / new.space.cm_per_unit, _SHAPE_SHARE * size)
            in_world = is_offset or (family == "t" and joint in roots and layer.mode == "additive")
            carried = carry.curves(own, tolerance, turns if in_world else None)
            if layer.mode == "override" or any(np.abs(keys.values).max() > _NONE for keys in carried):
                curves.update(zip(channels, carried))
            lost += [joint] if layer.mode != "override" and carry.loses(own) else []
        layers.append(replace(layer, curves=curves, weight=carry.curves([layer.weight], FIT_TOLERANCE / 10)[0]))
        if lost:
            names = listed(dict.fromkeys(lost))
            warnings.append(f"Keys of {names} on {layer.name} no longer apply: their frames have left the sequence.")
    return replace(new, layers=tuple(layers)), warnings

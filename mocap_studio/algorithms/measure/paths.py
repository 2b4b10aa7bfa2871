"""Joints' paths in the world, and the frames on which an edit can have changed them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from mocap_studio.maths import Array
from mocap_studio.maths.keys.hermite import Keys
from mocap_studio.maths.spans import runs
from mocap_studio.model.layers import Layer
from mocap_studio.model.offsets import OFFSETS
from mocap_studio.model.pose import frame_numbers, world_pose
from mocap_studio.model.skeleton import KINDS, Channel
from mocap_studio.model.take import Take
from mocap_studio.model.tracks import ALL, Frames
from mocap_studio.progress import Progress, counted, silent

_FRAMES_AT_ONCE = 4000
_NO_CHANGE = Keys.constant(0.0)


def stage_paths(take: Take, joints: Sequence[int], frames: Frames = ALL, progress: Progress = silent) -> Array:
    """(3, joints, frames) as they play, in centimetres with Y up."""
    numbers = frame_numbers(take, frames)
    paths = np.empty((3, len(joints), len(numbers)))
    for start in counted(range(0, len(numbers), _FRAMES_AT_ONCE), progress):
        chunk = slice(start, start + _FRAMES_AT_ONCE)
        paths[..., chunk] = take.space.to_stage(world_pose(take, numbers[chunk], joints).positions)
    return paths


def frames_that_differ(a: Take, b: Take, joints: Sequence[int]) -> Array:
    """The frames of `b` on which these joints may lie elsewhere than in `a`, found without posing either."""
    if (a.frames, a.space, a.skeleton, len(a.playing)) != (b.frames, b.space, b.skeleton, len(b.playing)):
        return np.arange(b.frames)
    names = {b.skeleton.names[above] for joint in joints for above in b.skeleton.lineage(joint)}
    ends = {chain.end for layer in (*a.playing, *b.playing) for chain in layer.chains if chain.upper in names}
    names.update(b.skeleton.names[above] for end in ends for above in b.skeleton.lineage(b.skeleton.index(end)))
    channels = [Channel(name, kind) for name in names for kind in KINDS + OFFSETS]
    differs = np.zeros(b.frames, bool)
    for channel in channels:
        if a.curves.get(channel) is not b.curves.get(channel):
            differs |= a.samples(channel) != b.samples(channel)
    for was, now in zip(a.playing, b.playing):
        for times in _layer_differences(was, now, channels) if was is not now else ():
            first, last = np.clip(times, 0, b.frames).astype(int)
            differs[first : last + 1] = True
    return np.flatnonzero(differs)


def _layer_differences(a: Layer, b: Layer, channels: Sequence[Channel]) -> Iterator[tuple[float, float]]:
    gained_or_lost = any((channel in a.curves) != (channel in b.curves) for channel in channels)
    if (a.mode, a.mask) != (b.mode, b.mask) or (gained_or_lost and a.mode == "override"):
        yield -np.inf, np.inf
        return
    pairs = [(a.weight, b.weight), *((a.curves.get(c, _NO_CHANGE), b.curves.get(c, _NO_CHANGE)) for c in channels)]
    for was, now in pairs:
        if was is not now and not was.same_as(now):
            yield from _times_apart(was, now)


def _times_apart(a: Keys, b: Keys) -> Iterator[tuple[float, float]]:
    """Between keys both curves are cubics, which agree everywhere if they do at four times."""
    keyed = np.union1d(a.times, b.times)
    edges = np.r_[keyed[0] - 1, keyed, keyed[-1] + 1]
    probes = (edges[:-1] + np.outer([0, 0.3, 0.6, 0.9], np.diff(edges))).ravel()
    apart = (np.abs(a.at(probes) - b.at(probes)) > 1e-8).reshape(4, -1).any(axis=0)
    edges[[0, -1]] = -np.inf, np.inf
    return ((edges[first], edges[last + 1]) for first, last in runs(apart))

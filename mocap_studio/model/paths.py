"""Joints' paths in the world, and the frames on which an edit can have changed them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from mocap_studio.maths import Array
from mocap_studio.maths.hermite import Keys, Tangent
from mocap_studio.model.layers import Layer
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
    channels = [Channel(name, kind) for name in names for kind in KINDS]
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
            yield _first_difference(was, now, 1), _first_difference(was, now, -1)


def _first_difference(a: Keys, b: Keys, direction: int) -> float:
    """The time up to which two curves agree, coming from the start (1) or from the end (-1)."""
    was, now = (np.array([*keys.columns[:4], keys.modes == Tangent.STEPPED])[:, ::direction] for keys in (a, b))
    if abs(was[1, 0] - now[1, 0]) > 1e-12:
        return -direction * np.inf
    count = min(len(a), len(b))
    shared = int(np.cumprod((np.abs(was[:, :count] - now[:, :count]) < 1e-12).all(axis=0)).sum())
    if shared:
        return float(was[0, shared - 1])
    return direction * min((direction * keys[0, 0] for keys in (was, now) if keys.shape[1] > 1), default=np.inf)

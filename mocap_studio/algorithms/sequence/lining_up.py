"""Where a take's new state starts in its old one. A trim keeps the clock, but another capture may not."""

from __future__ import annotations

import numpy as np

from mocap_studio.algorithms.measure.lag import LEAST_LIKENESS, lag_between
from mocap_studio.maths import Array, vectors
from mocap_studio.model.markers import marker_positions
from mocap_studio.model.pose import world_pose
from mocap_studio.model.take import Take

_SAMPLES = 60
_SAME_VALUE = 1e-3
_SAME_PLACE_CM = 5.0
"""Two solves of one performance are nearer than this. Another stride of it, or its mirror image, is not."""


def start_within(old: Take, new: Take) -> float:
    """In seconds. By the clock, unless the motion shows that the same performance is now at another time."""
    by_clock = float(new.timebase.start - old.timebase.start)
    for start in dict.fromkeys((by_clock, 0.0)):
        if _same_curves(old, new, start):
            return start
    lag = lag_between(old, new)
    if lag is None or lag.likeness < LEAST_LIKENESS or abs(lag.frames - by_clock * old.fps) < 1:
        return by_clock
    by_motion = lag.frames / old.fps
    if _same_curves(old, new, by_motion):
        return by_motion
    near = _apart_cm(old, new, by_motion) < min(_SAME_PLACE_CM, _apart_cm(old, new, by_clock) / 3)
    return by_motion if near else by_clock


def _shared_frames(old: Take, new: Take, start: float) -> tuple[Array, Array]:
    """Some frames of each that then play together."""
    first, last = max(start, 0), min((old.frames - 1) / old.fps, start + (new.frames - 1) / new.fps)
    ours = np.unique(np.linspace(first * old.fps, last * old.fps, _SAMPLES if last > first else 0).round())
    theirs = ((ours / old.fps - start) * new.fps).round()
    return ours.astype(int), theirs.clip(0, new.frames - 1).astype(int)


def _same_curves(old: Take, new: Take, start: float) -> bool:
    """Whether most of the curves that move have the same values on most frames."""
    ours, theirs = _shared_frames(old, new, start)
    channels = [channel for channel in old.curves if channel in new.curves]
    if not (len(ours) and channels):
        return False
    was = np.array([old.curves[channel][ours] for channel in channels])
    now = np.array([new.curves[channel][theirs] for channel in channels])
    moving = (np.abs(np.diff(was)) > _SAME_VALUE).any(axis=1)
    same = np.isclose(was, now, rtol=0, atol=_SAME_VALUE, equal_nan=True).mean(axis=1) > 0.9
    return bool(moving.any() and same[moving].mean() > 0.5)


def _apart_cm(old: Take, new: Take, start: float) -> float:
    """How far apart the bodies are on all but their worst frames."""
    joints = [name for name in old.skeleton.names if name in new.skeleton.indices]
    markers = [name for name in old.markers if name in new.markers]
    frames = _shared_frames(old, new, start)
    if not len(frames[0]):
        return np.inf

    def points(take: Take, at: Array) -> Array:
        if markers:
            return take.space.to_stage(marker_positions(take, names=markers)[..., at])
        return take.space.to_stage(world_pose(take, at, [take.skeleton.index(name) for name in joints]).positions)

    apart = vectors.length(points(old, frames[0]) - points(new, frames[1]))
    seen = apart[:, np.isfinite(apart).any(axis=0)]
    return float(np.quantile(np.nanmedian(seen, axis=0), 0.9)) if seen.size else np.inf

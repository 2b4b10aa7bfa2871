"""Where a motion is not one performance: cuts, and stray frames at its ends."""

from __future__ import annotations

import numpy as np

from mocap_studio.algorithms.body.t_pose import leaps
from mocap_studio.algorithms.motion.motion import Motion
from mocap_studio.maths import Array, quaternions, vectors
from mocap_studio.maths.medians import median

_CUT_JOINTS, _CUT_SHARE, _CUT_DEGREES = 4, 1 / 3, 1.0
_RETURN_SECONDS = 2.0
_STRAY_SECONDS, _STRAY_FRAMES, _SOUND_FRAMES = 0.1, 6, 8
_STRAY_CM, _STRAY_RATIO = 1.5, 3.0
"""The mean step out of a stray frame exceeds this many of the steps that follow, by so much."""


def pose_leaps(motion: Motion) -> list[int]:
    """A root that pops carries the body off too, but leaves its pose alone."""
    frames = leaps(motion.mean_steps)
    return frames[pose_jumps(motion, frames)].tolist() if len(frames) else []


def cuts(motion: Motion) -> list[int]:
    """The frames that the whole pose leaps to. A body that leaps and leaps back was not cut."""
    found, reach = pose_leaps(motion), _RETURN_SECONDS * motion.fps
    steps, undone = motion.mean_steps, set[int]()
    for frame in (frame for frame in found if frame not in undone):
        others = np.flatnonzero(steps > steps[frame - 1] / 2) + 1
        for other in sorted(others.tolist(), key=lambda other: abs(other - frame))[1:3]:
            if abs(other - frame) <= reach and other not in undone and _returns(motion, *sorted((frame, other))):
                undone |= {frame, other}
                break
    return [frame for frame in found if frame not in undone]


def stray_frames(motion: Motion) -> tuple[int, int]:
    """How many frames at the start, and at the end, are no part of the motion: a T-pose, or a solver settling."""
    reach = max(_STRAY_FRAMES, round(_STRAY_SECONDS * motion.fps))
    reach = min(reach, (motion.frames - _SOUND_FRAMES) // 2)
    if reach < 1 or len(motion.actor) < _CUT_JOINTS:
        return 0, 0
    size = reach + _SOUND_FRAMES + 1
    return _leading(motion.part(slice(0, size)), reach), _leading(motion.part(slice(None, -size - 1, -1)), reach)


def pose_jumps(motion: Motion, frames: Array) -> Array:
    """For each frame, whether many moving joints arrive there abruptly."""
    turns = motion.rotations[..., np.clip(frames[:, None] + np.arange(-2, 2), 0, motion.frames - 1)]
    before, jump, after = np.moveaxis(np.degrees(quaternions.angle(turns[..., :-1], turns[..., 1:])), -1, 0)
    return is_most(jump > np.maximum(_CUT_DEGREES, 3 * np.maximum(before, after)), jump > 1e-6)


def is_most(jumping: Array, moving: Array) -> Array:
    """From masks (points, frames): the frames on which so many jump that it is no fault of any one."""
    return jumping.sum(axis=0) >= np.maximum(_CUT_JOINTS, _CUT_SHARE * moving.sum(axis=0))


def _points(motion: Motion) -> Array:
    return motion.skin[:, : motion.actor.skin.on_bones]


def _returns(motion: Motion, away: int, back: int) -> bool:
    """Whether the second leap undoes the first, or ends a still pose."""
    first, second = (quaternions.between(*np.moveaxis(motion.rotations[..., [f - 1, f]], 2, 0)) for f in (away, back))
    left = vectors.length(quaternions.log(quaternions.multiply(first, second))).sum()
    return bool(left < 0.5 * vectors.length(quaternions.log(first)).sum())


def _leading(motion: Motion, reach: int) -> int:
    points = _points(motion) / motion.actor.stature
    travel = vectors.length(np.diff(points))
    steps, least = travel.mean(axis=0), _STRAY_CM * (120 / motion.fps) ** 0.5
    for count in range(reach, 0, -1):
        usual = median(steps[count : count + _SOUND_FRAMES])
        if steps[count - 1] < least + _STRAY_RATIO * usual:
            continue
        # One limb that leaps has a pop. So has a body whose first frame is where its motion would put it.
        leapt = travel[:, :count].max(axis=1) > least + _STRAY_RATIO * np.median(travel[:, count:], axis=1)
        due = points[..., count] - count * np.median(np.diff(points[..., count : count + 4]), axis=2)
        off = vectors.length(points[..., 0] - due).mean()
        if leapt.mean() > _CUT_SHARE and off > 0.3 * steps[:count].max():
            return count
    return int(pose_jumps(motion, np.array([1]))[0] and steps[0] > least + steps[1])

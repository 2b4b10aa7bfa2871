"""A limb that never moves, because its sensors were off or the tracker never saw it."""

from __future__ import annotations

import numpy as np

from mocap_studio.algorithms.body import Limb
from mocap_studio.algorithms.motion.motion import Motion
from mocap_studio.maths import quaternions

_STILL_DEGREES, _MOVING_DEGREES, _LEAST_SECONDS = 0.05, 10.0, 1.5
_STRIDE_SECONDS, _ALIKE = (0.5, 2.0), 0.6


def dead_limbs(motion: Motion) -> list[Limb]:
    """In the actor's count. Only those whose twin moves: a rig may be animated in part on purpose."""
    if motion.frames < _LEAST_SECONDS * motion.fps:
        return []
    ranges = {}
    for limb in motion.actor.limbs:
        turns = motion.rotations[:, [limb.upper, limb.lower]]
        ranges[limb] = float(np.degrees(quaternions.angle(turns, turns[..., :1]).max()))
    moving = {limb.kind for limb, degrees in ranges.items() if degrees > _MOVING_DEGREES}
    return [limb for limb, degrees in ranges.items() if degrees < _STILL_DEGREES and limb.kind in moving]


def half_stride(motion: Motion, limb: Limb) -> int:
    """In frames, from the swing of the limb's twin; 0 where that does not repeat."""
    twin = next(one for one in motion.actor.limbs if one.kind == limb.kind and one.side != limb.side)
    turns = motion.rotations[:, twin.upper]
    swing = quaternions.continuous_log(quaternions.between(turns[:, :1], turns))
    swing -= swing.mean(axis=1, keepdims=True)
    shortest, longest = (round(seconds * motion.fps) for seconds in _STRIDE_SECONDS)
    lags = np.arange(max(shortest, 2), min(longest, 2 * motion.frames // 3))
    power = np.fft.irfft((np.abs(np.fft.rfft(swing, 2 * motion.frames)) ** 2).sum(axis=0))
    likeness = power[lags] / (motion.frames - lags) / (power[0] / motion.frames)
    peaks = np.flatnonzero((likeness[1:-1] > _ALIKE) & (np.diff(np.sign(np.diff(likeness))) < 0)) + 1
    return round(lags[peaks[0]] / 2) if len(peaks) else 0

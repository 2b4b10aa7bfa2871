"""A slow correction is solved on fewer frames than the motion has."""

from __future__ import annotations

import numpy as np

from mocap_studio.algorithms.motion.motion import Motion
from mocap_studio.maths import Array, quaternions


class Looks:
    def __init__(self, motion: Motion, per_second: float = 30.0) -> None:
        self._step = max(int(motion.fps / per_second + 0.01), 1) if motion.frames > 2 else 1
        self.frames = np.unique(np.r_[0 : motion.frames : self._step, motion.frames - 1])

    def of(self, motion: Motion) -> Motion:
        if self._step == 1:
            return motion
        turns, moves = (values.take(self.frames, 2) for values in (motion.rotations, motion.translations))
        return Motion(motion.actor, motion.fps / self._step, motion.start, turns, moves)

    def corrected(self, motion: Motion, few: Motion, solved: Motion, free: Array) -> Motion:
        """With the change from `few` to `solved` on all frames of the mask `free`."""
        from scipy.interpolate import CubicSpline

        if self._step == 1:
            return solved
        rotations, translations, frames = motion.rotations.copy(), motion.translations.copy(), np.flatnonzero(free)
        for joint in np.flatnonzero((few.rotations != solved.rotations).any(axis=(0, 2))).tolist():
            between = CubicSpline(self.frames, turns_between(few, solved, joint), axis=1)(frames)
            rotations[:, joint, free] = turned_by(motion, joint, between, frames)
        for joint in np.flatnonzero((few.translations != solved.translations).any(axis=(0, 2))).tolist():
            moves = solved.translations[:, joint] - few.translations[:, joint]
            translations[:, joint, free] += CubicSpline(self.frames, moves, axis=1)(frames)
        return motion.posed(rotations, translations)


def turns_between(before: Motion, after: Motion, joint: int) -> Array:
    """Rotation vectors (3, frames) of a joint's change, in axes in which it may be smoothed."""
    turns = quaternions.multiply(after.rotations[:, joint], quaternions.inverse(before.rotations[:, joint]))
    return quaternions.rotate(_calm_axes(before, joint), quaternions.log(turns))


def turned_by(motion: Motion, joint: int, turns: Array, frames: Array | slice = slice(None)) -> Array:
    """A joint's local rotations on these frames, changed by turns as from `turns_between`."""
    own = quaternions.rotate(quaternions.inverse(_calm_axes(motion, joint)[:, frames]), turns)
    return quaternions.multiply(quaternions.exp(own), motion.rotations[:, joint, frames])


def _calm_axes(motion: Motion, joint: int) -> Array:
    """From its parent's axes to the world's, where a twist or a jolt of the trunk swings no corrected limb about.

    A knee or elbow keeps those of its hinge.
    """
    hinged = any(joint == limb.lower for limb in motion.actor.limbs)
    return quaternions.identity(motion.frames) if hinged else motion.above(joint)

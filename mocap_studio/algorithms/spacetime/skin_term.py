"""The term that keeps skin out of the floor."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from mocap_studio.algorithms.motion.motion import Motion
from mocap_studio.algorithms.spacetime.unknowns import Linearised
from mocap_studio.algorithms.volume.skin import Flesh
from mocap_studio.maths import Array, quaternions, vectors

_TOLERANCE_CM, _TILT = 0.15, 0.3


@dataclass(frozen=True, eq=False)
class SkinAbove:
    """The lowest of some points in a joint's axes stays at a height, or above it."""

    joint: int
    offsets: Array
    heights: Array
    corners: Array
    """(3, 4, frames): those that a small tilt would bring lowest. Without them a flat sole only rocks."""

    @classmethod
    def of(cls, motion: Motion, flesh: Flesh, joint: int, rise: Array) -> SkinAbove:
        """rise (frames): how far the joint's skin has to come up; negative where it may go down."""
        offsets, turns, up = flesh.offsets[:, flesh.outline[joint], 0], motion.orientations[:, joint], motion.actor.up
        # Skin that other joints share is not quite where this one alone would put it, so only the change is asked for.
        lowest = motion.positions[:, joint] + quaternions.rotate(turns, _lowest(offsets, turns, up))
        tilted = [up + sign * _TILT * way for way in np.linalg.svd(up[None])[2][1:] for sign in (-1, 1)]
        corners = np.stack([_lowest(offsets, turns, way) for way in tilted], axis=1)
        return cls(joint, offsets, up @ lowest + rise, corners)

    def residuals(self, body: Linearised) -> tuple[Array, Array]:
        up, (place, moves), (turn, turns) = body.motion.actor.up, body.point(self.joint), body.rotation(self.joint)
        own = np.concatenate([_lowest(self.offsets, turn, up)[:, None], self.corners[..., body.frames]], axis=1)
        arms = quaternions.rotate(turn[:, None], own)
        clear = vectors.dot(up, place[:, None] + arms) - self.heights[body.frames]
        rises = vectors.dot(up, moves) + np.einsum("auf,arf->ruf", turns, vectors.cross(arms, up[:, None, None]))
        gain = (clear < 0) / _TOLERANCE_CM
        return clear * gain, rises * gain[:, None]


def _lowest(offsets: Array, turns: Array, up: Array) -> Array:
    """(3, frames) in the joint's axes."""
    own_up = quaternions.rotate(quaternions.inverse(turns), up[:, None])
    return offsets[:, (own_up.T @ offsets).argmin(axis=1)]

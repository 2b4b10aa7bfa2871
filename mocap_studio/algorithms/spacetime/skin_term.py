"""The term that keeps skin out of the floor."""

from __future__ import annotations

from dataclasses import dataclass

from mocap_studio.algorithms.motion.motion import Motion
from mocap_studio.algorithms.spacetime.unknowns import Linearised
from mocap_studio.algorithms.volume.skin import Flesh
from mocap_studio.maths import Array, quaternions, vectors

_TOLERANCE_CM = 0.1


@dataclass(frozen=True, eq=False)
class SkinAbove:
    """The lowest of some points in a joint's axes stays at a height, or above it."""

    joint: int
    offsets: Array
    heights: Array

    @classmethod
    def of(cls, motion: Motion, flesh: Flesh, joint: int, rise: Array) -> SkinAbove:
        """rise (frames): how far the joint's skin has to come up; negative where it may go down."""
        offsets = flesh.offsets[:, flesh.outline[joint], 0]
        # Skin that other joints share is not quite where this one alone would put it, so only the change is asked for.
        lowest = _lowest(offsets, motion.orientations[:, joint], motion.actor.up)
        return cls(joint, offsets, motion.actor.up @ (motion.positions[:, joint] + lowest) + rise)

    def residuals(self, body: Linearised) -> tuple[Array, Array]:
        up, (place, moves), (turn, turns) = body.motion.actor.up, body.point(self.joint), body.rotation(self.joint)
        arm = _lowest(self.offsets, turn, up)
        clear = up @ (place + arm) - self.heights[body.frames]
        gain = (clear < 0) / _TOLERANCE_CM
        return (clear * gain)[None], (vectors.dot(up, moves + vectors.cross(turns, arm[:, None])) * gain)[None]


def _lowest(offsets: Array, turns: Array, up: Array) -> Array:
    """(3, frames): from the joint to the lowest point, in the world."""
    own_up = quaternions.rotate(quaternions.inverse(turns), up[:, None])
    return quaternions.rotate(turns, offsets[:, (own_up.T @ offsets).argmin(axis=1)])

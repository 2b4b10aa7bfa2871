"""What the solver may change, and how the body answers to it.

On each frame the unknowns are a shift of the hips and a rotation vector for each free joint, in units of their
tolerances. Offsets are no unknowns, so no bone changes its length.
"""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from mocap_studio.algorithms.motion.motion import Motion
from mocap_studio.algorithms.motion.region import Region
from mocap_studio.maths import AXES, Array, ik, quaternions, vectors

_LIMB_DEGREES, _TRUNK_DEGREES, _SHIFT_CM = 5.0, 1.5, 1.0
_ACROSS_HINGE = 0.05
"""How readily a knee or elbow turns about any other axis than its own."""


class Unknowns:
    def __init__(self, motion: Motion, region: Region, joints: Iterable[int], shift: bool = False) -> None:
        """Of the joints, those that the region lets turn."""
        actor = motion.actor
        bases = ((joint, _basis(motion, region, joint)) for joint in sorted(set(joints)) if region.turns[joint])
        self.bases = {joint: basis for joint, basis in bases if basis.size}
        """By joint, (3, unknowns): from its unknowns to a rotation vector in its own axes."""
        stops = np.cumsum([0, *(basis.shape[1] for basis in self.bases.values())]).tolist()
        self.columns = {joint: slice(*stops[index : index + 2]) for index, joint in enumerate(self.bases)}
        movers = [joint for joint in actor.lineage(actor.hips) if shift and region.moves[:, joint].any()]
        self.mover = movers[-1] if movers else None
        self.shift = AXES[:, region.moves[:, movers[-1]]] * _SHIFT_CM * actor.stature if movers else np.zeros((3, 0))
        self.count = stops[-1] + self.shift.shape[1]
        self.shift_columns = slice(stops[-1], self.count)

    def turned(self, motion: Motion, joint: int, frames: Array, values: Array) -> Array:
        """A joint's local rotations on these frames, with the unknowns (count, frames) at these values."""
        turns = motion.rotations[:, joint, frames]
        if joint not in self.bases:
            return turns
        return quaternions.multiply(turns, quaternions.exp(self.bases[joint] @ values[self.columns[joint]]))

    def moved(self, motion: Motion, joint: int, frames: Array, values: Array) -> Array:
        moves = motion.translations[:, joint, frames]
        return moves + self.shift @ values[self.shift_columns] if joint == self.mover else moves


class Linearised:
    """The body on some frames, with the unknowns at some values. Jacobians are (3, unknowns, frames)."""

    def __init__(self, motion: Motion, unknowns: Unknowns, frames: Array, values: Array) -> None:
        self.motion, self.unknowns, self.frames, self.values = motion, unknowns, frames, values
        free = [*unknowns.bases, *([] if unknowns.mover is None else [unknowns.mover])]
        self._follows = np.any(motion.actor.carries[free], axis=0)
        self._poses: dict[int, tuple[Array, Array]] = {}
        self._axes: dict[int, Array] = {}

    def pose(self, joint: int) -> tuple[Array, Array]:
        """Its place and rotation in the world."""
        if joint not in self._poses:
            motion, given = self.motion, (self.motion, joint, self.frames, self.values)
            if joint < 0:
                pose = np.zeros((3, len(self.frames))), quaternions.identity(len(self.frames))
            elif self._follows[joint]:
                place, turn = self.pose(motion.actor.parents[joint])
                place = place + quaternions.rotate(turn, self.unknowns.moved(*given))
                pose = place, quaternions.multiply(turn, self.unknowns.turned(*given))
            else:
                pose = motion.positions[:, joint, self.frames], motion.orientations[:, joint, self.frames]
            self._poses[joint] = pose
        return self._poses[joint]

    def point(self, joint: int, offset: Array | None = None) -> tuple[Array, Array]:
        """The place of a point (3) in a joint's axes, and its Jacobian."""
        (place, turn), unknowns = self.pose(joint), self.unknowns
        if offset is not None:
            place = place + quaternions.rotate(turn, offset[:, None])
        jacobian, carries = np.zeros((3, unknowns.count, len(self.frames))), self.motion.actor.carries
        for above in (above for above in unknowns.bases if carries[above, joint]):
            arm = (place - self.pose(above)[0])[:, None]
            jacobian[:, unknowns.columns[above]] = vectors.cross(self._world_axes(above), arm)
        if unknowns.mover is not None and carries[unknowns.mover, joint]:
            turn = self.pose(self.motion.actor.parents[unknowns.mover])[1]
            jacobian[:, unknowns.shift_columns] = quaternions.rotate(turn[:, None], unknowns.shift[..., None])
        return place, jacobian

    def rotation(self, joint: int) -> tuple[Array, Array]:
        """A joint's world rotation, and the Jacobian of a rotation vector that turns it in the world's axes."""
        jacobian = np.zeros((3, self.unknowns.count, len(self.frames)))
        for above in (above for above in self.unknowns.bases if self.motion.actor.carries[above, joint]):
            jacobian[:, self.unknowns.columns[above]] = self._world_axes(above)
        return self.pose(joint)[1], jacobian

    def _world_axes(self, joint: int) -> Array:
        """(3, its unknowns, frames), through the right Jacobian of the exponential."""
        if joint not in self._axes:
            basis = self.unknowns.bases[joint]
            turn = (basis @ self.values[self.unknowns.columns[joint]])[:, None]
            angle, once = np.maximum(vectors.length(turn), 1e-4), vectors.cross(turn, basis[..., None])
            own = basis[..., None] - (1 - np.cos(angle)) / angle**2 * once
            own = own + (angle - np.sin(angle)) / angle**3 * vectors.cross(turn, once)
            self._axes[joint] = quaternions.rotate(self.pose(joint)[1][:, None], own)
        return self._axes[joint]


def _basis(motion: Motion, region: Region, joint: int) -> Array:
    actor = motion.actor
    bone, limb = actor.bones[joint], actor.limb_of(joint)
    tolerance = np.radians(_LIMB_DEGREES if (limb and joint != limb.base) or not actor.limbs else _TRUNK_DEGREES)
    if joint in region.partial:
        # Only the innermost curve turns about an axis that is fixed in the joint.
        curves = [index for index, axis in enumerate(bone.order) if f"r{axis.lower()}" in bone.channels]
        if not region.partial[joint][0][curves[-1]]:
            return np.zeros((3, 0))
        axis = AXES[:, ["XYZ".index(bone.order[curves[-1]])]]
        return tolerance * quaternions.rotate(quaternions.inverse(np.array(bone.post_rotation))[:, None], axis)
    if limb and joint == limb.lower:
        root, middle, end = (motion.positions[:, one] for one in (limb.upper, limb.lower, limb.end))
        to_own = quaternions.inverse(motion.orientations[:, joint])
        hinge = ik.usual_hinge(quaternions.rotate(to_own, middle - root), quaternions.rotate(to_own, end - middle))
        if hinge is not None:
            return tolerance * np.linalg.svd(hinge[None])[2].T * [1, _ACROSS_HINGE, _ACROSS_HINGE]
    return tolerance * AXES

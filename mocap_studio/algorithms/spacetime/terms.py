"""What the solver can be asked for. Arrays cover all frames of the motion, and a weight of 0 asks nothing."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from mocap_studio.algorithms.body import Limb
from mocap_studio.algorithms.spacetime.unknowns import Linearised
from mocap_studio.maths import AXES, Array, quaternions, vectors


@dataclass(frozen=True, eq=False)
class PointTarget:
    """A joint, or a point in its axes, keeps to a path: one that was sound, or a contact's anchor."""

    joint: int
    path: Array
    weights: Array
    offset: Array | None = None
    tolerance_cm: float = 0.05
    axes: Array | None = None
    """(rows, 3): the only directions that count."""

    def residuals(self, body: Linearised) -> tuple[Array, Array]:
        place, jacobian = body.point(self.joint, self.offset)
        gain = self.weights[body.frames] / (self.tolerance_cm * body.motion.actor.stature)
        axes = AXES if self.axes is None else self.axes
        return axes @ (place - self.path[:, body.frames]) * gain, np.tensordot(axes, jacobian, 1) * gain


@dataclass(frozen=True, eq=False)
class RotationTarget:
    """A joint keeps to rotations in the world."""

    joint: int
    rotations: Array
    weights: Array
    tolerance_degrees: float = 0.2

    def residuals(self, body: Linearised) -> tuple[Array, Array]:
        turn, jacobian = body.rotation(self.joint)
        off = quaternions.log(quaternions.multiply(turn, quaternions.inverse(self.rotations[:, body.frames])))
        gain = self.weights[body.frames] / np.radians(self.tolerance_degrees)
        return off * gain, (jacobian - vectors.cross(off[:, None], jacobian) / 2) * gain


@dataclass(frozen=True, eq=False)
class Floor:
    """A point in a joint's axes stays at a height, or above it."""

    joint: int
    offset: Array
    heights: Array
    tolerance_cm: float = 0.05

    def residuals(self, body: Linearised) -> tuple[Array, Array]:
        actor = body.motion.actor
        place, jacobian = body.point(self.joint, self.offset)
        clear = actor.up @ place - self.heights[body.frames]
        gain = (clear < 0) / (self.tolerance_cm * actor.stature)
        return (clear * gain)[None], (vectors.dot(actor.up, jacobian) * gain)[None]


@dataclass(frozen=True, eq=False)
class HingeLimit:
    """A knee or elbow bends by at least so much about its hinge, which is given in the axes of the bone above it."""

    limb: Limb
    hinge: Array
    least: Array
    """Radians."""
    tolerance_degrees: float = 0.1

    def residuals(self, body: Linearised) -> tuple[Array, Array]:
        root, middle, end = (body.pose(joint)[0] for joint in (self.limb.upper, self.limb.lower, self.limb.end))
        above, carried = body.rotation(body.motion.actor.parents[self.limb.lower])
        axis, upper, lower = quaternions.rotate(above, self.hinge[:, None]), middle - root, end - middle
        along = vectors.dot(upper, lower) - vectors.dot(upper, axis) * vectors.dot(lower, axis)
        spare = np.arctan2(vectors.dot(axis, vectors.cross(upper, lower)), along) - self.least[body.frames]
        gain = (spare < 0) / np.radians(self.tolerance_degrees)
        jacobian = vectors.dot(axis[:, None], body.rotation(self.limb.lower)[1] - carried)
        return (spare * gain)[None], (jacobian * gain)[None]

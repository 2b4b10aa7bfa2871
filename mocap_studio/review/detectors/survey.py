"""What the detectors share: where the body is, and how much a fault would show."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from mocap_studio.maths import Array, quaternions, vectors
from mocap_studio.model.pose import Pose, world_pose
from mocap_studio.model.take import Take
from mocap_studio.review.findings import Severity

_FLESH_CM = 4.0
"""A twist moves no joint, but it does move the skin."""


def graded(amount: float, warning: float, error: float) -> Severity:
    return "error" if amount >= error else "warning" if amount >= warning else "note"


class Survey:
    def __init__(self, take: Take) -> None:
        self.take = take

    @cached_property
    def pose(self) -> Pose:
        return world_pose(self.take)

    def arms(self, joint: int, frame: int) -> Array:
        """(3, points): centimetres from a joint to all that it carries, in its own axes."""
        skeleton, points = self.take.skeleton, self.pose.points[..., frame]
        carried = np.isin(skeleton.point_joints, skeleton.branch(joint))
        arms = (points[:, carried] - points[:, [joint]]) * self.take.space.cm_per_unit
        own = quaternions.rotate(quaternions.inverse(self.pose.rotations[:, [joint], frame]), arms)
        return np.hstack([own, _FLESH_CM * np.eye(3)])

    def reach(self, joint: int, frame: int) -> float:
        """Centimetres to the furthest point that a joint carries."""
        return float(vectors.length(self.arms(joint, frame)).max())

    def swept(self, joint: int, frame: int, turn: Array) -> float:
        """Centimetres that a turn (3), in radians about the joint's own axes, moves the body at most."""
        arms = self.arms(joint, frame)
        return float(vectors.length(quaternions.rotate(quaternions.exp(turn[:, None]), arms) - arms).max())

"""Repairs of what no body does: bones that stretch, and knees and elbows that bend backwards."""

from __future__ import annotations

from dataclasses import dataclass

from mocap_studio.algorithms.body import body_of
from mocap_studio.algorithms.cleanup.bone_lengths import fix_bone_lengths
from mocap_studio.algorithms.cleanup.joint_limits import limit_joints
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Scope
from mocap_studio.operations.core.repairing import Mending, Outcome, repair_body
from mocap_studio.progress import Progress


@dataclass(frozen=True)
class FixBoneLengths(Mending):
    """Give a bone that stretches or shrinks its usual length.

    The limbs bend to keep hands and feet in their places. Where layers play, the change goes on a layer.
    """

    name = "fix-bone-lengths"
    label = "Fix bone lengths"
    group = "Clean"
    scope = Scope.JOINTS | Scope.RANGE
    nothing = "No bone changes its length."

    def mend(self, take: Take, selection: Selection, progress: Progress) -> Outcome:
        body_of(take)
        return repair_body(take, selection, fix_bone_lengths, progress, layer="Bone lengths")


@dataclass(frozen=True)
class LimitJoints(Mending):
    """Straighten knees and elbows that bend backwards.

    The hand or foot keeps its place, as far as a straighter limb can. Where layers play, the change goes on a layer.
    """

    name = "limit-joints"
    label = "Limit joints"
    group = "Clean"
    scope = Scope.JOINTS | Scope.RANGE
    moves_pose_off_markers = True
    nothing = "No knee or elbow bends backwards."

    def mend(self, take: Take, selection: Selection, progress: Progress) -> Outcome:
        body_of(take)
        return repair_body(take, selection, limit_joints, progress, layer="Joint limits")

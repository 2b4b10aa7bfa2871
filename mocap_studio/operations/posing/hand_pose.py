"""Fingers for a capture that has none."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from mocap_studio.algorithms.body import bodies, body_of
from mocap_studio.algorithms.retarget.hand_poses import HandPose, finger_rotations
from mocap_studio.algorithms.retarget.reference_pose import reference
from mocap_studio.errors import MocapError
from mocap_studio.maths import quaternions
from mocap_studio.model import layer_evaluation
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Operation, Result, Scope
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.progress import Progress
from mocap_studio.wording import plural


@dataclass(frozen=True)
class PoseHands(Operation):
    """Put a stock pose on the fingers, for the whole take or a range.

    Retarget first, if only the character has fingers. Selected joints say which actors.
    """

    name = "hand-pose"
    label = "Hand pose"
    group = "Pose"
    scope = Scope.JOINTS | Scope.RANGE | Scope.FEATHER
    sweeping = True

    pose: HandPose = parameter("relaxed", "A grip is round a handle.")
    hands: Literal["both", "left", "right"] = parameter("both", "Which hands get it.")
    strength: float = parameter(1.0, "How far to go towards the pose.", low=0, high=1, slider=(0, 1))

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        skeleton, frames = take.skeleton, selection.frames(take)
        roots = {skeleton.lineage(joint)[0] for joint in selection.joint_indices(take)}
        weights, turned = self.strength * selection.weights(take)[frames], {}
        for body in [body for body in bodies(take) if body.root in roots] or [body_of(take)]:
            rest = reference(take, body)
            for arm in (arm for arm in body.arms if self.hands in ("both", arm.side)):
                for joint, local in finger_rotations(rest, arm, self.pose).items():
                    now = layer_evaluation.local_rotations(take, joint, frames)
                    turned[joint] = quaternions.slerp(now, skeleton[joint].unoriented(local)[:, None], weights)
        if not turned:
            raise MocapError(f"{take.name} has no fingers to pose. Retarget it onto a character that has some.")
        posed = layer_evaluation.posed(take, turned, {}, frames.start)
        return Result(posed, f"Posed {plural(len(turned), 'finger joint')}: {self.pose}.")

"""Respells a stretch of rotation curves."""

from __future__ import annotations

from dataclasses import dataclass

from mocap_studio.errors import MocapError
from mocap_studio.maths import Array
from mocap_studio.maths.signals.stretches import other_solution
from mocap_studio.model import tracks
from mocap_studio.model.selection import Selection
from mocap_studio.model.skeleton import ROTATIONS, Channel, rotation_kinds
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Operation, Result, Scope
from mocap_studio.progress import Progress, counted
from mocap_studio.wording import frames_text, plural


@dataclass(frozen=True)
class OtherEuler(Operation):
    """Give the range the other three angles that make the same rotation, so no pose changes.

    They are put on the turn that meets the frame before the range.
    """

    name = "other-euler"
    label = "Other Euler solution"
    group = "Curves"
    scope = Scope.JOINTS | Scope.RANGE
    by_hand = True

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        span, skeleton, curves = selection.span(take), take.skeleton, dict[Channel, Array]()
        joints = [joint for joint in selection.joint_indices(take) if set(ROTATIONS) <= set(skeleton[joint].channels)]
        if not joints:
            raise MocapError("Only a joint with three rotation curves has another Euler solution.")
        for joint in counted(joints, progress):
            twins = other_solution(tracks.angles(take, joint), span)
            curves |= tracks.track_curves(take, joint, rotation_kinds(skeleton[joint].order), twins, span[0])
        what = skeleton.names[joints[0]] if len(joints) == 1 else plural(len(joints), "joint")
        return Result(take.with_curves(curves), f"Gave {what} the other Euler solution on {frames_text(*span)}.")

"""The T-pose frame that some clients want in front of a take, and others do not."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from mocap_studio.algorithms.body import Body, bodies, body_of
from mocap_studio.algorithms.body.limb_ik import moved_in_world
from mocap_studio.algorithms.body.t_pose import opens_on_a_pose, t_pose
from mocap_studio.algorithms.retarget.reference_pose import reference, to_stage
from mocap_studio.algorithms.root_motion import placement
from mocap_studio.errors import MocapError
from mocap_studio.maths import Array, quaternions
from mocap_studio.maths.keys.hermite import Keys, Tangent
from mocap_studio.model import layer_evaluation
from mocap_studio.model.pose import pose_at
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.model.time_map import retime
from mocap_studio.operations.core.base import Alternative, Operation, Result, Scope
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.progress import Progress

_FIRST = slice(1)


def _with_first_key(keys: Keys, values: Array) -> Keys:
    return keys.spliced(Keys.of([0, 1], values[:2], Tangent.LINEAR))


def _t_pose(take: Take, body: Body) -> dict[int, Array]:
    """Where all bones lie along one axis at rest, clavicles and feet are as the take usually holds them."""
    if body.is_quadruped:
        raise MocapError(f"{take.name} is a quadruped, which has no T-pose. Use pose=rest.")
    if (found := reference(take, body)).modelled:
        return t_pose(take, body)
    return dict(enumerate(quaternions.between(to_stage(take)[:, None], found.rotations).T))


@dataclass(frozen=True)
class AddTPose(Operation):
    """Put one frame of T-pose in front of the take, standing on the floor at the origin.

    All other frames keep their timecode.
    """

    name = "add-t-pose"
    label = "Add T-pose frame"
    group = "Skeleton"
    scope = Scope.NONE
    reframes = True

    pose: Literal["t", "rest"] = parameter("t", "A true T, or the skeleton's rest pose with all rotations zero.")

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        if not len(take.skeleton):
            raise MocapError(f"{self.label} works on joints, and {take.name} has none.")
        skeleton, sources = take.skeleton, np.r_[0, : take.frames]
        longer = retime(take, sources, take.timebase.from_frame(-1))
        silent = Keys.of(0, 0, Tangent.STEPPED)
        layers = [replace(x, weight=x.weight.inserted([1]).with_keys(silent)) for x in longer.layers]
        turned = {joint: quaternions.identity(1) for joint in range(len(skeleton))}
        for body in (bodies(take) or [body_of(take)]) if self.pose == "t" else ():
            world = {-1: quaternions.identity()} | _t_pose(take, body)
            for joint in skeleton.branch(body.root):
                local = quaternions.between(world[skeleton.parents[joint]], world[joint])
                turned[joint] = skeleton[joint].unoriented(local)[:, None]
        posed = layer_evaluation.posed(replace(longer, layers=()), turned, {})
        up, floor = take.space.up_vector, placement.floor_height(posed, (0, 0))
        hips = [skeleton.trunk(root)[-1] for root in skeleton.roots]
        shift = (-pose_at(posed, 0).positions[:, hips[0], 0] * (1 - up) - up * floor)[:, None]
        movers = [next((j for j in skeleton.lineage(h)[::-1] if skeleton[j].translates), h) for h in hips]
        posed = layer_evaluation.posed(
            posed, {}, {joint: moved_in_world(posed, joint, shift, _FIRST) for joint in movers}
        )
        keys = {c: _with_first_key(own, posed.curves[c]) for c, own in longer.keys.items() if c not in posed.keys}
        warnings = ("The take seems to begin with a pose frame already.",) if opens_on_a_pose(take) else ()
        added = replace(posed.with_keys(keys), layers=tuple(layers))
        return Result(added, "Frame 0 is the new pose frame.", warnings, source_frames=np.r_[np.nan, sources[1:]])


@dataclass(frozen=True)
class RemoveTPose(Operation):
    """Drop the first frame if it is a T-pose, or any pose from which the whole body leaps into the motion.

    A take without one is left alone, so this is safe on a whole folder.
    """

    name = "remove-t-pose"
    label = "Remove T-pose frame"
    group = "Skeleton"
    scope = Scope.NONE
    remembered = False
    reframes = True

    always: bool = parameter(False, "Drop the first frame whatever it holds.")

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        if not self.always and not opens_on_a_pose(take):
            offer = Alternative("Drop it anyway", RemoveTPose(always=True))
            return Result(take, "The first frame belongs to the motion, so it stays.", alternatives=(offer,))
        if take.frames == 1:
            raise MocapError(f"{take.name} has no other frame.")
        sources = np.arange(1, take.frames)
        kept = ((1, take.frames - 1),)
        return Result(retime(take, sources), "The first frame is removed.", source_frames=sources, kept=kept)

"""A saved pose, put on a frame or a range."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

from mocap_studio.algorithms.body import Body, body_of, limb_ik, part_joints
from mocap_studio.algorithms.body.mirroring import lateral_axis, mirror_motion
from mocap_studio.algorithms.body.pose_matching import body_at, carried, is_same_rig, matches
from mocap_studio.algorithms.body.saved_pose import SavedPose, read_pose
from mocap_studio.errors import MocapError
from mocap_studio.maths import Array, quaternions
from mocap_studio.model import layer_evaluation, tracks
from mocap_studio.model.pose import world_pose
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Operation, Result, Scope
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.progress import Progress
from mocap_studio.wording import listed, plural


@dataclass(frozen=True)
class ApplyPose(Operation):
    """Put a pose from the library on one frame, as a key, or on the selected range.

    It goes on the current layer. The hips keep their place over the floor and their heading. Joints are matched by
    name and by role.
    """

    name = "apply-pose"
    label = "Apply pose"
    group = "Pose"
    scope = Scope.JOINTS | Scope.RANGE | Scope.FEATHER | Scope.LAYER
    moves_pose_off_markers = True
    by_hand = True
    pose_implies: ClassVar = {}

    pose: str = parameter("", "The pose's name in the library.", hidden=True)
    data: str = parameter("", "The pose itself; the command line fills it in from the library.", hidden=True)
    part: Literal["body", "left-hand", "right-hand", "selected"] = parameter(
        "body", "How much of the pose to use. With body, selected joints only say which actor."
    )
    at: int = parameter(0, "The frame to key, if no range is selected.", low=0, playhead=True)
    mirror: bool = parameter(False, "Swap left and right.")
    strength: float = parameter(1.0, "How far to go towards the pose.", low=0, high=1, slider=(0, 1))
    grounded: bool = parameter(
        True, "Raise or lower the hips, so that the body's lowest point keeps its height.", when=("part", ("body",))
    )

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        if not self.data:
            raise MocapError("No pose is given. Name one with pose=NAME; `mocap-studio poses list` shows them.")
        saved = _mirrored(read_pose(self.data)) if self.mirror else read_pose(self.data)
        frames = (selection if selection.has_range else Selection(start=self.at, end=self.at)).frames(take)
        joints = part_joints(take, self.part, selection)
        root = take.skeleton.lineage(joints[0])[0]
        matched = matches(saved.take, take, root)
        joints = [j for j in joints if matched.get(j) in saved.joints and take.skeleton[j].rotates]
        if not joints:
            raise MocapError(f"The pose has none of these joints of {take.name}, by name or by role.")
        world = carried(saved.take, take, root, matched, frames.start)
        weights = self.strength * (selection.weights(take)[frames] if selection.has_range else np.ones(1))
        turned = {}
        for done, joint in enumerate(joints):
            progress(done / len(joints))
            wanted = take.skeleton[joint].unoriented(_local(take, root, joint, world, frames))
            turned[joint] = quaternions.slerp(layer_evaluation.local_rotations(take, joint, frames), wanted, weights)
        layered, layer = layer_evaluation.posing_layer(take, selection.layer)
        write, where = (
            (layer_evaluation.posed, "frames {} to {}") if selection.has_range else (layer_evaluation.keyed, "frame {}")
        )
        posed = write(layered, turned, {}, frames.start, layer)
        if self.grounded and self.part == "body" and (body := body_at(take, root)):
            posed = write(posed, {}, _grounding(take, posed, body, frames), frames.start, layer)
        count, where = plural(len(joints), "joint"), where.format(frames.start, frames.stop - 1)
        summary = f"Put {self.pose or 'the pose'} on {count} at {where}, on {layer}."
        return Result(posed, summary, _warnings(saved, take, root, matched))


def _grounding(before: Take, after: Take, body: Body, frames: slice) -> dict[int, Array]:
    """The translation that takes the body's lowest point back to its height, so that a crouch does not float."""
    skeleton, up = before.skeleton, before.space.up_vector
    joints = sorted({*body.roles.values(), *(joint for leg in body.legs for joint in skeleton.branch(leg.end))})
    was, now = (np.tensordot(up, world_pose(take, frames, joints).points, 1).min(axis=0) for take in (before, after))
    movers = [joint for joint in skeleton.lineage(body.hips) if skeleton[joint].translates]
    if not movers or np.allclose(was, now):
        return {}
    return {movers[-1]: limb_ik.moved_in_world(after, movers[-1], np.outer(up, was - now), frames)}


def _mirrored(saved: SavedPose) -> SavedPose:
    if (body := body_at(saved.take, 0)) is None:
        raise MocapError("This pose is not of a humanoid, so it has no left and right to swap.")
    take = tracks.with_tracks(saved.take, *mirror_motion(saved.take, body))
    return SavedPose(take, frozenset(map(body.opposite, saved.joints)))


def _local(take: Take, root: int, joint: int, world: dict[int, Array], frames: slice) -> Array:
    """(4, frames or 1). The hips lean as in the pose but keep their heading, and helpers above them stay."""
    skeleton, up = take.skeleton, take.space.up_vector
    hips = body_of(take, root).hips if body_at(take, root) else skeleton.trunk(root)[-1]
    if joint not in skeleton.lineage(hips):
        return quaternions.between(world[skeleton.parents[joint]], world[joint])[:, None]
    now = world_pose(take, frames, skeleton.lineage(joint)).rotations
    wanted = now[:, -1]
    if joint == hips:
        heading = quaternions.twist(quaternions.multiply(wanted, quaternions.inverse(world[joint])), up)
        wanted = quaternions.multiply(quaternions.exp(np.outer(up, heading)), world[joint])
    return wanted if joint == root else quaternions.between(now[:, -2], wanted)


def _warnings(saved: SavedPose, take: Take, root: int, matched: dict[int, int]) -> tuple[str, ...]:
    warnings = []
    if lost := [saved.take.skeleton.names[j] for j in sorted(saved.joints - set(matched.values()))]:
        warnings.append(f"{take.name} has no place for {listed(lost, 6)}.")
    found = [(one, body_at(one, top)) for one, top in ((take, root), (saved.take, 0))]
    if not is_same_rig(saved.take, take, matched) and any(b is None or lateral_axis(t, b) is None for t, b in found):
        warnings.append("The skeletons differ, and one has no natural zero pose, so joints may come out twisted.")
    return tuple(warnings)

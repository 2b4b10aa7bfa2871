"""Starting or ending on a given pose."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import ClassVar, Literal

import numpy as np

from mocap_studio.algorithms.blend.conforming import on_rig_of, retargeting_warnings
from mocap_studio.algorithms.body import Limb, bodies, limb_ik
from mocap_studio.algorithms.body.pose_matching import is_same_rig, matches
from mocap_studio.algorithms.body.saved_pose import pose_text, read_pose
from mocap_studio.algorithms.contacts import contacts_of
from mocap_studio.algorithms.root_motion import trajectory
from mocap_studio.algorithms.root_motion.placement import floor_height
from mocap_studio.errors import MocapError
from mocap_studio.maths import Array, quaternions, vectors
from mocap_studio.maths.spans import ease
from mocap_studio.model import layer_evaluation, tracks
from mocap_studio.model.annotations import Place
from mocap_studio.model.pose import world_pose
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.model.time_map import retime
from mocap_studio.operations.core.base import Operation, Result, Scope
from mocap_studio.operations.core.other_take import OtherTake
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.operations.posing.apply_pose import ApplyPose
from mocap_studio.operations.posing.stance_steps import with_footing
from mocap_studio.progress import Progress, silent

_FROM_A_TAKE = ("use", ("take",))
_SAME_FLOOR_CM = 2.0
_FLOOR_SECONDS = 1.0
_NEARLY_STRAIGHT = np.radians(10)


@dataclass(frozen=True)
class MatchPose(Operation):
    """Make the take start or end on a given pose, such as a game's idle.

    The pose stands at the take's own place and heading. The difference fades out, so the performance keeps its
    detail, and a planted foot waits for its next step.
    """

    name = "match-pose"
    label = "Match a pose"
    group = "Blend"
    scope = Scope.LAYER
    moves_pose_off_markers = True
    pose_implies: ClassVar = {"use": "library"}

    at: Literal["start", "end", "both"] = parameter("both", "Which end of the take gets the pose.")
    use: Literal["take", "library"] = parameter("take", "Where the pose comes from.", label="Pose from")
    to: OtherTake | None = parameter(
        None, "The take that has the pose; by default this one.", unset="none", label="Take", when=_FROM_A_TAKE
    )
    frame: int = parameter(0, "The frame of that take; -1 is its last.", when=_FROM_A_TAKE)
    pose: str = parameter("", "The pose's name in the library.", hidden=True)
    data: str = parameter("", "The pose itself; the command line fills it in from the library.", hidden=True)
    fade: float = parameter(0.5, "How long the difference takes to fade.", unit="s", low=0.02, slider=(0.1, 2))
    keep_feet: bool = parameter(True, "Move the feet only while they are off the ground.", label="Keep feet planted")

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        sides = ("start", "end") if self.at == "both" else (self.at,)
        reach = min(max(round(self.fade * take.fps), 1), (take.frames - 1) // len(sides))
        if reach < 1 or not take.skeleton.joints:
            raise MocapError(f"{take.name} is too short to fade into a pose.")
        text, lift, title, notes = self._wanted(take)
        known = replace(take, contacts=contacts_of(take))
        edited, warnings, places = take, list(notes), list[Place]()
        for done, side in enumerate(sides):
            progress(done / len(sides))
            # Each end is worked on as a start: the last frames are taken backwards.
            frames = np.arange(reach + 1) if side == "start" else take.frames - 1 - np.arange(reach + 1)
            piece = layer_evaluation.flatten(retime(known, frames.astype(float)))
            goal = ApplyPose(data=text, grounded=False).apply(retime(piece, np.zeros(1)), Selection(), silent)
            near = round(_FLOOR_SECONDS * take.fps)
            floor = floor_height(take, (max(frames[0] - near, 0), min(frames[0] + near, take.frames - 1)))
            faded = _faded(
                piece, _stood(layer_evaluation.flatten(goal.take), text, floor + lift / take.space.cm_per_unit)
            )
            if self.keep_feet and (found := bodies(take)):
                faded, steps = with_footing(piece, faded, found[0])
                places += [Place(name, int(frames.min()), int(frames.max()), what) for name, what in steps]
            edited = _written(edited, piece, faded, frames, selection.layer)
            warnings += goal.warnings
        where = "starts and ends" if self.at == "both" else f"{self.at}s"
        summary = f"The take {where} on {title}, faded over {reach / take.fps:.2f} s."
        return Result(edited, summary, tuple(dict.fromkeys(warnings)), tuple(places))

    def _wanted(self, take: Take) -> tuple[str, float, str, tuple[str, ...]]:
        """The pose, the centimetres by which it is off its floor, what to call it, and warnings."""
        if self.use == "library":
            if not self.data:
                raise MocapError("No pose is given. Select one in the Poses panel and press Match, or give pose=NAME.")
            return self.data, 0.0, self.pose or "the pose", ()
        other = self.to.load() if self.to else take
        if not (other.skeleton.joints and -other.frames <= self.frame < other.frames):
            raise MocapError(f"{other.name} has no pose on frame {self.frame}; its last is {other.frames - 1}.")
        if warnings := retargeting_warnings(other, take):
            other = on_rig_of(other, take)
        frame, skeleton = self.frame % other.frames, other.skeleton
        near = round(_FLOOR_SECONDS * other.fps)
        lift = _lowest(other, frame) - floor_height(other, (max(frame - near, 0), min(frame + near, other.frames - 1)))
        text = pose_text(other, frame, skeleton.branch(skeleton.lineage(trajectory.hips_of(other))[0]))
        return text, lift * other.space.cm_per_unit, f"frame {frame} of {other.name}", warnings


def _lowest(take: Take, frame: int) -> float:
    joints = take.skeleton.branch(trajectory.hips_of(take))
    return float(world_pose(take, np.array([frame]), joints).points[take.space.up_index].min())


def _stood(goal: Take, text: str, lowest: float) -> Take:
    """With its lowest point at this height; or at exactly the pose's own, if that is the same but for noise."""
    saved, hips, space = read_pose(text).take, trajectory.hips_of(goal), goal.space
    rise = lowest - _lowest(goal, 0)
    if saved.space.up == space.up and is_same_rig(saved, goal, matches(saved, goal, goal.skeleton.lineage(hips)[0])):
        theirs, ours = (
            world_pose(t, joints=[trajectory.hips_of(t)]).points[space.up_index, 0, 0] for t in (saved, goal)
        )
        rise = theirs - ours if abs(theirs - ours - rise) * space.cm_per_unit < _SAME_FLOOR_CM else rise
    shifts = limb_ik.reach(goal, [], hips_shift=space.up_vector[:, None] * rise, hips=hips).moved
    return tracks.with_tracks(goal, moved=shifts)


def _faded(piece: Take, goal: Take) -> Take:
    """The first frame is the goal, and the last is as it was."""
    weights = ease(np.linspace(1, 0, piece.frames))
    turned, moved = {}, {}
    for index, joint in enumerate(goal.skeleton.joints):
        if joint.rotates:
            own = tracks.rotations(piece, index)
            gap = quaternions.log(quaternions.between(own[:, :1], tracks.rotations(goal, index)))
            turned[index] = quaternions.multiply(own, quaternions.exp(gap * weights))
        if joint.translates:
            own = tracks.translations(piece, index)
            moved[index] = own + (tracks.translations(goal, index) - own[:, :1]) * weights
    for limb in (limb for body in bodies(piece) for limb in body.limbs):
        bends = _bends(piece, limb)
        # Added to a knee or an elbow that straightens anyway, the difference would bend it backwards.
        if (bends + (_bends(goal, limb) - bends[0]) * weights).min() < min(_NEARLY_STRAIGHT, bends.min()):
            own, wanted = (tracks.rotations(one, limb.lower) for one in (piece, goal))
            turned[limb.lower] = quaternions.slerp(own, wanted, weights)
    return tracks.with_tracks(piece, turned, moved)


def _bends(take: Take, limb: Limb) -> Array:
    """Radians from straight."""
    bones = vectors.unit(np.diff(world_pose(take, joints=[limb.upper, limb.lower, limb.end]).positions, axis=1))
    return np.arccos(vectors.dot(bones[:, 0], bones[:, 1]).clip(-1, 1))


def _written(take: Take, before: Take, after: Take, frames: Array, layer: str | None) -> Take:
    """With the joints that differ between the two pieces put back on these frames."""
    changed, order = after.changed_since(before), frames.argsort()
    turning, moving = (sorted({take.skeleton.index(c.target) for c in changed if c.kind[0] == kind}) for kind in "rt")
    turned = {joint: tracks.rotations(after, joint, order) for joint in turning}
    moved = {joint: tracks.translations(after, joint, order) for joint in moving}
    return layer_evaluation.posed(take, turned, moved, int(frames.min()), layer, pinned=frames[[0, -1]])

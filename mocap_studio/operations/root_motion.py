"""The body's path over the ground: on a root joint, in the hips, or gone."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import count
from typing import Literal

import numpy as np

from mocap_studio.algorithms.blend.laps import laps_around, period_of, with_closing_frame
from mocap_studio.algorithms.contacts.steps import climb_in, climbs, stood_heights
from mocap_studio.algorithms.markers.parenting import carry_markers, find_parents
from mocap_studio.algorithms.measure.loop_seam import SEEN_CM, seam_gap, seam_gap_about
from mocap_studio.algorithms.measure.movement import centimetres
from mocap_studio.algorithms.root_motion import trajectory
from mocap_studio.algorithms.root_motion.root_joints import (
    above_the_body,
    is_idle,
    is_still,
    root_bone,
    with_world_pose,
    yaw_turns,
)
from mocap_studio.algorithms.root_motion.trajectory import GroundTransform
from mocap_studio.errors import MocapError
from mocap_studio.maths import Array, quaternions, vectors
from mocap_studio.maths.signals import filters
from mocap_studio.model.layer_evaluation import flatten, full_rotations
from mocap_studio.model.pose import Pose, world_pose
from mocap_studio.model.selection import Selection
from mocap_studio.model.skeleton import TRANSLATIONS, Joint, Skeleton, rotation_kinds
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Operation, Result, Scope
from mocap_studio.operations.core.layer_transfer import Edit, with_layers
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.progress import Progress
from mocap_studio.wording import listed

_FINDS_A_PATH = ("mode", ("extract", "remove"))
_MOST_LAPS = 10
_NO_MOVE = GroundTransform(quaternions.identity(1), np.zeros((3, 1)))


@dataclass(frozen=True)
class RootMotion(Operation):
    """Put the path over the ground on a root joint, remove it, or merge it back into the hips.

    Extracting and merging move no part of the body. Removing leaves it at the origin, with its sway.
    Groups above the root bone stand still, and IK roots beside the hips ride on it.
    """

    name = "root-motion"
    label = "Root motion"
    group = "Blend"
    scope = Scope.NONE
    reframes = True

    mode: Literal["extract", "remove", "merge"] = parameter(
        "extract", "Extract adds a root bone if there is none. Merge leaves the root standing at the origin."
    )
    path: Literal["smooth", "straight"] = parameter(
        "smooth", "Follow the hips, or go at one speed from start to end, as suits a loop.", when=_FINDS_A_PATH
    )
    smoothing: float = parameter(
        1.0,
        "Sway that is quicker than this stays in the hips.",
        unit="s",
        low=0,
        high=60,
        slider=(0, 3),
        when=("path", ("smooth",)),
    )
    heading: bool = parameter(False, "The path includes the way that the body faces.", when=_FINDS_A_PATH)
    root: str = parameter(
        "", "The joint that carries the path: by default the skeleton's root bone. A new name adds a joint."
    )
    climb: bool = parameter(
        True, "On stairs and boxes, the path rises with what the feet stand on.", when=_FINDS_A_PATH
    )

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        if not take.skeleton.joints:
            raise MocapError(f"{take.name} has no body.")
        hips = trajectory.hips_of(take)
        line = take.skeleton.lineage(hips)
        above = above_the_body(take, hips) or (line[:1] if self.root or take.root_bone else [])[: len(line) - 1]
        if self.mode == "merge" and not above:
            return Result(take, "There is no root above the hips, so they already carry all the motion.")
        path = _NO_MOVE if self.mode == "merge" else self._path(take)
        if self.mode == "remove" and not above:
            edited, warnings = with_layers(take, lambda bare: path.undone().of_take(bare, line[:1]))
            return Result(carry_markers(take, edited, find_parents(take)), self._summary(take, path, ""), warnings)
        rooted, root = self._rooted(take, hips)
        own, below = (path, _NO_MOVE) if self.mode == "extract" else (_NO_MOVE, path.undone())
        edited, warnings = with_layers(rooted, _rehanging(rooted, root, own, below))
        if self.mode == "remove":
            # What hung from the root alone has no bone to follow, since the root now stands at the origin.
            moved = {take.skeleton.names[joint]: take.skeleton.names[hips] for joint in above}
            edited = carry_markers(
                take, edited, {m: moved.get(joint, joint) for m, joint in find_parents(take).items()}
            )
        if self.mode != "merge":
            warnings += _turn_left_in_the_body(edited, root)
        name = rooted.skeleton.names[root] + (", a new joint" if len(rooted.skeleton) > len(take.skeleton) else "")
        return Result(edited, self._summary(take, path, name), warnings)

    def _rooted(self, take: Take, hips: int) -> tuple[Take, int]:
        """With a root bone, and which that is."""
        skeleton = take.skeleton
        above = skeleton.lineage(hips)[:-1]
        # To Unreal, names that differ only in case are one.
        caseless = {name.lower(): joint for joint, name in enumerate(skeleton.names)}
        if (named := skeleton.indices.get(self.root, caseless.get(self.root.lower()))) is not None:
            if named not in above:
                known = f" Above them: {listed(skeleton.names[joint] for joint in above)}." if above else ""
                raise MocapError(f"{self.root} is not above the hips, {skeleton.names[hips]}.{known}")
            return replace(take, root_bone=skeleton.names[named]), named
        found = root_bone(take, hips)
        if self.mode != "extract":
            if self.root:
                skeleton.index(self.root)
            return take, (above_the_body(take, hips) or above)[-1] if found is None else found
        if found is not None and not self.root:
            return take, found
        below = next(joint for joint in (*above, hips) if not skeleton[joint].is_group or joint == hips)
        name = self.root or next(
            name for n in count(1) if (name := f"Root{n if n > 1 else ''}").lower() not in caseless
        )
        return replace(_with_root(take, below, name), root_bone=self.root), below

    def _path(self, take: Take) -> GroundTransform:
        """A loop's goes on across the seam."""
        sigma = self.smoothing * take.fps / 3
        wide, own = laps_around(flatten(take) if take.loop else take, min(6 * sigma, _MOST_LAPS * take.frames) + 1)
        places = trajectory.hips_path(wide)
        if self.climb and climbs(take):
            places = places + np.outer(take.space.up_vector, _heights(take, wide, own) / take.space.cm_per_unit)
        yaws = trajectory.headings(wide, sigma) if self.heading else np.zeros(wide.frames)
        if self.path == "straight":
            lap = slice(own.start, own.stop + (take.loop == "open"))
            lines = [
                np.linspace(v[..., lap.start], v[..., lap.stop - 1], lap.stop - lap.start, axis=-1)
                for v in (places, yaws)
            ]
            # A loop's line runs through the middle of the sway, so that a centred one starts at the origin.
            sway = (places[:, lap] - lines[0])[:, :-1].mean(axis=1, keepdims=True) if take.loop else 0
            places, yaws, own = lines[0] + sway, lines[1], slice(take.frames)
        else:
            places = filters.gaussian(places, sigma)
        return GroundTransform(yaw_turns(take.space, yaws[own]), places[:, own])

    def _summary(self, take: Take, path: GroundTransform, root: str) -> str:
        if self.mode == "merge":
            return f"The hips now carry the motion of {root}."
        length = vectors.length(np.diff(path.shift)).sum() * take.space.cm_per_unit
        what = f"path of {length:.0f} cm, at {length / (take.duration or 1):.1f} cm/s,"
        return f"A {what} is now on {root}." if self.mode == "extract" else f"A {what} is removed."


def _turn_left_in_the_body(take: Take, root: int) -> tuple[str, ...]:
    if not take.loop or take.frames < 3:
        return ()
    closed = take if take.loop == "closed" else with_closing_frame(flatten(take))
    if (jump := seam_gap_about(closed, root)) <= seam_gap(closed) + SEEN_CM[take.loop]:
        return ()
    return (
        f"The loop turns and its root does not, so in an engine the body jumps by {centimetres(jump)} each lap. "
        "Make the loop with straight travel, or include the heading.",
    )


def _heights(take: Take, wide: Take, own: slice) -> Array:
    """In centimetres, on the frames of a take among its laps. A loop climbs steadily, so that every lap is alike."""
    if wide.frames == take.frames:
        return stood_heights(take)
    ends = world_pose(wide, np.array([own.start, own.start + period_of(take)]), [trajectory.hips_of(take)])
    rise = climb_in(take, float(np.diff(take.space.to_stage(ends.points[:, 0])[1])[0]))
    steady = rise * (np.arange(wide.frames) - own.start) / period_of(take)
    return steady + np.mean(stood_heights(take) - steady[own]) if rise else steady


def _rehanging(take: Take, root: int, own: GroundTransform, below: GroundTransform) -> Edit:
    """The edit that moves the root bone by `own` from its stance, and all that hangs from it by `below`."""
    skeleton, flat = take.skeleton, flatten(take)
    line, body = skeleton.lineage(root), skeleton.lineage(trajectory.hips_of(take))
    stances, turn = [], quaternions.identity(1)
    for joint in line:
        stances.append(_stance(take, joint, turn))
        turn = stances[-1][1]
    hanging = [child for joint in line for child in skeleton.children[joint] if child not in line]
    hanging = [child for child in hanging if child in body or not is_idle(flat, child)]

    def edit(bare: Take) -> Take:
        was = world_pose(bare, joints=[*line, *hanging])
        places = quaternions.rotate(below.turn[:, None], was.positions) + below.shift[:, None]
        turns = quaternions.multiply(below.turn[:, None], was.rotations)
        for row, (place, turn) in enumerate(stances):
            move = own if line[row] == root else _NO_MOVE
            places[:, row], turns[:, row] = move.of_points(place), quaternions.multiply(move.turn, turn)
        return with_world_pose(bare, [*line, *hanging], Pose(places, turns))

    return edit


def _stance(take: Take, joint: int, parents_turn: Array) -> tuple[Array, Array]:
    """At the origin. What is constant in it, such as a turn between two programs' axes, stays."""
    space, pose = take.space, world_pose(take, slice(1), [joint])
    if all(is_still(take, above) for above in take.skeleton.lineage(joint)):
        return pose.points[:, 0] * space.up_vector[:, None], pose.rotations[:, 0]
    if is_still(take, joint):
        return np.zeros((3, 1)), quaternions.multiply(parents_turn, full_rotations(take, joint, slice(1)))
    turn = pose.rotations[:, 0]
    rest = quaternions.multiply(parents_turn, take.skeleton[joint].oriented(quaternions.identity(1)))
    yaw = quaternions.twist(quaternions.multiply(turn, quaternions.inverse(rest)), space.up_vector)
    return np.zeros((3, 1)), quaternions.multiply(yaw_turns(space, -yaw), turn)


def _with_root(take: Take, below: int, name: str) -> Take:
    """With a joint on the parent of this one, above it and in its place in the list."""
    old, parent = take.skeleton, take.skeleton.parents[below]
    up = take.space.up_vector[:, None]
    if parent >= 0:
        up = quaternions.rotate(quaternions.inverse(world_pose(take, slice(1), [parent]).rotations[:, 0]), up)
    # With the up axis first, a heading of any size is one plain curve.
    order = ("XYZ", "YXZ", "ZXY")[int(np.abs(up).argmax())]
    joints = [replace(joint, parent=joint.parent + (joint.parent >= below)) for joint in old.joints]
    joints[below] = replace(joints[below], parent=below)
    joints.insert(below, Joint(name, parent, channels=TRANSLATIONS + rotation_kinds(order), order=order))
    skeleton = Skeleton(tuple(joints))
    curves = {c: take.curves[c] if c in take.curves else np.zeros(take.frames) for c in skeleton.channels}
    return take.with_skeleton(skeleton, curves)

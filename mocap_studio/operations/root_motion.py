"""The body's path over the ground: on a root joint, in the hips, or gone."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import count
from typing import Literal

import numpy as np

from mocap_studio.algorithms.markers.parenting import carry_markers, find_parents
from mocap_studio.algorithms.root_motion import trajectory
from mocap_studio.algorithms.root_motion.root_joints import is_still, with_world_pose, yaw_turns
from mocap_studio.algorithms.root_motion.trajectory import GroundTransform
from mocap_studio.errors import MocapError
from mocap_studio.maths import Array, quaternions, vectors
from mocap_studio.maths.signals import filters
from mocap_studio.model.pose import Pose, world_pose
from mocap_studio.model.selection import Selection
from mocap_studio.model.skeleton import TRANSLATIONS, Joint, Skeleton, rotation_kinds
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Operation, Result, Scope
from mocap_studio.operations.core.layer_transfer import with_layers
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.progress import Progress

_FINDS_A_PATH = ("mode", ("extract", "remove"))
_NO_MOVE = GroundTransform(quaternions.identity(1), np.zeros((3, 1)))


@dataclass(frozen=True)
class RootMotion(Operation):
    """Put the path over the ground on a root joint, remove it, or merge it back into the hips.

    Extracting and merging move no part of the body. Removing leaves it at the origin, with its sway.
    """

    name = "root-motion"
    label = "Root motion"
    group = "Blend"
    scope = Scope.NONE
    reframes = True

    mode: Literal["extract", "remove", "merge"] = parameter(
        "extract", "Extract adds a root joint if there is none. Merge leaves the root standing at the origin."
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

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        if not take.skeleton.joints:
            raise MocapError(f"{take.name} has no body.")
        hips = trajectory.hips_of(take)
        root = take.skeleton.lineage(hips)[0]
        if self.mode == "merge" and root == hips:
            return Result(take, "There is no root above the hips, so they already carry all the motion.")
        path = _NO_MOVE if self.mode == "merge" else self._path(take)
        if self.mode == "remove" and root == hips:
            edited, warnings = with_layers(take, lambda bare: path.undone().of_take(bare, [hips]))
            return Result(carry_markers(take, edited, find_parents(take)), self._summary(take, path, ""), warnings)
        rooted = _with_root(take, root) if root == hips else take
        own, below = (path, _NO_MOVE) if self.mode == "extract" else (_NO_MOVE, path.undone())
        place, turn = _stance(rooted, root)

        def edit(bare: Take) -> Take:
            joints = [root, *bare.skeleton.children[root]]
            was = world_pose(bare, joints=joints)
            places = quaternions.rotate(below.turn[:, None], was.positions) + below.shift[:, None]
            turns = quaternions.multiply(below.turn[:, None], was.rotations)
            places[:, 0], turns[:, 0] = own.of_points(place), quaternions.multiply(own.turn, turn)
            return with_world_pose(bare, joints, Pose(places, turns))

        edited, warnings = with_layers(rooted, edit)
        if self.mode == "remove":
            # What hung from the root alone has no bone to follow, since the root now stands at the origin.
            moved = {take.skeleton.names[root]: take.skeleton.names[hips]}
            edited = carry_markers(
                take, edited, {m: moved.get(joint, joint) for m, joint in find_parents(take).items()}
            )
        name = rooted.skeleton.names[root] + (", a new joint" if rooted is not take else "")
        return Result(edited, self._summary(take, path, name), warnings)

    def _path(self, take: Take) -> GroundTransform:
        places, sigma = trajectory.hips_path(take), self.smoothing * take.fps / 3
        yaws = trajectory.headings(take, sigma) if self.heading else np.zeros(take.frames)
        if self.path == "straight":
            places, yaws = (np.linspace(v[..., 0], v[..., -1], take.frames, axis=-1) for v in (places, yaws))
        else:
            places = filters.gaussian(places, sigma)
        return GroundTransform(yaw_turns(take.space, yaws), places)

    def _summary(self, take: Take, path: GroundTransform, root: str) -> str:
        if self.mode == "merge":
            return f"The hips now carry the motion of {root}."
        length = vectors.length(np.diff(path.shift)).sum() * take.space.cm_per_unit
        what = f"path of {length:.0f} cm, at {length / (take.duration or 1):.1f} cm/s,"
        return f"A {what} is now on {root}." if self.mode == "extract" else f"A {what} is removed."


def _stance(take: Take, root: int) -> tuple[Array, Array]:
    """The root at the origin. What is constant in it, such as a turn between two programs' axes, stays."""
    space, pose = take.space, world_pose(take, slice(1), [root])
    if is_still(take, root):
        return pose.points[:, 0] * space.up_vector[:, None], pose.rotations[:, 0]
    turn, rest = pose.rotations[:, 0], take.skeleton[root].oriented(quaternions.identity(1))
    yaw = quaternions.twist(quaternions.multiply(turn, quaternions.inverse(rest)), space.up_vector)
    return np.zeros((3, 1)), quaternions.multiply(yaw_turns(space, -yaw), turn)


def _with_root(take: Take, hips: int) -> Take:
    """With a joint at the origin above the hips, in their place in the list."""
    old = take.skeleton
    name = next(name for n in count(1) if (name := f"Root{n if n > 1 else ''}") not in old.indices)
    # With the up axis first, a heading of any size is one plain curve.
    order = {"x": "XYZ", "y": "YXZ", "z": "ZXY"}[take.space.up]
    joints = [replace(joint, parent=joint.parent + (joint.parent >= hips)) for joint in old.joints]
    joints[hips] = replace(joints[hips], parent=hips)
    joints.insert(hips, Joint(name, -1, channels=TRANSLATIONS + rotation_kinds(order), order=order))
    skeleton = Skeleton(tuple(joints))
    curves = {c: take.curves[c] if c in take.curves else np.zeros(take.frames) for c in skeleton.channels}
    return take.with_skeleton(skeleton, curves)

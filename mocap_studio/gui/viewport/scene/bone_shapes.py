"""What a skeleton looks like: its size, sides, head and the thickness of each bone. Lengths are in centimetres."""

from __future__ import annotations

from dataclasses import dataclass
from math import atan2

import numpy as np

from mocap_studio.maths import AXES, Array, quaternions, vectors
from mocap_studio.model.names import side_of, words
from mocap_studio.model.pose import spread_frames, world_pose
from mocap_studio.model.skeleton import Skeleton
from mocap_studio.model.take import Take

SIDES = ("centre", "left", "right")
_CENTRE, _LEFT, _RIGHT = range(3)
_SAMPLED_FRAMES = 24
_SPAN_PER_HEIGHT = 1.3
"""From toe to fingertip along the bones, in body heights."""
_LONE_JOINT_HEIGHT = 170.0
_SEGMENT_CM = 2.4
"""Half the side of the box that shows a rigid body."""
_HEAD_RADII = np.array([0.043, 0.059, 0.051])
"""Across, up and forward, in body heights."""
_HANDS = {"hand", "wrist", "lhand", "rhand", "lwrist", "rwrist"}
_STANDS = {"root", "reference", "armature", "trajectory", "world"}


@dataclass(frozen=True, eq=False)
class Head:
    joint: int
    shape: Array
    """(3, 4) in the joint's axes: the half axes across, up and forward, then the centre."""


class Anatomy:
    """Points are the joints and then their end sites. A bone runs from a joint, which owns it, to a point."""

    def __init__(self, take: Take) -> None:
        skeleton = self.skeleton = take.skeleton
        self.space = take.space
        pose = world_pose(take, spread_frames(take, _SAMPLED_FRAMES))
        points, count = take.space.to_stage(pose.points), len(skeleton)
        self.owners = np.array(skeleton.point_joints)
        above = np.array([*skeleton.parents, *self.owners[count:]], int)
        offsets = points - points[:, above]
        lengths = np.where(above >= 0, np.median(vectors.length(offsets), axis=1), 0)

        bodies = [_hips(skeleton, root) for root in skeleton.roots]
        self.hips = max(bodies, key=lambda joint: len(skeleton.branch(joint)))
        stands = [joint for hips in bodies for joint in skeleton.lineage(hips)[:-1]]
        tethered = np.isin(above, stands)
        self.tethers = np.array([above[tethered], np.flatnonzero(tethered)])
        """(2, n): links from a root that stays behind, which are not bones."""
        self.body = np.flatnonzero(np.isin(self.owners, [j for hips in bodies for j in skeleton.branch(hips)]))
        """The points without such roots."""
        lengths[tethered] = 0
        self.height = _span(above, lengths) / _SPAN_PER_HEIGHT or _LONE_JOINT_HEIGHT
        self.sides, limb_depths = _sides(skeleton)
        self._girdles = (limb_depths == 0) | ((limb_depths == 1) & (lengths[:count] < 0.14 * self.height))
        """Hip and shoulder joints, which do not swing as knees and elbows do."""

        def in_axes_of(joints: Array | int, directions: Array) -> Array:
            local = quaternions.rotate(
                quaternions.inverse(pose.rotations[:, joints]), take.space.from_stage(directions)
            )
            return vectors.unit(local.mean(axis=-1))

        self.heads: list[Head] = []
        for hips in bodies:
            if (joint := _head(skeleton, hips)) is not None:
                up = _snapped(in_axes_of(joint, points[:, joint] - points[:, hips]))
                left = _snapped(in_axes_of(joint, self._leftward(points, skeleton.branch(hips))))
                self.heads.append(Head(joint, _head_shape(up, left, lengths[above == joint], self.height)))

        in_head = np.isin(above, [j for head in self.heads for j in skeleton.branch(head.joint)])
        self.ends = np.flatnonzero((lengths > self.height * 1e-3) & ~in_head)
        self.starts = above[self.ends]
        along = in_axes_of(self.starts, offsets[:, self.ends])
        self.across = AXES[:, np.abs(along).argmin(axis=0)]
        """(3, bones) in the owner's axes, so that a bone shows its twist."""
        self.segments = np.array([j for j in skeleton.roots if not (skeleton.children[j] or skeleton[j].tips)], int)
        """Rigid bodies and free segments, which have no bone to show them."""
        self.bone_radii, self.joint_radii = self._radii(lengths[self.ends])

    def fits(self, take: Take) -> bool:
        return take.space == self.space and (take.skeleton is self.skeleton or take.skeleton == self.skeleton)

    def heading(self, points: Array) -> float:
        """The camera's yaw that looks the body in the face, given its points (3, n)."""
        x, _, z = self._leftward(points, self.skeleton.branch(self.hips))
        return atan2(-z, x)

    def _leftward(self, points: Array, body: list[int]) -> Array:
        left, right = ([j for j in body if self._girdles[j] and self.sides[j] == side] for side in (_LEFT, _RIGHT))
        if not (left and right):
            return np.multiply.outer(AXES[0], np.ones(points.shape[2:]))
        return points[:, left].mean(axis=1) - points[:, right].mean(axis=1)

    def _radii(self, lengths: Array) -> tuple[Array, Array]:
        skeleton, height = self.skeleton, self.height
        in_hand = np.zeros(len(skeleton), bool)
        for joint, name in enumerate(skeleton.names):
            parent = skeleton.parents[joint]
            in_hand[joint] = bool(_HANDS & set(words(name))) or (parent >= 0 and in_hand[parent])
        widest = np.where(in_hand[self.starts], 0.0056, 0.027) * height
        bones = np.minimum(np.minimum(0.075 * lengths + 0.009 * height, 0.3 * lengths), widest)
        joints = np.full(len(self.owners), 0.004 * height)
        for touching in (self.starts, self.ends):
            np.maximum.at(joints, touching, np.minimum(bones * 0.75, 0.0145 * height))
        joints[self.tethers[0]] = 0.008 * height
        joints[self.segments] = _SEGMENT_CM
        return bones, joints[: len(skeleton)]


def _hips(skeleton: Skeleton, root: int) -> int:
    """Many rigs hang the body from a root that stays on the floor, or at the origin."""
    joint = root
    while skeleton.children[joint]:
        child = max(skeleton.children[joint], key=lambda child: len(skeleton.branch(child)))
        is_stand = bool(_STANDS & set(words(skeleton.names[joint])))
        others = [other for other in skeleton.children[joint] if other != child and len(skeleton.branch(other)) > 2]
        has_limbs = any(not is_stand or side_of(skeleton.names[other]) for other in others)
        if has_limbs or not (is_stand or skeleton[child].translates):
            break
        joint = child
    return joint if len(skeleton.children[joint]) > 1 else root


def _span(above: Array, lengths: Array) -> float:
    """The longest way along the bones from one point to another."""
    reach, longest = np.zeros(len(above)), 0.0
    for point in np.flatnonzero(above >= 0)[::-1]:
        way, parent = reach[point] + lengths[point], above[point]
        longest, reach[parent] = max(longest, reach[parent] + way), max(reach[parent], way)
    return float(longest)


def _sides(skeleton: Skeleton) -> tuple[Array, Array]:
    """Each joint's index in SIDES, and how many joints of its limb come before it."""
    sides, depths = np.zeros((2, len(skeleton)), int)
    for index, joint in enumerate(skeleton.joints):
        inherited = sides[joint.parent] if joint.parent >= 0 else _CENTRE
        named = side_of(joint.name)
        sides[index] = SIDES.index(named) if named else inherited
        depths[index] = depths[joint.parent] + 1 if inherited else 0
    return sides, depths


def _head(skeleton: Skeleton, hips: int) -> int | None:
    return next((joint for joint in skeleton.branch(hips)[1:] if "head" in words(skeleton.names[joint])), None)


def _snapped(direction: Array) -> Array:
    """Rigs line a head up with its joint's axes, while the actor looks about."""
    axis = np.abs(direction).argmax()
    return AXES[axis] * np.sign(direction[axis]) if abs(direction[axis]) > 0.8 else direction


def _head_shape(up: Array, left: Array, reaches: Array, height: float) -> Array:
    forward = vectors.unit(vectors.cross(left, up))
    radii = _HEAD_RADII * height
    rise = np.clip(reaches.max(initial=0) - radii[1], 0.4 * radii[1], 0.7 * radii[1])
    half_axes = np.array([vectors.cross(up, forward), up, forward]).T * radii
    return np.column_stack([half_axes, up * rise + forward * 0.2 * radii[2]])

"""Joints that follow others, as a game rig's IK bones follow its hands and feet. Their curves are baked."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache
from graphlib import CycleError, TopologicalSorter

import numpy as np

from mocap_studio.algorithms.body.finding import bodies
from mocap_studio.algorithms.body.limb_ik import moved_in_world
from mocap_studio.errors import MocapError
from mocap_studio.maths import Array, quaternions, vectors
from mocap_studio.model import layer_evaluation
from mocap_studio.model.caching import per_take
from mocap_studio.model.names import side_of, words
from mocap_studio.model.pose import spread_frames, world_pose
from mocap_studio.model.skeleton import Channel, Skeleton
from mocap_studio.model.take import Take
from mocap_studio.wording import listed

_ON_IT_CM = 1.0
"""An IK bone that is further from its hand or foot was animated apart from it, or left behind."""
_SAME_CM, _SAME_RADIANS = 1e-4, 1e-6
_FRAMES_COMPARED = 24
Offset = tuple[Array, Array]
"""A follower's place (3, 1) and rotation (4, 1) in its leader's axes."""
NO_OFFSET: Offset = np.zeros((3, 1)), quaternions.identity(1)


@lru_cache(maxsize=64)
def _ik_roles(skeleton: Skeleton) -> dict[int, str]:
    """The role that each IK bone stands for. Unreal's `ik_hand_gun` is the right hand's."""
    roles = {}
    for joint, name in enumerate(skeleton.names):
        said = set(words(name))
        side, part = side_of(name) or ("right" if "gun" in said else None), said & {"foot", "hand"}
        if "ik" in said and side and len(part) == 1 and not said & {"root", "pole", "end", "roll"}:
            roles[joint] = f"{side}-{part.pop()}"
    return roles


def ik_bones(take: Take) -> dict[int, int]:
    """The hand or foot of each, by their names alone."""
    if not (roles := _ik_roles(take.skeleton)):
        return {}
    found: dict[int, int] = {}
    for body in bodies(take):
        beside = set(take.skeleton.branch(body.root)) - {*take.skeleton.branch(body.hips)}
        beside -= {*take.skeleton.lineage(body.hips)}
        found |= {joint: body.roles[role] for joint, role in roles.items() if joint in beside and role in body.roles}
    return found


@per_take
def leaders(take: Take) -> Mapping[int, int]:
    """By follower. IK bones follow, unless they have an animation of their own; the user's word overrules that."""
    indices, pairs = take.skeleton.indices, ik_bones(take)
    pairs = {joint: end for joint, end in pairs.items() if _is_unanimated(take, joint) or _rides_on(take, joint, end)}
    pairs |= {indices[joint]: indices.get(leader, -1) for joint, leader in take.follows.items()}
    return {joint: leader for joint, leader in pairs.items() if leader >= 0}


def follower_names(take: Take) -> frozenset[str]:
    return frozenset(take.skeleton.names[joint] for joint in leaders(take))


def is_left_behind(take: Take) -> bool:
    """Whether some IK bone has yet to be put on its foot or hand."""
    by_default = ((j, end) for j, end in leaders(take).items() if take.skeleton.names[j] not in take.follows)
    return not all(_rides_on(take, joint, end) for joint, end in by_default)


def offset_at(take: Take, joint: int, leader: int, frame: int = 0) -> Offset:
    pose = world_pose(take, np.array([frame]), [joint, leader])
    back = quaternions.inverse(pose.rotations[:, 1])
    place = quaternions.rotate(back, pose.points[:, 0] - pose.points[:, 1])
    return place, quaternions.multiply(back, pose.rotations[:, 0])


def keep_following(before: Take, take: Take, frames: slice = slice(None)) -> Take:
    """With each follower on its leader as it was in an earlier state of the take, or in its rig."""
    if not (take.follows or _ik_roles(take.skeleton)):
        return take
    names, was = take.skeleton.names, before.skeleton.names
    earlier = {was[joint]: was[leader] for joint, leader in leaders(before).items()}
    # An edit that has just parted an IK bone from its foot must not pass for an animation of its own.
    pairs = {j: end for j, end in ik_bones(take).items() if earlier.get(names[j]) == names[end]}
    pairs = {j: end for j, end in pairs.items() if names[j] not in take.follows} | dict(leaders(take))
    offsets = {}
    for joint, leader in pairs.items():
        source = (
            before if earlier.get(names[joint]) == names[leader] and _same_axes(before, take, joint, leader) else take
        )
        own, other = (source.skeleton.index(names[one]) for one in (joint, leader))
        place, turn = offset_at(source, own, other)
        if names[joint] in take.follows:
            offsets[joint] = place * source.space.cm_per_unit / take.space.cm_per_unit, turn
        else:
            offsets[joint] = (NO_OFFSET[0], turn) if _rides_on(source, own, other) else NO_OFFSET
    for joint in in_order(take.skeleton, pairs):
        take = follow(take, joint, pairs[joint], offsets[joint], frames)
    return take


def follow(take: Take, joint: int, leader: int, offset: Offset, frames: slice = slice(None)) -> Take:
    """The take itself, if the joint follows already."""
    parent = take.skeleton.parents[joint]
    pose = world_pose(take, frames, [joint, leader, max(parent, 0)])
    shift = pose.points[:, 1] + quaternions.rotate(pose.rotations[:, 1], offset[0]) - pose.points[:, 0]
    wanted = quaternions.multiply(pose.rotations[:, 1], offset[1])
    turned, moved = {}, {}
    if quaternions.angle(wanted, pose.rotations[:, 0]).max() > _SAME_RADIANS:
        local = quaternions.between(pose.rotations[:, 2], wanted) if parent >= 0 else wanted
        turned[joint] = take.skeleton[joint].unoriented(local)
    if vectors.length(shift).max() * take.space.cm_per_unit > _SAME_CM:
        moved[joint] = moved_in_world(take, joint, shift, frames)
    return layer_evaluation.posed(take, turned, moved, frames.start or 0) if turned or moved else take


def in_order(skeleton: Skeleton, pairs: Mapping[int, int]) -> list[int]:
    """Each follower after those that carry it or its leader."""
    carriers = {j: {*skeleton.lineage(j)[:-1], *skeleton.lineage(leader)} & pairs.keys() for j, leader in pairs.items()}
    try:
        return list(TopologicalSorter(carriers).static_order())
    except CycleError as error:
        circle = listed(dict.fromkeys(skeleton.names[joint] for joint in error.args[1]))
        raise MocapError(f"{circle} would follow a joint that it carries.") from None


def _is_unanimated(take: Take, joint: int) -> bool:
    own = take.skeleton[joint]
    return not any(np.ptp(take.curves[Channel(own.name, kind)]) > 1e-6 for kind in own.channels)


def _rides_on(take: Take, joint: int, leader: int) -> bool:
    places = world_pose(take, spread_frames(take, _FRAMES_COMPARED), [joint, leader]).points
    return bool(vectors.length(places[:, 0] - places[:, 1]).max() * take.space.cm_per_unit < _ON_IT_CM)


def _same_axes(before: Take, take: Take, *joints: int) -> bool:
    pairs = ((take.skeleton[j], before.skeleton[before.skeleton.index(take.skeleton.names[j])]) for j in joints)
    same = all((a.pre_rotation, a.post_rotation) == (b.pre_rotation, b.post_rotation) for a, b in pairs)
    return same and before.space.up == take.space.up

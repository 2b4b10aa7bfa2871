"""The joints that carry a take across the floor, read and written in the world."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import takewhile

import numpy as np

from mocap_studio.algorithms.body import bodies
from mocap_studio.algorithms.body.followers import leaders
from mocap_studio.algorithms.body.limb_ik import moved_in_world, turned_in_world
from mocap_studio.maths import Array, quaternions
from mocap_studio.model import tracks
from mocap_studio.model.names import words
from mocap_studio.model.pose import Pose, world_pose
from mocap_studio.model.skeleton import Channel
from mocap_studio.model.space import Space
from mocap_studio.model.take import Take


def hips_joints(take: Take) -> list[int]:
    """One for each root, bodies first. A prop's is where its hierarchy first forks."""
    hips = {body.root: body.hips for body in bodies(take)}
    return [*hips.values(), *(take.skeleton.trunk(root)[-1] for root in take.skeleton.roots if root not in hips)]


def root_bone(take: Take, hips: int) -> int | None:
    """The joint above these hips that an engine takes for the root. Groups above a rig are no bones."""
    skeleton = take.skeleton
    if (named := skeleton.indices.get(take.root_bone)) in skeleton.lineage(hips)[:-1]:
        return named
    bones = [joint for joint in above_the_body(take, hips) if not skeleton[joint].is_group]
    called = [joint for joint in bones if "root" in words(skeleton.names[joint])]
    return next(iter(called or bones), None)


def above_the_body(take: Take, hips: int) -> list[int]:
    """From the top down. Some rigs have both a Hips and a Pelvis, and neither is a root."""
    line = take.skeleton.lineage(hips)[:-1]
    return list(takewhile(lambda joint: {"hip", "hips", "pelvis"}.isdisjoint(words(take.skeleton.names[joint])), line))


def is_still(take: Take, joint: int) -> bool:
    own = take.skeleton[joint]
    return not any(np.ptp(take.curves[Channel(own.name, kind)]) > 1e-9 for kind in own.channels)


def carriers(take: Take) -> list[int]:
    """The topmost joints that move. A still root above the hips is left out, so that it stays at the origin."""
    skeleton, found = take.skeleton, []
    for hips in hips_joints(take):
        line = skeleton.lineage(hips)
        top = next(place for place, joint in enumerate(line) if joint == hips or not is_still(take, joint))
        beside = [child for joint in line[:top] for child in skeleton.children[joint] if child not in line]
        found += [line[top], *(j for j in beside if not is_idle(take, j))]
    return found


def is_idle(take: Take, joint: int) -> bool:
    """Nothing in its branch has a motion of its own: IK bones only follow."""
    return all(below in leaders(take) or is_still(take, below) for below in take.skeleton.branch(joint))


def travellers(takes: Sequence[Take]) -> list[int]:
    """The joints to mix in the world rather than in their parents' axes: the carriers, and down to the hips."""
    tops = {joint for take in takes for joint in carriers(take)}
    skeleton = takes[0].skeleton
    lines = {joint for hips in hips_joints(takes[0]) for joint in skeleton.lineage(hips)}
    return sorted(tops | {joint for joint in lines if tops.intersection(skeleton.lineage(joint))})


def with_world_pose(take: Take, joints: Sequence[int], pose: Pose, start: int = 0) -> Take:
    """A take without layers, with these joints (parents first) at this pose from frame `start`."""
    frames = slice(start, start + pose.rotations.shape[2])
    for row, joint in enumerate(joints):
        now = world_pose(take, frames, [joint])
        turn = quaternions.multiply(pose.rotations[:, row], quaternions.inverse(now.rotations[:, 0]))
        turned = turned_in_world(take, joint, turn, frames)
        moved = moved_in_world(take, joint, pose.points[:, row] - now.points[:, 0], frames)
        take = tracks.with_tracks(take, {joint: turned}, {joint: moved}, start)
    return take


def moved_on_floor(take: Take, yaw: float, shift: Array) -> Take:
    """A take without layers, turned about the origin by radians, then shifted (3,) in the stage's centimetres."""
    joints, turn = sorted(carriers(take)), yaw_turns(take.space, np.array([yaw]))[..., None]
    pose = world_pose(take, joints=joints)
    places = quaternions.rotate(turn, pose.positions) + take.space.from_stage(shift)[:, None, None]
    return with_world_pose(take, joints, Pose(places, quaternions.multiply(turn, pose.rotations)))


def yaw_turns(space: Space, yaws: Array | float) -> Array:
    """(4, n): turns about the up axis, from radians (n,)."""
    return quaternions.exp(np.outer(space.up_vector, yaws))

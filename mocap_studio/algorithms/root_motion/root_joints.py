"""The joints that carry a take across the floor, read and written in the world."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from mocap_studio.algorithms.body import bodies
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
    above = skeleton.lineage(hips)[:-1]
    if (named := skeleton.indices.get(take.root_bone)) in above:
        return named
    bones = [joint for joint in above if not skeleton[joint].is_group]
    called = [joint for joint in bones if "root" in words(skeleton.names[joint].rpartition(":")[2])]
    return next(iter(called or bones), None)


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
        found += [line[top], *(j for j in beside if not all(is_still(take, below) for below in skeleton.branch(j)))]
    return found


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

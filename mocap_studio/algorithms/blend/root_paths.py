"""Mixing where takes go. Averaged places would turn a left and a right turn into a shuffle, so steps are mixed."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from mocap_studio.algorithms.blend.mixing import mean_rotations, mean_values
from mocap_studio.algorithms.measure import point_clouds
from mocap_studio.algorithms.measure.pose_distance import joint_weights, pose_clouds, search_frames
from mocap_studio.algorithms.root_motion.root_joints import hips_joints, travellers, with_world_pose, yaw_turns
from mocap_studio.maths import Array, quaternions
from mocap_studio.maths.signals import filters
from mocap_studio.model.pose import Pose, world_pose
from mocap_studio.model.take import Take

_HEADING_SECONDS = 0.25
"""Smoothing: the sway of each step is part of the pose, not of the heading."""


def with_mixed_path(take: Take, parts: Sequence[Take], weights: Array, anchor: int) -> Take:
    """parts: in time with each other. On the anchor frame, the body stands and faces as in the first."""
    joints, space = travellers(parts), take.space
    hips = joints.index(hips_joints(parts[0])[0])
    yaws = np.array([np.zeros(take.frames), *(_yaws_onto(parts[0], part) for part in parts[1:])])
    between = (weights[:, 1:] + weights[:, :-1]) / 2
    yaws += _summed(-(between * np.diff(yaws)).sum(axis=0), anchor)
    poses = [world_pose(part, joints=joints) for part in parts]
    places = [space.to_stage(pose.positions) for pose in poses]
    grounds = [own[:, hips] * [[1], [0], [1]] for own in places]
    steps = [point_clouds.yawed(np.diff(ground), (yaw[1:] + yaw[:-1]) / 2) for ground, yaw in zip(grounds, yaws)]
    path = grounds[0][:, anchor, None] + _summed(mean_values(steps, between), anchor)
    about = [point_clouds.yawed(own - ground[:, None], yaw) for own, ground, yaw in zip(places, grounds, yaws)]
    turns = [
        quaternions.multiply(yaw_turns(take.space, yaw)[:, None], pose.rotations) for pose, yaw in zip(poses, yaws)
    ]
    rotations = [mean_rotations([own[:, row] for own in turns], weights) for row in range(len(joints))]
    positions = space.from_stage(path[:, None] + mean_values(about, weights))
    return with_world_pose(take, joints, Pose(positions, np.stack(rotations, axis=1)))


def _yaws_onto(first: Take, other: Take) -> Array:
    frames, weights = search_frames(first), joint_weights(first)
    yaws = np.unwrap(point_clouds.alignment(*(pose_clouds(take, frames, weights) for take in (first, other)))[1])
    return filters.gaussian(np.interp(np.arange(first.frames), frames, yaws), _HEADING_SECONDS * first.fps)


def _summed(steps: Array, anchor: int) -> Array:
    """The running sum, which is zero on the anchor frame."""
    total = np.cumsum(np.insert(steps, 0, 0, axis=-1), axis=-1)
    return total - total[..., anchor, None]

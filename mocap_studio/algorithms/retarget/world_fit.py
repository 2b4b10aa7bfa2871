"""A take posed as another program has it in the world, whatever that program has made of the joints' axes."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from mocap_studio.algorithms.body.limb_ik import moved_in_world, turned_in_world
from mocap_studio.maths import Array, quaternions, vectors
from mocap_studio.model import tracks
from mocap_studio.model.pose import Pose, world_pose
from mocap_studio.model.space import Space
from mocap_studio.model.take import Take

_SAME_RADIANS, _SAME_CM = 5e-5, 0.005
"""What single precision leaves of an untouched joint. It keeps its curves and keys, and gains no channel."""


def from_space(pose: Pose, theirs: Space, ours: Space) -> Pose:
    turn = quaternions.from_matrix((ours.stage_axes.T @ theirs.stage_axes)[..., None])[..., None]
    return Pose(ours.from_stage(theirs.to_stage(pose.points)), quaternions.multiply(turn, pose.rotations))


def in_own_axes(pose: Pose, theirs: Pose, ours: Pose) -> Pose:
    """theirs, ours: one and the same frame, as each program has it."""
    return Pose(
        pose.points, quaternions.multiply(pose.rotations, quaternions.between(theirs.rotations, ours.rotations))
    )


def fitted(take: Take, joints: Sequence[int], pose: Pose) -> Take:
    """A take without layers, with these joints at this pose on every frame. The others ride on their parents."""
    for row in np.argsort(joints):
        joint, turned, moved = joints[row], dict[int, Array](), dict[int, Array]()
        now = world_pose(take, joints=[joint])
        wanted, shift = pose.rotations[:, row], pose.points[:, row] - now.points[:, 0]
        if quaternions.angle(wanted, now.rotations[:, 0]).max() > _SAME_RADIANS:
            turn = quaternions.multiply(wanted, quaternions.inverse(now.rotations[:, 0]))
            turned[joint] = turned_in_world(take, joint, turn)
        if vectors.length(shift).max() * take.space.cm_per_unit > _SAME_CM:
            moved[joint] = moved_in_world(take, joint, shift)
        take = tracks.with_tracks(take, turned, moved)
    return take

"""A clip moved and turned by hand, away from where its match puts it."""

from __future__ import annotations

import numpy as np

from mocap_studio.algorithms.root_motion.root_joints import carriers, with_world_pose, yaw_turns
from mocap_studio.algorithms.root_motion.trajectory import hips_path
from mocap_studio.maths import quaternions
from mocap_studio.maths.spans import Span, ease
from mocap_studio.model.pose import Pose, world_pose
from mocap_studio.model.sequence import Clip
from mocap_studio.model.take import Take


def nudged(motion: Take, clip: Clip, over: Span = (-1, -1)) -> Take:
    """A take without layers, which takes on the clip's nudge over these frames. It turns about its hips there."""
    if not clip.is_nudged:
        return motion
    start, joints = max(over[0], 0), sorted(carriers(motion))
    shares = ease(np.clip((np.arange(start, motion.frames) - over[0]) / max(over[1] - over[0], 1), 0, 1))
    pivot = hips_path(motion, np.array([min(max(sum(over) // 2, 0), motion.frames - 1)]))[:, None]
    turns = yaw_turns(motion.space, np.radians(clip.turn) * shares)[:, None]
    shifts = motion.space.from_stage(np.outer([clip.x, 0, clip.z], shares))[:, None]
    pose = world_pose(motion, slice(start, None), joints)
    places = pivot + quaternions.rotate(turns, pose.positions - pivot) + shifts
    return with_world_pose(motion, joints, Pose(places, quaternions.multiply(turns, pose.rotations)), start)

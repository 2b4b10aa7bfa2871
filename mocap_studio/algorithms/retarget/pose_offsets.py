"""The user's changes to the pose in which a rig matches the source's T-pose."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from mocap_studio.algorithms.retarget.joint_map import JointMap, named_joint
from mocap_studio.algorithms.retarget.reference_pose import ReferencePose, turned
from mocap_studio.algorithms.retarget.rotations import within_channels
from mocap_studio.errors import MocapError
from mocap_studio.maths import euler, quaternions
from mocap_studio.model import layer_evaluation

Offsets = Mapping[str, tuple[float, float, float]]
"""By a joint of the rig: degrees about the T-pose's X (its left), then Y (up), then Z (ahead)."""


def with_offsets(pose: ReferencePose, links: JointMap, offsets: Offsets) -> ReferencePose:
    """What a joint carries turns with it."""
    rest, skeleton = pose.rest, pose.rest.skeleton
    own = {named_joint(rest, links.rig_root, name): degrees for name, degrees in offsets.items() if any(degrees)}
    if not own:
        return pose
    turns, curves = {-1: quaternions.identity()}, dict(rest.curves)
    for joint in skeleton.branch(links.rig_root):
        turns[joint] = turns[skeleton.parents[joint]]
        if joint not in own:
            continue
        if not skeleton[joint].rotates:
            raise MocapError(f"pose cannot turn {skeleton.names[joint]}, which has no rotation channels.")
        turn = euler.to_quaternions(np.array(own[joint])[::-1, None], "ZYX")[:, 0]
        turns[joint] = quaternions.multiply(turns[joint], turn)
        if joint not in links.twins and joint not in links.mixes:  # nothing drives it, so it rests that way
            local = quaternions.between(pose.rotations[:, joint], quaternions.multiply(turn, pose.rotations[:, joint]))
            wanted = quaternions.multiply(layer_evaluation.full_rotations(rest, joint), local[:, None])
            curves |= within_channels(skeleton[joint], skeleton[joint].unoriented(wanted))[0]
    return replace(turned(pose, links.rig_root, turns), rest=replace(rest, curves=curves))

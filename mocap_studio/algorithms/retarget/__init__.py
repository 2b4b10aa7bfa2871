"""Putting a performance on another skeleton."""

from mocap_studio.algorithms.retarget.joint_map import actor_root, joint_map
from mocap_studio.algorithms.retarget.transfer import Transfer, retarget, transfer_motion

__all__ = ["Transfer", "actor_root", "joint_map", "retarget", "transfer_motion"]

"""Putting a performance on another skeleton."""

from mocap_studio.model.retargeting.mapping import actor_root, joint_map
from mocap_studio.model.retargeting.transfer import Transfer, retargeted, transferred

__all__ = ["Transfer", "actor_root", "joint_map", "retargeted", "transferred"]

"""Holding contacts still by IK."""

from mocap_studio.algorithms.contacts.foot_lock.leg_ik import Miss
from mocap_studio.algorithms.contacts.foot_lock.locking import Locked, locked

__all__ = ["Locked", "Miss", "locked"]

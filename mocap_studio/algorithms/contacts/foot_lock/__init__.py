"""Holding contacts still by IK."""

from mocap_studio.algorithms.contacts.foot_lock.leg_ik import Miss
from mocap_studio.algorithms.contacts.foot_lock.locking import FootLockResult, lock_feet

__all__ = ["FootLockResult", "Miss", "lock_feet"]

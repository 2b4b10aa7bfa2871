"""Holding contacts still by IK."""

from mocap_studio.model.foot_locking.locking import Locked, locked
from mocap_studio.model.foot_locking.solving import Miss

__all__ = ["Locked", "Miss", "locked"]

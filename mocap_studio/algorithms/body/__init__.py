"""Body roles: which joints are the hips, spine, head and limbs of each actor."""

from mocap_studio.algorithms.body.finding import RoleReading, bodies, body_of, humanoids, part_joints, readings
from mocap_studio.algorithms.body.parts import CENTRE_ROLES, LIMB_ROLES, ROLES, SIDES, Body, Limb
from mocap_studio.model.skeleton import correction_key

__all__ = [
    "CENTRE_ROLES",
    "LIMB_ROLES",
    "ROLES",
    "SIDES",
    "Body",
    "Limb",
    "RoleReading",
    "bodies",
    "body_of",
    "correction_key",
    "humanoids",
    "part_joints",
    "readings",
]

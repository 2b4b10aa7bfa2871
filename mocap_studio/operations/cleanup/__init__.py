"""Repairs of the capture's faults."""

from mocap_studio.operations.cleanup.anatomy import FixBoneLengths, LimitJoints
from mocap_studio.operations.cleanup.auto_clean import AutoClean
from mocap_studio.operations.cleanup.despike import Despike
from mocap_studio.operations.cleanup.drift import FixDrift
from mocap_studio.operations.cleanup.euler_repair import EulerRepair
from mocap_studio.operations.cleanup.flight import FixFlight
from mocap_studio.operations.cleanup.floor import ClearFloor
from mocap_studio.operations.cleanup.freezes import MendFreezes
from mocap_studio.operations.cleanup.jitter import MendJitter
from mocap_studio.operations.cleanup.penetration import FixPenetration
from mocap_studio.operations.cleanup.rotation_order import RotationOrder
from mocap_studio.operations.cleanup.sensors import FixSensors
from mocap_studio.operations.cleanup.smooth import Smooth
from mocap_studio.operations.cleanup.stray_poses import MendEnds
from mocap_studio.operations.core.base import Operation

OPERATIONS: list[type[Operation]] = [
    AutoClean,
    EulerRepair,
    Despike,
    MendFreezes,
    MendJitter,
    MendEnds,
    FixBoneLengths,
    LimitJoints,
    ClearFloor,
    FixDrift,
    FixSensors,
    FixPenetration,
    FixFlight,
    Smooth,
    RotationOrder,
]

"""Putting a performance on another skeleton."""

from mocap_studio.operations.core.base import Operation
from mocap_studio.operations.retargeting.retarget import Retarget
from mocap_studio.operations.skeleton.distribute_spine import DistributeSpine
from mocap_studio.operations.skeleton.distribute_twist import DistributeTwist

OPERATIONS: list[type[Operation]] = [Retarget, DistributeTwist, DistributeSpine]

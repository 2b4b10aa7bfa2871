"""Putting a performance on another skeleton."""

from mocap_studio.operations.base import Operation
from mocap_studio.operations.retargeting.distribute_spine import DistributeSpine
from mocap_studio.operations.retargeting.distribute_twist import DistributeTwist
from mocap_studio.operations.retargeting.retarget import Retarget

OPERATIONS: list[type[Operation]] = [Retarget, DistributeTwist, DistributeSpine]

"""Repairs of the capture's faults."""

from mocap_studio.operations.base import Operation
from mocap_studio.operations.cleanup.despike import Despike

OPERATIONS: list[type[Operation]] = [Despike]

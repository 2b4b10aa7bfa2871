"""Repairs of the capture's faults."""

from mocap_studio.operations.base import Operation

OPERATIONS: list[type[Operation]] = []

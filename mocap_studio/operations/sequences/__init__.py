"""Takes cut together from clips."""

from mocap_studio.operations.base import Operation

OPERATIONS: list[type[Operation]] = []

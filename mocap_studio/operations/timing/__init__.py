"""Changes of time."""

from mocap_studio.operations.base import Operation

OPERATIONS: list[type[Operation]] = []

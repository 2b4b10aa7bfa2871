"""Changes of place, size and axes."""

from mocap_studio.operations.base import Operation

OPERATIONS: list[type[Operation]] = []

"""Face markers and blend shapes."""

from mocap_studio.operations.base import Operation

OPERATIONS: list[type[Operation]] = []

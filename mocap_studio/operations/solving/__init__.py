"""From markers to a skeleton."""

from mocap_studio.operations.base import Operation

OPERATIONS: list[type[Operation]] = []

"""Putting a performance on another skeleton."""

from mocap_studio.operations.base import Operation

OPERATIONS: list[type[Operation]] = []

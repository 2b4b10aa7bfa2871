"""Edits of joints' paths in the world."""

from mocap_studio.operations.base import Operation

OPERATIONS: list[type[Operation]] = []

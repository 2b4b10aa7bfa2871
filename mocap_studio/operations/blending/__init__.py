"""Joining and mixing takes."""

from mocap_studio.operations.base import Operation

OPERATIONS: list[type[Operation]] = []

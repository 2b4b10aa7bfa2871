"""Cleaning optical markers."""

from mocap_studio.operations.base import Operation

OPERATIONS: list[type[Operation]] = []

"""Edits of the skeleton that keep the motion."""

from mocap_studio.operations.base import Operation

OPERATIONS: list[type[Operation]] = []

"""Changing how a motion feels, and inventing what was not keyed."""

from mocap_studio.operations.base import Operation

OPERATIONS: list[type[Operation]] = []

"""Loops, root motion and mirroring."""

from mocap_studio.operations.base import Operation

OPERATIONS: list[type[Operation]] = []

"""Hand edits of single curves."""

from mocap_studio.operations.base import Operation

OPERATIONS: list[type[Operation]] = []

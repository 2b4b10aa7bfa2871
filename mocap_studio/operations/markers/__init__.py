"""Cleaning optical markers."""

from mocap_studio.operations.base import Operation
from mocap_studio.operations.markers.fill_gaps import FillGaps

OPERATIONS: list[type[Operation]] = [FillGaps]

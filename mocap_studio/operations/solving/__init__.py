"""From markers to a skeleton."""

from mocap_studio.operations.base import Operation
from mocap_studio.operations.solving.map_markers import MapMarkers

OPERATIONS: list[type[Operation]] = [MapMarkers]

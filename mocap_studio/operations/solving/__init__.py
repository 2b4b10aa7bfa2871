"""From markers to a skeleton."""

from mocap_studio.operations.core.base import Operation
from mocap_studio.operations.solving.calibrate import Calibrate
from mocap_studio.operations.solving.map_markers import MapMarkers
from mocap_studio.operations.solving.solve import Solve

OPERATIONS: list[type[Operation]] = [Solve, Calibrate, MapMarkers]

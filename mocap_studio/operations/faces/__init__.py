"""Face markers and blend shapes."""

from mocap_studio.operations.core.base import Operation
from mocap_studio.operations.faces.drive_joints import DriveJoints
from mocap_studio.operations.faces.solve_shapes import SolveShapes
from mocap_studio.operations.faces.stabilize import Stabilize

OPERATIONS: list[type[Operation]] = [Stabilize, DriveJoints, SolveShapes]

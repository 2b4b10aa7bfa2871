"""Edits of joints' paths in the world."""

from mocap_studio.operations.core.base import Operation
from mocap_studio.operations.paths.moving import MovePath, ScalePath, SetPath
from mocap_studio.operations.paths.smoothing import BridgePath, BrushPath, SmoothPath
from mocap_studio.operations.paths.steadying import SteadyHips

OPERATIONS: list[type[Operation]] = [SmoothPath, BridgePath, MovePath, SetPath, ScalePath, BrushPath, SteadyHips]

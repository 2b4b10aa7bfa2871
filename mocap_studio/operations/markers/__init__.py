"""Cleaning optical markers."""

from mocap_studio.operations.core.base import Operation
from mocap_studio.operations.markers.fill_gaps import FillGaps
from mocap_studio.operations.markers.fix_body_swaps import FixBodySwaps
from mocap_studio.operations.markers.fix_swaps import FixSwaps
from mocap_studio.operations.markers.hand_edits import (
    CutMarkers,
    DeleteMarkers,
    MergeMarkers,
    RenameMarker,
    SwapMarkers,
)
from mocap_studio.operations.markers.label import Label
from mocap_studio.operations.markers.mend_strays import MendStrays
from mocap_studio.operations.markers.props import RigidBody, VirtualMarker

OPERATIONS: list[type[Operation]] = [
    FillGaps,
    FixSwaps,
    MendStrays,
    SwapMarkers,
    CutMarkers,
    RenameMarker,
    MergeMarkers,
    DeleteMarkers,
    RigidBody,
    FixBodySwaps,
    VirtualMarker,
    Label,
]

"""Changes of time."""

from mocap_studio.operations.core.base import Operation
from mocap_studio.operations.timing.cuts import Split, Trim
from mocap_studio.operations.timing.frames import DeleteFrames, Hold, InsertFrames, Reverse
from mocap_studio.operations.timing.ranges import Clips, NameRange, RemoveRange
from mocap_studio.operations.timing.rates import Resample, SetRate
from mocap_studio.operations.timing.warps import Retime, TimeWarp

OPERATIONS: list[type[Operation]] = [
    Trim,
    Split,
    DeleteFrames,
    InsertFrames,
    Hold,
    Reverse,
    Retime,
    TimeWarp,
    Resample,
    SetRate,
    NameRange,
    RemoveRange,
    Clips,
]

"""Takes cut together from clips."""

from mocap_studio.operations.core.base import Operation
from mocap_studio.operations.sequences.arranging import AddClip, JoinClip, ReorderClip
from mocap_studio.operations.sequences.clips import (
    MoveClip,
    NudgeClip,
    RemoveClip,
    ScaleClip,
    SetClip,
    SlipClip,
    SplitClip,
    TrimClip,
)
from mocap_studio.operations.sequences.whole import BakeSequence, SetSequence

OPERATIONS: list[type[Operation]] = [
    AddClip,
    MoveClip,
    NudgeClip,
    ReorderClip,
    JoinClip,
    TrimClip,
    SlipClip,
    ScaleClip,
    SetClip,
    SplitClip,
    RemoveClip,
    SetSequence,
    BakeSequence,
]

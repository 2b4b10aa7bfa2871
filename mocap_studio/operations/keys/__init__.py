"""Making and editing keys."""

from mocap_studio.operations.core.base import Operation
from mocap_studio.operations.keys.adding import DeleteKeys, InsertKeys, PasteKeys
from mocap_studio.operations.keys.editing import MoveKeys, ScaleKeys, SetKeyValue, SetSlopes, SetTangents, SnapKeys
from mocap_studio.operations.keys.new_take import NewTake
from mocap_studio.operations.keys.reduce import Bake, Reduce

OPERATIONS: list[type[Operation]] = [
    Reduce,
    Bake,
    InsertKeys,
    DeleteKeys,
    MoveKeys,
    ScaleKeys,
    SnapKeys,
    SetKeyValue,
    SetTangents,
    SetSlopes,
    PasteKeys,
    NewTake,
]

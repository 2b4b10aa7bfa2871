"""The stack of layers."""

from mocap_studio.operations.core.base import Operation
from mocap_studio.operations.layers.keying import FadeLayer, KeyPose, LayerWeight, ZeroKey
from mocap_studio.operations.layers.stack import AddLayer, EditLayer, Flatten, MergeLayer, RemoveLayer

OPERATIONS: list[type[Operation]] = [
    KeyPose,
    ZeroKey,
    FadeLayer,
    MergeLayer,
    Flatten,
    AddLayer,
    EditLayer,
    RemoveLayer,
    LayerWeight,
]

"""Joining and mixing takes."""

from mocap_studio.operations.blending.align import Align
from mocap_studio.operations.blending.blend import Blend
from mocap_studio.operations.blending.transition import Transition
from mocap_studio.operations.core.base import Operation

OPERATIONS: list[type[Operation]] = [Transition, Blend, Align]

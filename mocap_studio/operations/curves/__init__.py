"""Hand edits of single curves."""

from mocap_studio.operations.core.base import Operation
from mocap_studio.operations.curves.bridge import Bridge
from mocap_studio.operations.curves.brush import Brush
from mocap_studio.operations.curves.paste import Paste
from mocap_studio.operations.curves.values import Offset, Scale, SetValue
from mocap_studio.operations.curves.warp import ValueWarp

OPERATIONS: list[type[Operation]] = [Bridge, Offset, Scale, SetValue, ValueWarp, Brush, Paste]

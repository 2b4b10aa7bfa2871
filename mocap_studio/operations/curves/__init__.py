"""Hand edits of single curves."""

from mocap_studio.operations.core.base import Operation
from mocap_studio.operations.curves.bridge import Bridge
from mocap_studio.operations.curves.brush import Brush
from mocap_studio.operations.curves.other_euler import OtherEuler
from mocap_studio.operations.curves.paste import Paste
from mocap_studio.operations.curves.redraw import Redraw
from mocap_studio.operations.curves.sliders import BlendToNeighbour, Ease, PushPull, Relax
from mocap_studio.operations.curves.swap import SwapBuffer, SwapBufferKeys
from mocap_studio.operations.curves.transform import TransformCurves
from mocap_studio.operations.curves.values import Offset, Scale, SetValue
from mocap_studio.operations.curves.warp import ValueWarp

OPERATIONS: list[type[Operation]] = [Bridge, Offset, Scale, SetValue, ValueWarp, Brush, Paste]
OPERATIONS += [TransformCurves, Redraw, OtherEuler, BlendToNeighbour, Ease, PushPull, Relax, SwapBuffer, SwapBufferKeys]

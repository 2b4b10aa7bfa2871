"""Changing how a motion feels, and inventing what was not keyed."""

from mocap_studio.operations.core.base import Operation
from mocap_studio.operations.styling.equalize import Equalize
from mocap_studio.operations.styling.fourier_blend import FourierBlend
from mocap_studio.operations.styling.synthesize import Synthesize
from mocap_studio.operations.styling.texture import Texture

OPERATIONS: list[type[Operation]] = [Equalize, FourierBlend, Texture, Synthesize]

"""Changing how a motion feels, and inventing what was not keyed."""

from mocap_studio.operations.base import Operation
from mocap_studio.operations.styling.synthesize import Synthesize
from mocap_studio.operations.styling.texture import Texture

OPERATIONS: list[type[Operation]] = [Texture, Synthesize]

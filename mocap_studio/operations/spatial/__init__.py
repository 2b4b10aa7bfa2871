"""Changes of place, size and axes."""

from mocap_studio.operations.base import Operation
from mocap_studio.operations.spatial.space import ConvertSpace, SetSpace

OPERATIONS: list[type[Operation]] = [SetSpace, ConvertSpace]

"""Changes of place, size and axes."""

from mocap_studio.operations.core.base import Operation
from mocap_studio.operations.spatial.space import ConvertSpace, SetSpace
from mocap_studio.operations.spatial.transform import Transform

OPERATIONS: list[type[Operation]] = [Transform, SetSpace, ConvertSpace]

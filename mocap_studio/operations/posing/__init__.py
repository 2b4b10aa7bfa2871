"""Changes of the pose, by turning joints and by IK."""

from mocap_studio.operations.base import Operation

OPERATIONS: list[type[Operation]] = []

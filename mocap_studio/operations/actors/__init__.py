"""Putting actors, faces and props into one take, and taking them out."""

from mocap_studio.operations.actors.extract import Extract
from mocap_studio.operations.actors.merge import Merge
from mocap_studio.operations.core.base import Operation

OPERATIONS: list[type[Operation]] = [Merge, Extract]

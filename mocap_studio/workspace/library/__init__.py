"""A searchable library of the takes in some folders."""

from mocap_studio.workspace.library.catalogue import Library
from mocap_studio.workspace.library.fields import DESCRIBED
from mocap_studio.workspace.library.query import FIELDS, QueryError
from mocap_studio.workspace.library.records import Match, Record, Refreshed
from mocap_studio.workspace.library.sketches import Sketch, sketch

__all__ = ["DESCRIBED", "FIELDS", "Library", "Match", "QueryError", "Record", "Refreshed", "Sketch", "sketch"]

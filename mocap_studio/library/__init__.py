"""A searchable library of the takes in some folders."""

from mocap_studio.library.catalogue import Library
from mocap_studio.library.fields import DESCRIBED
from mocap_studio.library.query import FIELDS, QueryError
from mocap_studio.library.records import Match, Record, Refreshed
from mocap_studio.library.sketches import Sketch, sketch

__all__ = ["DESCRIBED", "FIELDS", "Library", "Match", "QueryError", "Record", "Refreshed", "Sketch", "sketch"]

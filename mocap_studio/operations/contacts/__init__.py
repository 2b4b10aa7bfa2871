"""Contacts, and holding them."""

from mocap_studio.operations.base import Operation

OPERATIONS: list[type[Operation]] = []

"""Contacts, and holding them."""

from mocap_studio.operations.contacts.editing import AddContact, FindContacts, MoveContact, RemoveContacts
from mocap_studio.operations.contacts.foot_lock import FootLock
from mocap_studio.operations.contacts.hold_props import HoldProps
from mocap_studio.operations.contacts.pin import Pin
from mocap_studio.operations.core.base import Operation

OPERATIONS: list[type[Operation]] = [FootLock, Pin, HoldProps, FindContacts, AddContact, MoveContact, RemoveContacts]

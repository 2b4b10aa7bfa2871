"""Contacts: where heels, toes and other joints are, and when they rest."""

from mocap_studio.algorithms.contacts.detection import contacts_of, detect
from mocap_studio.algorithms.contacts.points import contact_points, mask
from mocap_studio.model.contact import PARTS, Contact, Part, Point

__all__ = ["PARTS", "Contact", "Part", "Point", "contact_points", "contacts_of", "detect", "mask"]

"""Mocap XML, after Morales: a flat list of world-space nodes, with the conventions of BVA."""

from mocap_studio.formats.base import Format
from mocap_studio.formats.legacy.mocap_xml.reader import read, sniff
from mocap_studio.formats.legacy.mocap_xml.writer import write

FORMAT = Format("Mocap XML", (".xml",), sniff, frozenset({"skeleton", "rotations", "gaps"}), read, write)

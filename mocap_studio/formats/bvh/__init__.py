"""Biovision Hierarchy: a skeleton, and one row of numbers for each frame."""

from mocap_studio.formats.base import Format
from mocap_studio.formats.bvh.header import sniff
from mocap_studio.formats.bvh.reader import glance, read
from mocap_studio.formats.bvh.writer import write

FORMAT = Format(
    "BVH",
    (".bvh",),
    sniff,
    holds=frozenset({"skeleton", "hierarchy", "rotations"}),
    read=read,
    write=write,
    glance=glance,
    raw_axes=True,
)

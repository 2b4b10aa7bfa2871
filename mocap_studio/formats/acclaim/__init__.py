"""Acclaim: a skeleton in an ASF file, and its motion in an AMC file."""

from mocap_studio.formats.acclaim.reader import read, sniff
from mocap_studio.formats.acclaim.writer import write
from mocap_studio.formats.base import Format

FORMAT = Format(
    "ASF/AMC",
    (".amc", ".asf"),
    sniff,
    holds=frozenset({"skeleton", "hierarchy", "rotations"}),
    read=read,
    write=write,
)

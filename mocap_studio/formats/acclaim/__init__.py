"""Acclaim: a skeleton in an ASF file, and its motion in an AMC file."""

from mocap_studio.formats.acclaim.reader import read, reads_beside, sniff
from mocap_studio.formats.acclaim.writer import write, writes_beside
from mocap_studio.formats.base import Format

FORMAT = Format(
    "ASF/AMC",
    (".amc", ".asf"),
    sniff,
    holds=frozenset({"skeleton", "hierarchy", "rotations"}),
    read=read,
    write=write,
    writes_beside=writes_beside,
    reads_beside=reads_beside,
)

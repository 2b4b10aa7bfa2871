"""Motion Analysis HTR: a skeleton in a base pose, and each segment's motion away from it."""

from mocap_studio.formats.base import Format
from mocap_studio.formats.htr.header import sniff
from mocap_studio.formats.htr.reader import read
from mocap_studio.formats.htr.writer import write

FORMAT = Format(
    "HTR",
    (".htr", ".htr2"),
    sniff,
    # Of scalar channels only the bones' scale factors; the writer warns of any others.
    holds=frozenset({"skeleton", "hierarchy", "rotations", "gaps", "scalars"}),
    read=read,
    write=write,
)

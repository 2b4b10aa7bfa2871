"""C3D: markers, analog data and events in binary blocks, with parameters that describe them."""

from mocap_studio.formats.base import Format
from mocap_studio.formats.c3d.layout import sniff
from mocap_studio.formats.c3d.reader import glance, read
from mocap_studio.formats.c3d.writer import write

FORMAT = Format(
    "C3D",
    (".c3d",),
    sniff,
    holds=frozenset({"markers", "filled", "scalars", "analog", "events", "timecode", "segments"}),
    read=read,
    write=write,
    glance=glance,
)

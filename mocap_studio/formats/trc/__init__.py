"""Track Row Column: marker positions in a table of tabs, as OpenSim and Motion Analysis have it."""

from mocap_studio.formats.base import Format
from mocap_studio.formats.trc.reader import read, sniff
from mocap_studio.formats.trc.writer import write

FORMAT = Format(
    "TRC", (".trc",), sniff, holds=frozenset({"markers", "timecode"}), read=read, write=write, raw_axes=True
)

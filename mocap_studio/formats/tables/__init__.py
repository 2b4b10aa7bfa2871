"""Tables with a frame on each row: the exports of stages and phones, and our own CSV."""

from mocap_studio.formats.base import Format
from mocap_studio.formats.tables import live_link, motive, plain, qualisys, vicon, writer

_BODIES = frozenset({"skeleton", "rotations", "gaps", "markers"})

FORMATS = [
    # First, so that it is what .csv writes, and what reads a table that no other format claims.
    Format(
        "CSV channels",
        (".csv", ".tsv"),
        plain.sniff_channels,
        holds=_BODIES | {"hierarchy", "filled", "confidences", "scalars", "timecode"},
        read=plain.read,
        write=writer.write_channels,
        raw_axes=True,
    ),
    Format(
        "CSV positions",
        (".csv", ".tsv"),
        plain.sniff_positions,
        holds=frozenset({"markers", "scalars", "timecode"}),
        read=plain.read,
        write=writer.write_positions,
        raw_axes=True,
    ),
    Format("Motive CSV", (".csv",), motive.sniff, holds=_BODIES | {"hierarchy", "timecode"}, read=motive.read),
    Format("Vicon CSV", (".csv",), vicon.sniff, holds=_BODIES | {"scalars", "analog", "events"}, read=vicon.read),
    Format("Qualisys TSV", (".tsv",), qualisys.sniff, holds=frozenset({"markers", "events"}), read=qualisys.read),
    Format("Live Link Face CSV", (".csv",), live_link.sniff, frozenset({"scalars", "timecode"}), read=live_link.read),
]

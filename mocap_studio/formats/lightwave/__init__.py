"""LightWave motion: one item in each file. The extension picks which of three layouts is written."""

from functools import partial

from mocap_studio.formats.base import Format
from mocap_studio.formats.lightwave import writer
from mocap_studio.formats.lightwave.reader import read, sniff_dump, sniff_keys

_HOLDS = frozenset({"skeleton", "rotations"})

FORMATS = [
    Format(
        "LightWave motion", (".mot",), partial(sniff_keys, 3), _HOLDS, read, partial(writer.write, writer.envelopes)
    ),
    Format("LightWave 5 motion", (".lwm",), partial(sniff_keys, 1), _HOLDS, read, partial(writer.write, writer.keys)),
    Format("LightWave dump", (".lwdump",), sniff_dump, _HOLDS, read, partial(writer.write, writer.dump)),
]

"""LightWave motion: one item in each file. The extension picks which of three layouts is written."""

from functools import partial

from mocap_studio.formats.base import Format
from mocap_studio.formats.lightwave import writer
from mocap_studio.formats.lightwave.reader import read, sniff_dump, sniff_keys

_format = partial(Format, holds=frozenset({"skeleton", "rotations"}), read=read, writes_beside=writer.writes_beside)

FORMATS = [
    _format("LightWave motion", (".mot",), partial(sniff_keys, 3), write=partial(writer.write, writer.envelopes)),
    _format("LightWave 5 motion", (".lwm",), partial(sniff_keys, 1), write=partial(writer.write, writer.keys)),
    _format("LightWave dump", (".lwdump",), sniff_dump, write=partial(writer.write, writer.dump)),
]

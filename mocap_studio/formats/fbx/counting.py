"""How many takes an FBX file can hold, found without reading its curves and meshes."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from struct import Struct
from typing import BinaryIO

from mocap_studio.formats.fbx.binary import FIRST_NODE, MAGIC, node_header

_FIRST_WITH_STACKS = 7000


def has_one_take(path: Path) -> bool:
    """False also where only a full reading can tell."""
    with path.open("rb") as stream:
        start = stream.read(FIRST_NODE)
        if not start.startswith(MAGIC):
            return (start + stream.read()).count(b"AnimationStack:") == 1
        version = int.from_bytes(start[-4:], "little")
        header, size = node_header(version), path.stat().st_size
        for name, first, end in _nodes(stream, header, FIRST_NODE, size):
            if name == b"Objects" and version >= _FIRST_WITH_STACKS:
                return sum(inner == b"AnimationStack" for inner, _, _ in _nodes(stream, header, first, end)) < 2
    return False


def _nodes(stream: BinaryIO, header: Struct, at: int, limit: int) -> Iterator[tuple[bytes, int, int]]:
    """The name of each, and where its children begin and end."""
    while at + header.size <= limit:
        stream.seek(at)
        end, _, size, name_size = header.unpack(stream.read(header.size))
        if not at < end <= limit:
            return
        yield stream.read(name_size), at + header.size + name_size + size, end
        at = end

"""Binary FBX as a tree of nodes, and back. A tree that is read and written again keeps every value's bytes."""

from __future__ import annotations

from struct import Struct, pack
from struct import error as StructError
from typing import Any

from mocap_studio.formats.fbx.nodes import ARRAY_TYPES, MAX_NESTING, Damaged, FbxFile, Node, Packed
from mocap_studio.progress import Progress, silent

MAGIC = b"Kaydara FBX Binary  \0\x1a"
# Autodesk's reader checks these three against each other.
FILE_ID = bytes.fromhex("28b32aebb624ccc2bfc8b02aa92bfcf1")
CREATION_TIME = "1970-01-01 10:00:00:000"
_FOOTER_ID = bytes.fromhex("fabcab09d0c8d466b176fb831cf7267e")
_FOOTER_END = bytes.fromhex("f85a8c6adef5d97eece90ce3758f290b")
_SCALARS = {code: Struct("<" + kind) for code, kind in zip("BCZYILFD", "BBBhiqfd")}
_LENGTH, _ARRAY = Struct("<I"), Struct("<III")
FIRST_NODE = len(MAGIC) + 5


def node_header(version: int) -> Struct:
    return Struct("<QQQB" if version >= 7500 else "<IIIB")


def parse(data: bytes, progress: Progress = silent) -> FbxFile:
    if len(data) < FIRST_NODE:
        raise Damaged(f"is cut off at byte {len(data)}, in its header.")
    if data[len(MAGIC)]:
        raise Damaged("is a big-endian FBX, which cannot be read.")
    version = _LENGTH.unpack_from(data, len(MAGIC) + 1)[0]
    nodes = _Parser(data, version, progress).nodes(FIRST_NODE, len(data), 0)
    return FbxFile(version, Node("the file", children=nodes, place="byte 0"))


class _Parser:
    def __init__(self, data: bytes, version: int, progress: Progress) -> None:
        self.data, self.header, self.progress = data, node_header(version), progress

    def nodes(self, at: int, limit: int, depth: int) -> list[Node]:
        found = []
        while at < limit or not depth:
            if depth < 2:
                self.progress(at / len(self.data))
            if at + self.header.size > limit or depth > MAX_NESTING:
                raise self._misfit(at, depth)
            end, count, size, name_size = self.header.unpack_from(self.data, at)
            if not end:
                break
            start = at + self.header.size + name_size
            if not start + size <= end <= limit:
                raise self._misfit(at, depth)
            node = Node(self.data[start - name_size : start].decode("latin-1"), place=f"byte {at}")
            self._fill(node, count, start, start + size)
            node.children = self.nodes(start + size, end, depth + 1) if start + size < end else None
            found.append(node)
            at = end
        return found

    def _misfit(self, at: int, depth: int) -> Damaged:
        if depth:
            return Damaged(f"the node at byte {at} does not fit in its parent.")
        return Damaged(f"is cut off or damaged: the node at byte {at} does not fit in its {len(self.data)} bytes.")

    def _fill(self, node: Node, count: int, at: int, limit: int) -> None:
        codes: list[str] = []
        try:
            while len(codes) < count and at < limit:
                codes.append(chr(self.data[at]))
                value, at = self._value(codes[-1], at + 1)
                node.values.append(value)
        except (KeyError, StructError):
            raise node.damaged("has a damaged value") from None
        if len(codes) < count or at > limit:
            raise node.damaged("has values that do not fit in it")
        node.codes = "".join(codes)

    def _value(self, code: str, at: int) -> tuple[Any, int]:
        if code in ARRAY_TYPES:
            count, encoding, size = _ARRAY.unpack_from(self.data, at)
            at += _ARRAY.size
            return Packed(code, count, bool(encoding), self.data[at : at + size]), at + size
        if code in "SR":
            end = at + _LENGTH.size + _LENGTH.unpack_from(self.data, at)[0]
            raw = self.data[at + _LENGTH.size : end]
            return raw if code == "R" else raw.decode("utf-8", "surrogateescape"), end
        return _SCALARS[code].unpack_from(self.data, at)[0], at + _SCALARS[code].size


def footer_id(data: bytes, version: int) -> bytes:
    """The one that goes with the FileId and CreationTime of a file that `parse` has accepted."""
    header, at = node_header(version), FIRST_NODE
    while end := header.unpack_from(data, at)[0]:
        at = end
    found = data[at + header.size :][: len(_FOOTER_ID)]
    return found if len(found) == len(_FOOTER_ID) else _FOOTER_ID


def serialized(document: FbxFile, footer: bytes = _FOOTER_ID) -> list[bytes]:
    """The file, in pieces. Its FileId and CreationTime must suit the footer. OverflowError if it is too large."""
    header, pieces = node_header(document.version), [MAGIC + pack("<BI", 0, document.version)]
    end = _add_block(document.root.children or [], FIRST_NODE, header, pieces) + len(_FOOTER_ID) + 4
    return [*pieces, footer, bytes(4 + 16 - end % 16), _LENGTH.pack(document.version), bytes(120), _FOOTER_END]


def _add_block(nodes: list[Node], at: int, header: Struct, pieces: list[bytes]) -> int:
    """Returns where it ends."""
    for node in nodes:
        name, slot = node.name.encode("latin-1"), len(pieces)
        values = [piece for code, value in zip(node.codes, node.values, strict=True) for piece in _encoded(code, value)]
        pieces += [b"", *values]
        size = sum(map(len, values))
        at += header.size + len(name) + size
        if node.children is not None:
            at = _add_block(node.children, at, header, pieces)
        if at >> 32 and header.size < node_header(7500).size:
            raise OverflowError
        pieces[slot] = header.pack(at, len(node.values), size, len(name)) + name
    pieces.append(bytes(header.size))
    return at + header.size


def _encoded(code: str, value: Any) -> tuple[bytes, ...]:
    letter = code.encode()
    if code in ARRAY_TYPES:
        return letter + _ARRAY.pack(value.count, value.compressed, len(value.data)), value.data
    if code in "SR":
        raw = value if code == "R" else value.encode("utf-8", "surrogateescape")
        return letter + _LENGTH.pack(len(raw)), raw
    return (letter + _SCALARS[code].pack(value),)

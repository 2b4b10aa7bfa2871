"""A glTF file's JSON and its buffers, in and out."""

from __future__ import annotations

import base64
import json
import os
import re
import struct
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from mocap_studio.errors import FileError
from mocap_studio.formats.base import Output, ReadOptions
from mocap_studio.formats.gltf.items import Item, printable
from mocap_studio.formats.text.decoding import decoded

GENERATOR = "Mocap Studio"
_HEADER, _CHUNK = struct.Struct("<4sII"), struct.Struct("<I4s")
_MAGIC, _JSON, _BINARY = b"glTF", b"JSON", b"BIN\0"
_TELLING_KEY = re.compile(r'"(accessors|bufferViews|samplers)"\s*:\s*\[|"asset"\s*:\s*\{[^}]*"version"')
_NOT_RELATIVE = re.compile(r"[a-z][a-z0-9+.-]*:|/", re.IGNORECASE)


def sniff(start: bytes) -> bool:
    text = decoded(start).lstrip()
    return start.startswith(_MAGIC) or (text.startswith("{") and bool(_TELLING_KEY.search(text)))


def has_one_take(path: Path) -> bool:
    return len(_json_of(path).children("animations")) < 2


def other_contents(path: Path) -> list[str]:
    """Our own files have only the meshes that carry a take's skin and blend shapes."""
    root = _json_of(path)
    if root.child("asset").values.get("generator") == GENERATOR:
        return []
    kinds = {"mesh": root.children("meshes"), "texture": root.children("images"), "camera": root.children("cameras")}
    kinds["light"] = root.child("extensions").child("KHR_lights_punctual").children("lights")
    return [
        f"the {kind} {item.name or number}" for kind, items in kinds.items() for number, item in enumerate(items, 1)
    ]


def buffers_read(path: Path, options: ReadOptions) -> list[Path]:
    """Those that are files beside it. Reading says what is wrong with any other."""
    files = []
    with suppress(FileError, OSError):
        for buffer in _json_of(path).children("buffers"):
            if buffer.get("uri", str, "data:")[:5].lower() != "data:":
                with suppress(FileError):
                    files.append(_file_beside(path, buffer))
    return files


def _json_of(path: Path) -> Item:
    """Of a GLB, only that chunk is read."""
    with path.open("rb") as stream:
        data = stream.read(_HEADER.size + _CHUNK.size)
        if data.startswith(_MAGIC):
            data += stream.read(min(int.from_bytes(data[_HEADER.size :][:4], "little"), path.stat().st_size))
            text = bytes(_chunks(path, memoryview(data)).get(_JSON, b""))
        else:
            text = data + stream.read()
    return Item(path, "", _parsed(path, text))


class Container:
    """Buffers are read only when they are needed, so a missing or remote mesh does no harm."""

    def __init__(self, path: Path) -> None:
        data = path.read_bytes()
        self.path, self.bytes_read = path, len(data)
        chunks = _chunks(path, memoryview(data)) if data.startswith(_MAGIC) else {_JSON: memoryview(data)}
        self.root = Item(path, "", _parsed(path, bytes(chunks.get(_JSON, b""))))
        self._chunk, self._buffers = chunks.get(_BINARY), dict[object, memoryview]()
        version = str(self.root.child("asset").values.get("version", "of no stated version"))
        if version.partition(".")[0] != "2":
            raise FileError(path, f"is glTF {printable(version)[:20]}; only glTF 2 can be read.")

    def bytes_of(self, buffer: Item) -> memoryview:
        if "uri" not in buffer:
            if self._chunk is None:
                raise buffer.error("has no data. The file may have been cut off.")
            return self._chunk
        uri = buffer.get("uri", str)
        source = uri if uri[:5].lower() == "data:" else self.file_of(buffer)
        if source not in self._buffers:
            self._buffers[source] = memoryview(_content(buffer, source))
            self.bytes_read += len(self._buffers[source]) if isinstance(source, Path) else 0
        return self._buffers[source]

    def file_of(self, item: Item) -> Path:
        """Of a buffer or an image that is in a file of its own."""
        return _file_beside(self.path, item)


def _file_beside(path: Path, buffer: Item) -> Path:
    uri = buffer.get("uri", str)
    name = unquote(uri).replace("\\", "/")
    refusal = buffer.error(f"is at {printable(uri)[:200]}, outside the file's folder, and is not read.")
    # Refused by spelling first: merely resolving //host/share would go to the network on Windows.
    if _NOT_RELATIVE.match(name) or not name.isprintable():
        raise refusal
    folder = Path(os.path.realpath(path.parent))
    found = Path(os.path.realpath(folder / name))
    if not found.is_relative_to(folder):
        raise refusal
    if not os.path.isfile(found):  # noqa: PTH113  (never raises)
        raise buffer.error(f"is in {name[:200]}, and there is no such file beside it.")
    return found


def _content(buffer: Item, source: Path | str) -> bytes:
    if isinstance(source, Path):
        with source.open("rb") as stream:
            return stream.read(min(buffer.get("byteLength", int), source.stat().st_size))
    try:
        return base64.b64decode(unquote(source.partition(",")[2]), validate=True)
    except ValueError:
        raise buffer.error("has embedded data that is not valid base64.") from None


def _chunks(path: Path, data: memoryview) -> dict[bytes, memoryview]:
    """The last may be cut short: the accessors that reach past its end say so."""
    if len(data) < _HEADER.size + _CHUNK.size:
        raise FileError(path, "is cut off within its header.")
    if (version := _HEADER.unpack_from(data)[1]) != 2:
        raise FileError(path, f"is a GLB of version {version}; only version 2 can be read.")
    chunks, at = dict[bytes, memoryview](), _HEADER.size
    for _ in (_JSON, _BINARY):
        if at + _CHUNK.size <= len(data):
            size, kind = _CHUNK.unpack_from(data, at)
            at += _CHUNK.size + size
            chunks[kind] = data[at - size : at]
    return chunks


def _number(word: str) -> float:
    """glTF allows an index or a count to be spelt 1.0."""
    value = float(word)
    return int(value) if value.is_integer() else value


def _parsed(path: Path, text: bytes) -> dict[str, Any]:
    try:
        values = json.loads(decoded(text), strict=False, parse_float=_number)
    except json.JSONDecodeError as error:
        raise FileError(path, f"its JSON is broken or cut off at column {error.colno}.", error.lineno) from None
    except (RecursionError, ValueError):
        raise FileError(path, "its JSON is nested too deeply, or has an endless number.") from None
    if not isinstance(values, dict):
        raise FileError(path, "is JSON, but not glTF.")
    return values


def buffer_files(path: Path) -> list[Path]:
    """What we write beside a file of this name."""
    return [path.with_suffix(".bin")] if path.suffix.lower() == ".gltf" else []


def write_container(document: dict[str, Any], pieces: Sequence[bytes], output: Output) -> None:
    """pieces: of the one buffer, each a multiple of four bytes."""
    size, stream = sum(map(len, pieces)), output.open()
    if beside := buffer_files(output.path):
        name = beside[0].name
        buffer = {"byteLength": size, "uri": quote(os.fsencode(name))}
        stream.write(json.dumps({**document, "buffers": [buffer]}, indent=1).encode())
        output.open(name).writelines(pieces)
        return
    text = json.dumps({**document, "buffers": [{"byteLength": size}]}, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    total = _HEADER.size + 2 * _CHUNK.size + len(text) + size
    if total >= 1 << 32:
        raise FileError(output.path, "a GLB holds at most 4 GiB. Write a .gltf, or fewer takes.")
    stream.writelines([_HEADER.pack(_MAGIC, 2, total), _CHUNK.pack(len(text), _JSON), text, _CHUNK.pack(size, _BINARY)])
    stream.writelines(pieces)

"""The members of a project's zip. Each is named by its content, so that it is stored once and cannot be mistaken."""

from __future__ import annotations

import io
import json
import weakref
from collections.abc import Container
from hashlib import sha256
from math import prod
from typing import Any
from zipfile import ZipFile, ZipInfo

import numpy as np
from numpy.lib import format as npy

from mocap_studio.maths import Array
from mocap_studio.model.take import Take
from mocap_studio.progress import Progress
from mocap_studio.project.file import checks, codec

_names: dict[int, str] = {}
"""Of the read-only arrays alive, by id: an unchanged curve is hashed once."""


def digest(content: bytes) -> str:
    return sha256(content).hexdigest()[:32]


def json_bytes(data: checks.Json) -> bytes:
    return json.dumps(data, separators=(",", ":"), default=_plain).encode()


def _plain(value: Any) -> Any:
    """numpy's numbers find their way into the parameters of a step."""
    return value.tolist()


def array_from(content: bytes) -> Array:
    """A read-only view of a .npy. Nothing is allocated, whatever its header says, and nothing is unpickled."""
    stream = io.BytesIO(content)
    checks.require(npy.read_magic(stream) == (1, 0), "an array is of an unknown version")
    shape, by_column, kind = npy.read_array_header_1_0(stream)
    checks.require(kind.kind in "fiub" and not by_column, "an array does not hold plain numbers")
    checks.require(prod(shape) * kind.itemsize == len(content) - stream.tell(), "an array is not as long as it says")
    return np.frombuffer(content, kind, offset=stream.tell()).reshape(shape)


class Packer:
    """Adds takes to a zip, leaving out members that it has written or that are `elsewhere`."""

    def __init__(self, archive: ZipFile, elsewhere: Container[str] = ()) -> None:
        self.archive, self.elsewhere = archive, elsewhere
        self.written: set[str] = set()

    def add(self, take: Take, progress: Progress) -> str:
        """The name of the take's description."""
        arrays: list[str] = []

        def put(array: Array) -> str:
            progress(min(1, len(arrays) / max(1, len(take.curves))))
            arrays.append(self._add_array(array))
            return arrays[-1]

        described = codec.encode(take, put)
        content = json_bytes({"take": described, "arrays": list(dict.fromkeys(arrays))})
        return self.put(f"takes/{digest(content)}.json", content)

    def put(self, name: str, content: bytes) -> str:
        if not self._has(name):
            self.archive.writestr(ZipInfo(name), content)
            self.written.add(name)
        return name

    def _has(self, name: str) -> bool:
        return name in self.written or name in self.elsewhere

    def _add_array(self, array: Array) -> str:
        name = _names.get(id(array))
        if name is not None and self._has(name):
            return name
        stream = io.BytesIO()
        npy.write_array(stream, np.ascontiguousarray(array), version=(1, 0), allow_pickle=False)
        content = stream.getvalue()
        if name is None:
            name = f"arrays/{digest(content)}.npy"
            if not array.flags.writeable:
                _names[id(array)] = name
                weakref.finalize(array, _names.pop, id(array), None)
        return self.put(name, content)

"""The tree of nodes that an FBX file is, whatever the nodes mean."""

from __future__ import annotations

import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mocap_studio.maths import Array

ARRAY_TYPES = {"b": "u1", "c": "u1", "i": "<i4", "l": "<i8", "f": "<f4", "d": "<f8"}
MAX_NESTING = 64


class Damaged(Exception):
    """The message gives the place and the cause; the reader adds the file."""


@dataclass(frozen=True)
class Packed:
    """An array as a binary file stores it. It is only unpacked when asked for, so meshes cost nothing."""

    code: str
    count: int
    compressed: bool
    data: bytes

    @classmethod
    def of(cls, code: str, values: Any, compressed: bool = False) -> Packed:
        array = np.ascontiguousarray(values, ARRAY_TYPES[code])
        return cls(code, array.size, compressed, zlib.compress(array.data, 1) if compressed else array.tobytes())

    def unpacked(self) -> Array:
        kind = np.dtype(ARRAY_TYPES[self.code])
        size = self.count * kind.itemsize
        data = zlib.decompressobj().decompress(self.data, size + 1) if self.compressed else self.data
        if len(data) != size:
            raise ValueError
        return np.frombuffer(data, kind)


@dataclass(frozen=True)
class Spelt:
    """An array as an ASCII file spells it."""

    text: str

    def unpacked(self) -> Array:
        words = self.text.strip().rstrip(",")
        return np.array(words.split(",") if words else [], float if any(c in words for c in ".eEn") else np.int64)


@dataclass(eq=False)
class Node:
    name: str
    codes: str = ""
    """The binary type letter of each value; empty in an ASCII file."""
    values: list[Any] = field(default_factory=list)
    children: list[Node] | None = None
    """None if it has no block at all, which a binary file tells from an empty one."""
    place: str = ""
    """Such as `byte 27` or `line 4`."""

    def all(self, name: str) -> list[Node]:
        return [child for child in self.children or () if child.name == name]

    def child(self, name: str) -> Node:
        """The first of this name, or else an empty one."""
        return next((child for child in self.children or () if child.name == name), Node(name, place=self.place))

    def damaged(self, cause: str) -> Damaged:
        return Damaged(f"at {self.place}, {self.name[:40]} {cause}.")

    def text(self, index: int = 0) -> str:
        value = self.values[index] if index < len(self.values) else ""
        return value if isinstance(value, str) else ""

    def number(self, index: int = 0, default: float = 0) -> float:
        value = self.values[index] if index < len(self.values) else default
        if not isinstance(value, int | float) or not abs(value) < 1e19:
            raise self.damaged("has a value that is not a usable number")
        return value

    def array(self) -> Array:
        if not self.values:
            return np.zeros(0, int)
        try:
            if isinstance(self.values[0], Packed | Spelt):
                return self.values[0].unpacked()
        except (ValueError, OverflowError, zlib.error):
            pass
        raise self.damaged("has a damaged array")


def leaf(name: str, codes: str, *values: Any) -> Node:
    return Node(name, codes, list(values))


def block(name: str, children: Iterable[Node], codes: str = "", *values: Any) -> Node:
    return Node(name, codes, list(values), list(children))


@dataclass(frozen=True)
class FbxFile:
    version: int
    root: Node
    is_text: bool = False

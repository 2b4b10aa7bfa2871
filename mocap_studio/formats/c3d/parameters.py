"""A C3D file's groups of parameters, as values that can be looked up, changed and kept in a take."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count, takewhile
from math import prod
from typing import Any

import numpy as np

from mocap_studio.formats.text.decoding import decoded
from mocap_studio.maths import Array

TEXT, BYTE, INTEGER, FLOAT = -1, 1, 2, 4
DTYPES = {BYTE: "u1", INTEGER: "<i2", FLOAT: "<f4"}
LONGEST = 255
"""A dimension is one byte. A longer list goes on in NAME2, NAME3 and so on."""


def text_of(raw: bytes) -> str:
    return decoded(raw.partition(b"\0")[0].strip())


def encoded(text: str) -> bytes:
    return text.encode(errors="replace")[:LONGEST].decode(errors="ignore").encode()


@dataclass(frozen=True)
class Parameter:
    data: bytes
    """In Intel's number formats."""
    kind: int
    shape: tuple[int, ...]
    """The first dimension varies fastest."""
    description: str = ""
    locked: bool = False

    @property
    def texts(self) -> list[str]:
        if self.kind != TEXT:
            return []
        width = self.shape[0] if self.shape else 1
        if not width:
            return [""] * min(prod(self.shape[1:]), LONGEST)
        return [text_of(self.data[start : start + width]) for start in range(0, len(self.data), width)]

    @property
    def numbers(self) -> Array:
        with np.errstate(invalid="ignore"):
            return np.empty(0) if self.kind == TEXT else np.frombuffer(self.data, DTYPES[self.kind]).astype(float)


@dataclass
class Parameters:
    values: dict[str, Parameter] = field(default_factory=dict)
    """By `GROUP:NAME`."""
    groups: dict[str, str] = field(default_factory=dict)
    """Their descriptions."""

    def __contains__(self, key: str) -> bool:
        return key in self.values

    def texts(self, key: str, length: int | None = None) -> list[str]:
        """length: cut to this, or filled up with blanks."""
        found = [text for part in self._parts(key) for text in self.values[part].texts]
        return found if length is None else found[:length] + [""] * (length - len(found))

    def text(self, key: str) -> str:
        return self.texts(key, 1)[0]

    def numbers(self, key: str, length: int | None = None, default: float = 0.0) -> Array:
        found = np.concatenate([np.empty(0), *(self.values[part].numbers for part in self._parts(key))])
        found[~np.isfinite(found)] = default
        return found if length is None else np.r_[found[:length], np.full(max(0, length - len(found)), default)]

    def number(self, key: str, default: float = 0.0) -> float:
        return float(self.numbers(key, 1, default)[0])

    def count(self, key: str, default: int = 0) -> int:
        """Counts are unsigned, though stored as signed."""
        value = int(self.number(key, default))
        return value if value >= 0 else value % (1 << 16)

    def put_text(self, key: str, text: str) -> None:
        raw = encoded(text)
        self._put(key, [(raw, (len(raw),))], TEXT)

    def put_texts(self, key: str, texts: Sequence[str]) -> None:
        parts = []
        for start in range(0, max(len(texts), 1), LONGEST):
            raws = [encoded(text) for text in texts[start : start + LONGEST]]
            width = max([1, *map(len, raws)])
            parts.append((b"".join(raw.ljust(width) for raw in raws), (width, len(raws))))
        self._put(key, parts, TEXT)

    def put_numbers(self, key: str, kind: int, numbers: Array | Sequence[float] | float) -> None:
        """In numpy's order: the last axis varies fastest."""
        array = np.asarray(numbers)
        array = (array if kind == FLOAT else array.astype(np.int64)).astype(DTYPES[kind])
        pieces = [array[at : at + LONGEST] for at in range(0, max(len(array), 1), LONGEST)] if array.ndim else [array]
        self._put(key, [(piece.tobytes(), piece.shape[::-1]) for piece in pieces], kind)

    def remove(self, key: str) -> None:
        for part in list(self._parts(key)):
            del self.values[part]

    def remove_group(self, group: str) -> None:
        self.groups.pop(group, None)
        self.values = {key: value for key, value in self.values.items() if not key.startswith(group + ":")}

    def as_json(self) -> dict[str, Any]:
        values = {key: [p.data.hex(), p.kind, list(p.shape), p.description, p.locked] for key, p in self.values.items()}
        return {"groups": dict(self.groups), "values": values}

    @classmethod
    def from_json(cls, kept: dict[str, Any]) -> Parameters:
        values = {
            key: Parameter(bytes.fromhex(data), kind, tuple(shape), description, locked)
            for key, (data, kind, shape, description, locked) in kept["values"].items()
        }
        return cls(values, dict(kept["groups"]))

    def _parts(self, key: str) -> Iterator[str]:
        return takewhile(self.values.__contains__, _continued(key))

    def _put(self, key: str, parts: Sequence[tuple[bytes, tuple[int, ...]]], kind: int) -> None:
        old = self.values.get(key, Parameter(b"", kind, ()))
        for stale in list(self._parts(key))[len(parts) :]:
            del self.values[stale]
        self.groups.setdefault(key.partition(":")[0], "")
        for name, (data, shape) in zip(_continued(key), parts):
            self.values[name] = Parameter(data, kind, shape, old.description, old.locked)


def _continued(key: str) -> Iterator[str]:
    return (key if number == 1 else f"{key}{number}" for number in count(1))

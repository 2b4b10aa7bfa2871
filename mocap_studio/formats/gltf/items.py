"""The objects of a glTF file's JSON, which check each value as it is taken and name its place when it is wrong."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from mocap_studio.errors import FileError
from mocap_studio.formats.base import LARGEST_VALUE
from mocap_studio.maths import Array

Value = TypeVar("Value")
OUR_EXTRAS = "mocapStudio"
ADDED_ROOT = "addedRoot"
"""Among our extras, on the root bone that we have given to a client's rig."""
_KINDS = {int: "a whole number", str: "text", list: "a list", dict: "an object", bool: "true or false"}


@dataclass(frozen=True)
class Item:
    path: Path
    place: str
    """Such as `animations[0].samplers[3]`; empty for the whole file."""
    values: dict[str, Any]

    def __contains__(self, key: str) -> bool:
        return self.values.get(key) is not None

    def error(self, cause: str) -> FileError:
        return FileError(self.path, f"{self.place} {cause}".strip())

    def get(self, key: str, kind: type[Value], default: Value | None = None) -> Value:
        value = self.values[key] if key in self else default
        if value is None:
            raise self.error(f"has no {key}.")
        if type(value) is not kind or (isinstance(value, int) and value < 0):
            raise self.error(f"needs {_KINDS[kind]} as its {key}, not {str(value)[:40]}.")
        return value

    def child(self, key: str) -> Item:
        """Empty where there is none."""
        return Item(self.path, f"{self.place}.{key}".lstrip("."), self.get(key, dict, {}))

    def children(self, key: str) -> list[Item]:
        listed = self.get(key, list, [])
        if not all(isinstance(values, dict) for values in listed):
            raise self.error(f"needs a list of objects as its {key}.")
        return [Item(self.path, f"{self.place}.{key}[{n}]".lstrip("."), values) for n, values in enumerate(listed)]

    def index(self, key: str, count: int) -> int:
        return self._within(key, self.get(key, int), count)

    def indices(self, key: str, count: int) -> list[int]:
        return [self._within(key, value, count) for value in self.get(key, list, [])]

    def pick(self, key: str, among: list[Item]) -> Item:
        return among[self.index(key, len(among))]

    def numbers(self, key: str, default: tuple[float, ...]) -> Array:
        """As many as the default has."""
        listed = self.get(key, list, list(default))
        if len(listed) != len(default) or not all(type(n) in (int, float) and abs(n) < LARGEST_VALUE for n in listed):
            raise self.error(f"needs {len(default)} numbers as its {key}.")
        return np.array(listed, float)

    @property
    def name(self) -> str:
        return printable(self.get("name", str, ""))

    @property
    def extras(self) -> Item:
        """Empty unless they are an object: the format allows anything there."""
        values = self.values.get("extras")
        return Item(self.path, f"{self.place}.extras", values if isinstance(values, dict) else {})

    @property
    def ours(self) -> Item:
        """What this program noted when it wrote the file."""
        return self.extras.child(OUR_EXTRAS)

    def _within(self, key: str, value: object, count: int) -> int:
        if type(value) is not int or not 0 <= value < count:
            raise self.error(f"refers to {key} {str(value)[:40]}, which does not exist.")
        return value


def printable(text: str) -> str:
    """JSON can spell control characters and half characters, which no other format could take."""
    return "".join(letter if letter.isprintable() else " " for letter in text).strip()

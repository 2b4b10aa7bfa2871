"""Arrays from a file's type code, shape and bytes, each checked before numpy sees it."""

from __future__ import annotations

import re
from io import BytesIO
from math import prod
from typing import Any

import numpy as np

from mocap_studio.formats.gltf.items import printable
from mocap_studio.maths import Array

_PLAIN_TYPE = re.compile(r"[<>|=]?(b1|[iu][1248]|f[248]|[SU]\d{1,6}|O[48]?)", re.ASCII)
_MOST_AXES, _LONGEST_AXIS = 8, 1 << 32


class Refusal(Exception):
    """What is wrong with a file, as the rest of a sentence that starts with its name."""


def shown(text: object) -> str:
    """A file's own word, fit for a message."""
    return printable(text[:80]) if isinstance(text, str) else "?"


def plain_type(code: object) -> np.dtype[Any]:
    if not isinstance(code, str) or not _PLAIN_TYPE.fullmatch(code):
        kind = shown(code) if isinstance(code, str) else "records"
        raise Refusal(f"holds an array of {kind}; only real numbers and text are read.")
    return np.dtype(object) if "O" in code else np.dtype(code)


def checked_shape(shape: object) -> tuple[int, ...]:
    if not isinstance(shape, tuple) or len(shape) > _MOST_AXES:
        raise Refusal("holds an array whose shape is damaged.")
    if not all(type(size) is int and 0 <= size < _LONGEST_AXIS for size in shape):
        raise Refusal("holds an array of an impossible size.")
    return shape


def array_from(data: bytes | memoryview, dtype: np.dtype[Any], shape: tuple[int, ...], fortran: bool) -> Array:
    """A view of the bytes, so it takes no memory."""
    if dtype.hasobject:
        raise Refusal("holds raw bytes where it promises objects.")
    if (needed := prod(shape) * dtype.itemsize) > len(data):
        raise Refusal(f"is cut off: an array of shape {shape} needs {needed:,} bytes, and {len(data):,} are there.")
    if not needed:
        return np.zeros(0, dtype)
    array = np.frombuffer(data, dtype, prod(shape))
    if dtype.kind == "U" and array.view(f"{dtype.str[0]}u4").max() > 0x10FFFF:
        raise Refusal("holds text that is not Unicode.")
    return array.reshape(shape, order="F" if fortran else "C")


def next_array(stream: BytesIO, dtype: np.dtype[Any], shape: tuple[int, ...], fortran: bool) -> Array:
    """The stream is in memory, so a read takes no more than is there."""
    return array_from(stream.read(min(prod(shape) * dtype.itemsize, 1 << 62)), dtype, shape, fortran)

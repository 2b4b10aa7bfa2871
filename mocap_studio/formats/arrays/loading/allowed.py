"""The names that a pickle may use, and the inert stand-ins that take their place."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np

from mocap_studio.formats.arrays.loading.raw_arrays import Refusal, array_from, checked_shape, plain_type, shown

TORCH_ADVICE = "Save its tensors as NumPy arrays instead: numpy.savez(path, name=tensor.cpu().numpy())."


@dataclass(frozen=True)
class Name:
    """Of a class or function on the list. It is never imported."""

    text: str


@dataclass
class TypeCode:
    code: str
    byte_order: str = "|"

    @property
    def dtype(self) -> np.dtype[Any]:
        return plain_type(self.byte_order + self.code)


@dataclass
class Pending:
    """An array whose content comes later in the pickle."""

    follows_in_stream: bool = False
    """As joblib writes it."""
    value: object = None


@dataclass(frozen=True)
class Latin1:
    """Bytes, which old protocols spell as text."""

    text: str


def allowed_name(module: object, name: object) -> Name:
    if not isinstance(module, str) or not isinstance(name, str):
        raise TypeError
    text = f"{module[:80]}.{name[:80]}"
    if (usual := text.replace("numpy._core.", "numpy.core.").replace("__builtin__.", "builtins.")) in _MAKERS:
        return Name(usual)
    advice = TORCH_ADVICE if module.partition(".")[0] == "torch" else "Only plain containers and NumPy arrays are read."
    raise Refusal(f"holds a pickled {shown(text)}, which is refused; nothing in it was run. {advice}")


def made(name: object, arguments: object) -> object:
    """What stands for the result of calling a name."""
    if not isinstance(name, Name) or not isinstance(arguments, tuple):
        raise TypeError
    return _MAKERS[name.text](*arguments)


def dtype_of(code: object) -> np.dtype[Any]:
    if not isinstance(code, TypeCode):
        raise TypeError
    return code.dtype


class Filler:
    """Makes arrays. A text that is used many times as bytes is encoded once."""

    def __init__(self) -> None:
        self._encoded: dict[str, bytes] = {}

    def array(self, shape: object, code: object, fortran: object, data: object) -> object:
        """An array of objects becomes a flat list, or its one object where it has no axes."""
        sizes, dtype = checked_shape(shape), dtype_of(code)
        if dtype.hasobject:
            if not isinstance(data, list) or len(data) != prod(sizes):
                raise TypeError
            return data if sizes else data[0]
        text = data.text if isinstance(data, Latin1) else data
        if isinstance(text, str):
            data = self._encoded.get(text) or self._encoded.setdefault(text, text.encode("latin-1"))
        if not isinstance(data, bytes | bytearray):
            raise TypeError
        return array_from(memoryview(data), dtype, sizes, fortran is True)


@dataclass(frozen=True)
class Whole:
    """An array that came in one piece, with the arguments of `Filler.array`."""

    parts: tuple[object, object, object, object]


def _type_code(code: object, *flags: object) -> TypeCode:
    plain_type(code)
    return TypeCode(str(code))


def _latin1(text: object, encoding: object) -> Latin1:
    if not isinstance(text, str) or encoding != "latin1":
        raise TypeError
    return Latin1(text)


def _never_called(*arguments: object) -> None:
    raise Refusal("calls numpy.ndarray itself, which no saved array does; nothing in it was run.")


_MAKERS: dict[str, Callable[..., object]] = {
    "numpy.ndarray": _never_called,
    "numpy.dtype": _type_code,
    "numpy.core.multiarray._reconstruct": lambda kind, shape, code: Pending(),
    "numpy.core.multiarray.scalar": lambda code, data: Whole(((), code, False, data)),
    "numpy.core.numeric._frombuffer": lambda data, code, shape, order: Whole((shape, code, order == "F", data)),
    "joblib.numpy_pickle.NumpyArrayWrapper": lambda: Pending(follows_in_stream=True),
    "collections.OrderedDict": lambda: {},  # noqa: PIE807  (it takes no arguments, unlike dict)
    "collections.defaultdict": lambda factory=None: {},
    "builtins.dict": lambda: {},  # noqa: PIE807
    "builtins.list": lambda: [],  # noqa: PIE807
    "builtins.bytes": lambda: b"",
    "_codecs.encode": _latin1,
}

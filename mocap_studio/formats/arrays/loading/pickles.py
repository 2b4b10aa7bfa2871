"""A pickle's opcodes, followed without the pickle module: they can only build plain values here."""

from __future__ import annotations

import pickletools
import warnings
from io import BytesIO
from typing import Any

import numpy as np

from mocap_studio.formats.arrays.loading import allowed
from mocap_studio.formats.arrays.loading.allowed import Filler, Latin1, Name, Pending, TypeCode, Whole
from mocap_studio.formats.arrays.loading.raw_arrays import Refusal, checked_shape, next_array

MOST_VALUES, DEEPEST = 3_000_000, 32
_FEW_VALUES, _MOST_REUSE = 500, 8
_CONSTANTS = {"NONE": None, "NEWTRUE": True, "NEWFALSE": False, "EMPTY_TUPLE": ()}
_LITERAL_ENDINGS = ("INT", "INT1", "INT2", "LONG", "LONG1", "LONG4", "FLOAT", "STRING", "UNICODE", "UNICODE8")
_BYTES_ENDINGS = ("BYTES", "BYTES8", "BYTEARRAY8")
_TOO_MANY = f"holds more than {MOST_VALUES:,} separate values, which is the limit. Save them as NumPy arrays."


def unpickled(data: bytes, share: float = 1.0) -> object:
    """Dicts with text keys, lists, text, numbers, None and arrays. share: of the limit, for one of a file's several."""
    machine, most = _Machine(BytesIO(data)), _FEW_VALUES + int(share * MOST_VALUES)
    try:
        with warnings.catch_warnings(action="ignore"):  # of odd escapes in the text protocol
            value = machine.run(most)
        return _Settler(len(data), most, machine.filler).plain(value, 0)
    except (ValueError, TypeError, LookupError, OverflowError):
        raise Refusal(f"its pickle is damaged or cut off near byte {machine.stream.tell():,}.") from None


class _Machine:
    def __init__(self, stream: BytesIO) -> None:
        self.stream, self.filler = stream, Filler()
        self.stack: list[Any] = []
        self.marks: list[int] = []
        self.memo: dict[float, Any] = {}  # not a list, which one huge index would blow up

    def run(self, most: int) -> object:
        for count, (opcode, argument, _) in enumerate(pickletools.genops(self.stream)):
            if count > most:
                raise Refusal(_TOO_MANY)
            self._step(opcode.name, argument)
        return self.stack.pop()

    def _step(self, opcode: str, argument: Any) -> None:
        stack = self.stack
        match opcode:
            case "PROTO" | "FRAME" | "STOP" | "READONLY_BUFFER":
                pass
            case "MARK":
                self.marks.append(len(stack))
            case "MEMOIZE" | "PUT" | "BINPUT" | "LONG_BINPUT":
                self.memo[len(self.memo) if argument is None else _small(argument)] = stack[-1]
            case "GET" | "BINGET" | "LONG_BINGET":
                stack.append(self.memo[argument])
            case "POP" | "POP_MARK":
                self._take(1 if opcode == "POP" else None)
            case "EMPTY_LIST" | "EMPTY_SET":
                stack.append([])
            case "LIST" | "FROZENSET":
                stack.append(self._take())
            case "TUPLE" | "TUPLE1" | "TUPLE2" | "TUPLE3":
                stack.append(tuple(self._take(None if opcode == "TUPLE" else int(opcode[-1]))))
            case "APPEND" | "APPENDS" | "ADDITEMS":
                items = self._take(1 if opcode == "APPEND" else None)
                list.extend(stack[-1], items)
            case "EMPTY_DICT" | "DICT":
                stack.append(_entries(self._take() if opcode == "DICT" else []))
            case "SETITEM" | "SETITEMS":
                entries = _entries(self._take(2 if opcode == "SETITEM" else None))
                dict.update(stack[-1], entries)
            case "GLOBAL" | "INST":
                stack.append(allowed.allowed_name(*argument.split(" ", 1)))
            case "STACK_GLOBAL":
                stack.append(allowed.allowed_name(*self._take(2)))
            case "REDUCE" | "NEWOBJ":
                stack.append(allowed.made(*self._take(2)))
            case "BUILD":
                state = stack.pop()
                self._build(stack[-1], state)
            case _ if opcode in _CONSTANTS:
                stack.append(_CONSTANTS[opcode])
            case _ if opcode.endswith(_LITERAL_ENDINGS + _BYTES_ENDINGS):
                stack.append(_small(argument) if isinstance(argument, int) else argument)
            case _:
                raise Refusal(f"its pickle uses {opcode}, which is refused; nothing in it was run.")

    def _take(self, count: int | None = None) -> list[Any]:
        """Off the stack: so many values, or all since the last mark."""
        start = self.marks.pop() if count is None else len(self.stack) - count
        if start < 0:
            raise IndexError
        taken, self.stack[start:] = self.stack[start:], []
        return taken

    def _build(self, target: object, state: Any) -> None:
        if isinstance(target, TypeCode) and isinstance(state, tuple) and state[1] in ("<", ">", "|", "="):
            target.byte_order = state[1]
        elif isinstance(target, Pending) and not target.follows_in_stream and isinstance(state, tuple):
            target.value = self.filler.array(*state[-4:])
        elif isinstance(target, Pending) and target.follows_in_stream and isinstance(state, dict):
            if (dtype := allowed.dtype_of(state["dtype"])).hasobject:
                raise Refusal("holds a joblib array of objects, which is not read. Save lists, or arrays of numbers.")
            if state.get("numpy_array_alignment_bytes") is not None:
                self.stream.read(self.stream.read(1)[0])
            target.value = next_array(self.stream, dtype, checked_shape(state["shape"]), state["order"] == "F")
        else:
            raise TypeError


def _small(number: int) -> int | float:
    """Endless integers are slow to print and to hash."""
    return number if abs(number) < 1 << 64 else float("inf")


def _entries(items: list[Any]) -> dict[str, Any]:
    return {_key(key): value for key, value in zip(items[::2], items[1::2], strict=True)}


def _key(key: object) -> str:
    """Trackers number their people with numpy's integers."""
    if isinstance(key, Whole) and isinstance(number := Filler().array(*key.parts), np.ndarray) and number.size == 1:
        key = number.item()
    if not isinstance(key, str | bytes | int | float | None):
        raise Refusal("holds a dictionary whose keys are neither text nor numbers.")
    return key[:200].decode("latin-1") if isinstance(key, bytes) else str(key)[:200]


class _Settler:
    """Walks the value as a tree, so that cycles and values that are referred to endlessly run into the limits."""

    def __init__(self, size: int, most: int, filler: Filler) -> None:
        self._values, self._filler = min(most, _MOST_REUSE * size), filler
        self._bytes = _MOST_REUSE * size + (1 << 16)

    def plain(self, value: object, depth: int) -> object:
        self._values -= 1
        self._bytes -= value.nbytes if isinstance(value, np.ndarray) else len(value) if isinstance(value, str) else 0
        if self._values < 0 or self._bytes < 0:
            raise Refusal("refers to the same data so often that it would fill the memory.")
        if depth > DEEPEST:
            raise Refusal(f"is nested more than {DEEPEST} deep, which is the limit.")
        match value:
            case Pending():
                return self.plain(value.value, depth + 1)
            case Whole():
                return self.plain(self._filler.array(*value.parts), depth + 1)
            case list() | tuple():
                return [self.plain(item, depth + 1) for item in value]
            case dict():
                return {key: self.plain(item, depth + 1) for key, item in value.items()}
            case Latin1():
                return value.text[:200]
            case bytes() | bytearray():
                return value[:200].decode("latin-1")
            case Name() | TypeCode():
                return None
        return value

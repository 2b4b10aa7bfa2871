"""Stored JSON is not trusted: these raise where a value is not what the model needs."""

from __future__ import annotations

from fractions import Fraction
from typing import Any, TypeVar

import numpy as np

Json = dict[str, Any]
Value = TypeVar("Value")
MALFORMED = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError)
"""What decoding raises for data that is not as it should be."""


def require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise ValueError(otherwise)


def typed(value: Any, kind: type[Value]) -> Value:
    if not isinstance(value, kind):
        raise TypeError(f"{value!r:.40} is no {kind.__name__}")
    return value


def optional(value: Any, kind: type[Value]) -> Value | None:
    return None if value is None else typed(value, kind)


def encode_fraction(value: Fraction) -> list[int]:
    return [int(value.numerator), int(value.denominator)]


def decode_rate(pair: list[int]) -> Fraction:
    rate = Fraction(pair[0], pair[1])
    require(float(rate) > 0, "a frame rate is not above zero")
    return rate


def numbers(values: Any, count: int) -> Any:
    found = tuple(map(float, values))
    require(len(found) == count and bool(np.isfinite(found).all()), "a joint's rest pose is not valid")
    return found

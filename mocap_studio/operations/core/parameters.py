"""An operation's parameters: declared as dataclass fields, read by the panel, the command line and the manual."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cache
from numbers import Integral, Real
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from mocap_studio.errors import MocapError, did_you_mean
from mocap_studio.operations.core.keyed_values import parse_keys
from mocap_studio.operations.core.other_take import OtherTake

ANY_NUMBER = r"(?<![\w.])\d+(?:\.\d+)?(?![\w.])"
"""For `frames`."""
_KEY_TIMES = r"-?[\d.]+(?=\s*:)"
_TRUTH = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}


def parameter(
    default: Any,
    help: str,
    *,
    unit: str = "",
    low: float | None = None,
    high: float | None = None,
    slider: tuple[float, float] | None = None,
    label: str = "",
    unset: str = "auto",
    when: tuple[str, tuple[Any, ...]] | None = None,
    hidden: bool = False,
    playhead: bool = False,
    curve: bool = False,
    joint: bool = False,
    marker: bool = False,
    pairs: bool = False,
    suggested: bool = True,
    rig: bool = False,
    frames: bool | str = False,
    step: bool = False,
    turns: bool = False,
    meshes: bool = False,
) -> Any:
    """A field of type bool, int, float, str, OtherTake or a Literal, a tuple of one of these, or any of them or None.

    low, high: the limits, included. slider: the useful part of them. unset: the word for None.
    when: (another parameter, its values) for which this one matters. hidden: the panel leaves it out.
    playhead: a frame that the window takes from the playhead. curve: text that `parse_keys` reads.
    joint: text that names a joint, or is empty for what `unset` says. marker: likewise, a marker.
    pairs: a tuple of texts that `parse_pairs` reads. suggested: the panel offers a take where none is given.
    rig: a take that is wanted for its skeleton, so that any take of a character's file will do.
    frames: it holds frames of the take, which move when an earlier step changes its time. For text, a regular
    expression that finds them. `playhead` and `curve` imply it. step: the number of a step of the history.
    turns: a tuple of texts that `parse_turns` reads, which is saved with the operation's pairs.
    meshes: a tuple of names, for which the panel offers those of the character's meshes.
    """
    facts: dict[str, Any]
    facts = {"help": help, "unit": unit, "low": low, "high": high, "slider": slider, "label": label, "unset": unset}
    facts |= {"curve": curve, "joint": joint, "marker": marker, "pairs": pairs, "suggested": suggested, "rig": rig}
    facts |= {"frames": frames or playhead or (curve and _KEY_TIMES), "step": step, "turns": turns, "meshes": meshes}
    return field(
        default=default, metadata={"parameter": facts | {"when": when, "hidden": hidden, "playhead": playhead}}
    )


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: type
    default: Any
    help: str
    label: str = ""
    unit: str = ""
    low: float | None = None
    high: float | None = None
    slider: tuple[float, float] | None = None
    choices: tuple[str, ...] = ()
    optional: bool = False
    unset: str = "auto"
    many: bool = False
    when: tuple[str, tuple[Any, ...]] | None = None
    hidden: bool = False
    playhead: bool = False
    curve: bool = False
    joint: bool = False
    marker: bool = False
    pairs: bool = False
    suggested: bool = True
    rig: bool = False
    frames: bool | str = False
    step: bool = False
    turns: bool = False
    meshes: bool = False

    @property
    def key(self) -> str:
        """The name on the command line. A field such as `with_` drops its underscore."""
        return self.name.rstrip("_").replace("_", "-")

    @property
    def title(self) -> str:
        return self.label or self.key.replace("-", " ").capitalize()

    def checked(self, value: Any) -> Any:
        """The value, from text or from JSON or Python, in its declared type and within its limits."""
        if self.optional and (value is None or (isinstance(value, str) and value.lower() == self.unset.lower())):
            return None
        if not self.many:
            return self._one(value)
        if isinstance(value, str):
            value = _split(value)
        return tuple(map(self._one, value if hasattr(value, "__iter__") else [value]))

    def text(self, value: Any) -> str:
        """As `checked` reads it."""
        if value is None:
            return self.unset
        if self.many:
            return ",".join(_word(item).replace(",", ",,") for item in value)
        return _word(value)

    def _one(self, value: Any) -> Any:
        if self.kind is OtherTake:
            return OtherTake.of(value)
        if self.curve:
            parse_keys(str(value), self.key)
        if self.choices:
            by_lower_case = {choice.lower(): choice for choice in self.choices}
            if str(value).lower() not in by_lower_case:
                hint = did_you_mean(str(value), self.choices)
                raise MocapError(f"{self.key} must be one of {', '.join(self.choices)}, not {value}.{hint}")
            return by_lower_case[str(value).lower()]
        if self.kind is bool:
            if str(value).lower() not in _TRUTH:
                raise MocapError(f"{self.key} must be true or false, not {value}.")
            return _TRUTH[str(value).lower()]
        return str(value) if self.kind is str else self._number(value)

    def _number(self, value: Any) -> float:
        try:
            number = float(value) if isinstance(value, str | Real) else math.nan
        except (ValueError, OverflowError):
            number = math.nan
        if not math.isfinite(number) or (self.kind is int and not number.is_integer()):
            raise MocapError(
                f"{self.key} must be a {'whole ' if self.kind is int else ''}number, not {value or 'empty'}."
            )
        unit = f" {self.unit}" if self.unit else ""
        if self.low is not None and number < self.low:
            raise MocapError(f"{self.key} must be at least {self.low:g}{unit}, not {number:g}.")
        if self.high is not None and number > self.high:
            raise MocapError(f"{self.key} must be at most {self.high:g}{unit}, not {number:g}.")
        return int(number) if self.kind is int else number


def _word(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return str(value) if isinstance(value, str | Integral | OtherTake) else repr(float(value)).removesuffix(".0")


def _split(text: str) -> list[str]:
    """At commas; a doubled comma belongs to its item."""
    items = (item.replace("\0", ",") for item in text.replace(",,", "\0").split(","))
    return [item.strip() for item in items if item.strip()]


def _type_facts(hint: Any) -> dict[str, Any]:
    optional = get_origin(hint) in (Union, UnionType) and NoneType in get_args(hint)
    if optional:
        hint = next(option for option in get_args(hint) if option is not NoneType)
    many = get_origin(hint) is tuple
    if many:
        hint = get_args(hint)[0]
    choices = get_args(hint) if get_origin(hint) is Literal else ()
    return {"kind": str if choices else hint, "choices": choices, "optional": optional, "many": many}


@cache
def parameters_of(declaration: type) -> tuple[Parameter, ...]:
    hints = get_type_hints(declaration)
    return tuple(
        Parameter(item.name, default=item.default, **_type_facts(hints[item.name]), **item.metadata["parameter"])
        for item in fields(declaration)
    )


def by_key(parameters: tuple[Parameter, ...]) -> Mapping[str, Parameter]:
    return {parameter.key: parameter for parameter in parameters}

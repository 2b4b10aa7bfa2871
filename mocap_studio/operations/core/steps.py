"""An operation with its selection, as text (`smooth cutoff=6 joints=Left*`) and as stored values."""

from __future__ import annotations

import shlex
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from mocap_studio.errors import MocapError, did_you_mean
from mocap_studio.model.selection import Selection
from mocap_studio.operations.core.base import Operation, Scope
from mocap_studio.operations.core.other_take import OtherTake
from mocap_studio.operations.core.parameters import Parameter, by_key, parameters_of
from mocap_studio.operations.core.registry import operation_named

_FRAME: dict[str, Any] = {"low": 0, "optional": True, "frames": True}
_SELECTORS = (
    (Scope.JOINTS, Parameter("joints", str, (), "Joint names, or patterns such as Left*. Default: all.", many=True)),
    (Scope.MARKERS, Parameter("markers", str, (), "Names or patterns of markers and scalar channels.", many=True)),
    (Scope.CHANNELS, Parameter("channels", str, (), "Kinds (rx, ty) or curves (Hips.ty). Default: all.", many=True)),
    (Scope.RANGE, Parameter("start", int, None, "First frame, from 0.", unset="first", **_FRAME)),
    (Scope.RANGE, Parameter("end", int, None, "Last frame, included.", unset="last", **_FRAME)),
    (Scope.FEATHER, Parameter("feather", float, Selection.feather, "Easing inside the range's ends.", unit="s", low=0)),
    (Scope.LAYER, Parameter("layer", str, None, "The layer to work on.", optional=True, unset="none")),
)


def selectors_of(declaration: type[Operation]) -> tuple[Parameter, ...]:
    """The parts of a selection that an operation takes, as parameters."""
    return tuple(parameter for scope, parameter in _SELECTORS if scope in declaration.scope)


def within_scope(declaration: type[Operation], selection: Selection) -> Selection:
    return Selection(**{p.name: getattr(selection, p.name) for p in selectors_of(declaration)})


def from_values(name: str, values: Mapping[str, Any]) -> tuple[Operation, Selection]:
    """values: by command-line key, as text or as typed values."""
    declaration = operation_named(name)
    own, selectors = by_key(parameters_of(declaration)), by_key(selectors_of(declaration))
    values = {key.rstrip("_").replace("_", "-"): value for key, value in values.items()}
    for key in values:
        if key not in own and key not in selectors:
            known = [*own, *selectors]
            hint = did_you_mean(key, known) or f" It takes {', '.join(known) or 'none'}."
            raise MocapError(f"{name} has no parameter {key}.{hint}")
    try:
        operation = declaration(**{p.name: values[key] for key, p in own.items() if key in values})
        return operation, Selection(**{p.name: p.checked(values[key]) for key, p in selectors.items() if key in values})
    except MocapError as error:
        raise MocapError(f"{name}: {error}") from None


def _settings(operation: Operation, selection: Selection) -> list[tuple[Parameter, Any]]:
    own = [(p, getattr(operation, p.name)) for p in parameters_of(type(operation))]
    return own + [(p, getattr(selection, p.name)) for p in selectors_of(type(operation))]


def to_values(operation: Operation, selection: Selection) -> dict[str, Any]:
    """Every parameter as a JSON value, defaults too, so that a replay does not depend on later defaults."""

    def plain(value: Any) -> Any:
        return (
            list(map(plain, value))
            if isinstance(value, tuple)
            else str(value)
            if isinstance(value, OtherTake)
            else value
        )

    return {p.key: plain(value) for p, value in _settings(operation, selection)}


def bound(operation: Operation, find: Callable[[str], OtherTake]) -> Operation:
    """With each take that is only a name so far looked up."""

    def found(value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple(map(found, value))
        return find(value.name) if value is not None and value.fetch is None else value

    takes = (p.name for p in parameters_of(type(operation)) if p.kind is OtherTake)
    return replace(operation, **{name: found(getattr(operation, name)) for name in takes})


def other_takes(operation: Operation) -> list[OtherTake]:
    values = (getattr(operation, p.name) for p in parameters_of(type(operation)) if p.kind is OtherTake)
    return [other for value in values for other in (value if isinstance(value, tuple) else (value,)) if other]


def parse(text: str) -> tuple[Operation, Selection]:
    return from_values(*split(text))


def split(text: str) -> tuple[str, dict[str, str]]:
    """A step's name, and its values by key."""
    lexer = shlex.shlex(text, posix=True)
    lexer.whitespace_split, lexer.commenters, lexer.escape = True, "", ""  # backslashes belong to Windows paths
    try:
        name, *words = list(lexer) or [""]
    except ValueError:
        raise MocapError(f"A quotation mark is not closed in: {text}") from None
    if not name:
        raise MocapError("The step is empty. Write it like 'smooth cutoff=6'.")
    values: dict[str, str] = {}
    for word in words:
        key, equals, value = word.partition("=")
        if not equals:
            raise MocapError(f'{name}: expected key=value, not {word}. Quote a value with spaces: joints="Bip01 Neck".')
        if key in values:
            raise MocapError(f"{name}: {key} is given twice.")
        values[key] = value
    return name, values


def to_text(operation: Operation, selection: Selection) -> str:
    """As `parse` reads it, without the parameters that have their defaults."""
    changed = [(p.key, p.text(value)) for p, value in _settings(operation, selection) if value != p.default]
    return " ".join([operation.name, *(f"{key}={shlex.quote(text)}" for key, text in changed)])

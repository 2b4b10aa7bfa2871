"""What the user types becomes a condition on the index. No typed text is ever part of the SQL."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from mocap_studio.errors import MocapError, did_you_mean
from mocap_studio.library.fields import date_from, status_from
from mocap_studio.library.words import storable, words_of
from mocap_studio.model.annotations import STATUSES

FIELDS = {
    "name": "name:walk",
    "folder": "folder:day2",
    "description": "description:limps",
    "tag": "tag:fight",
    "performer": "performer:anna",
    "character": "character:knight",
    "props": "props:sword",
    "date": "date:2026-03..",
    "format": "format:bvh",
    "rate": "rate:120",
    "length": "length:>5",
    "frames": "frames:100..500",
    "status": "status:approved",
    "findings": "findings:0",
    "errors": "errors:0",
}
"""Each with an example."""
_ALIASES = {"tags": "tag", "prop": "props", "fps": "rate", "seconds": "length"}
_NUMBERS = {"rate": "fps", "length": "seconds", "frames": "frames", "findings": "errors + warnings", "errors": "errors"}
_NAME = "|".join([*FIELDS, *_ALIASES, r"[a-z]{2,}(?=:[^\s/\\])"])
"""A word with a colon and then a space is just a word, unless it names a field."""
_TERM = re.compile(rf'(-?)(?:({_NAME}):\s*)?(?:"([^"]*)"?|([^\s"]*))', re.IGNORECASE)
_QUOTES = str.maketrans("“”„", '"""')
_NUMBER = re.compile(r"(\d{1,12}(?:\.(\d{1,12}))?|\.(\d{1,12}))(s|fps|hz|m|min)?", re.IGNORECASE)
_FORMAT_WITH_DIGIT = re.compile(r"\.?[a-z]{0,4}\d[a-z]{1,3}|\.?[a-z]{1,3}\d")
"""Such as c3d. Other formats are among a take's words, but a search for this would be split at the digit."""
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_MOST_WORDS, _SHORTEST_START = 64, 4
Bounds = tuple[Any, Any, Any, Any]
"""A typed value stands for an interval: its start and its end, then the least and the most that it is exactly."""


class QueryError(MocapError):
    """A field of a search is unknown, or its value is not understood."""


@dataclass
class Query:
    wanted: list[str] = field(default_factory=list)
    """FTS5 expressions that all must match."""
    conditions: list[str] = field(default_factory=list)
    values: list[Any] = field(default_factory=list)


def parsed(text: str) -> Query:
    query, text = Query(), storable(text).translate(_QUOTES)
    if len(words_of(text)) > _MOST_WORDS:
        raise QueryError(f"A search can have up to {_MOST_WORDS} words.")
    for minus, name, quoted, bare in _TERM.findall(text):
        name, value = _field_named(name), quoted or bare
        if name in ("date", "format", "status", *_NUMBERS):
            condition, values = _condition(name, value)
            query.conditions.append(f"NOT ({condition})" if minus else f"({condition})")
            query.values += values
        elif expression := _expression(name, value, bool(quoted)):
            if not name and (shown := _shown_fields(value)):
                either = " OR ".join([*shown, "row IN (SELECT rowid FROM words(?))"])
                query.conditions.append(f"NOT ({either})" if minus else f"({either})")
                query.values += [*(one for values in shown.values() for one in values), expression]
            elif minus:
                query.conditions.append("row NOT IN (SELECT rowid FROM words(?))")
                query.values.append(expression)
            else:
                query.wanted.append(expression)
        elif name:
            raise _misread(name, value)
    return query


def _shown_fields(value: str) -> dict[str, list[Any]]:
    """A take is also found by the status, format and day that are shown with it: conditions, with their values."""
    typed, shown = " ".join(value.casefold().split()), dict[str, list[Any]]()
    ending = "" if len(typed) >= _SHORTEST_START else " "
    if statuses := [status for status in STATUSES if f" {typed}{ending}" in f" {status} "]:
        shown[f"status IN ({', '.join('?' * len(statuses))})"] = statuses
    if _FORMAT_WITH_DIGIT.fullmatch(typed):
        shown["format = ?"] = [typed.lstrip(".")]
    if _DAY.fullmatch(typed):
        shown["date = ?"] = [typed]
    return shown


def _field_named(typed: str) -> str:
    name = _ALIASES.get(typed.lower(), typed.lower())
    if name and name not in FIELDS:
        hint = did_you_mean(name, FIELDS) or f" There are: {', '.join(FIELDS)}."
        raise QueryError(f"There is no field named {typed}.{hint} To search for the text itself, put it in quotes.")
    return name


def _misread(name: str, value: str) -> QueryError:
    cause = f'does not understand "{value}"' if value else "needs a value"
    return QueryError(f"{name}: {cause}. Write it like {FIELDS[name]}")


def _expression(name: str, value: str, exact: bool) -> str:
    """Words hold only letters and digits, so they need no escaping. A number is no prefix: take 1 is not take 12."""
    choices = []
    for choice in value.split(",") if name and not exact else [value]:
        for words in {tuple(words_of(choice, humps)): None for humps in (True, False)}:
            if words and exact:
                choices.append(f'"{" ".join(words)}"')
            elif words:
                joint = " + " if any(word.isdigit() or len(word) == 1 for word in words) else " AND "
                choices.append(joint.join(f'"{word}"' + ("*" if not word.isdigit() else "") for word in words))
    either = " OR ".join(f"({choice})" for choice in choices)
    return either and (f"({name} : ({either}))" if name else f"({either})")


def _condition(name: str, value: str) -> tuple[str, list[Any]]:
    choices = [choice.strip() for choice in value.split(",") if choice.strip()]
    if not choices:
        raise _misread(name, value)
    try:
        if name in ("format", "status"):
            values = [status_from(one) if name == "status" else one.lower().lstrip(".") for one in choices]
            return f"{name} IN ({', '.join('?' * len(values))})", values
        column, bounds = ("date", _days) if name == "date" else (_NUMBERS[name], _amount)
        ranges = [_range(column, choice, bounds) for choice in choices]
    except MocapError as error:
        raise QueryError(str(error)) from None
    except ValueError:
        raise _misread(name, value) from None
    either = " OR ".join(condition for condition, _ in ranges)
    return either if name == "date" else f"frames > 0 AND ({either})", [one for _, some in ranges for one in some]


def _range(column: str, text: str, bounds: Callable[[str], Bounds]) -> tuple[str, list[Any]]:
    for sign, end in ((">=", 2), ("<=", 3), (">", 3), ("<", 2)):
        if text.startswith(sign):
            return f"{column} {sign} ?", [bounds(text.removeprefix(sign))[end]]
    if ".." not in text:
        return f"{column} BETWEEN ? AND ?", list(bounds(text.removeprefix("="))[:2])
    low, high = text.split("..")
    if not (low and high):
        return _range(column, f">={low}" if low else f"<={high}", bounds)
    ends = [bounds(low)[2], bounds(high)[3]]
    if ends[0] > ends[1]:
        raise MocapError(f"The range {text} ends before it starts.")
    return f"{column} BETWEEN ? AND ?", ends


def _amount(text: str) -> Bounds:
    """Alone, it stands for all that rounds to it: rate:30 finds 29.97."""
    if not (found := _NUMBER.fullmatch(text)):
        raise ValueError(text)
    unit = 60 if (found[4] or "").lower().startswith("m") else 1
    value, slack = float(found[1]) * unit, 0.5 * unit * 0.1 ** len(found[2] or found[3] or "")
    return value - slack, value + slack, value, value


def _days(text: str) -> Bounds:
    first = date_from(text)
    return first, first + "~", first, first + "~"  # the tilde sorts after every month and day

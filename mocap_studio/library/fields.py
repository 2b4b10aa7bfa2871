"""What users say about a take, checked and put into one spelling."""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import date
from typing import Any

from mocap_studio.errors import MocapError, did_you_mean
from mocap_studio.library.words import storable
from mocap_studio.model.annotations import STATUSES

DESCRIBED = ("description", "tags", "performer", "character", "props", "date", "status")
LISTS = ("tags", "props")
_DATE = re.compile(r"([0-9]{4})(?:[-/]([0-9]{1,2})(?:[-/]([0-9]{1,2})(?:[T ][0-9].*)?)?)?")


def cleaned(name: str, value: Any) -> str | list[str]:
    """A list may come as text with commas, and text as a list. Empty means not described."""
    if name not in DESCRIBED:
        raise MocapError(f"A take has no field named {name}.{did_you_mean(name, DESCRIBED)}")
    items = [] if value is None else value if isinstance(value, list | tuple) else [value]
    if not all(isinstance(item, str | int | float) for item in items):
        raise MocapError(f"The {name} must be text.")
    texts = [storable(str(item)).strip() for item in items]
    if name in LISTS:
        return list(dict.fromkeys(piece.strip() for text in texts for piece in text.split(",") if piece.strip()))
    text = ", ".join(texts)
    return date_from(text) if text and name == "date" else status_from(text) if text and name == "status" else text


def date_from(text: str) -> str:
    """A day, a month or a year."""
    if found := _DATE.fullmatch(text):
        given = [int(number) for number in found.groups() if number]
        with suppress(ValueError):
            return "-".join(date(*[*given, 1, 1][:3]).isoformat().split("-")[: len(given)])
    raise MocapError(f'"{text}" is no date. Write it like 2026-03-14, 2026-03 or 2026.')


def status_from(text: str) -> str:
    """The start of any of its words will do."""
    typed = re.sub(r"[-_\s]+", " ", text.casefold()).strip()
    fitting = [status for status in STATUSES if typed and f" {typed}" in f" {status}"]
    if len(fitting) != 1:
        raise MocapError(f'"{text}" is no status. There are: {", ".join(STATUSES)}.')
    return fitting[0]

"""File names from patterns such as `{take}_clean.bvh`."""

from __future__ import annotations

import re
from collections.abc import Mapping

from mocap_studio.errors import MocapError
from mocap_studio.model.take import Take

_FIELD = re.compile(r"\{\{|\}\}|\{([^{}:]*)(?::([^{}]*))?\}")
_UNSAFE = re.compile(r'[<>:"/\\|?*\x00-\x1f]')
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)
_LONGEST_BYTES = 200
EXAMPLE_FIELDS = {"clip": "clip", "shot": "shot", "reference": "reference"}
"""What exports and deliveries know besides {take} and {index}, for trying a pattern out."""


def safe_name(name: str) -> str:
    """A name that Windows, macOS and Linux all accept, and that stays in its folder."""
    safe = _UNSAFE.sub("_", name)[:_LONGEST_BYTES]
    while len(safe.encode("utf-8", "replace")) > _LONGEST_BYTES:
        safe = safe[:-1]
    safe = safe.strip(" .") or "take"
    return "_" + safe if _DEVICE.match(safe) else safe


def expand(pattern: str, take: Take, index: int) -> str:
    """{take} is the take's name and {index} the number given; {index:03} pads it. {{ and }} are braces."""
    return filled(pattern, take.name, index)


def with_fields(pattern: str, values: Mapping[str, str]) -> str:
    """Still a pattern, with these fields filled in and the others left."""

    def value(field: re.Match[str]) -> str:
        if field[1] not in values or field[2] is not None:
            return field[0]
        return values[field[1]] and safe_name(values[field[1]]).replace("{", "{{").replace("}", "}}")

    return _FIELD.sub(value, pattern)


def filled(pattern: str, take_name: str, index: int) -> str:
    def value(field: re.Match[str]) -> str:
        name, width = field.groups()
        if name is None:
            return field[0][0]
        if name == "take" and width is None:
            return safe_name(take_name)
        if name == "index" and re.fullmatch(r"(0?[1-9]d?)?", width or ""):
            return str(index).zfill(int((width or "0").rstrip("d")))
        raise MocapError(f"{field[0]} in {pattern} is not a field. Use {{take}}, {{index}} or {{index:03}}.")

    return _FIELD.sub(value, pattern)


def letters(name: str) -> str:
    """Without case, and without the signs that formats replace."""
    return re.sub(r"[\W_]", "", name).casefold()


def own_letters(name: str) -> str:
    """Likewise, and without namespaces."""
    return letters(re.split(r"[:|]", name)[-1])

"""Which shot a take belongs to, by its name."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from mocap_studio.errors import MocapError

_TAKE_WORD = r"(?:take|tk|t|v)_?"
_TAKE = rf"(?:{_TAKE_WORD})?\d+[a-z]?"
_EDGE = r"(?:(?<!\d)|(?!\d))(?:(?<![^\W\d_])|(?![^\W\d_]))"
"""Not within a number or a word: sh1 is not in sh10, nor run in running."""
_KEYS = ("{shot}", "{reference}")


@lru_cache(16384)
def key(name: str) -> str:
    """Case does not count, and spaces, hyphens, underscores and what no file name may hold are all alike."""
    return re.sub(r'[\s_\-–<>:"/\\|?*]+', "_", unicodedata.normalize("NFC", name).casefold())


def without_take_word(name: str) -> str:
    """So that sh1-take3 sorts after sh1_02."""
    return re.sub(rf"(?<=_){_TAKE_WORD}(?=\d)", "", key(name))


def pieces(pattern: str) -> list[str]:
    """Text and fields in turn. Refuses a pattern that cannot match."""
    found = re.split(r"(\{[^{}]*\}|\*+)", pattern.strip())
    wrong = [field for field in found[1::2] if field not in (*_KEYS, "{take}") and field[0] != "*"]
    if wrong or re.search("[{}]", "".join(found[::2])):
        raise MocapError(f"{(wrong or ['A brace'])[0]} in {pattern} is not a field. Use {{shot}}, {{take}} or *.")
    counts = [found.count(field) for field in _KEYS]
    if max(counts) != 1 or len(found) > 13:
        raise MocapError(f'The pattern "{pattern}" needs {{shot}} or {{reference}} once, and six fields at most.')
    return found


class Matcher:
    def __init__(self, pattern: str, shots: Sequence[tuple[str, str]]) -> None:
        """shots: the name and the reference of each."""
        parts = pieces(pattern)
        self._places: dict[str, dict[str, int]] = {field: {} for field in _KEYS}
        for place, texts in enumerate(shots):
            for field, text in zip(_KEYS, texts):
                if name := key(text).strip("_"):
                    self._places[field].setdefault(name, place)
        self._deciding = next(field for field in _KEYS if field in parts)
        self._expression = re.compile("".join(self._part(part, bool(n % 2)) for n, part in enumerate(parts)))

    def _part(self, part: str, is_field: bool) -> str:
        if not is_field:
            return re.escape(key(part))
        if part == "{take}":
            return _TAKE + r"(?:[_.(].*?)??"  # and what editors append: _clean, copy
        if part not in _KEYS:
            return ".*?"
        names = "|".join(map(re.escape, sorted(self._places[part], key=len, reverse=True))) or "(?!)"
        return f"{_EDGE}({'' if part == self._deciding else '?:'}{names}){_EDGE}"

    def place_of(self, take: str) -> int | None:
        """In the list. A take that has a shot's very name is of that shot, and otherwise the longest name wins."""
        name = key(take)
        if (place := self._places["{shot}"].get(name.strip("_"))) is not None:
            return place
        found = self._expression.fullmatch(name)
        return self._places[self._deciding][found[1]] if found else None

    def named(self, shot: str) -> int | None:
        """The place of the shot with this name, or else with this reference."""
        name = key(shot).strip("_")
        return self._places["{shot}"].get(name, self._places["{reference}"].get(name))

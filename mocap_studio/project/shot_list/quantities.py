"""Lengths, volumes and priorities as people write them. An empty cell gives None, and nonsense a `MocapError`."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache
from math import inf
from typing import NamedTuple

from mocap_studio.errors import MocapError

_BLANKS = frozenset({"", "-", "--", "–", "—", "?", "n/a", "#n/a", "na", "none", "null", "tbd", "tbc", "tba"})
_NUMBER = r"(?:\d{1,9}(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d{1,2})?"
_ROUGHLY = re.compile(r"^(?:[~≈±']|\+/-|approx\.?|about|ca\.?|max\.?|up to)\s*")
_SPAN = re.compile(rf"^{_NUMBER}\s*(?:-|–|to)\s*(?=\d)")
_GROUPED = re.compile(r"(?<=\d)[,. '’](?=\d{3}(?!\d))")
_BEFORE_DECIMALS = re.compile(r"(?<=\d)[,. '’](?=\d{3}[.,]\d)")
_THOUSANDS = re.compile(r"(?<![\d.,:])[1-9]\d{0,2}(?:(?:[ '’]\d{3})+|([.,])\d{3}(?:\1\d{3})+)(?![\d.,])")
_EITHER = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
"""Thousands in one country, and decimals in another."""
_FRAMES = re.compile(r"([\d,. '’]+?)\s*(?:f|fr|frs|frms?|frames?)\.?(?:\s*(?:@|at)\s*(.+))?")
_CLOCK = re.compile(r"(\d{1,3}):(\d\d)(?::(\d\d))?(?:([.,]\d+)|[:;](\d{2,3}))?(?:\s*(?:min|h))?")
_SECONDS = {
    word: size
    for size, words in {
        0.001: "ms",
        1: 's sec secs second seconds sek " ″',
        60: "m min mins minute minutes ' ′",
        3600: "h hr hrs hour hours std",
    }.items()
    for word in words.split()
}
_CENTIMETRES = {
    word: size
    for size, words in {
        0.1: "mm",
        1: "cm",
        100: "m meter meters metre metres",
        30.48: "ft feet foot ' ′ ’",
        2.54: 'in inch inches " ″ ”',
    }.items()
    for word in words.split()
}
_SIDE = re.compile(rf"(?:([wdlh])\s*:?\s*)?({_NUMBER})\s*({'|'.join(_CENTIMETRES)})?\.?\s*\(?([wdlh])?\)?")
_RANKS = {
    word: rank
    for rank, words in enumerate(
        (
            "critical urgent top highest",
            "a h high must hoch",
            "b m med medium normal should mittel",
            "c l low could",
            "d",
        )
    )
    for word in words.split()
}


class Volume(NamedTuple):
    """Centimetres. The height is None where only the floor is given."""

    width: float
    depth: float
    height: float | None = None

    def __str__(self) -> str:
        return " × ".join(f"{round(side / 100, 2):g}" for side in self if side is not None) + " m"

    def fits(self, stage: Volume) -> bool:
        """The action may be given a quarter turn."""
        pairs = [*zip(sorted(self[:2]), sorted(stage[:2])), (self.height or 0, stage.height or inf)]
        return all(side <= room + 0.5 for side, room in pairs)


def is_blank(text: str) -> bool:
    return text.strip().lower() in _BLANKS


def is_bare(text: str) -> bool:
    """Whether it holds numbers and no unit."""
    return bool(re.fullmatch(r"[~\d.,\sxX×*–-]*\d", text))


@lru_cache(4096)
def _plain(text: str) -> str:
    plain = _ROUGHLY.sub("", " ".join(unicodedata.normalize("NFKC", text.replace("″", '"')).lower().split()))
    return _THOUSANDS.sub(lambda found: _GROUPED.sub("", found[0]), _BEFORE_DECIMALS.sub("", plain))


def _number(text: str) -> float:
    return float(text.replace(",", "."))


def _count(text: str) -> float:
    """Of units too small to be given to three decimals, such as milliseconds: 1,200 is 1200."""
    return _number(_GROUPED.sub("", text) if _EITHER.fullmatch(text) else text)


def _amount(text: str, seconds_each: float) -> float:
    if seconds_each < 1:
        return _count(text)
    if "," in text and _EITHER.fullmatch(text):
        raise MocapError(f'"{text}" could be {_count(text):g} or {_number(text):g}. Write one of those, with its unit.')
    return _number(text)


def rate(text: str) -> float | None:
    if is_blank(text):
        return None
    found = re.fullmatch(rf"({_NUMBER})\s*(?:fps|hz|p)?", _plain(text))
    if not found or not 1 <= _number(found[1]) <= 10_000:
        raise MocapError(f'"{text}" is no frame rate. Write 30 or 59.94 fps.')
    return _count(found[1]) if "," in found[1] and _count(found[1]) <= 10_000 else _number(found[1])


def lacks_rate(text: str) -> bool:
    """Whether it counts frames, and does not say at what rate."""
    return bool(re.search(r"\d\s*(?:f|fr|frs|frms?|frames?)\b(?!\s*(?:@|at))|(?:[:;]\d+){3}", text.lower()))


def seconds(text: str, fps: float) -> float | None:
    """Of a span, such as 3-5 s, the longer end."""
    if is_blank(text):
        return None
    plain = _SPAN.sub("", _plain(text))
    if (frames := _FRAMES.fullmatch(plain)) and re.fullmatch(_NUMBER, count := _GROUPED.sub("", frames[1])):
        return _number(count) / (rate(frames[2] or "") or fps)
    if clock := _CLOCK.fullmatch(plain):
        return _on_clock(clock) + int(clock[5] or 0) / fps
    if (total := _summed(plain, 1)) is None:
        raise MocapError(f'"{text}" is no length. Write 4 s, 0:04 or 120f.')
    return total


def length_and_handles(text: str) -> tuple[str, str, bool]:
    """Of `4 s + 1 s handles` or `6 s with handles`: the length, the handles, and whether it includes them."""
    plain = _plain(text)
    if found := re.fullmatch(r"(.*?)\s*\(?(?:with|incl\.?|including) handles\)?", plain):
        return found[1], "", True
    if found := re.fullmatch(r"(.+?)\s*\(?(?<!\de)(?:\+/-|\+|±)\s*(.+?)(?:\s*handles?)?\)?", plain):
        return found[1], found[2], False
    return text, "", False


def handles(text: str, fps: float) -> float:
    plain = re.sub(r"^(?:2\s*[x×]|\+)\s*|\s*(?:each(?: end| side)?|per side)$", "", _plain(text))
    try:
        return seconds(plain, fps) or 0.0
    except MocapError:
        raise MocapError(f'"{text}" is no length of handles. Write 0.5 s or 12f, for each end.') from None


def minutes(text: str) -> float | None:
    """On a clock, 1:30 is an hour and a half."""
    if is_blank(text):
        return None
    plain = _SPAN.sub("", _plain(text))
    if clock := _CLOCK.fullmatch(plain):
        return _on_clock(clock) / (60 if clock[3] else 1)
    if (total := _summed(plain, 60)) is None:
        raise MocapError(f'"{text}" is no time. Write 15, 15 min or 1 h 30.')
    return total / 60


def _on_clock(clock: re.Match[str]) -> float:
    parts = [int(part) for part in clock.groups()[:3] if part]
    return sum(part * 60**place for place, part in enumerate(reversed(parts))) + _number(clock[4] or "0")


def _summed(text: str, bare: float) -> float | None:
    """Seconds. A number with no unit has the next smaller one, as in 1 h 30, or else `bare` seconds."""
    total, place = 0.0, 0
    term = re.compile(rf"({_NUMBER})\s*([a-z]+|['\"′″])?\.?\s*")
    while place < len(text):
        found = term.match(text, place)
        if not found or (found[2] not in _SECONDS and (found[2] or found.end() < len(text))):
            return None
        size = _SECONDS.get(found[2], bare)
        total, place, bare = total + _amount(found[1], size) * size, found.end(), size / 60
    return total if text else None


def volume(text: str) -> Volume | None:
    """Width, depth and height, unless letters say otherwise. A side without a unit has the last one given, or m."""
    if is_blank(text):
        return None
    found = [_SIDE.fullmatch(side.strip()) for side in re.split(r"[x×*]|\bby\b", _plain(text))]
    sides = sorted(filter(None, found), key=lambda side: "h" in (side[1], side[4]))
    if len(sides) != len(found) or len(sides) not in (2, 3) or not all(_number(side[2]) for side in sides):
        raise MocapError(f'"{text}" is no size. Write width, depth and height, such as 4 x 3 x 2.5 m.')
    unit = next((side[3] for side in reversed(sides) if side[3]), "m")
    sizes = [_CENTIMETRES[side[3] or unit] for side in sides]
    return Volume(*((_count if size <= 1 else _number)(side[2]) * size for side, size in zip(sides, sizes)))


def rank(priority: str) -> float:
    """Lower comes first, and what is not understood comes last."""
    if found := re.search(r"\d{1,9}", priority):
        return int(found[0])
    return _RANKS.get(_plain(priority).partition(" ")[0], inf)

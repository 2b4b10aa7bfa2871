"""How a table was saved: what parts its cells, and how its numbers are spelt."""

from __future__ import annotations

import csv
import math
import re
from collections.abc import Iterable

from mocap_studio.formats.text import numbers
from mocap_studio.formats.text.decoding import decoded

HEAD_ROWS = 30
"""How far down a header is looked for; titles and notes may stand above it."""
_STATED = re.compile(r'"?sep=(.)', re.IGNORECASE)
_NOT_PARTING = re.compile(r'"[^"\n]*"|(?<=\d\d:\d\d:\d\d);(?=\d\d)')
_BLANKS = frozenset({"", "-", "--", "\u2013", "\u2014", "null", "none", "na", "n/a", "#n/a", "#nv"})
_GROUPED = {
    ".": re.compile(r"[-+]?[1-9]\d{0,2}([,' \xa0\u202f\u2019]\d{3})+(\.\d+)?"),
    ",": re.compile(r"[-+]?[1-9]\d{0,2}([.' \xa0\u202f\u2019]\d{3})+(,\d+)?"),
}
_EITHER = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_DECIMALS = re.compile(r"[-+]?[\d.,' \xa0\u202f\u2019]*([.,])\d+")


def separator_of(start: str) -> str:
    """A comma comes last, because it may be the decimal mark beside any of the others."""
    if stated := _STATED.match(start):
        return stated[1] if stated[1] in ",;\t|" else ","
    lines = [line for line in _NOT_PARTING.sub("", start).splitlines() if any(mark in line for mark in ",;\t|")]
    return next((mark for mark in "\t;|" if sum(mark in line for line in lines) > 0.6 * len(lines)), ",")


def trimmed(cells: Iterable[str]) -> list[str]:
    """Without the spaces around cells, or the empty cells that pad a row."""
    row = [cell.strip().lstrip("\ufeff").strip("\0\x1a\u200b") for cell in cells]
    while row and not row[-1]:
        row.pop()
    return row


def first_rows(start: bytes) -> list[list[str]]:
    """For a sniffer: the first rows that hold anything, in lower case."""
    text = decoded(start).lower()
    separator = separator_of(text)
    lines = [line for line in text.splitlines() if line.strip(separator + " ")][:HEAD_ROWS]
    return [row for line in lines if (row := trimmed(next(csv.reader([line], delimiter=separator))))]


def value_of(cell: str, mark: str = "") -> float | None:
    """NaN for a blank, and None for what is no number. mark: the decimal mark, where thousands are grouped."""
    cell = cell.strip().lstrip("'").replace("\u2212", "-")
    if cell.lower() in _BLANKS:
        return math.nan
    if mark and _GROUPED[mark].fullmatch(cell):
        cell = re.sub(rf"[^-\d{mark}]", "", cell)
    return numbers.number(cell.replace(",", "."))


def decimal_mark(cells: Iterable[str]) -> tuple[str, bool]:
    """The mark of most cells that leave no doubt, and whether any of them groups its thousands."""
    marks, grouped = [], False
    for cell in cells:
        if (found := _DECIMALS.fullmatch(cell)) and cell.count(found[1]) == 1 and not _EITHER.fullmatch(cell):
            marks.append(found[1])
            grouped = grouped or bool(_GROUPED[found[1]].fullmatch(cell))
    return max(".,", key=marks.count) if marks else "", grouped


def is_doubtful(cell: str, mark: str) -> bool:
    """Such as 1,234 among numbers with a decimal point."""
    return bool(mark and mark not in cell and _EITHER.fullmatch(cell))

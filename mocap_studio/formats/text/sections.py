"""Text in which headings and tables of numbers take turns."""

from __future__ import annotations

import io
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

import numpy as np

from mocap_studio.formats.base import LARGEST_VALUE, RATE_LIMITS
from mocap_studio.formats.text.decoding import TextSource
from mocap_studio.formats.text.numbers import number, plainly_spelt
from mocap_studio.formats.text.table import read_table
from mocap_studio.maths import Array
from mocap_studio.model.timebase import exact_rate
from mocap_studio.progress import Progress
from mocap_studio.wording import plural

USUAL_RATE = Fraction(30)
_NO_HEADING = "(?!)"


class Sections(TextSource):
    """A source whose `blocks` stop before the next heading, and which gathers the reader's warnings."""

    def __init__(self, path: Path, raw: io.BufferedReader, heading: str, progress: Progress) -> None:
        super().__init__(path, raw)
        self._heading, self._progress = re.compile(rf"\n[ \t]*(?:{heading})", re.IGNORECASE), progress
        self._unread = super().blocks()
        self._block, self._place = "\n", 1
        self.warnings: list[str] = []

    def _has_more(self) -> bool:
        if self._place == len(self._block):
            self._block, self._place = "\n" + next(self._unread, ""), 1
            self._progress(self.share_read)
        return self._place < len(self._block)

    def peek(self) -> str:
        """The next line that is neither blank nor a `#` comment, stripped; empty at the end of the file."""
        while self._has_more():
            text = self._block[self._place : self._line_end()].strip().strip("\x1a\0\ufeff")
            if text and not text.startswith("#"):
                return text
            self._skip_line()
        return ""

    def next_line(self) -> str:
        """What `peek` showed."""
        if text := self.peek():
            self._skip_line()
        return text

    def _line_end(self) -> int:
        return self._block.find("\n", self._place) + 1 or len(self._block)

    def _skip_line(self) -> None:
        self._place, self.line = self._line_end(), self.line + 1

    def blocks(self) -> Iterator[str]:
        while self._has_more():
            heading = self._heading.search(self._block, self._place - 1)
            start, self._place = self._place, heading.start() + 1 if heading else len(self._block)
            self.line += self._block.count("\n", start, self._place)
            yield self._block[start : self._place]
            if heading:
                return

    def table(self, width: int) -> Array:
        """The rows up to the next heading, as (width, rows), with NaN for a missing value."""
        table = read_table(self, width, self._progress, _comments_set_apart)
        self.warnings += table.warnings
        values = np.array(table.columns)
        return np.where(np.abs(values) < LARGEST_VALUE, values, np.nan)

    def numbers(self, text: str, count: int, more: bool = False) -> list[float]:
        """So many usable numbers, from the line last read. more: further ones may follow."""
        words = plainly_spelt(text).split()
        if len(words) < count or (len(words) > count and not more):
            raise self.error(f"expected {plural(count, 'number')}, not {text[:60]!r}.")
        return [self._usable(word) for word in words]

    def _usable(self, word: str) -> float:
        value = number(word)
        if value is None or not abs(value) < LARGEST_VALUE:
            raise self.error(f"expected a number, not {word[:40]!r}.")
        return value

    def warn(self, text: str) -> None:
        self.warnings.append(f"{self.path}: {text}")


def _comments_set_apart(block: str) -> str:
    """`1.0#note` has a comment; `1.#QNAN` has none."""
    return re.sub(r"(?<=\d)#", " #", block) if "#" in block else block


@contextmanager
def open_sections(path: Path, progress: Progress, heading: str = _NO_HEADING) -> Iterator[Sections]:
    """heading: a pattern for the start of the lines that end a table."""
    with path.open("rb") as raw:
        yield Sections(path, raw, heading, progress)


def chosen_rate(path: Path, stated: float | None, told: float | None) -> tuple[Fraction, Sequence[str]]:
    """The user's rate, or else the file's, or else the usual one and a warning."""
    if fps := told or (stated if stated and RATE_LIMITS[0] <= stated <= RATE_LIMITS[1] else None):
        return exact_rate(fps), ()
    return USUAL_RATE, (f"{path}: states no usable frame rate; {USUAL_RATE} fps was assumed (--in-fps sets it).",)


def rate_word(rate: Fraction) -> str:
    """A whole rate has no point, because some readers parse an integer."""
    return f"{float(rate):.12g}"

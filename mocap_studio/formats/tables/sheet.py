"""The one reader of tables: header rows as text, and the rows below them as numbers."""

from __future__ import annotations

import csv
import re
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from mocap_studio.errors import FileError
from mocap_studio.formats.base import LARGEST_VALUE, Reading
from mocap_studio.formats.tables import dialect
from mocap_studio.formats.tables.cells import BadRow, CellParser
from mocap_studio.formats.text.decoding import TextSource, open_text
from mocap_studio.maths import Array
from mocap_studio.model.take import Take
from mocap_studio.progress import Progress

_FREE_CELLS, _CELLS_PER_BYTE = 1 << 22, 8
"""Short rows and skipped frames are filled with gaps, but only to a size that the file's own can explain."""
_CELLS_AT_ONCE = 1 << 18
_LINES_OF_A_CELL = 10


@dataclass(frozen=True)
class Rows:
    values: Array
    """(columns, rows), with NaN for a blank cell."""
    texts: dict[int, list[str]]
    """The columns that were asked for as text."""
    lines: Array
    """Where each row is in the file."""


class Sheet:
    def __init__(self, source: TextSource, progress: Progress) -> None:
        self.path, self._source, self._progress = source.path, source, progress
        self._blocks, self._waiting = source.blocks(), deque[str]()
        self._size = source.path.stat().st_size
        self._ends_open = False
        self.line = 0
        """The number of the last line that was read."""
        self.warnings: list[str] = []
        self._fetch()
        self.separator = dialect.separator_of("\n".join(islice(self._waiting, 200)))

    def error(self, cause: str, line: int | None = None) -> FileError:
        return FileError(self.path, cause, self.line if line is None else int(line))

    def warn(self, text: str, line: int | None = None) -> None:
        self.warnings.append(f"{self.path}, line {line}: {text}" if line else f"{self.path}: {text}")

    def reading(self, take: Take) -> Reading:
        if not (take.curves or take.analog or len(take.skeleton)):
            raise self.error("has no columns of markers, bodies or channels.", 0)
        return Reading((take,), tuple(dict.fromkeys(self.warnings)))

    def check_size(self, cells: float, cause: str, line: int | None = None) -> None:
        if not cells <= _FREE_CELLS + _CELLS_PER_BYTE * self._size:
            raise self.error(cause, line)

    def row(self) -> list[str]:
        """The next row that holds anything; empty at the end of the file."""
        try:
            return next(filter(None, map(dialect.trimmed, self._parsed(self._lines()))), [])
        except csv.Error:
            raise self.error("a cell is too long. A quotation mark may not be closed.") from None

    def find(self, wanted: Callable[[list[str]], object], what: str) -> list[str]:
        """The first such row, below any titles."""
        for _ in range(dialect.HEAD_ROWS):
            if (row := self.row()) and wanted(row):
                return row
        raise self.error(f"has no {what}.", 0)

    def ahead(self, count: int = 50) -> list[list[str]]:
        """Some of the rows to come, which stay unread."""
        if len(self._waiting) < count:
            self._fetch()
        try:
            rows = map(dialect.trimmed, self._parsed(iter(self._waiting)))
            return list(islice(filter(None, rows), count))
        except csv.Error:
            raise self.error("a cell below is too long. A quotation mark may not be closed.") from None

    def text_columns(self, width: int) -> list[int]:
        """Those whose first rows have words and no number."""
        worded, numeric = set(), set()
        for row in self.ahead(20):
            for column, cell in enumerate(row[:width]):
                if cell and column not in numeric:
                    values = [value for mark in ("", ".", ",") if (value := dialect.value_of(cell, mark)) is not None]
                    if not values:
                        worded.add(column)
                    elif not np.isnan(values[0]):
                        numeric.add(column)
        return sorted(worded - numeric)

    def numbers(
        self, width: int, texts: Sequence[int] = (), until: re.Pattern[str] | None = None, words_are_gaps: bool = False
    ) -> Rows:
        """The rest of the file, or the rows before a line that matches `until`. There is at least one."""
        parser = CellParser(self.separator, width, texts, words_are_gaps)
        tables, numbered = [], list[int]()
        while batch := self._batch(max(1, _CELLS_AT_ONCE // width), until):
            if table := self._table(parser, batch):
                tables.append(table[0])
                numbered += table[1]
            self.check_size(len(numbered) * width, f"the rows are far shorter than the header's {width:,} columns.")
        if not numbered:
            raise self.error("no rows of numbers follow the header.")
        if parser.has_notes:
            self.warn("text to the right of the table was left out.")
        values, start = np.empty((width, len(numbered))), 0
        while tables:
            piece = tables.pop(0)
            values[:, start : start + len(piece)] = np.where(np.abs(piece) < LARGEST_VALUE, piece + 0.0, np.nan).T
            start += len(piece)
        return Rows(values, parser.texts, np.array(numbered))

    def _table(self, parser: CellParser, batch: dict[int, str]) -> tuple[Array, list[int]] | None:
        numbers, lines = list(batch), list(batch.values())
        at_end = not (self._waiting or self._fetch())
        cut = at_end and self._ends_open and numbers[-1] == self.line
        try:
            if not (cut and lines[-1].count(self.separator) < parser.width - 1):
                return parser.table(lines), numbers
            cause = "the last row is incomplete"
        except BadRow as bad:
            if not (at_end and bad.row == len(lines) - 1 and (cut or not lines[-1].lstrip('"-')[:1].isdigit())):
                raise self.error(bad.cause, numbers[bad.row]) from None
            cause = "the last row is not one of numbers"
        self.warn(f"{cause}, and was left out.", numbers[-1])
        try:
            return (parser.table(lines[:-1]), numbers[:-1]) if lines[:-1] else None
        except BadRow as bad:
            raise self.error(bad.cause, numbers[bad.row]) from None

    def _batch(self, most: int, until: re.Pattern[str] | None) -> dict[int, str]:
        """Lines that hold anything, by their numbers."""
        batch: dict[int, str] = {}
        padding = self.separator + ' "\0\x1a'
        while len(batch) < most and (self._waiting or (not batch and self._fetch())):
            if until and until.match(self._waiting[0]):
                break
            self.line += 1
            if (line := self._waiting.popleft()).lstrip(padding):
                number = self.line
                batch[number] = self._with_rest_of_cell(line) if '"' in line else line
        return batch

    def _with_rest_of_cell(self, line: str) -> str:
        """A quoted note may run over a few lines."""
        coming = enumerate(islice(self._waiting, _LINES_OF_A_CELL), 1)
        more = next((count for count, text in coming if text.count('"') % 2), 0) if line.count('"') % 2 else 0
        self.line += more
        return " ".join([line, *(self._waiting.popleft() for _ in range(more))])

    def _parsed(self, lines: Iterator[str]) -> Iterator[list[str]]:
        return csv.reader((line + "\n" for line in lines), delimiter=self.separator, skipinitialspace=True)

    def _lines(self) -> Iterator[str]:
        while self._waiting or self._fetch():
            self.line += 1
            yield self._waiting.popleft()

    def _fetch(self) -> bool:
        if block := next(self._blocks, ""):
            self._progress(0.9 * self._source.share_read)
            self._ends_open = not block.endswith("\n")
            self._waiting += block.removesuffix("\n").split("\n")
        return bool(block)


@contextmanager
def open_sheet(path: Path, progress: Progress) -> Iterator[Sheet]:
    with open_text(path) as source:
        yield Sheet(source, progress)


def padded(row: list[str], width: int) -> list[str]:
    return (row + [""] * width)[:width]

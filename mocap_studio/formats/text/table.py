"""The rest of a text file as columns of numbers, with a frame on each line."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from mocap_studio.errors import FileError
from mocap_studio.formats.text import numbers
from mocap_studio.formats.text.decoding import TextSource
from mocap_studio.maths import Array
from mocap_studio.model.limits import MAX_FRAMES
from mocap_studio.progress import Progress

_WAITING_CELLS = 200_000


@dataclass(frozen=True)
class Table:
    columns: list[Array]
    """Each owns its memory. A missing value is not finite."""
    rows: int
    warnings: tuple[str, ...]


class _Columns:
    """Gathers rows into one array a column, without ever holding the table twice."""

    def __init__(self, width: int) -> None:
        self.arrays = [np.empty(0) for _ in range(width)]
        self.rows = self._stored = 0
        self._waiting: list[Array] = []

    def add(self, rows: Array, share_read: float) -> None:
        self._waiting.append(rows)
        self.rows += len(rows)
        if (self.rows - self._stored) * len(self.arrays) >= _WAITING_CELLS:
            self._store(int(self.rows * min(1.05 / share_read, 100)) + 1)

    def finished(self) -> list[Array]:
        self._store(self.rows)
        for array in self.arrays:
            array.resize(self.rows, refcheck=False)
        return self.arrays

    def _store(self, expected: int) -> None:
        if not self._waiting:
            return
        for index, piece in enumerate(np.concatenate(self._waiting).T):
            if len(self.arrays[index]) < self.rows:
                grown = np.empty(expected)
                grown[: self._stored] = self.arrays[index][: self._stored]
                self.arrays[index] = grown
            self.arrays[index][self._stored : self.rows] = piece
        self._stored, self._waiting = self.rows, []


class _RowParser:
    def __init__(self, source: TextSource, width: int) -> None:
        self.path, self.width, self.line = source.path, width, source.line + 1
        self.warnings: dict[str, str] = {}
        self.unfinished: FileError | None = None
        """A row that is an error unless it proves to be the last."""

    def rows(self, block: str) -> Array:
        whole = block.endswith("\n") and self.unfinished is None
        rows = numbers.bulk_rows(block, self.width) if whole else None
        if rows is None:
            plain = self._respelt(block)
            rows = numbers.bulk_rows(plain, self.width) if whole else None
            if rows is None:
                rows = self._line_by_line(plain)
        self.line += block.count("\n")
        return rows

    def _respelt(self, block: str) -> str:
        plain = numbers.plainly_spelt(block)
        spaced = numbers.separated(plain)
        if spaced != plain and "spaces" not in self.warnings:
            changed = [old != new for old, new in zip(plain.split("\n"), spaced.split("\n"))]
            self.warnings["spaces"] = (
                f"{self.path}, line {self.line + changed.index(True)}: numbers run together without a space, "
                "and were split at the minus sign."
            )
        return spaced

    def _line_by_line(self, block: str) -> Array:
        lines, rows = block.split("\n"), []
        for index, words in enumerate(map(str.split, lines)):
            if not words:
                continue
            if self.unfinished:
                raise self.unfinished
            values = [numbers.number(word) for word in words]
            open_ended = index == len(lines) - 1 and not lines[-1][-1].isspace()
            cut = len(words) < self.width or (len(words) == self.width and open_ended and _ends_early(words))
            if None not in values and len(words) == self.width and not cut:
                rows.append(values)
                continue
            cause = f"the row has {len(words)} numbers, but there are {self.width} channels."
            if None in values:
                cause = f"expected a number, not {words[values.index(None)][:40]!r}."
            self.unfinished = FileError(self.path, cause, self.line + index)
            if not cut:
                raise self.unfinished
        return np.array(rows, float).reshape(-1, self.width) + 0.0


def _ends_early(words: list[str]) -> bool:
    """Whether the last number is cut short: it is none, or lacks decimals that all the others have."""
    *others, last = (len(word.partition(".")[2]) for word in words)
    return numbers.number(words[-1]) is None or (len(others) > 1 and len(set(others)) == 1 and last < others[0])


def read_table(source: TextSource, width: int, progress: Progress, prepared: Callable[[str], str] = str) -> Table:
    """`prepared` respells each block of lines first, and keeps their count."""
    parser, columns = _RowParser(source, width), _Columns(width)
    for block in source.blocks():
        columns.add(parser.rows(prepared(block)), source.share_read)
        if columns.rows > MAX_FRAMES:
            raise FileError(source.path, f"has more than {MAX_FRAMES:,} frames, which is the limit.")
        progress(source.share_read)
    warnings = list(parser.warnings.values())
    if parser.unfinished:
        if not columns.rows:
            raise parser.unfinished
        warnings.append(f"{source.path}, line {parser.unfinished.line}: the last row is incomplete, and was left out.")
    return Table(columns.finished(), columns.rows, tuple(warnings))

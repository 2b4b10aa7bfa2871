"""Lines of a table as numbers: in bulk where they are spelt plainly, and cell by cell where they are not."""

from __future__ import annotations

import csv
from collections.abc import Sequence

import numpy as np

from mocap_studio.formats.tables import dialect
from mocap_studio.maths import Array


class BadRow(Exception):
    def __init__(self, row: int, cause: str) -> None:
        self.row, self.cause = row, cause


class CellParser:
    def __init__(self, separator: str, width: int, texts: Sequence[int], words_are_gaps: bool) -> None:
        self.separator, self.width, self.words_are_gaps = separator, width, words_are_gaps
        self.texts: dict[int, list[str]] = {column: [] for column in texts}
        """The cells so far of the columns that are not numbers."""
        self.has_notes = False
        self._mark, self._grouped = "", False

    def table(self, lines: list[str]) -> Array:
        """(lines, width). Cells that are blank or missing are NaN."""
        separator, texts = self.separator, dict[int, list[str]]()
        if any('"' in line for line in lines):
            lines, separator = [self._unquoted(row, line) for row, line in enumerate(lines)], "\t"
        if self.texts:
            lines, texts = self._without_texts(lines, separator)
        table = None if self._grouped else self._in_bulk(lines, separator)
        if table is None:
            table = self._one_by_one([dialect.trimmed(line.split(separator)) for line in lines])
        for column, cells in texts.items():
            self.texts[column] += cells
        return table

    def _unquoted(self, row: int, line: str) -> str:
        try:
            cells = next(csv.reader([line], delimiter=self.separator, skipinitialspace=True))
        except csv.Error:
            raise BadRow(row, "a cell is too long. A quotation mark may not be closed.") from None
        return "\t".join(cells if self.separator != "\t" and "\t" not in line else (c.expandtabs() for c in cells))

    def _without_texts(self, lines: list[str], separator: str) -> tuple[list[str], dict[int, list[str]]]:
        reach = max(self.texts) + 1
        rows = [line.split(separator, reach) for line in lines]
        texts: dict[int, list[str]] = {column: [] for column in self.texts}
        for row in rows:
            row += [""] * (reach - len(row))
            for column, cells in texts.items():
                cells.append(row[column].strip())
                row[column] = ""
        return [separator.join(row) for row in rows], texts

    def _in_bulk(self, lines: list[str], separator: str) -> Array | None:
        """Only the filled cells are parsed, so ragged rows and thousands of empty tracks cost little."""
        text = ("\n".join(lines) + "\n").replace("NULL", "")
        if separator != "," and "," in text:
            if "." in text:
                return None
            text = text.replace(",", ".")
        if not text.isascii():
            return None
        codes = np.frombuffer(text.encode(), np.uint8)
        ends = np.flatnonzero((codes == ord(separator)) | (codes == ord("\n")))
        filled = np.flatnonzero(np.diff(ends, prepend=-1) > 1)
        firsts = np.r_[0, np.flatnonzero(codes[ends] == ord("\n")) + 1]
        rows = np.repeat(np.arange(len(lines)), np.diff(firsts))[filled]
        columns = filled - firsts[rows]
        if not len(filled) or columns.max() >= self.width:
            return None
        # Each filled cell keeps the mark that ends it, as a comma.
        packed, kept = codes.copy(), np.ones(len(codes), bool)
        packed[ends], kept[ends] = ord(","), False
        kept[ends[filled[:-1]]] = True
        try:
            values = np.loadtxt([packed[kept].tobytes().decode()], delimiter=",", comments=None, ndmin=1)
        except ValueError:
            return None
        if len(values) != len(filled):
            return None
        table = np.full((len(lines), self.width), np.nan)
        table[rows, columns] = values
        return table

    def _one_by_one(self, rows: list[list[str]]) -> Array:
        mark, grouped = dialect.decimal_mark(cell for row in rows for cell in row)
        self._mark, self._grouped = self._mark or mark, self._grouped or grouped
        table = np.full((len(rows), self.width), np.nan)
        for index, row in enumerate(rows):
            if len(row) > self.width and all(not cell or dialect.value_of(cell) is None for cell in row[self.width :]):
                self.has_notes = True
                del row[self.width :]
            if len(row) > self.width:
                raise BadRow(index, f"the row has {len(row)} cells, but the header has {self.width} columns.")
            table[index, : len(row)] = [self._value(cell, index, column) for column, cell in enumerate(row, 1)]
        return table

    def _value(self, cell: str, row: int, column: int) -> float:
        if not self._grouped and dialect.is_doubtful(cell, self._mark):
            raise BadRow(
                row, f"{cell} in column {column} may be decimals or thousands. Use one decimal mark throughout."
            )
        value = dialect.value_of(cell, self._mark if self._grouped else "")
        if value is not None:
            return value
        if self.words_are_gaps and cell.isalpha():
            return np.nan
        hint = " A spreadsheet may have taken the decimal point for a thousands mark." if cell.count(".") > 1 else ""
        raise BadRow(row, f"expected a number in column {column}, not {cell[:40]!r}.{hint}")

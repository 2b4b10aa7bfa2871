"""The cells of a CSV or XLSX file, as the text that a spreadsheet would show."""

from __future__ import annotations

import csv
import io
import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from mocap_studio.errors import FileError
from mocap_studio.formats.tables.dialect import HEAD_ROWS, trimmed
from mocap_studio.formats.text.decoding import open_text
from mocap_studio.shots import columns

FORMULA = re.compile(r"'*[=+\-@]")
"""A spreadsheet would run such a cell of a CSV, so an apostrophe is written before it."""
_END = "end of file"
"""Put after the last row, where a quote that was left open swallows it."""
_MOST_BYTES = 64 << 20
_MOST_COLUMNS = 200


@dataclass
class Sheet:
    name: str
    rows: dict[int, list[str]]
    """Those that hold anything, by their number from 1."""
    continued: set[tuple[int, int]] = field(default_factory=set)
    """The row and column of cells that are merged with the one above."""
    banners: set[int] = field(default_factory=set)
    """Rows with a cell that is merged across several columns."""
    separator: str = ","

    def header(self) -> tuple[int, dict[str, int]]:
        """The row near the top that names most fields, a shot among them, and their columns; or none."""
        found = [(row, columns.recognised(self.rows[row])) for row in list(self.rows)[:HEAD_ROWS]]
        return max((one for one in found if "name" in one[1]), key=lambda one: len(one[1]), default=(0, {}))


Header = Callable[[Sheet], tuple[int, dict[str, int]]]


def read_sheets(path: Path, header: Header = Sheet.header) -> list[Sheet]:
    """header: finds the row of headings, and their columns."""
    try:
        if not path.is_file():
            raise FileError(path, "is no CSV or XLSX file." if path.exists() else "there is no such file.")
        if path.stat().st_size > _MOST_BYTES:
            raise FileError(path, "is too large for a list.")
        with path.open("rb") as stream:
            start = stream.read(4)
        if start == b"\xd0\xcf\x11\xe0":
            raise FileError(path, "is an old or password-protected Excel file. Save it as plain XLSX or CSV.")
        return _workbook(path) if start == b"PK\x03\x04" else [_text(path, header)]
    except OSError as error:
        raise FileError.failed(path, "read", error) from error


def _text(path: Path, header: Header) -> Sheet:
    """Cells are full of commas and semicolons, so the separator is the one that brings out the best header."""
    with open_text(path) as source:
        text = "".join(source.blocks()).replace("\0", "")

    def parted(text: str, separator: str) -> Sheet:
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        try:
            rows = {number: trimmed(cells[:_MOST_COLUMNS]) for number, cells in enumerate(reader, 1)}
        except csv.Error as error:
            raise FileError(path, f"is no table: {error}. Is a quote left open?", reader.line_num) from error
        filled = {number: [unguarded(cell) for cell in cells] for number, cells in rows.items() if cells}
        return Sheet("", filled, separator=separator)

    separator = max(",;\t|", key=lambda mark: len(header(parted(text[:20_000], mark))[1]))
    sheet = parted(f"{text}\n{_END}", separator)
    row, last = sheet.rows.popitem()
    if last != [_END]:
        raise FileError(path, f"has a quote in row {row} that is never closed.")
    return sheet


def unguarded(cell: str) -> str:
    if found := re.fullmatch(r'="([^"]*)"', cell):  # how exporters keep leading zeros
        return found[1]
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell


def _workbook(path: Path) -> list[Sheet]:
    from openpyxl import load_workbook

    try:
        with ZipFile(path) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        if unpacked > 4 * _MOST_BYTES:
            raise ValueError("it is too large")
        with path.open("rb") as stream, warnings.catch_warnings(action="ignore"):
            book = load_workbook(stream, data_only=True, keep_links=False)
    except Exception as error:  # openpyxl passes on whatever its parsers raise
        raise FileError(path, f"is no readable XLSX workbook ({error}). Save it as XLSX or CSV.") from error
    return [_sheet(page) for page in book.worksheets if page.sheet_state == "visible"]


def _sheet(page: Any) -> Sheet:
    rows: dict[int, list[str]] = {}
    # iter_rows would make every cell down to the last formatted one, which may be in row 1,048,576.
    for (row, column), cell in sorted(page._cells.items()):
        if cell.value is not None and column <= _MOST_COLUMNS:
            rows.setdefault(row, [""] * _MOST_COLUMNS)[column - 1] = _shown(cell.value, cell.number_format)
    sheet = Sheet(page.title, {})
    for merged in page.merged_cells.ranges:
        top, column = merged.min_row, merged.min_col - 1
        if top in rows and column < _MOST_COLUMNS:
            sheet.banners |= {top} if merged.max_col > merged.min_col else set()
            for row in (row for row in range(top + 1, merged.max_row + 1) if row in rows):
                rows[row][column] = rows[top][column]
                sheet.continued.add((row, column))
    sheet.rows = {row: cells for row, padded in rows.items() if (cells := trimmed(padded))}
    return sheet


def _shown(value: object, style: str) -> str:
    """Excel takes a typed 0:04 for hours and minutes, and shows it as typed: so the style decides."""
    if isinstance(value, time):
        value = datetime.combine(date.min, value) - datetime.min
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds(), 3), 60)
        clock = f"{minutes // 60:.0f}:{minutes % 60:02.0f}"
        return f"{clock}:{seconds:06.3f}".removesuffix(".000") if "s" in style.lower() else clock
    if isinstance(value, datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, int | float) and not isinstance(value, bool):
        found = re.fullmatch(r'(?:"([^"]*)")?(0+)(?:\.[0#]+)?(?:\\? ?"([^"]*)")?', style)  # "sh"000, or 0" f"
        before, zeros, after = found.groups("") if found else ("", "", "")
        return before + f"{value:.12g}".zfill(len(zeros)) + after
    return str(value).replace("_x000D_", "")

"""The list as a spreadsheet, in which every cell is text and none a formula."""

from __future__ import annotations

import csv
import io
from pathlib import Path
from typing import BinaryIO

from mocap_studio.errors import FileError
from mocap_studio.formats.atomic import atomic_write
from mocap_studio.shots.board import Board
from mocap_studio.shots.columns import HEADINGS, RESULTS
from mocap_studio.shots.sheets import FORMULA, Sheet, read_sheets, unguarded


def write_shots(board: Board, path: Path) -> None:
    write_table(shot_table(board), path, "Shots")


def shot_table(board: Board) -> list[list[str]]:
    others = board.shots.other_headings
    table = [[*HEADINGS.values(), *others, *RESULTS]]
    for row in board.rows:
        results = [row.state, ", ".join(take.name for take in row.takes), row.file, " ".join(row.messages)]
        table.append([*(getattr(row.shot, field) for field in HEADINGS), *map(row.shot.other, others), *results])
    return table


def lost_rows(table: list[list[str]], path: Path) -> list[str]:
    """Words for the sheets and rows that the file has, and this table has not. A row is known by its first cell."""
    try:
        first, *others = [sheet for sheet in read_sheets(path) if sheet.rows] or [Sheet("", {})]
    except FileError:
        return ["something that is no list"]
    kept = {row[0].strip().casefold() for row in table}
    names = dict.fromkeys(unguarded(row[0]).strip() for row in first.rows.values() if row)
    lost = [f"the row {name}" for name in names if name and name.casefold() not in kept]
    return [*(f"the sheet {sheet.name}" for sheet in others), *lost]


def write_table(table: list[list[str]], path: Path, title: str) -> None:
    if (suffix := path.suffix.lower()) not in (".csv", ".xlsx"):
        raise FileError(path, "must end in .csv or .xlsx.")
    with atomic_write(path) as stream:
        if suffix == ".csv":
            _csv(table, stream)
        else:
            _xlsx(title, table, stream)


def _csv(table: list[list[str]], stream: BinaryIO) -> None:
    text = io.StringIO()
    csv.writer(text).writerows(["'" + cell if FORMULA.match(cell) else cell for cell in row] for row in table)
    stream.write(text.getvalue().encode("utf-8-sig", "replace"))  # without the mark, Excel assumes a code page


def _xlsx(title: str, table: list[list[str]], stream: BinaryIO) -> None:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    book = Workbook()
    page = book.worksheets[0]
    page.title, page.freeze_panes = title, "B2"
    for column, texts in enumerate(zip(*table), 1):
        page.column_dimensions[get_column_letter(column)].width = min(max(map(len, texts)) + 3, 50)
        for row, text in enumerate(texts, 1):
            cell = page.cell(row, column)
            cell.number_format = "@"
            if text:
                cell.value = ILLEGAL_CHARACTERS_RE.sub(" ", text.encode("utf-8", "replace").decode())
                cell.data_type = "s"
        page.cell(1, column).font = Font(bold=True)
    page.auto_filter.ref = page.dimensions
    book.save(stream)

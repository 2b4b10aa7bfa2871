"""A production's spreadsheet becomes shots."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count, zip_longest
from pathlib import Path

from mocap_studio.errors import FileError
from mocap_studio.project.shot_list import quantities
from mocap_studio.project.shot_list.shots import FIELDS, Shot
from mocap_studio.shots import columns
from mocap_studio.shots.sheets import Sheet, read_sheets

EXTENSIONS = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm")
_TOTAL = re.compile(r"(grand |sub-?)?totals?:?|sum:?|summe:?|gesamt:?", re.IGNORECASE)


@dataclass(frozen=True)
class Imported:
    shots: tuple[Shot, ...]
    warnings: tuple[str, ...]
    """What was left out."""


def read_shots(path: Path) -> Imported:
    """From every sheet that lists shots."""
    sheets = [sheet for sheet in read_sheets(path) if sheet.rows]
    tables = [_Table(sheet, *header) for sheet in sheets if (header := sheet.header())[1]]
    if not tables:
        raise FileError(path, "has no column of shots. Head one of its columns Shot or Name.")
    tables = [table for table in tables if not table.is_vague] or [max(tables, key=lambda table: len(table.fields))]
    tables = [table for table in tables if 2 * len(table.fields) >= max(len(other.fields) for other in tables)]
    shots = [
        shot.with_other("Sheet", shot.other("Sheet") or table.sheet.name) if tables[1:] else shot
        for table in tables
        for shot in table.shots()
    ]
    if not shots:
        raise FileError(path, "has no shots below its headings.", tables[0].row)
    used = {table.sheet.name for table in tables}
    notes = [f'the sheet "{sheet.name}" is no list of shots' for sheet in sheets if sheet.name not in used]
    notes += [note for table in tables for note in table.left_out]
    return Imported(tuple(shots), tuple(f"{path.name}: {note}, and was left out." for note in notes))


class _Table:
    def __init__(self, sheet: Sheet, row: int, fields: dict[str, int]) -> None:
        self.sheet, self.row, self.fields, self.headings = sheet, row, fields, sheet.rows[row]
        self.is_vague = columns.is_vague(self.headings[fields["name"]])
        self.left_out: list[str] = []
        self._units = {field: columns.unit_of(field, self.headings[column]) for field, column in fields.items()}
        self._body = {number: cells for number, cells in sheet.rows.items() if number > row}

    def shots(self) -> list[Shot]:
        rows, others = list(self._rows()), dict[str, int]()
        for column, (heading, *cells) in enumerate(zip_longest(self.headings, *rows, fillvalue="")):
            if column not in self.fields.values() and heading not in columns.RESULTS and (heading or any(cells)):
                title = " ".join(heading.split()) or f"Column {column + 1}"
                names = (f"{title} {n}" if n > 1 else title for n in count(1))
                others[next(name for name in names if name not in others)] = column
        return [self._shot(dict(enumerate(cells)), others) for cells in rows]

    def _rows(self) -> Iterator[list[str]]:
        """One for each shot: rows that share a merged name are joined."""
        column, held = self.fields["name"], list[str]()
        for number, cells in self._body.items():
            name, filled = "".join(cells[column : column + 1]), [cell for cell in cells if cell]
            if name == self.headings[column] or not re.search(r"\w", "".join(cells)):
                continue
            if held and (number, column) in self.sheet.continued:
                pairs = zip_longest(held, cells, fillvalue="")
                held = [a if not b or b in a.split("; ") else f"{a}; {b}" if a else b for a, b in pairs]
            elif _TOTAL.fullmatch(filled[0]) or (
                len(filled) == 1 and (not name or name.startswith("# ") or number in self.sheet.banners)
            ):
                where = f'row {number} of "{self.sheet.name}"' if self.sheet.name else f"row {number}"
                self.left_out.append(f'{where}, "{filled[0][:60]}", is no shot')
            else:
                yield from [held] if held else []
                held = cells
        yield from [held] if held else []

    def _shot(self, cells: dict[int, str], others: dict[str, int]) -> Shot:
        texts = {field: cells.get(column, "") for field, column in self.fields.items()}
        for field, unit in self._units.items():
            if unit and quantities.is_bare(texts[field]):
                texts[field] += f" {unit}"
        texts.setdefault("volume", " x ".join(filter(None, (texts.get(side) for side in columns.SIDES))))
        if not quantities.is_blank(texts.get("length", "")) and columns.includes_handles(
            self.headings[self.fields["length"]]
        ):
            texts["length"] += " with handles"
        shot = Shot(others=tuple((heading, cells.get(column, "")) for heading, column in others.items()))
        return replace(shot, **{field: texts.get(field, "") for field in FIELDS})  # type: ignore[arg-type]

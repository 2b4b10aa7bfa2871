"""A TRC file as a take."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from fractions import Fraction
from math import ceil
from pathlib import Path

import numpy as np

from mocap_studio.algorithms.space.keypoint_guess import with_keypoint_space
from mocap_studio.algorithms.space.marker_guess import guess_marker_space
from mocap_studio.errors import FileError
from mocap_studio.formats.base import Reading, ReadOptions
from mocap_studio.formats.text.decoding import TextSource, decoded, open_text
from mocap_studio.formats.text.marker_rows import header_number, marker_names, marker_rows, stated_rate
from mocap_studio.formats.text.table import read_table
from mocap_studio.model.markers import marker_curves
from mocap_studio.model.skeleton import Skeleton
from mocap_studio.model.space import CM_PER_UNIT
from mocap_studio.model.take import Take
from mocap_studio.model.timebase import Timebase, exact_rate
from mocap_studio.progress import Progress
from mocap_studio.wording import plural

_START = re.compile(r'(^|[\r\n])[ \t"]*(PathFileType|DataRate\W+CameraRate)', re.IGNORECASE)
_BLANK_CELL = re.compile(r"\t *(?=\t)")
_LONGEST_PREAMBLE = 50
_FREE_CELLS = 10_000_000
_CELLS_PER_BYTE = 10
"""Short rows are padded with gaps, which must not make a small file into a huge take."""
_DAY = 86_400


@dataclass(frozen=True)
class _Header:
    names: list[str]
    fps: float
    frames: float | None
    units: str
    separator: str


def sniff(start: bytes) -> bool:
    return bool(_START.search(decoded(start[:2048])))


def read(path: Path, options: ReadOptions, progress: Progress) -> Reading:
    with open_text(path) as source:
        header = _read_header(source, options)
        cells = _Cells(source, header)
        table = read_table(source, cells.width, progress, cells.filled)
    rows = marker_rows(source, table, 2, header.frames)
    rows.positions[:, ~rows.positions.any(axis=0)] = np.nan
    timebase = Timebase(exact_rate(header.fps)).from_frame(rows.first_frame)
    if 0 <= (time := table.columns[1][0]) < _DAY:
        timebase = replace(timebase, start=Fraction(round(time * timebase.fps)) / timebase.rate)
    unit = options.cm_per_unit or CM_PER_UNIT.get(header.units.lower())
    space = guess_marker_space(rows.positions, unit)
    warnings = list(rows.warnings)
    if not unit:
        warnings.append(f"{path}: the unit {header.units[:20]!r} is unknown; {space.unit_name} is a guess.")
    if cells.shortened:
        surplus = f"up to {plural(cells.most_unnamed, 'point')} in {plural(cells.shortened, 'row')}"
        warnings.append(f"{path}: unlabelled points after the named markers ({surplus}) were left out.")
    curves = marker_curves(header.names, rows.positions)
    take = Take(path.stem, rows.positions.shape[2], timebase, Skeleton(()), curves, space)
    take, guesses = with_keypoint_space(take, unit)
    return Reading((take,), (*warnings, *(f"{path}: {guess}" for guess in guesses)))


def _read_header(source: TextSource, options: ReadOptions) -> _Header:
    keys = _line_of(source, "DataRate")
    separator = next((mark for mark in "\t;," if mark in keys), "\t")
    facts = dict(zip(_split(keys.lower(), separator), _split(_line_of(source, ""), separator)))
    fps = options.fps or stated_rate(source, facts.get("datarate", ""))
    cells = _split(_line_of(source, "Frame"), separator)[2:]
    names = [cell for cell in cells if cell]
    stated = int(header_number(facts.get("nummarkers", "")) or 0)
    if len(names) == sum(map(bool, cells[::3])) and len(names) < stated <= len(cells[::3]):
        names = cells[::3][:stated]  # some have no name
    names = marker_names(source, names)
    _line_of(source, "X")
    return _Header(names, fps, header_number(facts.get("numframes", "")), facts.get("units", ""), separator)


def _line_of(source: TextSource, opening: str) -> str:
    """The next line that is not blank and opens so."""
    for _ in range(_LONGEST_PREAMBLE):
        line = source.next_line()
        if (text := line.strip().lstrip('",;\t ').lower()) and text.startswith(opening.lower()):
            return line.strip(" \n")
    raise source.error(f"the header has no {f'line that starts with {opening}' if opening else 'values'}.")


def _split(line: str, separator: str) -> list[str]:
    return [cell.strip().strip('"') for cell in line.split(separator if separator in line else None)]


class _Cells:
    """Spells blank cells, and those that a short row leaves out, as missing numbers.

    EVaRT ends rows with the points that were never labelled, whether or not NumMarkers counts them. They are cut off.
    """

    def __init__(self, source: TextSource, header: _Header) -> None:
        self.path, self.width = source.path, 2 + 3 * len(header.names)
        self._separator, self.shortened, self.most_unnamed = header.separator, 0, 0
        self._allowed = _FREE_CELLS + _CELLS_PER_BYTE * source.path.stat().st_size

    def filled(self, block: str) -> str:
        *lines, last = block.replace("\x1a", "").replace('"', "").replace(self._separator, "\t").split("\n")
        self._allowed -= self.width * sum(map(bool, lines))
        if self._allowed < 0:
            raise FileError(self.path, "its rows have far fewer cells than its header has markers.")
        # Without its line end, a short row may have been cut off, so it is not padded.
        whole = last.count("\t") >= self.width - 1
        ending = (
            self._row(last, cut_off=True) + (" " if last.endswith("\t") else "")
            if whole
            else _BLANK_CELL.sub("\tnan", last)
        )
        return "\n".join([*map(self._row, lines), ending])

    def _row(self, line: str, cut_off: bool = False) -> str:
        row = line.rstrip()
        if "\t" not in row:
            # Spaces cannot show which cells are blank, so only a row of frame and time alone may be short.
            if len(words := row.split()) != 2 and len(words) <= self.width:
                return row
            row = "\t".join(words)
        # A surplus that is not whole points means that the columns have slipped, which is left to be refused.
        if (surplus := row.count("\t") + 1 - self.width) > 0 and (cut_off or surplus % 3 == 0):
            row = "\t".join(row.split("\t")[: self.width]).rstrip()
            self.shortened += 1
            self.most_unnamed = max(self.most_unnamed, ceil(surplus / 3))
        if "\t\t" in row or " \t" in row:
            row = _BLANK_CELL.sub("\tnan", row)
        return row + "\tnan" * (self.width - 1 - row.count("\t"))

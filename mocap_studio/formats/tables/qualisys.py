"""Qualisys Track Manager TSV: marker positions below a header of keys and values."""

from __future__ import annotations

import math
import re
from fractions import Fraction
from pathlib import Path

import numpy as np

from mocap_studio.algorithms.space.marker_guess import guess_marker_space
from mocap_studio.formats.base import Reading, ReadOptions
from mocap_studio.formats.tables import timing
from mocap_studio.formats.tables.dialect import first_rows, value_of
from mocap_studio.formats.tables.sheet import Sheet, open_sheet, padded
from mocap_studio.maths import Array
from mocap_studio.model.annotations import Event
from mocap_studio.model.building import unique_names
from mocap_studio.model.markers import marker_curves
from mocap_studio.model.skeleton import Skeleton
from mocap_studio.model.take import Take
from mocap_studio.model.timebase import Timebase, exact_rate
from mocap_studio.progress import Progress

_KEYS = ("file_version", "no_of_frames", "no_of_cameras", "no_of_markers", "marker_names", "data_included")
_AXIS = re.compile(r"(.*) ([xyz])", re.IGNORECASE)


def sniff(start: bytes) -> bool:
    return sum(row[0] in _KEYS for row in first_rows(start)) >= 2


class _Header:
    def __init__(self, sheet: Sheet) -> None:
        self.values: dict[str, list[str]] = {}
        self.events: list[list[str]] = []
        self.captions: list[str] = []
        self.rate: Fraction | None = None
        self._note(sheet, sheet.find(lambda row: row[0].lower() in _KEYS, "Qualisys header"))
        while not self.captions and (coming := sheet.ahead(1)) and not _is_data(coming[0]):
            self._note(sheet, sheet.row())
        self.names = self.values.get("marker_names", [])
        if not self.names:
            raise sheet.error("the header names no markers (MARKER_NAMES).")

    def _note(self, sheet: Sheet, row: list[str]) -> None:
        key, stated = row[0].lower(), padded(row, 2)[1]
        if key == "event":
            self.events.append(padded(row, 3))
        elif key == "frequency":
            self.rate = None if stated.upper() == "EXT" else timing.stated_rate(sheet, stated)
        elif key == "data_included" and stated.upper() != "3D":
            raise sheet.error(f"holds {stated[:40]} data. Only 3D markers can be read: export those, or a C3D.")
        elif key in ("frame", "time") or _AXIS.fullmatch(key):
            self.captions = [cell.lower() for cell in row]
        else:
            self.values[key] = row[1:]


def _is_data(row: list[str]) -> bool:
    """It starts with a number, or with a marker's gap: one word three times."""
    return value_of(row[0]) is not None or row[:3] == row[:1] * 3


def _captions(sheet: Sheet, header: _Header) -> list[str]:
    """The file's own, or else what the count of cells implies."""
    if header.captions:
        return header.captions
    sample = sheet.ahead()
    leading = max(0, max(map(len, sample), default=0) - 3 * len(header.names))
    clocks = ["frame", "time"][:leading]
    if leading == 1 and not all(row[0].isdigit() for row in sample):
        clocks = ["time"]
    return padded(clocks, leading) + [f"marker {axis}" for _ in header.names for axis in "xyz"]


def _axis_columns(sheet: Sheet, names: list[str], captions: list[str]) -> list[list[int]]:
    """For X, Y and Z, each marker's column: by its name where the captions tell them apart, and else in order."""
    axes = [[column for column, text in enumerate(captions) if text.endswith(f" {axis}")] for axis in "xyz"]
    if any(len(columns) != len(names) for columns in axes):
        raise sheet.error(f"the columns are not X, Y and Z for each of the {len(names)} markers named.")
    places = {text: column for column, text in enumerate(captions)}
    named = [[places.get(f"{name.lower()} {axis}", -1) for name in names] for axis in "xyz"]
    return named if list(map(sorted, named)) == axes else axes


def _rate(sheet: Sheet, header: _Header, times: Array | None, options: ReadOptions) -> Fraction:
    if header.rate:
        return header.rate
    if options.fps:
        return exact_rate(options.fps)
    if times is None or not np.ptp(times):
        raise sheet.error("states no frame rate and has no times. Give the rate on import (--in-fps).", 0)
    return timing.rate_of_times(sheet, times)


def _events(header: _Header, first: int, frames: int) -> tuple[Event, ...]:
    placed = ((name, value_of(frame)) for _, name, frame in header.events)
    return tuple(Event(name, frame - first) for name, frame in placed if frame and first <= frame < first + frames)


def read(path: Path, options: ReadOptions, progress: Progress) -> Reading:
    with open_sheet(path, progress) as sheet:
        header = _Header(sheet)
        captions = _captions(sheet, header)
        axes = _axis_columns(sheet, header.names, captions)
        numeric = {*axes[0], *axes[1], *axes[2], *(c for c, text in enumerate(captions) if text in ("frame", "time"))}
        rows = sheet.numbers(len(captions), sorted(set(range(len(captions))) - numeric), words_are_gaps=True)
    times = timing.filled(sheet, rows, captions.index("time"), "time") if "time" in captions else None
    rate, first, values = _rate(sheet, header, times, options), 1, rows.values
    if "frame" in captions:
        first, values = timing.by_number(sheet, rows, timing.filled(sheet, rows, captions.index("frame"), "number"))
    stated = value_of(padded(header.values.get("no_of_frames", []), 1)[0])
    if stated is not None and not math.isnan(stated) and stated != len(rows.lines):
        sheet.warn(f"the header says {stated:,.0f} frames, but there are {len(rows.lines):,} rows.")
    positions = values[np.array(axes)]
    positions[:, ~positions.any(axis=0)] = np.nan
    curves, frames = marker_curves(unique_names(header.names, "Marker"), positions), values.shape[1]
    timebase = Timebase(rate).from_frame(first - 1)
    space, events = guess_marker_space(positions, 0.1, "z"), _events(header, first, frames)
    return sheet.reading(Take(path.stem, frames, timebase, Skeleton(), curves, space, events=events))

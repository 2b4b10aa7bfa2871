"""OptiTrack Motive CSV: markers, rigid bodies and bones, each column described by the rows above it."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from fractions import Fraction
from pathlib import Path

import numpy as np

from mocap_studio.formats.base import Reading, ReadOptions
from mocap_studio.formats.tables import timing
from mocap_studio.formats.tables.dialect import HEAD_ROWS, first_rows, value_of
from mocap_studio.formats.tables.motive_bones import Segment, assembled, parents_by_name
from mocap_studio.formats.tables.sheet import Rows, Sheet, open_sheet, padded
from mocap_studio.maths import Array, euler, quaternions
from mocap_studio.model.building import unique_names
from mocap_studio.model.limits import MAX_JOINTS
from mocap_studio.model.markers import marker_curves
from mocap_studio.model.space import Space
from mocap_studio.model.take import Take
from mocap_studio.model.timebase import NTSC_RATES, Timebase
from mocap_studio.progress import Progress

_UNITS = {"meters": 100.0, "centimeters": 1.0, "millimeters": 0.1}
_RIGID_WITHIN_CM = 0.002


def _is_first_row(row: list[str]) -> bool:
    return row[0].lower() == "format version"


def sniff(start: bytes) -> bool:
    return any(map(_is_first_row, first_rows(start)))


@dataclass
class _Track:
    kind: str
    name: str
    parent: str | None
    """None where the file has no row of parents."""
    columns: dict[tuple[str, str], int] = field(default_factory=dict)

    def values(self, table: Array, quantity: str, axes: str) -> Array | None:
        keys = [(quantity, axis) for axis in axes.lower()]
        return table[[self.columns[key] for key in keys]] if all(key in self.columns for key in keys) else None


def _tracks(sheet: Sheet) -> tuple[list[_Track], list[str]]:
    """And the captions of the columns."""
    above: list[list[str]] = []
    while (row := sheet.row()) and row[0].lower() != "frame" and len(above) < HEAD_ROWS:
        above.append(row)
    if not row or row[0].lower() != "frame" or len(above) < 3:
        raise sheet.error("expected rows of types, names and quantities, then one that starts with Frame.")
    width = max(map(len, [row, *above]))
    captions, above = [cell.lower() for cell in padded(row, width)], [padded(cells, width) for cells in above]
    captioned = {cell.lower(): cells for cells in above for cell in cells[:3]}
    kinds, names = captioned.get("type", above[0]), captioned.get("name", above[1])
    parents, tracks = captioned.get("parent"), list[_Track]()
    for column in (column for column, caption in enumerate(captions) if caption in ("x", "y", "z", "w")):
        kind, key = kinds[column].lower(), (above[-1][column].lower(), captions[column])
        if not tracks or (tracks[-1].kind, tracks[-1].name) != (kind, names[column]) or key in tracks[-1].columns:
            tracks.append(_Track(kind, names[column], parents[column] if parents else None))
        tracks[-1].columns[key] = column
    return tracks, captions


def _rotations(sheet: Sheet, track: _Track, values: Array, order: str) -> Array:
    if (given := track.values(values, "rotation", "wxyz")) is not None:
        return given
    if track.values(values, "rotation", "xyz") is None:
        return quaternions.identity(values.shape[1])
    if order not in euler.ORDERS:
        raise sheet.error(f"{track.name} has three angles, but the Rotation Type is not an order such as XYZ.", 1)
    return euler.to_quaternions(np.asarray(track.values(values, "rotation", order)), order)


def _parents(sheet: Sheet, bodies: list[_Track], local: bool) -> dict[str, str | None]:
    bones = [track for track in bodies if track.kind == "bone"]
    parents, names = parents_by_name([bone.name for bone in bones]), {bone.name for bone in bones}
    for bone in (bone for bone in bones if bone.parent):
        spellings = (bone.parent, f"{bone.name.rpartition(':')[0]}:{bone.parent}")
        parents[bone.name] = next((name for name in spellings if name in names), parents.get(bone.name))
    if unknown := [bone.name for bone in bones if bone.name not in parents and bone.parent is None]:
        effect = "are misplaced. Export with global coordinates" if local else "are free segments"
        sheet.warn(f"the parents of {len(unknown)} bones, such as {unknown[0]}, are not known, so they {effect}.")
    return parents


def _markers(sheet: Sheet, tracks: list[_Track], values: Array) -> list[_Track]:
    """The measured ones, or with none those of the solved model."""
    markers = [track for track in tracks if track.kind == "marker"]
    solved = [track for track in tracks if track.kind.endswith(" marker")]
    if markers and solved:
        sheet.warn(f"{len(solved)} markers of the solved model were left out; the measured ones are kept.")
    markers = markers or solved
    if (surplus := len(markers) - MAX_JOINTS) > 0:
        unlabeled = [track for track in markers if "unlabeled" in track.name.lower()]
        unlabeled.sort(key=lambda track: np.isfinite(values[track.columns["position", "x"]]).sum())
        gone = set(map(id, unlabeled[:surplus]))
        sheet.warn(f"the {len(gone):,} shortest unlabeled tracks were left out: the limit is {MAX_JOINTS:,} markers.")
        markers = [track for track in markers if id(track) not in gone]
    return markers


def _with_timecode(sheet: Sheet, rows: Rows, column: int, times: Array, base: Timebase, capture: Fraction) -> Timebase:
    """The file does not state the timecode's rate: it is the one at which the labels keep step with the rows."""
    seconds, frames, digits = timing.timecode_fields(sheet, rows, column)
    subframes, whole = np.array([int(text or 0) for text in digits]), round(capture)
    marked = ";" in rows.texts[column][0]
    fits: list[tuple[float, int, float, bool, int]] = []
    for nominal in (30, 25, 24, 60, 50, 48, whole):
        for drop in dict.fromkeys([marked, True]) if capture in NTSC_RATES and nominal in (30, 60) else [False]:
            if frames.max() < nominal <= whole:
                counts = timing.label_counts(seconds, frames, nominal, drop) * whole / nominal + subframes
                misfit = np.abs(counts - counts[0] - (times - times[0]) * float(capture)).mean()
                misfit = round(misfit, 3) + (subframes.max() >= whole / nominal)
                fits.append((misfit, len(fits), counts.min(), drop, nominal))
    if not fits:
        sheet.warn("its timecode does not fit its frame rate, and was left out.")
        return base
    *_, count, drop, nominal = min(fits)
    timebase = replace(base, start=Fraction(count).limit_denominator(1000) / capture, drop_frame=drop)
    return timebase.with_timecode_rate(capture * nominal / whole)


def _timed(sheet: Sheet, rows: Rows, rate: Fraction, capture: Fraction) -> tuple[Timebase, Array]:
    numbers = timing.filled(sheet, rows, 0, "frame number")
    if (step := round(capture / rate)) > 1 and len(numbers) > 1 and not (np.diff(numbers) % step).any():
        numbers = numbers // step  # a lower export rate, with the capture's own frame numbers
    first, values = timing.by_number(sheet, rows, numbers)
    timebase = Timebase(rate).from_frame(first)
    for column, cells in rows.texts.items():
        if all(map(timing.TIMECODE.fullmatch, cells)):
            timebase = _with_timecode(sheet, rows, column, numbers / float(rate), timebase, capture)
        elif any(cells):
            sheet.warn("some rows have no valid timecode, so it was left out.")
    return timebase, values


def read(path: Path, options: ReadOptions, progress: Progress) -> Reading:
    with open_sheet(path, progress) as sheet:
        first_row = sheet.find(_is_first_row, "row that starts with Format Version")
        stated = {key.lower(): value for key, value in zip(first_row[::2], first_row[1::2])}
        rate = timing.stated_rate(sheet, stated.get("export frame rate", stated.get("capture frame rate", "")))
        capture = timing.stated_rate(sheet, stated["capture frame rate"]) if "capture frame rate" in stated else rate
        if (unit := stated.get("length units", "Meters")).lower() not in _UNITS:
            raise sheet.error(f"the Length Units are {unit[:40]!r}, not Meters, Centimeters or Millimeters.")
        tracks, captions = _tracks(sheet)
        clocks = [column for column, text in enumerate(captions) if text in ("timecode", "smpte")]
        notes = [column for column in sheet.text_columns(len(captions)) if captions[column] not in ("frame", *"xyzw")]
        rows = sheet.numbers(len(captions), sorted({*clocks, *notes}))
    timebase, values = _timed(sheet, replace(rows, texts={c: rows.texts[c] for c in clocks}), rate, capture)
    if (count := value_of(stated.get("total exported frames", "0")) or 0) > len(rows.lines):
        sheet.warn(f"the header says {count:,.0f} frames, but there are {len(rows.lines):,} rows.")
    placed = [track for track in tracks if all(("position", axis) in track.columns for axis in "xyz")]
    if len(placed) < len(tracks):
        sheet.warn(f"{len(tracks) - len(placed)} tracks have no position, and were left out.")
    bodies = [track for track in placed if track.kind in ("bone", "rigid body")]
    markers = _markers(sheet, placed, values)
    for track, name in zip(bodies + markers, unique_names(track.name for track in bodies + markers)):
        track.name = name
    local, order = stated.get("coordinate space", "").lower() == "local", stated.get("rotation type", "").upper()
    parents, space = _parents(sheet, bodies, local), Space("y", _UNITS[unit.lower()])
    segments = [
        Segment(t.name, parents.get(t.name), values[_position_columns(t)], _rotations(sheet, t, values, order))
        for t in bodies
    ]
    skeleton, curves = assembled(segments, local, _RIGID_WITHIN_CM / space.cm_per_unit)
    columns = np.array(list(map(_position_columns, markers)), int).reshape(-1, 3).T
    curves |= marker_curves([track.name for track in markers], values[columns])
    return sheet.reading(Take(path.stem, values.shape[1], timebase, skeleton, curves, space))


def _position_columns(track: _Track) -> list[int]:
    return [track.columns["position", axis] for axis in "xyz"]

"""Vicon Nexus and Tracker CSV: sections of trajectories, segments, model outputs, devices and events."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import pairwise
from pathlib import Path

import numpy as np

from mocap_studio.formats.base import Reading, ReadOptions
from mocap_studio.formats.tables import timing
from mocap_studio.formats.tables.dialect import first_rows, value_of
from mocap_studio.formats.tables.sheet import Sheet, open_sheet, padded
from mocap_studio.maths import Array, gaps, quaternions
from mocap_studio.model.annotations import Event
from mocap_studio.model.building import free_segments, unique_names
from mocap_studio.model.channels import VALUE, Analog
from mocap_studio.model.markers import marker_curves
from mocap_studio.model.skeleton import Channel
from mocap_studio.model.space import CM_PER_UNIT, Space
from mocap_studio.model.take import Take
from mocap_studio.model.timebase import Timebase, rate_text
from mocap_studio.progress import Progress

_TITLES = ("trajectories", "segments", "objects", "model outputs", "joints", "devices", "events")
_TITLE_LINE = re.compile(r'[\s"]*[A-Za-z][A-Za-z ]*[\s",;|]*$')


def _is_title(row: list[str]) -> bool:
    return len(row) == 1 and row[0].lower() in _TITLES


def sniff(start: bytes) -> bool:
    return any(_is_title(a) and (value_of(b[0]) or b[0] == "subject") for a, b in pairwise(first_rows(start)))


@dataclass(frozen=True)
class _Section:
    title: str
    rate: Fraction
    """Of frames, each of which has `each` rows."""
    each: int
    first: int
    groups: list[tuple[str, dict[str, int]]]
    """Each name, with the column of each of its components."""
    units: list[str]
    values: Array

    @property
    def end(self) -> int:
        return self.first + self.values.shape[1] // self.each

    def spread(self, first: int, frames: int) -> Array:
        """The values over the take's frames."""
        before, after = (self.first - first) * self.each, (first + frames - self.end) * self.each
        return (
            np.pad(self.values, ((0, 0), (before, after)), constant_values=np.nan) if before or after else self.values
        )


def _section(sheet: Sheet, title: str) -> _Section:
    rate = timing.stated_rate(sheet, padded(sheet.row(), 1)[0])
    names = sheet.row()
    names, components = ([], names) if names[:1] and names[0].lower() == "frame" else (names, sheet.row())
    if [cell.lower() for cell in components[:2]] != ["frame", "sub frame"]:
        raise sheet.error(f"expected Frame and Sub Frame in the header of {title}.")
    width = len(components)
    units = padded(sheet.row() if (coming := sheet.ahead(1)) and not coming[0][0] else [], width)
    groups: list[tuple[str, dict[str, int]]] = []
    for column, name in list(enumerate(padded(names, width)))[2:]:
        if name or not groups or components[column] in groups[-1][1]:
            groups.append((name, {}))
        groups[-1][1][components[column]] = column
    rows = sheet.numbers(width, until=_TITLE_LINE)
    frames, within = timing.filled(sheet, rows, 0, "frame number"), np.nan_to_num(rows.values[1]).clip(0)
    each = int(within.max()) + 1
    sheet.check_size(each * width, f"{each - 1} is not a sub frame.", rows.lines[within.argmax()])
    start, values = timing.by_number(sheet, rows, frames * each + within)
    if any(ragged := (start % each, -(start + values.shape[1]) % each)):
        values = np.pad(values, ((0, 0), ragged), constant_values=np.nan)
    return _Section(title, rate / each, each, start // each, groups, units, values)


def _event_rows(sheet: Sheet) -> list[dict[str, str]]:
    header = [cell.lower() for cell in sheet.find(lambda row: len(row) > 1, "header of its events")]
    found = []
    while (coming := sheet.ahead(1)) and len(coming[0]) > 1:
        found.append(dict(zip(header, sheet.row())))
        if (time := value_of(found[-1].get("time (s)", ""))) is None or not np.isfinite(time):
            sheet.warn("the event has no time, and was left out.", sheet.line)
            found.pop()
    return found


def _events(rows: list[dict[str, str]], timebase: Timebase) -> tuple[Event, ...]:
    """A label gets its subject's name where there are several."""
    labelling = ("subject", "name") if len({row.get("subject") for row in rows}) > 1 else ("name",)
    return tuple(
        Event(
            ":".join(row[key] for key in labelling if row.get(key)),
            round(((value_of(row["time (s)"]) or 0) - float(timebase.start)) * timebase.fps, 6),
            row.get("context", ""),
        )
        for row in rows
    )


@dataclass
class _Contents:
    """Lengths are in millimetres."""

    markers: list[tuple[str, Array]] = field(default_factory=list)
    bodies: list[tuple[str, Array]] = field(default_factory=list)
    """Each has a position and then a quaternion: (7, frames)."""
    scalars: list[tuple[str, Array]] = field(default_factory=list)
    assumed_helical: bool = False

    def add(self, section: _Section, values: Array) -> None:
        for name, given in section.groups:
            columns = {component.upper(): column for component, column in given.items()}
            used = self._add_placed(section, name, columns, values)
            rest = ((f"{name} {part}", c) for part, c in given.items() if part.upper() not in used)
            self.scalars += [(label, values[column].copy()) for label, column in rest]

    def _add_placed(self, section: _Section, name: str, columns: dict[str, int], values: Array) -> set[str]:
        """Returns the components that make a marker or a segment."""

        def lengths(parts: tuple[str, ...]) -> Array:
            size = CM_PER_UNIT.get(section.units[columns[parts[0]]].lower(), 0.1) / 0.1
            return values[[columns[part] for part in parts]] * size

        point, place, turn = ("X", "Y", "Z"), ("TX", "TY", "TZ"), ("RX", "RY", "RZ")
        if {*point} <= columns.keys() and (section.title == "trajectories" or section.units[columns["X"]] == "mm"):
            self.markers.append((name, lengths(point)))
            return {*point}
        if section.title not in ("segments", "objects") or not {*place, *turn} <= columns.keys():
            return set()
        rotations = values[[columns[part] for part in ("RW", *turn) if part in columns]]
        if len(rotations) == 3:
            self.assumed_helical = True
            in_radians = section.units[columns["RX"]].lower() == "rad"
            rotations = quaternions.exp(rotations if in_radians else np.radians(rotations))
        self.bodies.append((name.removeprefix("Global Angle "), np.concatenate([lengths(place), rotations])))
        return {*place, *turn, "RW"}

    def take(self, name: str, frames: int, timebase: Timebase) -> Take:
        names = iter(unique_names(name for name, _ in (*self.bodies, *self.markers, *self.scalars)))
        poses = np.array([pose for _, pose in self.bodies]).reshape(-1, 7, frames).swapaxes(0, 1)
        points = np.array([point for _, point in self.markers]).reshape(-1, 3, frames).swapaxes(0, 1)
        skeleton, curves = free_segments([next(names) for _ in self.bodies], poses[:3], poses[3:])
        curves |= marker_curves([next(names) for _ in self.markers], points)
        curves |= {Channel(next(names), VALUE): samples for _, samples in self.scalars}
        return Take(name, frames, timebase, skeleton, curves, Space("z", 0.1))


def _analog(devices: list[_Section], first: int, frames: int) -> Analog | None:
    """Slower devices are interpolated to the rate of the fastest."""
    each = max((section.each for section in devices), default=1)
    names, units, signals = [], [], []
    for section in devices:
        values = section.spread(first, frames)
        times = np.arange(frames * each) * section.each / each
        for name, columns in section.groups:
            for component, column in columns.items():
                names.append(f"{name} {component}")
                units.append(section.units[column])
                signals.append(np.interp(times, np.arange(values.shape[1]), gaps.bridged(values[column])))
    return Analog(tuple(unique_names(names)), tuple(units), np.reshape(signals, (-1, frames, each))) if names else None


def _sections(sheet: Sheet) -> tuple[list[_Section], list[dict[str, str]]]:
    sections, events = [], []
    row = sheet.find(_is_title, "section such as Trajectories")
    while row:
        if row[0].lower() == "events":
            events += _event_rows(sheet)
        elif _is_title(row) and sheet.ahead(1):
            sections.append(_section(sheet, row[0].lower()))
        else:
            sheet.warn(f"the section {row[0][:40]!r} was left out.", sheet.line)
            while (coming := sheet.ahead(1)) and not _is_title(coming[0]):
                sheet.row()
        row = sheet.row()
    if not sections:
        raise sheet.error("has no trajectories, segments, model outputs or devices.", 0)
    return sections, events


def read(path: Path, options: ReadOptions, progress: Progress) -> Reading:
    with open_sheet(path, progress) as sheet:
        sections, events = _sections(sheet)
    rate = min(sections, key=lambda section: (section.each, _TITLES.index(section.title))).rate
    for odd in (section for section in sections if abs(section.rate / rate - 1) > 1e-3):
        sheet.warn(f"{odd.title} at {rate_text(odd.rate)} fps were left out of this take at {rate_text(rate)}.")
    sections = [section for section in sections if abs(section.rate / rate - 1) <= 1e-3]
    first = min(section.first for section in sections)
    frames, each = max(section.end for section in sections) - first, max(section.each for section in sections)
    cells = sum(len(section.values) * (each if section.each > 1 else 1) for section in sections) * frames
    sheet.check_size(cells, "the frame numbers of its sections lie too far apart.", 0)
    devices, contents = [], _Contents()
    for section in sections:
        if section.title == "devices" or section.each > 1:
            devices.append(section)
        else:
            contents.add(section, section.spread(first, frames))
    if contents.assumed_helical:
        sheet.warn("RX, RY and RZ were read as helical angles. If they are Euler angles, export quaternions instead.")
    take = contents.take(path.stem, frames, Timebase(rate).from_frame(first - 1))
    return sheet.reading(replace(take, analog=_analog(devices, first, frames), events=_events(events, take.timebase)))

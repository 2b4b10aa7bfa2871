"""An MVNX file as a skeleton with the suit's own foot contacts, in metres with Z up."""

from __future__ import annotations

import re
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np

from mocap_studio.errors import FileError
from mocap_studio.formats.base import Reading, ReadOptions
from mocap_studio.formats.mvnx.document import Document
from mocap_studio.formats.text.numbers import number
from mocap_studio.formats.text.sections import chosen_rate
from mocap_studio.formats.world_poses import contacts_from, skeleton_from_world
from mocap_studio.maths import Array
from mocap_studio.model import limits
from mocap_studio.model.contact import Contact, Part, Point
from mocap_studio.model.space import CM_PER_UNIT, Space
from mocap_studio.model.take import Take
from mocap_studio.model.timebase import Timebase
from mocap_studio.progress import Progress, part

_TIP = re.compile(r"p(Left|Right)?(TopOfHead|TopOfHand|Toe)")
_TIMECODE = re.compile(r"(\d\d):([0-5]\d):([0-5]\d):(\d{1,3})", re.ASCII)
_PARTS: dict[str, Part] = {"Heel": "heel", "Toe": "toe"}


def read(path: Path, options: ReadOptions, progress: Progress) -> Reading:
    document = Document(path, part(progress, 0, 0.9))
    if not document.points or not document.frames:
        raise FileError(path, f"holds no {'frames of motion' if document.points else 'segments'}.")
    parents, count = _parents(document), len(document.points)
    tips = {
        segment: place
        for segment, points in document.points.items()
        for label, place in points.items()
        if _TIP.fullmatch(label) and segment not in parents.values() and place.size == 3 and np.isfinite(place).all()
    }
    positions, rotations = (
        _table(document, tag, width * count).reshape(-1, count, width).T
        for tag, width in (("position", 3), ("orientation", 4))
    )
    skeleton, curves = skeleton_from_world(parents, positions, rotations, tips)
    rate, assumed = chosen_rate(path, number(document.rate), options.fps)
    timebase = replace(Timebase(rate), start=_start(document.frames[0].timecode, rate))
    space = Space("z", CM_PER_UNIT["m"])
    take = Take(path.stem, len(document.frames), timebase, skeleton, curves, space, contacts=_contacts(document))
    return Reading((take,), (*(f"{path}: {warning}" for warning in dict.fromkeys(document.warnings)), *assumed))


def _parents(document: Document) -> dict[str, str]:
    """A segment that no joint holds, such as a prop, is a root."""
    parents, depths = dict[str, str](), {"": 0}
    for segment in document.points:
        parents[segment] = parent = document.parents.get(segment, "")
        if parent not in depths or depths[parent] >= limits.MAX_DEPTH:
            raise FileError(document.path, f"its segment {segment} hangs from no earlier segment, or too deep.")
        depths[segment] = depths[parent] + 1
    return parents


def _table(document: Document, tag: str, width: int) -> Array:
    for frame in document.frames:
        if (found := len(frame.rows.get(tag, ()))) != width:
            cause = f"this frame has {found} numbers of {tag}, and its segments need {width}."
            raise FileError(document.path, cause, frame.line)
    return np.array([frame.rows[tag] for frame in document.frames])


def _contacts(document: Document) -> tuple[Contact, ...] | None:
    columns = document.contact_columns
    if not columns or any(len(frame.rows.get("footContacts", ())) != len(columns) for frame in document.frames):
        if any("footContacts" in frame.rows for frame in document.frames):
            document.warnings.append("its foot contacts are incomplete, and were left out.")
        return None
    flags = {str(index): row > 0.5 for index, row in enumerate(_table(document, "footContacts", len(columns)).T)}
    masks: dict[Point, Array] = {}
    for label, index in columns.items():
        segment, _, place = label.rpartition("_")
        if segment in document.points and place in _PARTS and index in flags:
            masks[segment, _PARTS[place]] = flags[index]
    return contacts_from(masks) if masks else None


def _start(timecode: str, rate: Fraction) -> Fraction:
    if not (fields := _TIMECODE.fullmatch(timecode)):
        return Fraction(0)
    hours, minutes, seconds, frames = map(int, fields.groups())
    return (hours * 60 + minutes) * 60 + seconds + frames / rate

"""An HTR or HTR2 file as a take. A segment's motion is (7, frames): Tx Ty Tz Rx Ry Rz SF."""

from __future__ import annotations

import re
from array import array
from dataclasses import replace
from pathlib import Path

import numpy as np

from mocap_studio.errors import FileError
from mocap_studio.formats import segments
from mocap_studio.formats.base import Reading, ReadOptions
from mocap_studio.formats.htr.header import GAP, Header, read_header, section_name, stretch_name, uncommented
from mocap_studio.formats.text.sections import Sections, chosen_rate, open_sections
from mocap_studio.maths import Array, gaps
from mocap_studio.model.channels import VALUE
from mocap_studio.model.skeleton import TRANSLATIONS, Channel, Joint, Skeleton
from mocap_studio.model.take import Take
from mocap_studio.model.timebase import Timebase
from mocap_studio.progress import Progress, counted, part
from mocap_studio.wording import listed

_FRAME_LINE = re.compile(r"frame\s*\d+\s*:?", re.IGNORECASE)
_AT_REST = np.array([[0.0]] * 6 + [[1.0]])
_NO_MOTION = np.empty((7, 0))


def read(path: Path, options: ReadOptions, progress: Progress) -> Reading:
    with open_sections(path, part(progress, 0, 0.7), r"\[") as source:
        header = read_header(source, options)
        is_pose = section_name(source.peek()).lower() == "endoffile"
        by_frame = _FRAME_LINE.match(source.peek())
        motions, first = (_by_frame(source, header), 0) if by_frame else _by_segment(source, header)
    names, stated = header.skeleton.names, header.numbers.get("numframes")
    if is_pose or (stated == 0 and not motions):
        source.warn("holds no motion, so the take is one frame of the base position.")
        motions, stated = dict.fromkeys(names, _AT_REST), None
    frames, miscounts = segments.frame_count(path, [(n, motions.get(n, _NO_MOTION).shape[1]) for n in names], stated)
    joints, curves = [], dict[Channel, Array]()
    for joint in counted(header.skeleton.joints, part(progress, 0.7, 1)):
        moving, own = _moving(joint, segments.lengthened(motions.get(joint.name, _NO_MOTION), frames), header)
        joints.append(moving)
        curves |= own
    rate, assumed = chosen_rate(path, header.numbers.get("dataframerate"), options.fps)
    extras = {"htr": {"bone_axis": header.bone_axis, "up": options.axis or header.space.up}}
    timebase = Timebase(rate).from_frame(first)
    take = Take(path.stem, frames, timebase, Skeleton(tuple(joints)), curves, header.space, extras=extras)
    return Reading((take,), (*source.warnings, *miscounts, *assumed))


def _moving(joint: Joint, motion: Array, header: Header) -> tuple[Joint, dict[Channel, Array]]:
    """The frame's translation adds to the base's in the parent's axes: the base rotation does not turn it."""
    motion = np.where((np.abs(motion) < GAP - 1).all(axis=0), motion, np.nan)
    seen, offset = gaps.seen(motion), np.array(joint.offset)[:, None]
    table = np.concatenate([motion[:3], motion[3:6] * header.degrees_per_unit])
    free, curves = segments.free_segment(joint.name, table, joint.order)
    slides = joint.parent < 0 or motion[:3, seen].any()
    for kind, base in zip(TRANSLATIONS, offset):
        curves[Channel(joint.name, kind)] += base
        if not slides:
            del curves[Channel(joint.name, kind)]
    if (motion[6, seen] != 1).any():
        curves[Channel(stretch_name(joint.name), VALUE)] = motion[6].copy()
    return replace(joint, channels=free.channels if slides else free.channels[3:]), curves


def _by_segment(source: Sections, header: Header) -> tuple[dict[str, Array], int]:
    """The motions, and how many frames of the capture come before them."""
    tables = {}
    by_case = {name.lower(): name for name in header.lengths}
    while heading := source.next_line():
        written = " ".join(section_name(heading).split())
        name = written if written in header.lengths else by_case.get(written.lower())
        if name is None and written.lower() == "endoffile":
            break
        if name is None and not source.peek():
            source.warn(f"ends in the middle of {heading[:40]!r}.")
        elif name is None or name in tables:
            raise source.error(f"{heading[:40]!r} is not a segment of the hierarchy, or is there twice.")
        else:
            tables[name] = source.table(8)
    return _placed(source, {name: table for name, table in tables.items() if table.size})


def _placed(source: Sections, tables: dict[str, Array]) -> tuple[dict[str, Array], int]:
    """Each row at the frame that its number names."""
    numbers = [table[0] for table in tables.values()]
    if not tables or not all((np.diff(own) > 0).all() and (own == own.round()).all() for own in numbers):
        if tables:
            source.warn("its frame numbers do not count up; the rows were taken in their order.")
        return {name: table[1:] for name, table in tables.items()}, 0
    first, last = min(own[0] for own in numbers), max(own[-1] for own in numbers)
    segments.check_room(source.path, len(tables), last - first + 1, sum(map(len, numbers)))
    motions = {}
    for name, table in tables.items():
        motions[name] = np.full((7, int(table[0, -1] - first) + 1), np.nan)
        motions[name][:, (table[0] - first).astype(int)] = table[1:]
    if skipping := [name for name, table in tables.items() if table.shape[1] < motions[name].shape[1]]:
        source.warn(f"frame numbers are skipped in {listed(skipping)}; those frames are gaps.")
    return motions, max(int(first) - 1, 0)


def _by_frame(source: Sections, header: Header) -> dict[str, Array]:
    """HTR2: under `Frame n:`, line 0 moves the root and line i turns segment i."""
    rows, frames = _numbered_rows(source, len(header.lengths))
    segments.check_room(source.path, len(rows), frames, sum(map(len, rows)) // 5)
    tables = np.full((len(rows), 4, frames), np.nan)
    for table, own in zip(tables, rows):
        values = np.array(own).reshape(-1, 5).T
        table[:, values[0].astype(int)] = values[1:]
    if np.isnan(tables).any():
        source.warn("some frames lack a segment's line; those are gaps. It may have been cut off.")
    root, motions = header.skeleton.names[0], {}
    for (name, length), table in zip(header.lengths.items(), tables[1:]):
        moves = tables[0, :3] if name == root else np.zeros((3, frames))
        motions[name] = np.vstack([moves, table[:3], _stretch(table[3], length)])
    return motions


def _numbered_rows(source: Sections, count: int) -> tuple[list[array[float]], int]:
    """For each line number, runs of a frame and four values; and the frame count."""
    rows, frame = [array("d") for _ in range(count + 1)], -1
    while (line := uncommented(source.next_line())) and not line.startswith("["):
        label, _, rest = line.partition(":")
        try:
            if _FRAME_LINE.fullmatch(line):
                frame += 1
            elif frame >= 0 and label.strip().isdecimal() and len(label) < 9 and int(label) <= count:
                values = source.numbers(rest, 4 if int(label) else 3)
                rows[int(label)].extend([frame, *values, 0.0][:5])
            else:
                raise source.error(f"expected `Frame n:` or a segment's number up to {count}, not {line[:40]!r}.")
        except FileError:
            if source.peek():
                raise
            source.warn("the last row is incomplete, and was left out.")
    return rows, frame + 1


def _stretch(column: Array, length: float) -> Array:
    """HTR2's last column as a factor. It is a factor, a length or a change of length: whichever is nearest to rest."""
    usable = np.abs(column) < GAP - 1
    if abs(length) < 1e-9 or not usable.any():
        return np.where(usable, 1.0, np.nan)
    readings = (column, column / length, 1 + column / length)
    return np.where(usable, min(readings, key=lambda factors: abs(float(np.median(factors[usable])) - 1)), np.nan)

"""Biovision BVA: a block of world-space rows for each segment."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mocap_studio.errors import FileError
from mocap_studio.formats import segments
from mocap_studio.formats.base import RATE_LIMITS, Format, Output, Reading, ReadOptions
from mocap_studio.formats.text.decoding import decoded
from mocap_studio.formats.text.digits import table_text
from mocap_studio.formats.text.frame_time import frame_time_of, rate_of
from mocap_studio.formats.text.numbers import number, plainly_spelt
from mocap_studio.formats.text.sections import Sections, chosen_rate, open_sections
from mocap_studio.maths import Array
from mocap_studio.model.space import CM_PER_UNIT, Space
from mocap_studio.model.take import Take
from mocap_studio.model.timebase import Timebase
from mocap_studio.progress import Progress, part, silent
from mocap_studio.wording import listed

ORDER = "ZXY"
_HEADING = r"segment[ \t]*:"
_START = re.compile(rf"(^|[\r\n])[ \t]*{_HEADING}[^\r\n]*[\r\n]\s*frames[ \t]*:", re.IGNORECASE)
_FIELD = re.compile(r"(segment|frames?\s*time|frames)\s*:\s*(.*)", re.IGNORECASE)
_LABELS = "XTRAN\tYTRAN\tZTRAN\tXROT\tYROT\tZROT\tXSCALE\tYSCALE\tZSCALE"


@dataclass
class _Block:
    name: str
    table: Array
    frames: float | None = None
    fps: float | None = None
    cm_per_unit: float | None = None


def sniff(start: bytes) -> bool:
    return bool(_START.search(decoded(start)))


def read(path: Path, options: ReadOptions, progress: Progress) -> Reading:
    blocks = []
    with open_sections(path, part(progress, 0, 0.7), _HEADING) as source:
        while line := source.next_line():
            if _is_heading(line):
                blocks.append(_block(source, line.partition(":")[2].strip()))
                segments.check_room(path, len(blocks), 0, 0)
    if not blocks:
        raise FileError(path, "is not a BVA file: no line starts with `Segment:`.")
    first = blocks[0]
    _, miscounts = segments.frame_count(path, [(block.name, block.table.shape[1]) for block in blocks], first.frames)
    rate, assumed = chosen_rate(path, first.fps, options.fps)
    if others := [block.name for block in blocks if block.fps not in (None, first.fps)]:
        source.warn(f"{listed(others)}: the frame time differs from that of {first.name}, and was ignored.")
    if not (first.cm_per_unit or options.cm_per_unit):
        source.warn("states no known unit; inches were assumed (--in-units sets it).")
    space = Space("y", first.cm_per_unit or CM_PER_UNIT["in"], guessed=not first.cm_per_unit)
    for block in blocks:
        block.table[:3] *= (block.cm_per_unit or space.cm_per_unit) / space.cm_per_unit
    names, tables = [block.name for block in blocks], [block.table for block in blocks]
    take = segments.free_take(names, tables, ORDER, Timebase(rate), space, part(progress, 0.7, 1))
    return Reading((take,), (*source.warnings, *miscounts, *assumed))


def _is_heading(line: str) -> bool:
    return bool(re.match(_HEADING, line, re.IGNORECASE))


def _block(source: Sections, name: str) -> _Block:
    """The words of the label rows are not counted, because files have them damaged."""
    block, in_radians = _Block(name, np.empty(0)), False
    while (line := source.peek()) and line[0].isalpha() and not _is_heading(line) and number(line.split()[0]) is None:
        source.next_line()
        if (field := _FIELD.match(line)) is None:
            block.cm_per_unit = block.cm_per_unit or segments.unit_size(line.split()[0])
            in_radians |= "radian" in line.lower()
        elif field[1].lower() == "frames":
            block.frames = source.numbers(field[2], 1)[0]
        elif 1 / RATE_LIMITS[1] <= source.numbers(field[2], 1)[0] <= 1 / RATE_LIMITS[0]:
            block.fps = float(rate_of(plainly_spelt(field[2]).strip()))
    block.table = source.table(9)
    if in_radians:
        block.table[3:6] = np.degrees(block.table[3:6])
    return block


def write(takes: Sequence[Take], output: Output, progress: Progress) -> None:
    """In the take's own axes, because the programs that read BVA differ in theirs."""
    take, stream = segments.in_named_unit(takes[0]), output.open()
    if (up := take.space.up) != "y":
        output.warn(f"it has {up.upper()} up, which BVA cannot state. Read it with --in-up {up}, or write --up y.")
    lengths = [segments.UNIT_WORDS[take.space.unit_name].upper()] * 3
    units = "\t".join(lengths + ["DEGREES"] * 3 + lengths)
    head = f"Frames:\t{take.frames}\nFrame Time:\t{frame_time_of(take.timebase.rate)}\n{_LABELS}\n{units}\n"
    for name, table in zip(segments.printable_names(take, output), segments.world_tables(take, ORDER, progress)):
        stream.write(f"Segment:\t{name}\n{head}".encode())
        for rows in table_text(list(table), segments.decimals_for(table, take.space), silent):
            stream.write(rows.replace(b" ", b"\t"))


FORMAT = Format("BVA", (".bva",), sniff, frozenset({"skeleton", "rotations"}), read, write, raw_axes=True)

"""Reading the numbers of an AMC file."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import numpy as np

from mocap_studio.errors import FileError
from mocap_studio.formats.acclaim.asf import Asf
from mocap_studio.formats.acclaim.bones import NOTE
from mocap_studio.formats.base import LARGEST_VALUE, RATE_LIMITS, MissingSkeleton
from mocap_studio.formats.text import numbers
from mocap_studio.formats.text.decoding import open_text
from mocap_studio.maths import Array
from mocap_studio.model.limits import MAX_FRAMES
from mocap_studio.model.skeleton import ROTATIONS
from mocap_studio.progress import Progress

_RATE = re.compile(rf"{NOTE} rate (\d{{1,18}}(/[1-9]\d{{0,17}})?)\s*$", re.ASCII)


@dataclass(frozen=True)
class Motion:
    values: dict[str, Array]
    """By bone, (dofs, frames); angles in degrees."""
    frames: int
    first_frame: int = 0
    rate: Fraction | None = None
    warnings: tuple[str, ...] = ()


def read_amc(path: Path, asf: Asf, progress: Progress) -> Motion:
    radians, rate = asf.radians, None
    with open_text(path) as source:
        while (text := source.next_line()) and (not text.strip() or text.lstrip().startswith(("#", ":"))):
            radians = {":radians": True, ":degrees": False}.get(text.strip().lower(), radians)
            if (noted := _RATE.match(text)) and RATE_LIMITS[0] <= Fraction(noted[1]) <= RATE_LIMITS[1]:
                rate = Fraction(noted[1])
        parser = _Parser(path, asf, source.line)
        parser.feed(text)
        for block in source.blocks():
            parser.feed(block)
            progress(source.share_read)
    values, frames = parser.finished()
    for name, rows in values.items() if radians else ():
        rows[[dof in ROTATIONS for dof in asf.bones[name].dofs]] *= 180 / np.pi
    return Motion(values, frames, max(0, parser.numbers[0] - 1), rate, tuple(parser.warnings))


class _Parser:
    def __init__(self, path: Path, asf: Asf, line: int) -> None:
        self.path, self.asf, self.line = path, asf, line
        self.widths = {name: len(bone.dofs) for name, bone in asf.bones.items()}
        self.numbers: list[int] = []
        self.pieces: defaultdict[str, list[tuple[Array, Array]]] = defaultdict(list)
        """By bone: frames, and a row for each."""
        self.warnings: list[str] = []
        self.open_ended = False

    def feed(self, block: str) -> None:
        lines = numbers.plainly_spelt(block).split("\n")
        if lines[-1].strip():
            self.open_ended = True
            lines = lines if self._is_whole(lines[-1].split()) else lines[:-1]
        found, frame = defaultdict[str, list[tuple[int, int, str]]](list), len(self.numbers) - 1
        for line, text in enumerate(lines, self.line):
            words = text.split(None, 1)
            if len(words) == 2 and frame >= 0:
                found[words[0]].append((frame, line, words[1]))
            elif len(words) == 1 and words[0].isdecimal() and len(words[0]) < 16:
                self.numbers.append(int(words[0]))
                frame += 1
            elif words and not words[0].startswith(":") and self.widths.get(words[0].lower()) != 0:
                raise FileError(self.path, f"expected a frame number or a bone's values, not {text[:40]!r}.", line)
        if frame >= MAX_FRAMES:
            raise FileError(self.path, f"has more than {MAX_FRAMES:,} frames, which is the limit.")
        for name, entries in found.items():
            self.pieces[name.lower()].append((np.array([entry[0] for entry in entries]), self._rows(name, entries)))
        self.line += block.count("\n")

    def _is_whole(self, words: list[str]) -> bool:
        return len(words) - 1 == self.widths.get(words[0].lower()) and numbers.number(words[-1]) is not None

    def _rows(self, name: str, entries: list[tuple[int, int, str]]) -> Array:
        if (width := self.widths.get(name.lower())) is None:
            cause = f"{self.asf.path.name} has no bone named {name[:40]}. Is it this motion's skeleton?"
            raise (FileError if entries[0][0] else MissingSkeleton)(self.path, cause, entries[0][1])
        rows = numbers.bulk_rows("\n".join(entry[2] for entry in entries), width)
        if rows is not None and len(rows) == len(entries):
            return rows
        listed = []
        for _, line, text in entries:
            listed.append([numbers.number(word) for word in numbers.separated(text).split()])
            if None in listed[-1] or len(listed[-1]) != width:
                cause = f"{name} needs {width} numbers by {self.asf.path.name}, not {text[:60]!r}."
                raise FileError(self.path, cause, line)
        return np.array(listed, float)

    def finished(self) -> tuple[dict[str, Array], int]:
        frames = self._whole_frames()
        given = sum(rows.size for pieces in self.pieces.values() for _, rows in pieces)
        if not frames or not given or frames * sum(self.widths.values()) > 1_000_000 + 100 * given:
            raise FileError(self.path, "has no frames with values for the bones. It may have been cut off.")
        if len(jumps := np.flatnonzero(np.diff(self.numbers[:frames]) != 1)):
            before, after = self.numbers[jumps[0] : jumps[0] + 2]
            self._warn(f"frame {after} follows frame {before}; the frames were read one after the other.")
        tables = {name: self._table(name, frames) for name, width in self.widths.items() if width}
        if lacking := [name for name, table in tables.items() if np.isnan(table).any()]:
            frame = self.numbers[np.isnan(tables[lacking[0]]).any(axis=0).argmax()]
            self._warn(f"values are missing, such as {lacking[0]}'s on frame {frame}; the ones before are held.")
        return tables | {name: _held(tables[name]) for name in lacking}, frames

    def _whole_frames(self) -> int:
        frames = len(self.numbers)
        before, last = (
            sum(frame in numbered for pieces in self.pieces.values() for numbered, _ in pieces[-2:])
            for frame in (frames - 2, frames - 1)
        )
        if last < before:
            self._warn(f"the last frame, {self.numbers[-1]}, is incomplete, and was left out.")
            return frames - 1
        if self.open_ended:
            self._warn("the last line has no end, so the file may have been cut off.")
        return frames

    def _table(self, name: str, frames: int) -> Array:
        table = np.full((self.widths[name], len(self.numbers)), np.nan)
        for numbered, rows in self.pieces.pop(name, ()):
            table[:, numbered] = np.where(np.abs(rows) < LARGEST_VALUE, rows, np.nan).T
        return table[:, :frames]

    def _warn(self, text: str) -> None:
        self.warnings.append(f"{self.path}: {text}")


def _held(table: Array) -> Array:
    """Each missing value as the last one given, or else the first, or else zero."""
    given = ~np.isnan(table)
    sources = np.maximum.accumulate(np.where(given, np.arange(table.shape[1]), given.argmax(axis=1)[:, None]), axis=1)
    return np.nan_to_num(np.take_along_axis(table, sources, axis=1))

"""Where a C3D file's frames are and what each holds, from its header and parameters."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np

from mocap_studio.errors import FileError
from mocap_studio.formats.base import RATE_LIMITS
from mocap_studio.formats.c3d import records
from mocap_studio.formats.c3d.parameters import Parameters
from mocap_studio.formats.c3d.processors import BLOCK, Processor
from mocap_studio.maths import Array
from mocap_studio.model.limits import MAX_FRAMES, MAX_JOINTS

KEY = 0x50
FULL = 65_535
"""Where a count of 16 bits stops."""
MATRIX = 17
"""A segment's sample: 16 numbers, column by column, and a reliability."""
PIECE_BYTES = 1 << 20
_LONGEST_SECTION = 1 << 22
_PROCESSORS = frozenset(Processor)


@dataclass(frozen=True)
class Rows:
    """A run of frames, each of `width` numbers."""

    start: int
    width: int
    is_float: bool

    @property
    def frame_bytes(self) -> int:
        return self.width * (4 if self.is_float else 2)


@dataclass(frozen=True)
class Layout:
    header: bytes
    processor: Processor
    parameters: Parameters
    fps: float
    first_frame: int
    """From 0."""
    frames: int
    points: int
    scale: float
    data: Rows
    segments: int
    rotations: Rows
    warnings: Sequence[str]

    def pieces(self, stream: BinaryIO, rows: Rows, spans: Sequence[range]) -> Iterator[tuple[slice, Array]]:
        """The frames of the spans as arrays (frames, width), each with its place among them all."""
        done, step = 0, max(1, PIECE_BYTES // max(1, rows.frame_bytes))
        for span in spans if rows.width else ():
            stream.seek(rows.start + span.start * rows.frame_bytes)
            for first in span[::step]:
                count = min(step, span.stop - first)
                raw = stream.read(count * rows.frame_bytes)
                if len(raw) < count * rows.frame_bytes:
                    raise OSError("it became shorter while it was read")
                numbers = self.processor.floats(raw) if rows.is_float else self.processor.integers(raw)
                yield slice(done, done + count), numbers.reshape(count, -1)
                done += count


def sniff(start: bytes) -> bool:
    if len(start) < BLOCK or start[1] != KEY or start[0] < 2:
        return False
    mark = (start[0] - 1) * BLOCK + 3
    return mark < len(start) and start[mark] in _PROCESSORS and 0 in start[:BLOCK]


def read_layout(path: Path, stream: BinaryIO, stated_fps: float | None) -> Layout:
    header, warnings = stream.read(BLOCK), list[str]()
    processor = _processor(path, header, stream)
    _, header_points, analog_values, first, last, *_, block = processor.integers(header[:18]).view(np.uint16).tolist()
    header_scale, _, header_fps = processor.floats(header[12:24]).tolist()
    parameters, data_start = _parameters(path, stream, processor, header[0], block, warnings)
    points = _limited(path, parameters.count("POINT:USED", header_points), "points")
    if points != header_points:
        warnings.append(f"{path}: the header says {header_points} points, but POINT:USED {points}, which was followed.")
    scale = parameters.number("POINT:SCALE") or header_scale
    if not np.isfinite(scale) or (points and not scale):
        raise FileError(path, "has no usable scale, in POINT:SCALE or in its header (byte 12).")
    segments, rotations = _rotations(path, parameters, warnings)
    first, stated = _numbering(parameters, first, last)
    subsamples = int(processor.integers(header[18:20]).view(np.uint16)[0])
    widths = [analog_values, *_analog_widths(parameters, subsamples, header_fps)]
    room = (rotations.start if rotations.start > data_start else path.stat().st_size) - data_start
    data = _fitting([Rows(data_start, 4 * points + width, is_float=scale < 0) for width in widths], stated, room)
    if (width := data.width - 4 * points) != analog_values:
        warnings.append(
            f"{path}: the header says {analog_values} analog values a frame, but the parameters and the file's size "
            f"say {width}, which was followed."
        )
    frames = _frames_present(path, (data, rotations))
    if stated is None:
        frames = min(frames, FULL - first + 1) if segments else _without_padding(stream, data, frames)
    elif frames < stated:
        warnings.append(f"{path}: the header says {stated} frames, but the file ends after {frames}.")
    else:
        frames = stated
    if not 0 < frames <= MAX_FRAMES:
        raise FileError(path, f"has {frames:,} frames, and there must be from 1 to {MAX_FRAMES:,}.")
    fps, first = stated_fps or _rate(path, parameters.number("POINT:RATE"), header_fps), max(first - 1, 0)
    return Layout(header, processor, parameters, fps, first, frames, points, scale, data, segments, rotations, warnings)


def _parameters(
    path: Path, stream: BinaryIO, processor: Processor, block: int, data_block: int, warnings: list[str]
) -> tuple[Parameters, int]:
    """And the byte at which the frames start."""
    start = stream.seek((block - 1) * BLOCK)
    section = stream.read(min((data_block - block if data_block > block else 255) * BLOCK, _LONGEST_SECTION))
    parameters, damaged = records.parse(section, processor)
    if damaged is not None:
        warnings.append(f"{path}: the parameter at byte {start + damaged} is damaged; it and the rest were left out.")
    if data_block <= block and (data_block := parameters.count("POINT:DATA_START")) <= block:
        raise FileError(path, "its header (byte 16) does not say where the frames start.")
    return parameters, (data_block - 1) * BLOCK


def _analog_widths(parameters: Parameters, subsamples: int, header_fps: float) -> list[int]:
    """The analog values of a frame, by the two rates and by the header's count of subsamples."""
    if "ANALOG:USED" not in parameters:
        return []
    fps = parameters.number("POINT:RATE") or header_fps
    by_rates = [round(parameters.number("ANALOG:RATE") / fps)] if fps >= RATE_LIMITS[0] else []
    return [parameters.count("ANALOG:USED") * each for each in (*by_rates, subsamples) if 0 < each <= FULL]


def _fitting(candidates: Sequence[Rows], frames: int | None, room: int) -> Rows:
    """The first whose frames fill so many bytes, but for the padding of the last block; or else the very first."""
    fitting = (rows for rows in candidates if frames and rows.width and 0 <= room - frames * rows.frame_bytes <= BLOCK)
    return next(fitting, candidates[0])


def _limited(path: Path, count: int, things: str) -> int:
    if count > MAX_JOINTS:
        raise FileError(path, f"claims {count:,} {things}, and the limit is {MAX_JOINTS:,}.")
    return count


def _processor(path: Path, header: bytes, stream: BinaryIO) -> Processor:
    if len(header) < BLOCK:
        raise FileError(path, f"ends at byte {len(header)}, within the C3D header. It may have been cut off.")
    if header[1] != KEY or header[0] < 2:
        raise FileError(path, "is not a C3D file: its first two bytes are wrong.")
    place = (header[0] - 1) * BLOCK + 3
    stream.seek(place)
    if not (mark := stream.read(1)):
        raise FileError(path, f"ends before its parameters at byte {place - 3}. It may have been cut off.")
    if mark[0] not in _PROCESSORS:
        raise FileError(path, f"byte {place} names processor type {mark[0]}, not Intel (84), DEC (85) or MIPS (86).")
    return Processor(mark[0])


def _rotations(path: Path, parameters: Parameters, warnings: list[str]) -> tuple[int, Rows]:
    """The count of segments, and their rows."""
    segments = _limited(path, parameters.count("ROTATION:USED"), "segments")
    width = MATRIX * segments * max(1, parameters.count("ROTATION:RATIO"))
    rows = Rows((parameters.count("ROTATION:DATA_START") - 1) * BLOCK, width, is_float=True)
    if segments and BLOCK < rows.start <= path.stat().st_size - rows.frame_bytes:
        return segments, rows
    if segments:
        warnings.append(f"{path}: the segment rotations (ROTATION:DATA_START) are not in the file, and were left out.")
    return 0, Rows(0, 0, is_float=True)


def _numbering(parameters: Parameters, first: int, last: int) -> tuple[int, int | None]:
    """The first frame's number, and the count; None where that only fills 16 bits, and may be more.

    Editors leave the TRIAL fields stale, so they count only where the header cannot hold them.
    """
    start, end = (long_number(parameters, f"TRIAL:ACTUAL_{edge}_FIELD") for edge in ("START", "END"))
    if end >= max(start, FULL) and start and (last in (FULL, end % (FULL + 1)) or end - start == last - first):
        return start, end - start + 1
    stated = max(parameters.count("POINT:LONG_FRAMES"), parameters.count("POINT:FRAMES"))
    if last == FULL:
        return first, stated if stated > FULL - first and stated != FULL else None
    if stated > FULL and (first + stated - 1) % (FULL + 1) == last:
        return first, stated
    return first, last - first + 1 if last >= first else stated


def long_number(parameters: Parameters, key: str) -> int:
    """One that is stored as its low and its high 16 bits."""
    low, high = map(int, parameters.numbers(key, 2))
    return low if low > FULL else low % (FULL + 1) + high % (FULL + 1) * (FULL + 1)


def _frames_present(path: Path, runs: Sequence[Rows]) -> int:
    size = path.stat().st_size
    counts = [(size - rows.start) // rows.frame_bytes for rows in runs if rows.width]
    if not counts:
        raise FileError(path, "holds no points, analog channels or segment rotations.")
    if min(counts) < 1:
        raise FileError(path, f"ends at byte {size}, before its first frame is whole. It may have been cut off.")
    return min(counts)


def _without_padding(stream: BinaryIO, data: Rows, frames: int) -> int:
    end = data.start + frames * data.frame_bytes
    stream.seek(end - BLOCK + 1)
    tail = stream.read(BLOCK - 1)
    return frames - (len(tail) - len(tail.rstrip(b"\0"))) // data.frame_bytes


def _rate(path: Path, *stated: float) -> float:
    for fps in stated:
        if RATE_LIMITS[0] <= fps <= RATE_LIMITS[1]:
            return fps
    raise FileError(
        path, "has no usable frame rate, in POINT:RATE or in its header (byte 20). State one with --in-fps."
    )

"""What TRC and CSM share: rows of a frame number and then x, y and z for each marker."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from mocap_studio.errors import FileError
from mocap_studio.formats.base import LARGEST_VALUE, RATE_LIMITS
from mocap_studio.formats.text.decoding import TextSource
from mocap_studio.formats.text.digits import table_text
from mocap_studio.formats.text.numbers import number
from mocap_studio.formats.text.table import Table
from mocap_studio.maths import Array
from mocap_studio.model.building import unique_names
from mocap_studio.model.limits import MAX_FRAMES, MAX_JOINTS
from mocap_studio.progress import Progress


@dataclass(frozen=True)
class MarkerRows:
    positions: Array
    """(3, markers, frames), NaN in gaps."""
    first_frame: int
    """From 0, where the file counts from 1."""
    warnings: tuple[str, ...]


def header_number(text: str) -> float | None:
    value = number(text.strip().replace(",", "."))
    return value if value is not None and abs(value) < LARGEST_VALUE else None


def stated_rate(source: TextSource, text: str) -> float:
    rate = header_number(text)
    if rate is None or not RATE_LIMITS[0] <= rate <= RATE_LIMITS[1]:
        raise source.error(f"{text[:40]!r} is not a usable frame rate. State one with --in-fps.")
    return rate


def marker_names(source: TextSource, names: Sequence[str]) -> list[str]:
    if not 0 < len(names) <= MAX_JOINTS:
        raise source.error(f"names {len(names):,} markers, and there must be from 1 to {MAX_JOINTS:,}.")
    return unique_names(names, "Marker")


def marker_rows(source: TextSource, table: Table, leading: int, stated_frames: float | None) -> MarkerRows:
    """leading: the columns before the first marker's, of which the first numbers the frames."""
    if not table.rows:
        raise FileError(source.path, "has no frames after its header. It may have been cut off.")
    positions = np.array([table.columns[leading + axis :: 3] for axis in range(3)])
    positions[:, ~(np.abs(positions) < LARGEST_VALUE).all(axis=0)] = np.nan
    numbers, warnings = np.nan_to_num(table.columns[0]).clip(0, MAX_FRAMES * 100).astype(int), list(table.warnings)
    places, steps = numbers - numbers[0], np.diff(numbers)
    if table.rows <= places[-1] < 4 * table.rows and steps.min() > 0 and np.median(steps) == 1:
        rows, positions = positions, np.full((*positions.shape[:2], places[-1] + 1), np.nan)
        positions[:, :, places] = rows
        first = numbers[(steps > 1).argmax()] + 1
        warnings.append(f"{source.path}: rows are missing, first that of frame {first}; those frames are gaps.")
    if stated_frames not in (None, table.rows, positions.shape[2]):
        warnings.append(f"{source.path}: the header says {stated_frames:.0f} frames, but {table.rows} follow.")
    return MarkerRows(positions, max(int(numbers[0]) - 1, 0), tuple(warnings))


def row_texts(positions: Array, decimals: int, gap: bytes, progress: Progress) -> Iterator[list[bytes]]:
    """The frames' coordinates parted by spaces, some rows at a time; `gap` stands for an unseen marker's three."""
    stand_in = -(10.0 ** len(f"{np.fmax.reduce(np.abs(positions), axis=None, initial=1):.0f}"))
    columns = np.nan_to_num(positions, nan=stand_in).swapaxes(0, 1).reshape(-1, positions.shape[2])
    unseen = " ".join([f"{stand_in:.{decimals}f}"] * 3).encode()
    for piece in table_text(list(columns), decimals, progress):
        yield piece.replace(unseen, gap).splitlines()

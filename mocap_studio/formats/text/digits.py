"""Tables of numbers as text, formed in arrays, three digits at a time."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cache

import numpy as np

from mocap_studio.maths import Array
from mocap_studio.progress import Progress, counted

_GATHERED_CELLS = 200_000
_FORMED_CELLS = 16_000
_NEGATIVE, _INNER, _BLANK = 1000, 2000, 3000
"""Where each spelling of a group of digits starts in `_whole_groups`."""


def decimals_needed(columns: Iterable[Array], least: int = 6) -> int:
    """6, 9 or 12: enough to write back the values that were read from text. Computed values get `least`."""
    needed = least
    for column in columns:
        kept = _exact_count(column, needed)
        for probe, decimals in ((9, 9), (10, 12)):
            if decimals > needed and kept < len(column):
                more = _exact_count(column, probe)
                if more - kept > 0.05 * (len(column) - more) + 0.5:  # a few computed values are round by chance
                    needed = decimals
                kept = more
    return needed


def _exact_count(column: Array, decimals: int) -> int:
    return int(np.count_nonzero(column.round(decimals) == column))


@cache
def _groups(pattern: str) -> Array:
    """0 to 999 as four bytes each; NUL bytes are padding."""
    return np.frombuffer(b"".join(pattern.format(n).encode().rjust(4, b"\0") for n in range(1000)), np.uint32)


@cache
def _whole_groups() -> Array:
    return np.concatenate([_groups("{}"), _groups("-{}"), _groups("{:03}"), np.zeros(1000, np.uint32)])


def _formed(rows: Array, decimals: int) -> bytes:
    largest = float(np.abs(rows).max())
    if not largest * 10**decimals < 1 << 53:
        return "".join(" ".join(f"{value:.{decimals}f}" for value in row) + "\n" for row in rows.tolist()).encode()
    scaled = np.rint(rows * 10.0**decimals)
    leading = (scaled < 0) * _NEGATIVE
    rest = np.abs(scaled).astype(np.int64)
    whole_count, fraction_count = (len(str(int(rest.max()) // 10**decimals)) + 2) // 3, decimals // 3
    cells = np.empty((*rows.shape, whole_count + fraction_count), np.uint32)
    for place, pattern in enumerate(["{:03} ", *["{:03}"] * (fraction_count - 2), ".{:03}"]):
        higher = rest // 1000
        cells[..., -1 - place] = _groups(pattern).take(rest - higher * 1000)
        rest = higher
    for place in reversed(range(whole_count)):
        higher = rest // 1000
        spelling = np.where(higher > 0, _INNER, leading) if place else leading
        if place < whole_count - 1:
            spelling = np.where(rest > 0, spelling, _BLANK)
        cells[..., place] = _whole_groups().take(rest - higher * 1000 + spelling)
        rest = higher
    cells.view(np.uint8)[:, -1, -1] = ord("\n")
    return cells.tobytes().translate(None, b"\0")


def table_text(columns: Sequence[Array], decimals: int, progress: Progress) -> Iterator[bytes]:
    """Rows of numbers parted by spaces, piece by piece. decimals: 6, 9 or 12."""
    gathered, formed = (max(1, cells // len(columns)) for cells in (_GATHERED_CELLS, _FORMED_CELLS))
    for start in counted(range(0, len(columns[0]), gathered), progress):
        rows = np.array([column[start : start + gathered] for column in columns]).T
        for first in range(0, len(rows), formed):
            yield _formed(np.ascontiguousarray(rows[first : first + formed]), decimals)

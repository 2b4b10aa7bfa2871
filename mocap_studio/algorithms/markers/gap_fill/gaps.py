"""A gap, and the measured stretches like it that are hidden to test a fill."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from mocap_studio.maths import Array
from mocap_studio.maths.spans import Span

_EDGE_SECONDS = 0.06
_TRIALS = 8
_SCORED_FRAMES = 10


class Gap(NamedTuple):
    span: Span
    wanted: Array
    """The frames in it to work out."""
    edges: Array
    """The known frames beside it."""


def length(span: Span) -> int:
    return span[1] - span[0] + 1


def real_hole(span: Span, usable: Array, seen: Array, fps: float) -> Gap:
    """The frame on either side is an edge whenever the marker was seen on it, so that the fill meets it."""
    known, around = usable.copy(), slice(max(span[0] - 1, 0), span[1] + 2)
    known[around] = seen[around]
    return Gap(span, np.arange(span[0], span[1] + 1), _edges(span, known, fps, (True, True)))


def trial_holes(gap: Gap, usable: Array, fps: float) -> list[Gap]:
    """The nearest stretches as long as the gap and open on the same sides, or failing that shorter ones."""
    first, last = gap.span
    sides = bool((gap.edges < first).any()), bool((gap.edges > last).any())
    size, counts = length(gap.span), np.r_[0, np.cumsum(usable)]
    while True:
        starts = np.arange(1, len(usable) - size)
        ends = starts + size
        starts = starts[usable[starts - 1] & usable[ends] & (counts[ends] - counts[starts] >= 0.7 * size)]
        starts, holes = starts[np.argsort(np.abs(starts - first), kind="stable")], list[Gap]()
        while len(starts) and len(holes) < _TRIALS:
            span = int(starts[0]), int(starts[0]) + size - 1
            inside = span[0] + np.flatnonzero(usable[span[0] : span[1] + 1])
            step = -(-len(inside) // _SCORED_FRAMES)
            holes.append(Gap(span, inside[step // 2 :: step], _edges(span, usable, fps, sides)))
            starts = starts[np.abs(starts - span[0]) >= max(size / 2, 0.05 * fps)]
        if size == 1 or (len(holes) >= 3 and size <= 0.6 * counts[-1]):
            return holes
        size = size * 2 // 3


def _edges(span: Span, known: Array, fps: float, sides: tuple[bool, bool]) -> Array:
    reach = np.arange(1, max(4, round(_EDGE_SECONDS * fps)) + 1)
    frames = np.r_[span[0] - reach[::-1] if sides[0] else reach[:0], span[1] + reach if sides[1] else reach[:0]]
    frames = frames[(frames >= 0) & (frames < len(known))]
    return np.asarray(frames[known[frames]])

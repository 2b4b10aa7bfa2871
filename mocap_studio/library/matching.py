"""Where in many motions an example fits best: dynamic time warping, free to start and end anywhere."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Sequence

import numpy as np

from mocap_studio.library.features import RATE, STEPS
from mocap_studio.maths import Array

_PIECE, _MOST_PIECES = round(2 * RATE), 8
"""No other take repeats a long example move for move, so its pieces are each looked for alone."""
_HOLD, _SKIP = 0.3, 0.15
"""What it costs to stay on a sample, and to leave one out."""
_WALL = 2
"""Samples between two motions, which no path can step over."""


def pieces_of(example: Array) -> list[Array]:
    pieces = np.array_split(example, max(1, round(len(example) / _PIECE)))
    kept = np.linspace(0, len(pieces) - 1, min(len(pieces), _MOST_PIECES)).round().astype(int)
    return [pieces[number] for number in kept]


def distances(pieces: Sequence[Array], motions: Sequence[Array]) -> Array:
    """For each motion, the mean distance of the example's samples from those that they are matched with.

    It is infinite for a motion that is too short: a match is at most twice as fast or as slow as the example.
    """
    wall = np.zeros((_WALL, pieces[0].shape[1]), np.int8)
    joined = np.concatenate([part for motion in motions for part in (wall, motion)]).astype(np.float32)
    starts = np.cumsum([0, *(len(motion) + _WALL for motion in motions[:-1])])
    squares = np.einsum("ij,ij->i", joined, joined)
    squares[starts[:, None] + np.arange(_WALL)] = np.inf
    ends = (deque(_paths(piece, joined, squares), maxlen=1)[0][0] / len(piece) for piece in pieces)
    return np.mean([np.minimum.reduceat(totals, starts) for totals in ends], axis=0)


def best_span(pieces: Sequence[Array], motion: Array) -> tuple[int, int]:
    """The first and last sample of the match: of all pieces if they come in order, or else of the closest."""
    samples = motion.astype(np.float32)
    fits = []
    for piece in pieces:
        *earlier, (totals, _) = _paths(piece, samples, np.einsum("ij,ij->i", samples, samples))
        first = last = int(totals.argmin())
        step = 1
        for any_way, by_a_step in reversed(earlier):
            held = by_a_step[first] + _HOLD if step else np.inf
            step = int(
                np.argmin([held, *(any_way[first - n] + cost for n, cost in ((1, 0), (2, _SKIP)) if n <= first)])
            )
            first -= step
        fits.append((first, last, totals[last] / len(piece)))
    if fits == sorted(fits):
        return fits[0][0], max(last for _, last, _ in fits)
    return min(fits, key=lambda fit: fit[2])[:2]


def _paths(piece: Array, samples: Array, squares: Array) -> Iterator[tuple[Array, Array]]:
    """For each sample of the piece, the cost of the cheapest path to each of `samples`: of any, and of those that end
    in a step. Only the latter may stay on a sample next, so that none stays twice.
    """
    own = piece.astype(np.float32)
    totals = (-2 * own) @ samples.T
    totals += squares
    totals += np.einsum("ij,ij->i", own, own)[:, None]
    np.sqrt(totals, out=totals)  # sums of whole numbers are exact, so none is negative
    totals /= STEPS
    any_way = by_a_step = totals[0]
    yield any_way, by_a_step
    for row in totals[1:]:
        stepped = np.empty_like(row)
        stepped[:1], stepped[1:] = np.inf, any_way[:-1]
        np.minimum(stepped[2:], any_way[:-2] + np.float32(_SKIP), out=stepped[2:])
        stepped += row
        row += by_a_step
        row += np.float32(_HOLD)
        any_way, by_a_step = np.minimum(row, stepped, out=row), stepped
        yield any_way, by_a_step

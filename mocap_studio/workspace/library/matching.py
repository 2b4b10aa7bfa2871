"""Where in many motions an example fits best: dynamic time warping, free to start and end anywhere."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from mocap_studio.maths import Array
from mocap_studio.workspace.library.features import RATE, STEPS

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
    """For each motion, the mean distance of the example's samples from those that they are matched with."""
    wall = np.zeros((_WALL, pieces[0].shape[1]), np.int8)
    joined = np.concatenate([part for motion in motions for part in (wall, motion)]).astype(np.float32)
    starts = np.cumsum([0, *(len(motion) + _WALL for motion in motions[:-1])])
    squares = np.einsum("ij,ij->i", joined, joined)
    squares[starts[:, None] + np.arange(_WALL)] = np.inf
    totals = [np.minimum.reduceat(_totals(piece, joined, squares)[-1], starts) / len(piece) for piece in pieces]
    return np.mean(totals, axis=0)


def best_span(pieces: Sequence[Array], motion: Array) -> tuple[int, int]:
    """The first and last sample of the match: of all pieces if they come in order, or else of the closest."""
    samples = motion.astype(np.float32)
    fits = []
    for piece in pieces:
        totals = _totals(piece, samples, np.einsum("ij,ij->i", samples, samples))
        first = last = int(totals[-1].argmin())
        for row in totals[-2::-1]:
            first -= int(
                np.argmin([row[first - step] + cost for step, cost in enumerate((_HOLD, 0, _SKIP)[: first + 1])])
            )
        fits.append((first, last, totals[-1, last] / len(piece)))
    if fits == sorted(fits):
        return fits[0][0], max(last for _, last, _ in fits)
    return min(fits, key=lambda fit: fit[2])[:2]


def _totals(piece: Array, samples: Array, squares: Array) -> Array:
    """(piece, samples): the cost of the cheapest path that ends in each pair."""
    own = piece.astype(np.float32)
    totals = (-2 * own) @ samples.T
    totals += squares
    totals += np.einsum("ij,ij->i", own, own)[:, None]
    np.sqrt(totals, out=totals)  # sums of whole numbers are exact, so none is negative
    totals /= STEPS
    for before, row in zip(totals, totals[1:]):  # noqa: RUF007
        best = before + np.float32(_HOLD)
        np.minimum(best[1:], before[:-1], out=best[1:])
        np.minimum(best[2:], before[:-2] + np.float32(_SKIP), out=best[2:])
        row += best
    return totals

"""The smallest smooth change that meets constraints over time (Gleicher's spacetime constraints, made linear)."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mocap_studio.maths import Array
from mocap_studio.maths.signals.corrections import distance_to
from mocap_studio.maths.spans import ease

_FIRMEST = 400.0
"""What a constraint at full weight counts for, against the size of the change."""
_LIFE = 7
"""Settling times, after which a change is exactly zero."""


class Constraint(NamedTuple):
    """That a sum of the curves has a value."""

    factors: Sequence[float]
    """One for each curve: (1, -1) constrains their difference."""
    values: Array
    """(rows, frames)."""
    weights: Array
    """(frames): the share of the value that is wanted, 0 to 1."""
    rank: float = 1.0
    """How much more it counts at full weight, where constraints disagree."""


def displacement(constraints: Sequence[Constraint], settling: float) -> Array:
    """(curves, rows, frames), with the least of size, speed and acceleration together. settling: in frames.

    The three are in the proportion of a critically damped spring, so a change dies away without swinging back.
    """
    from scipy.linalg import solveh_banded

    count, (rows, frames) = len(constraints[0].factors), constraints[0].values.shape
    # The curves are interleaved, which keeps the system banded.
    bands, pulls = np.zeros((2 * count + 1, frames, count)), np.zeros((frames, count, rows))
    bands[::count] = _stiffness(frames, settling)[..., None]
    held = np.zeros((count, frames), bool)
    for factors, values, weights, rank in constraints:
        trust = weights / (1 - weights + 1 / (_FIRMEST * rank)) / np.dot(factors, factors)
        for curve in np.flatnonzero(factors).tolist():
            held[curve] |= weights > 0
            pulls[:, curve] += (factors[curve] * trust * values).T
            for other in range(curve, count):
                bands[other - curve, :, curve] += factors[curve] * factors[other] * trust
    size = frames * count
    solved = solveh_banded(bands.reshape(-1, size)[:size], pulls.reshape(size, rows), lower=True, check_finite=False)
    alive = np.array([ease(2 - 2 * distance_to(own) / (_LIFE * settling)) for own in held])
    return solved.reshape(frames, count, rows).transpose(1, 2, 0) * alive[:, None]


def _stiffness(frames: int, settling: float) -> Array:
    """The diagonal and lower bands of the cost of one curve."""
    bands = np.zeros((3, frames))
    for cost, stencil in ((1, [1]), (2 * settling**2, [-1, 1]), (settling**4, [1, -2, 1])):
        places = max(frames - len(stencil) + 1, 0)
        for first, a in enumerate(stencil):
            for band, b in enumerate(stencil[first:]):
                bands[band, first : first + places] += cost * a * b
    return bands

"""The least-squares Hermite curves through samples, for keys on given frames.

Many curves are laid end to end and solved as one banded system, whose unknowns are a value and a slope for each key.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np

from mocap_studio.maths import Array
from mocap_studio.maths.keys.hermite import Keys, shaped

_BATCH_SAMPLES = 100_000
_TABLED_FRAMES = 2048
_PIN_WEIGHT = 1e10
_STEADYING = np.array([0, 0.1, 0.01, 0.002, 0])
"""By a span's length: how hard its slopes are pulled to calm ones. Too few samples would let them swing freely."""
_BASIS = np.array([[1, 0, -3, 2], [0, 1, -2, 1], [0, 0, 3, -2], [0, 0, -1, 1]], float)
"""By rising power: the weights of a span's first value, first slope, last value and last slope."""


@dataclass(frozen=True)
class HermiteFit:
    keyed: Array
    """A mask (curves, frames)."""
    values: Array
    """Of all keys, curve after curve; and so are the slopes."""
    slopes: Array
    samples: Array

    def curves(self) -> list[Keys]:
        ends = np.cumsum(self.keyed.sum(axis=1))[:-1]
        pieces = zip(self.keyed, np.split(self.values, ends), np.split(self.slopes, ends))
        return [shaped(np.flatnonzero(keyed), values, slopes, slopes) for keyed, values, slopes in pieces]


def batches(curves: int, frames: int) -> Iterator[slice]:
    """Slices of the curves, each small enough for the cache, and large enough that threads seldom trade the GIL."""
    size = max(1, _BATCH_SAMPLES // frames)
    return (slice(first, first + size) for first in range(0, curves, size))


def least_squares(samples: Array, keyed: Array, pinned: Array) -> HermiteFit:
    """For samples (curves, frames) and a mask of keys for each or all of them.

    pinned: a mask (frames) of the keys that keep their samples exactly, the first and last frames among them.
    """
    from scipy.linalg import solveh_banded

    keyed, frames = np.broadcast_to(keyed, samples.shape), samples.shape[1]
    flat, starts = samples.ravel(), np.flatnonzero(keyed)
    lengths, times = np.diff(starts, append=flat.size), starts % frames
    spans = np.repeat(np.arange(len(starts)), lengths)  # unlike `repeat`, `take` lets other threads run
    shares = (np.arange(flat.size) - starts.take(spans, mode="clip")) * (1 / lengths).take(spans, mode="clip")
    bands, sums = _normal_equations(flat, starts, lengths, shares)

    steadying = _STEADYING[np.minimum(lengths, len(_STEADYING) - 1)] * (times < frames - 1)
    steadying = steadying + np.roll(steadying, 1) + 1e-12
    bands[0, 1::2] += steadying
    sums[1::2] += steadying * _calm_slopes(flat, starts, times, frames)
    held = np.flatnonzero(pinned[times])
    bands[0, 2 * held] += _PIN_WEIGHT
    sums[2 * held] += _PIN_WEIGHT * flat[starts[held]]

    solved = solveh_banded(bands, sums, overwrite_ab=True, overwrite_b=True, lower=True, check_finite=False)
    values, slopes = solved[::2], solved[1::2]
    values[held] = flat[starts[held]]
    powers = _BASIS.T @ [values, slopes * lengths, np.roll(values, -1), np.roll(slopes, -1) * lengths]
    fitted = powers[3].take(spans, mode="clip")
    for power in powers[2::-1]:
        fitted *= shares
        fitted += power.take(spans, mode="clip")
    return HermiteFit(keyed, values, slopes, fitted.reshape(samples.shape))


def _normal_equations(flat: Array, starts: Array, lengths: Array, shares: Array) -> tuple[Array, Array]:
    """The lower bands of the matrix, and the right-hand side. A span holds its first frame but not its last."""
    moments, term = [np.add.reduceat(flat, starts)], flat
    for _ in range(3):
        term = term * shares
        moments.append(np.add.reduceat(term, starts))
    weighted = _BASIS @ moments
    weighted[1::2] *= lengths
    products = _short_products().take(lengths - 1, 2, mode="clip")
    if len(long := np.flatnonzero(lengths > _TABLED_FRAMES)):
        products[..., long] = _products(lengths[long])
    size = 2 * len(starts)
    bands, sums = np.zeros((4, size + 2)), np.zeros(size + 2)
    for column in range(4):
        sums[column : column + size : 2] += weighted[column]
        for row in range(column, 4):
            bands[row - column, column : column + size : 2] += products[row, column]
    return bands[:, :size], sums[:size]


@cache
def _short_products() -> Array:
    return _products(np.arange(1, _TABLED_FRAMES + 1))


def _products(lengths: Array) -> Array:
    """(4, 4, lengths): the sums over a span's frames of the products of its four weights."""
    n = lengths.astype(float)
    a, b, c = 1 / n, n**-3, n**-5
    # Faulhaber's sums of (frame / length) ** power, for powers 0 to 6.
    sums = np.array(
        [n + 0.5, n / 2, n / 3 + a / 6, n / 4 + a / 4, n / 5 + a / 3 - b / 30, n / 6 + 5 * a / 12 - b / 12,
         n / 7 + a / 2 - b / 6 + c / 42]
    ) - 0.5  # fmt: skip
    by_power = sums[np.add.outer(range(4), range(4))]
    products = (np.kron(_BASIS, _BASIS) @ by_power.reshape(16, -1)).reshape(4, 4, -1) * (lengths > 1)
    products[0, 0, lengths == 1] = 1
    products[1::2] *= n
    products[:, 1::2] *= n
    return products


def _calm_slopes(flat: Array, starts: Array, times: Array, frames: int) -> Array:
    """Slopes of the samples at the keys that overshoot neither neighbouring sample."""
    before, after = flat[starts] - flat[starts - 1], flat.take(starts + 1, mode="clip") - flat[starts]
    before, after = np.where(times == 0, after, before), np.where(times == frames - 1, before, after)
    limit = 3 * np.minimum(np.abs(before), np.abs(after)) * (before * after > 0)
    return np.clip((before + after) / 2, -limit, limit)

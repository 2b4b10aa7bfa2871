"""Corrections that are dictated on some frames, and must come and go unnoticed on the others."""

from __future__ import annotations

import numpy as np

from mocap_studio.maths import Array
from mocap_studio.maths.spans import ease, runs

_LIFE = 8
"""Settling times, after which a correction is exactly zero."""
_ROUNDS = 6


def faded(values: Array, known: Array, settling: float) -> Array:
    """Values (rows, frames) kept where known. Elsewhere they go on at the same speed, then settle to zero.

    It is the curve with the least of acceleration and size together. settling: in frames.
    """
    from scipy.linalg import solveh_banded

    given, frames = values * known, len(known)
    if frames < 3 or known.all() or not given.any():
        return given
    bands = _acceleration_bands(frames)
    bands[0] += settling**-4
    bends = np.diff(given, 2)
    pull = np.diff(np.pad(bends, ((0, 0), (2, 2))), 2)
    for row in (1, 2):
        bands[row, :-row] *= ~(known[:-row] | known[row:])
    free = solveh_banded(bands, (-pull * ~known).T, lower=True, check_finite=False).T
    return given + free * ~known * ease(2 - 2 * distance_to(known & given.any(axis=0)) / (_LIFE * settling))


def faded_above(values: Array, known: Array, least: Array, settling: float) -> Array:
    """As `faded` for one row (frames), but bent up to clear `least` on the frames that are not known."""
    values, known = values.copy(), known.copy()
    for _ in range(_ROUNDS):
        curve = faded(values[None], known, settling)[0]
        lack = np.where(known, 0, least - curve)
        deepest = [first + int(lack[first : last + 1].argmax()) for first, last in runs(lack > 1e-6)]
        if not deepest:
            break
        values[deepest], known[deepest] = least[deepest], True
    return curve + np.maximum(lack, 0)


def smoothed(values: Array, trust: Array, reach: float) -> Array:
    """Values (frames) smoothed over about `reach` frames where their trust is 1, and less where it is greater."""
    from scipy.linalg import solveh_banded

    if len(values) < 3:
        return values
    bands = _acceleration_bands(len(values)) * reach**4
    bands[0] += trust
    return solveh_banded(bands, trust * values, lower=True, check_finite=False)


def covering(need: Array, reach: float) -> Array:
    """A smooth curve that is nowhere under `need`, and is zero further than twice `reach` frames from any."""
    from scipy.ndimage import convolve1d, maximum_filter1d

    size = 2 * max(1, round(reach)) + 1
    bell = np.hanning(size + 2)[1:-1]
    return convolve1d(maximum_filter1d(need, size, mode="nearest"), bell / bell.sum(), mode="nearest")


def distance_to(chosen: Array) -> Array:
    """For each frame, the number of frames to the nearest chosen one."""
    frames = np.arange(len(chosen))
    before = np.maximum.accumulate(np.where(chosen, frames, -np.inf))
    after = np.minimum.accumulate(np.where(chosen, frames, np.inf)[::-1])[::-1]
    return np.minimum(frames - before, after - frames)


def _acceleration_bands(frames: int) -> Array:
    """The diagonal and lower bands of the matrix that sums a curve's squared second differences."""
    bands = np.zeros((3, frames))
    for row, stencil in enumerate(([1, 4, 1], [-2, -2], [1])):
        bands[row, : frames - row] = np.convolve(np.ones(frames - 2), stencil)
    return bands

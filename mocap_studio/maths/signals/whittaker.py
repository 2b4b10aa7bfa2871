"""The Whittaker smoother: the curve with the least jerk that stays near the samples, each trusted by its own weight."""

import numpy as np

from mocap_studio.maths import Array

ORDER = 3
_PINNED = 1e12


def weight_for(cutoff: float, fps: float) -> float:
    """The weight that passes half of a motion at this frequency."""
    return float((2 * np.sin(np.pi * min(cutoff / fps, 0.5))) ** (2 * ORDER))


def difference_bands(frames: int, order: int) -> Array:
    """The diagonal and lower bands of the matrix that sums a curve's squared differences of an order."""
    stencil, bands = np.diff(np.eye(order + 1), order)[:, 0], np.zeros((order + 1, frames))
    for row in range(order + 1 if frames > order else 0):
        bands[row, : frames - row] = np.convolve(np.ones(frames - order), stencil[row:] * stencil[: order + 1 - row])
    return bands


def smooth(samples: Array, weights: Array) -> Array:
    """Of samples (components, frames). Those of infinite weight stay bit for bit, and those of none are redrawn."""
    from scipy.linalg import solveh_banded

    frames, free = len(weights), np.isfinite(weights)
    if frames <= ORDER or not free.any():
        return samples.copy()
    bands = difference_bands(frames, ORDER)
    bands[0] += np.clip(weights, 1 / _PINNED, _PINNED)
    pull = np.diff(np.pad(np.diff(samples, ORDER), ((0, 0), (ORDER, ORDER))), ORDER)
    return samples + solveh_banded(bands, pull.T, lower=True, check_finite=False).T * free

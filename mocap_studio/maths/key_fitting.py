"""Few Hermite keys that follow samples within a tolerance."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from mocap_studio.maths import Array
from mocap_studio.maths.hermite import Keys, shaped


def fit_keys(samples: Array, tolerance: float, pinned: ArrayLike = ()) -> list[Keys]:
    """Curves for samples (curves, frames), all keyed on the same frames: the first, the last, the pinned, and more."""
    frames = samples.shape[1]
    if frames == 1:
        return [Keys.constant(value) for value in samples[:, 0]]
    slopes = np.gradient(samples, axis=1)
    times = np.unique(np.clip(np.r_[0, np.round(np.asarray(pinned, float)), frames - 1], 0, frames - 1).astype(int))
    while True:
        curves = [shaped(times, row[times], slope[times], slope[times]) for row, slope in zip(samples, slopes)]
        errors = np.abs([keys.sampled(frames) for keys in curves] - samples).max(axis=0)
        split = (np.maximum.reduceat(errors, times[:-1]) > tolerance) & (np.diff(times) > 1)
        if not split.any():
            return curves
        times = np.union1d(times, (times[:-1] + times[1:])[split] // 2)

"""The likeliest path of a keypoint, given the tracker's noise."""

from __future__ import annotations

import numpy as np

from mocap_studio.algorithms.keypoints.figure import usual
from mocap_studio.maths import Array, gaps
from mocap_studio.maths.signals import filters

_STENCIL = np.array([-1.0, 3, -3, 1])
_NOISE_ORDER, _NOISE_GAIN = 6, np.sqrt(924)
"""Sixth differences hold hardly any motion, and white noise so many times over."""
_LEAST_NOISE_CM = 0.01
_FIRST_HZ, _LOWEST_HZ = 7.0, 1.2
_PACE_SECONDS, _ROUNDS, _HEADROOM = 0.1, 4, 4.0


def noise_of(points: Array) -> Array:
    """(3): the deviation of the points (3, points, frames) on each axis, in centimetres. Depth is usually worst."""
    rough = np.abs(np.diff(points, _NOISE_ORDER))
    return np.fmax([usual(axis) / 0.6745 / _NOISE_GAIN for axis in rough], _LEAST_NOISE_CM)


def likeliest_paths(points: Array, trust: Array, noise: Array, fps: float) -> Array:
    """Smoothed as far as the noise asks, and least where a point jerks, as in a punch. Gaps are bridged.

    The jerk to expect is learnt from the smoothed path itself, in a few rounds. A point that is never seen stays NaN.
    """
    paths = np.stack([gaps.bridged(track, np.nan) for track in points.swapaxes(0, 1)], axis=1)
    variances, slowest = noise[:, None] ** 2, noise.mean() ** 2 / stiffness_at(_LOWEST_HZ, fps)
    for row in np.flatnonzero((trust > 0).sum(axis=1) > _NOISE_ORDER):
        given = paths[:, row].copy()
        path = smoothed(given, trust[row], np.full(len(trust[row]) - 3, stiffness_at(_FIRST_HZ, fps)))
        for _ in range(_ROUNDS):
            jerks = filters.gaussian(np.square(np.diff(path, 3)).mean(axis=0), _PACE_SECONDS * fps)
            stiffness = variances / (_HEADROOM * np.maximum(jerks, 0) + slowest)
            path = np.array([smoothed(given[axis], trust[row], stiffness[axis]) for axis in range(3)])
        paths[:, row] = path
    return paths


def stiffness_at(cutoff: float, fps: float) -> float:
    """That with which `smoothed` passes half of a motion at this frequency."""
    return float((2 * np.sin(np.pi * min(cutoff / fps, 0.5))) ** -6)


def smoothed(samples: Array, trust: Array, stiffness: Array) -> Array:
    """Whittaker's smoother of finite samples (..., frames), with its own cost on each of the frames - 3 jerks."""
    from scipy.linalg import solveh_banded

    frames = len(trust)
    # In a gap the path keeps loosely to the samples that bridge it, or a long one would swing far out.
    weights = np.maximum(trust, 1e-4 + 1e-12 * stiffness.max())
    bands = np.zeros((4, frames))
    for first, factor in enumerate(_STENCIL):
        for ahead, other in enumerate(_STENCIL[first:]):
            bands[ahead, first : first + frames - 3] += factor * other * stiffness
    bands[0] += weights
    pull = np.diff(np.pad(stiffness * np.diff(samples, 3), [*[(0, 0)] * (samples.ndim - 1), (3, 3)]), 3)
    return samples + solveh_banded(bands, pull.T, lower=True, check_finite=False).T

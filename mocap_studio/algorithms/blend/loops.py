"""Finding where motion comes back to itself, and making its ends meet."""

from __future__ import annotations

import numpy as np

from mocap_studio.algorithms.measure.point_clouds import Clouds, distances
from mocap_studio.maths import Array, quaternions

_ROWS = 200
_EASING, _SLOPE_REACH = 0.2, 0.03
"""Seconds."""


def lag_table(clouds: Clouds, most: int) -> Array:
    """(clouds, most + 1): the distance from each cloud to the one so many later; infinite past the last."""
    table = np.full((len(clouds), most + 1), np.inf, np.float32)
    for start in range(0, len(clouds), _ROWS):
        block = distances(clouds[start : start + _ROWS], clouds[start : start + _ROWS + most])
        rows = np.arange(len(block))[:, None]
        padded = np.pad(block, ((0, 0), (0, most)), constant_values=np.inf)
        table[start : start + _ROWS] = padded[rows, rows + np.arange(most + 1)]
    return table


def best_apart(costs: Array, count: int) -> list[tuple[int, int]]:
    """The cheapest (start, lag) cells, none of which is much the same stretch as a cheaper one."""
    costs, found = costs.copy(), list[tuple[int, int]]()
    while len(found) < count and np.isfinite(costs.min()):
        start, lag = divmod(int(costs.argmin()), costs.shape[1])
        found.append((start, lag))
        near = lag // 3
        costs[max(start - near, 0) : start + near + 1, lag - near : lag + near + 1] = np.inf
    return found


def closed(signal: Array, fps: float, velocity: bool = True) -> Array:
    """Rows (rows, frames) whose last sample equals the first, and is passed at the same speed."""
    signal = signal - np.outer(signal[:, -1] - signal[:, 0], _ramp(signal))
    return signal + _speed_mend(signal, fps) if velocity else signal


def closed_rotations(q: Array, fps: float, velocity: bool = True) -> Array:
    """The same for rotations (4, frames)."""
    gap = quaternions.log(quaternions.between(q[:, 0], q[:, -1]))
    q = quaternions.multiply(q, quaternions.exp(-np.outer(gap, _ramp(q))))
    if not velocity:
        return q
    turned = quaternions.steps(q).cumsum(axis=1)
    return quaternions.multiply(q, quaternions.exp(_speed_mend(np.pad(turned, ((0, 0), (1, 0))), fps)))


def _ramp(signal: Array) -> Array:
    """Shares a gap evenly over the lap, and leaves the difference in speed as it was."""
    return np.linspace(-0.5, 0.5, signal.shape[1])


def _speed_mend(signal: Array, fps: float) -> Array:
    """Zero at both ends and in the middle: spread over a long lap, it would bulge the pose."""
    period = signal.shape[1] - 1
    near = np.arange(min(max(round(_SLOPE_REACH * fps), 2), period) + 1)
    slope = np.linalg.pinv(np.vander(near, 3))[1]
    gap = -(signal[:, period - near] + signal[:, near]) @ slope
    reach = min(_EASING * fps, period / 2)
    shares = np.minimum(np.arange(period + 1) / reach, 1)
    bump = reach * shares * (1 - shares) ** 2
    return np.outer(gap / 2, bump + bump[::-1])

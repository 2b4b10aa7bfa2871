"""Which axes of an array are samples, frames, points and coordinates."""

from __future__ import annotations

import numpy as np

from mocap_studio.maths import Array

_MOST_PEOPLE, _FEWEST_POINTS = 8, 5


def as_samples(table: Array) -> Array | None:
    """(samples, coordinates, points, frames), with 2 or 3 coordinates, or 3 and a confidence."""
    if table.ndim == 2 and table.shape[1] in (2, 3, 4):
        table = table[None]
    elif table.ndim == 2 and table.shape[1] % 3 == 0:
        table = table.reshape(len(table), -1, 3)
    if table.ndim == 3:
        table = table[None]
    elif table.ndim == 4 and table.shape[3] <= 4 and table.shape[1] <= _MOST_PEOPLE < len(table):
        table = table.swapaxes(0, 1)
    if table.ndim != 4:
        return None
    places = [(3, 3), (3, 2), (3, 1), (4, 3), (2, 3)]
    if table.shape[3] in (2, 4) and table.shape[2] >= _FEWEST_POINTS:  # three frames are no coordinates
        places.reverse()
    if (axis := next((axis for size, axis in places if table.shape[axis] == size), None)) is None:
        return None
    table = np.moveaxis(table, axis, 1)
    return table.swapaxes(2, 3) if _step(table[0, :3], 1) <= _step(table[0, :3], 2) else table


def _step(table: Array, axis: int) -> float:
    """A path is smoother than a row of points, even where a hand goes further in a frame than its bones are long."""
    steps = np.abs(np.diff(table, 2 if min(table.shape[1:]) > 2 else 1, axis=axis))
    if not steps.size:
        return 0.0 if table.shape[3 - axis] < 200 else np.inf  # one pose, or the path of one point
    return float(steps[np.isfinite(steps)].sum() / max(np.isfinite(steps).sum(), 1))

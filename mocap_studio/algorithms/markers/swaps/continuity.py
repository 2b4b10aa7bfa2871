"""How well a point on one frame continues a point on the frame before. Step n leads from frame n to frame n + 1."""

from collections.abc import Iterator

import numpy as np

from mocap_studio.maths import Array
from mocap_studio.maths.spans import runs
from mocap_studio.maths.vectors import length

_NOISE_CM, _ACCELERATION = 0.3, 3000.0
_LEAP, _BREAK, _SWITCH = 12.0, 3.0, 2.0
"""The costs of a leap, of a trajectory's start or end, and of any change of labels."""
_PASSING_CM = 5.0
_MEMORY, _MEMORY_SECONDS = 4.0, 0.4
"""The cost of a pair's turning right round while unseen, and how soon that fades."""


def _moves(points: Array) -> Array:
    """The move of each step, with one unknown at either end."""
    return np.diff(points, prepend=np.nan, append=np.nan)


def _cost(step: Array, before: Array, after: Array, fps: float) -> Array:
    """Of a step, given the moves on its two sides, either of which may itself be a leap."""
    error = np.fmin(length(step), np.fmin(length(step - before), length(step - after)))
    return np.minimum(3 * np.log1p((error / (_NOISE_CM + _ACCELERATION / fps**2)) ** 2), _LEAP)


def _link(leaving: Array, arriving: Array, fps: float) -> Array:
    cost = _cost(arriving[..., 1:] - leaving[..., :-1], _moves(leaving)[..., :-2], _moves(arriving)[..., 2:], fps)
    return np.nan_to_num(cost) + _BREAK * (np.isnan(leaving[0, ..., :-1]) != np.isnan(arriving[0, ..., 1:]))


def switch_costs(one: Array, other: Array, fps: float) -> Array:
    """For each step, the cost of two points (3, frames) changing labels there: negative if that joins them up better.

    It is infinite where they plainly keep them.
    """
    costs = _link(one, other, fps) + _link(other, one, fps) - _link(one, one, fps) - _link(other, other, fps)
    costs[costs > _BREAK] = np.inf
    for seen, unseen in ((one, other), (other, one)):  # a leap is no better for being put down to a lost point
        alone = np.isfinite(seen[0]) & np.isnan(unseen[0])
        costs = np.where(alone[:-1] & alone[1:], np.maximum(costs, 0), costs)
    apart = one - other
    distance = length(apart)
    # A filter or a fill smears a leap into a glide, on which the two pass through each other.
    nearest = (distance[1:-1] < np.fmin(distance[:-2], _PASSING_CM)) & (distance[1:-1] <= distance[2:])
    for frame in np.flatnonzero(nearest) + 1:
        step = frame - int(distance[frame - 1] < distance[frame + 1])
        costs[step] = min(costs[step], _LEAP)
    both = np.flatnonzero(distance > 0)
    for first, last in runs(np.isnan(one[0]) & np.isnan(other[0])):
        costs[max(first - 1, 0) : last] = np.inf
        if first == 0 or last == len(costs):
            costs[min(last, len(costs) - 1)] = np.inf
        elif 0 < (place := np.searchsorted(both, first)) < len(both):
            before, after = both[place - 1], both[place]
            alike = apart[:, before] @ apart[:, after] / (distance[before] * distance[after])
            costs[last] += _MEMORY * alike * np.exp(-(after - before) / fps / _MEMORY_SECONDS)
    return costs + _SWITCH


def handovers(points: Array, fps: float) -> Iterator[tuple[int, int]]:
    """Pairs in which one point, as it leaps or appears, carries on the path that the other leaves."""
    moves, seen = _moves(points), np.isfinite(points[0])
    own = _cost(moves[..., 1:-1], moves[..., :-2], moves[..., 2:], fps)
    ends, starts = seen[:, :-1] & ~(own < _BREAK), seen[:, 1:] & ~(own < _BREAK)
    for step in np.flatnonzero(ends.any(axis=0) & starts.any(axis=0)):
        left, come = np.flatnonzero(ends[:, step])[:, None], np.flatnonzero(starts[:, step])[None]
        across = points[:, come, step + 1] - points[:, left, step]
        cost = _cost(across, moves[:, left, step], moves[:, come, step + 2], fps)
        for row, column in np.argwhere(cost < np.fmin(own[left, step], _LEAP) / 2):
            yield int(left[row, 0]), int(come[0, column])

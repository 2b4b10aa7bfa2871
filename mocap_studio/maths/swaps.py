"""Pairs of points (3, points, frames) that have each other's labels. Lengths are centimetres, and NaN is unseen."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np

from mocap_studio.maths import Array
from mocap_studio.maths.spans import Span, closed, runs
from mocap_studio.maths.vectors import length

_NEIGHBOURS, _SAMPLED_FRAMES, _FEWEST_SAMPLES = 5, 120, 10
_LEAST_SPREAD, _MOST_SPREAD, _LEAST_LEAP = 0.3, 2.0, 3.0
_MOST_COST, _MISFIT, _FIT = 25.0, 8.0, 3.0
"""Mean squared spreads."""
_HOLE_SECONDS, _BRIEFEST_SECONDS = 0.25, 0.05


class Swap(NamedTuple):
    one: int
    other: int
    span: Span


def find_swaps(points: Array, fps: float, rigid: bool, progress: Callable[[float], None]) -> list[Swap]:
    """rigid: the points keep their distances from some of the others, as markers on a body do."""
    if points.shape[1] < 2 or points.shape[2] < _FEWEST_SAMPLES:
        return []
    found = list(_by_distances(points, fps, progress)) if rigid and points.shape[1] > _NEIGHBOURS else []
    known = {swap[:2] for swap in found}
    return found + [swap for swap in _by_leaps(points) if swap[:2] not in known]


def _by_leaps(points: Array) -> Iterator[Swap]:
    """Each of two points leaps to where the other was due."""
    due = np.concatenate([points[..., :1], 2 * points[..., 1:-1] - points[..., :-2]], axis=2)
    leaps = length(points[..., 1:] - due)
    leaping = (leaps > _LEAST_LEAP) & (length(np.diff(points)) > _LEAST_LEAP)
    exchanges = defaultdict(list)
    for step in np.flatnonzero(leaping.sum(axis=0) > 1).tolist():
        rows = np.flatnonzero(leaping[:, step])
        arrived, expected = points[:, rows, step + 1], due[:, rows, step]
        lands = length(arrived[:, :, None] - expected[:, None]) < leaps[rows, step, None] / 4
        for one, other in rows[np.argwhere(np.triu(lands & lands.T))].tolist():
            exchanges[one, other].append(step + 1)
    for (one, other), frames in exchanges.items():
        for first, stop in zip(frames[::2], [*frames[1::2], points.shape[2]]):
            yield Swap(one, other, (first, stop - 1))


class _Neighbours:
    """For each point, those that it keeps the steadiest distance from."""

    def __init__(self, points: Array) -> None:
        self.points = points
        sample = points[..., np.unique(np.linspace(0, points.shape[2] - 1, _SAMPLED_FRAMES).astype(int))]
        self.known = [self._steadiest(sample, point) for point in range(points.shape[1])]

    @staticmethod
    def _steadiest(sample: Array, point: int) -> tuple[Array, Array, Array]:
        distances = np.sort(length(sample - sample[:, [point]]))
        counts, rows = np.isfinite(distances).sum(axis=1), np.arange(len(distances))
        usual = distances[rows, counts // 2]
        # A low quantile, so that a swap that lasts half the take does not pass for a loose marker.
        spread = np.maximum(3 * np.sort(np.abs(distances - usual[:, None]))[rows, counts * 2 // 5], _LEAST_SPREAD)
        fit = np.flatnonzero((counts >= _FEWEST_SAMPLES) & (spread < _MOST_SPREAD) & (rows != point))
        best = fit[np.argsort(spread[fit] + 0.015 * usual[fit])[:_NEIGHBOURS]]
        return best, usual[best, None], spread[best, None]

    def misfit(self, label: int, wearer: int, frames: Array | slice) -> Array:
        """On each frame, how badly the point `wearer` suits a label, the two being exchanged. NaN if none can tell."""
        rows, usual, spread = self.known[label]
        others = self.points[:, np.where(rows == wearer, label, rows)][..., frames]
        costs = np.minimum(((length(others - self.points[:, [wearer]][..., frames]) - usual) / spread) ** 2, _MOST_COST)
        counts = np.isfinite(costs).sum(axis=0)
        return np.nansum(costs, axis=0) / np.where(counts > 1, counts, np.nan)


def _by_distances(points: Array, fps: float, progress: Callable[[float], None]) -> Iterator[Swap]:
    """Two points are both far from their usual neighbours, and neither is once they are exchanged."""
    neighbours, briefest = _Neighbours(points), max(2, _BRIEFEST_SECONDS * fps)
    misfits = np.array([neighbours.misfit(point, point, slice(None)) for point in range(points.shape[1])])
    wrong = misfits > _MISFIT
    for one, other in combinations(np.flatnonzero(wrong.sum(axis=1) >= briefest).tolist(), 2):
        progress(one / len(wrong))
        if (wrong[one] & wrong[other]).sum() < briefest:
            continue
        frames = np.flatnonzero(wrong[one] | wrong[other])
        exchanged = np.maximum(neighbours.misfit(one, other, frames), neighbours.misfit(other, one, frames))
        better = np.zeros(points.shape[2], bool)
        better[frames] = exchanged < _FIT
        for first, last in runs(closed(better, _HOLE_SECONDS * fps)):
            if (better & wrong[one] & wrong[other])[first : last + 1].sum() >= briefest:
                yield Swap(one, other, (first, last))

"""How much later one recording of a performance starts than another, from the motion alone."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from mocap_studio.maths import Array, vectors
from mocap_studio.model.markers import marker_positions
from mocap_studio.model.pose import world_pose
from mocap_studio.model.take import Take

_MOST_POINTS, _TRIED, _NEAR = 16, 12, 0.15
_LEAST_OVERLAP = 0.3
"""Of the shorter take."""
LEAST_LIKENESS = 0.7
"""Of two recordings of one performance."""


@dataclass(frozen=True)
class Lag:
    frames: int
    """The frame of the first take on which the second starts; negative if it starts earlier."""
    likeness: float
    """1 for the same speeds throughout, and about 0 for unrelated ones."""


def lag_between(first: Take, second: Take) -> Lag | None:
    """None if they share no point. By speeds, which no new placement changes, with the leaps of faults cut off."""
    joints = [name for name in first.skeleton.names if name in second.skeleton.indices]
    markers = [name for name in first.markers if name in second.markers]
    if not (names := markers or joints):
        return None
    if min(first.frames, second.frames) < 3:
        return Lag(0, 1.0)
    names = names[:: -(-len(names) // _MOST_POINTS)]
    paths = [_paths(take, names, bool(markers), first.fps) for take in (first, second)]
    a, b = (vectors.length(np.diff(path)) for path in paths)
    if not (limit := max(np.nanquantile(np.nan_to_num(one), 0.95) for one in (a, b))) > 1e-6:
        return Lag(0, 1.0)
    a, b = (np.minimum(one, limit) for one in (a, b))
    usual = np.nansum(a, axis=1, keepdims=True) / np.maximum(np.isfinite(a).sum(axis=1, keepdims=True), 1)
    (seen_a, a), (seen_b, b) = ((np.isfinite(one) * 1.0, np.nan_to_num(one - usual)) for one in (a, b))
    energy = _correlated(a**2, seen_b) + _correlated(seen_a, b**2)
    likeness = 2 * _correlated(a, b) / np.maximum(energy, 1e-9 * energy.max() + 1e-300)
    overlap = _correlated(seen_a, seen_b)
    # Of two equally good, as in a take that repeats itself, the one that leaves out less.
    score = np.where(overlap >= _LEAST_OVERLAP * overlap.max(), likeness + 1e-3 * overlap / overlap.max(), -np.inf)
    peaks = np.flatnonzero((score >= np.roll(score, 1)) & (score >= np.roll(score, -1)) & (score > score.max() - _NEAR))
    lags = [Lag(int(one) - b.shape[1] + 1, float(likeness[one])) for one in peaks[np.argsort(-score[peaks])[:_TRIED]]]
    # One stride is much like the next, but is taken in another place.
    distances = [_distance(paths[0], paths[1], lag.frames) for lag in lags]
    return lags[int(np.argmin(distances))] if min(distances) < distances[0] / 3 else lags[0]


def _distance(first: Array, second: Array, lag: int) -> float:
    first, second = first[..., max(lag, 0) :], second[..., max(-lag, 0) :]
    shared = min(first.shape[-1], second.shape[-1])
    apart = vectors.length(first[..., :shared] - second[..., :shared])
    return float(np.median(apart[np.isfinite(apart)])) if np.isfinite(apart).any() else np.inf


def _paths(take: Take, names: list[str], of_markers: bool, fps: float) -> Array:
    """(3, points, frames at this rate), on the stage."""
    if of_markers:
        points = marker_positions(take, names=names)
    else:
        points = world_pose(take, joints=[take.skeleton.index(name) for name in names]).positions
    times = np.arange(int(take.duration * fps + 1e-6) + 1) * take.fps / fps
    rows = [np.interp(times, np.arange(take.frames), row) for row in points.reshape(-1, take.frames)]
    return take.space.to_stage(np.reshape(rows, (3, len(names), -1)))


def _correlated(a: Array, b: Array) -> Array:
    """Summed over the rows, for every lag from 1 - len(b) to len(a) - 1."""
    count = a.shape[1] + b.shape[1] - 1
    size = 1 << count.bit_length()
    return np.fft.irfft((np.fft.rfft(a, size) * np.fft.rfft(b[:, ::-1], size)).sum(axis=0), size)[:count]

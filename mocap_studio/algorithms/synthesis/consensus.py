"""Averaging out what is chance in one path's fragments, by the other matches that do nearly the same."""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from mocap_studio.algorithms.synthesis.fragment_paths import Path, joined
from mocap_studio.maths import Array
from mocap_studio.maths.signals import bands

_EDGE_HZ = 2.0
_COST_SCALE = 2.0
"""A match that costs this many times the best's cost more counts for 1/e, so an exact match counts alone."""
_SAME_GESTURE_DEGREES = 30.0
"""A match with a row this far from the path's counts for 1/e too: the mean of two gestures is neither."""


def agreed(capture: Array, path: Path, fps: float) -> Array:
    """As `joined`, but the slow motion is a weighted mean over each fragment's matches. The detail is the path's."""
    rows = joined(capture, path, fps)
    mean, options, origin = np.empty_like(rows), iter(path.options), path.runs[0].cuts[0]
    for run in path.runs:
        times = run.times
        for (first, last), (start, end) in zip(pairwise(run.cuts), pairwise(run.source_cuts)):
            found, shares = next(options), (times[first - run.cuts[0] : last - run.cuts[0] + 1] - start) / (end - start)
            frames = found.starts[:, None] + (found.ends - found.starts)[:, None] * shares
            peers = capture[:, frames.round().astype(int)]
            own = capture[:, (start + (end - start) * shares).round().astype(int)]
            gaps = ((peers - own[:, None]) ** 2).mean(axis=2).max(axis=0) / _SAME_GESTURE_DEGREES**2
            scores = found.costs / (_COST_SCALE * found.costs.min() + 1e-12) + gaps**2
            weights = np.exp(scores.min() - scores)
            mean[:, first - origin : last - origin + 1] = np.tensordot(peers, weights / weights.sum(), (1, 0))
    return rows + bands.below(mean - rows, fps, _EDGE_HZ)

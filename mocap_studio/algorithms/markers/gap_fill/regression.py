"""Learns from the take where a marker lies for each pose of its neighbours (Gaussian process regression)."""

from __future__ import annotations

import numpy as np

from mocap_studio.algorithms.markers.gap_fill.gaps import Gap
from mocap_studio.algorithms.markers.gap_fill.kriging import matern
from mocap_studio.maths import Array

LEAST_FRAMES = 20
_NEAR, _ALIKE, _SEARCHED = 110, 90, 400
"""How many frames it learns from: near the gap in time, and like it in pose, out of those searched."""
_STEP_SECONDS = 1 / 30
_STILL_CM = 0.3
"""Keeps the noise of a neighbour that never moves from being read as a pose."""
_DRIFT, _DRIFT_SECONDS, _NOISE = 0.01, 0.15, 0.003
"""The variance that pose does not explain, beside 1 for what it does: a slow part, and noise."""


class Model:
    """For one gap. Columns are those of `frames`."""

    def __init__(self, clues: Array, loose: Array, frames: Array, measured: Array, gap: Gap, fps: float) -> None:
        """clues: (3, n, columns) in moving axes; the looser, the less heeded. measured: columns to learn from."""
        from scipy.linalg import lapack

        poses = clues - clues[..., measured].mean(axis=-1, keepdims=True)
        size = np.sqrt((poses[..., measured] ** 2).sum(axis=0).mean(axis=-1))
        poses = (poses / (np.sqrt(size + _STILL_CM) * loose)[:, None]).reshape(-1, len(frames))
        self.lessons = lessons = _lessons(poses, frames, measured, gap)
        poses = poses - poses[:, lessons].mean(axis=1, keepdims=True)
        self.poses = poses / (np.sqrt((poses[:, lessons] ** 2).sum(axis=0).mean()) + 1e-6)
        self.frames, self.fps = frames, fps
        covariance = self._kernel(lessons) + _NOISE * np.eye(len(lessons))
        half = lapack.dpotri(lapack.dpotrf(covariance, lower=1)[0], lower=1)[0]
        self.precision = half + np.tril(half, -1).T

    def predicted(self, marker: Array, hole: Gap, columns: Array) -> Array:
        """The marker (3, columns), as if its samples in the hole had never been seen."""
        times = self.frames[self.lessons]
        hidden = (times >= hole.span[0]) & (times <= hole.span[1])
        taught = marker[:, self.lessons].T
        mean = taught[~hidden].mean(axis=0) if not hidden.all() else np.zeros(3)
        weights = self.precision @ (taught - mean)
        if hidden.any():  # This unlearns them exactly, without a new fit.
            rows = self.precision[hidden]
            weights -= rows.T @ np.linalg.solve(rows[:, hidden], weights[hidden])
        return np.asarray((self._kernel(columns) @ weights + mean).T)

    def _kernel(self, columns: Array) -> Array:
        asked, taught = self.poses[:, columns], self.poses[:, self.lessons]
        alike = asked.T @ taught
        unlike = np.sqrt(np.maximum((asked**2).sum(axis=0)[:, None] + (taught**2).sum(axis=0) - 2 * alike, 0))
        apart = np.abs(self.frames[columns, None] - self.frames[self.lessons]) / (_DRIFT_SECONDS * self.fps)
        return np.asarray(1 + alike + matern(unlike) + _DRIFT * matern(apart))


def candidate_frames(usable: Array, gap: Gap, fps: float) -> Array:
    """The frames that a model may choose to learn from."""
    known = np.flatnonzero(usable)
    spaced = known[:: max(1, min(round(_STEP_SECONDS * fps), len(known) // _NEAR))]
    near = spaced[np.argsort(_distance(spaced, gap), kind="stable")[:_NEAR]]
    return np.union1d(near, spaced[:: max(1, len(spaced) // _SEARCHED)])


def _lessons(poses: Array, frames: Array, measured: Array, gap: Gap) -> Array:
    by_time = measured[np.argsort(_distance(frames[measured], gap), kind="stable")]
    near, far = by_time[:_NEAR], by_time[_NEAR:]
    if len(far) > _ALIKE:
        asked = poses[:, np.searchsorted(frames, gap.wanted[:: -(-len(gap.wanted) // 10)])]
        unlike = (poses[:, far] ** 2).sum(axis=0) - 2 * asked.T @ poses[:, far]
        ranks = unlike.argsort(axis=1).argsort(axis=1).min(axis=0)
        far = far[np.argsort(ranks, kind="stable")[:_ALIKE]]
    return np.concatenate([near, far])


def _distance(frames: Array, gap: Gap) -> Array:
    return np.maximum(gap.span[0] - frames, frames - gap.span[1])

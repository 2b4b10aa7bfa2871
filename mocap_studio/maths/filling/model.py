"""Learns from the take where a marker lies for each pose of its neighbours (Gaussian process regression)."""

from __future__ import annotations

import numpy as np

from mocap_studio.maths import Array
from mocap_studio.maths.filling.holes import Hole

LEAST_FRAMES = 20
_NEAR, _ALIKE = 110, 70
"""How many frames it learns from: near the gap in time, and like it in pose."""
_STEP_SECONDS = 1 / 30
P = dict(
    lin=1.0,
    rbf=1.0,
    width=1.0,
    time=0.02,
    tau=0.15,
    noise=3e-4,
    floor=0.3,
    power=1.0,
    blend=2.0,
    models=2,
    neighbours=12,
)


class Model:
    """Columns are those of `frames`. The first hole is the gap."""

    def __init__(self, neighbours: Array, loose: Array, frames: Array, measured: Array, gap: Hole, fps: float) -> None:
        """neighbours: (3, n, columns) in the moving axes. measured: the columns that may be learnt from."""
        from scipy.linalg import lapack

        poses = neighbours - neighbours[..., measured].mean(axis=-1, keepdims=True)
        size = np.sqrt((poses[..., measured] ** 2).sum(axis=0).mean(axis=-1))
        poses = (poses / ((size + P["floor"]) ** 0.5 * loose ** P["power"])[:, None]).reshape(-1, len(frames))
        self.lessons = lessons = _lessons(poses, frames, measured, gap, fps)
        poses = poses - poses[:, lessons].mean(axis=1, keepdims=True)
        poses /= np.sqrt((poses[:, lessons] ** 2).sum(axis=0).mean()) + 1e-6
        self.poses, self.frames, self.fps = poses, frames, fps
        covariance = self._kernel(lessons) + P["noise"] * np.eye(len(lessons))
        half = lapack.dpotri(lapack.dpotrf(covariance, lower=1)[0], lower=1)[0]
        self.precision = half + np.tril(half, -1).T

    def predicted(self, marker: Array, hole: Hole, columns: Array) -> Array:
        """The marker (3, columns), as if its samples in the hole had never been seen."""
        times = self.frames[self.lessons]
        hidden = (times >= hole.span[0]) & (times <= hole.span[1])
        taught = marker[:, self.lessons].T
        mean = taught[~hidden].mean(axis=0) if not hidden.all() else np.zeros(3)
        weights = self.precision @ (taught - mean)
        if hidden.any():
            rows = self.precision[hidden]
            weights -= rows.T @ np.linalg.solve(rows[:, hidden], weights[hidden])
        return np.asarray((self._kernel(columns) @ weights + mean).T)

    def _kernel(self, columns: Array) -> Array:
        asked, taught = self.poses[:, columns], self.poses[:, self.lessons]
        alike = asked.T @ taught
        unlike = np.sqrt(np.maximum((asked**2).sum(axis=0)[:, None] + (taught**2).sum(axis=0) - 2 * alike, 0))
        unlike /= P["width"]
        apart = np.minimum(np.abs(self.frames[columns, None] - self.frames[self.lessons]) / (P["tau"] * self.fps), 30)
        return np.asarray(
            1 + P["lin"] * alike + P["rbf"] * (1 + unlike) * np.exp(-unlike) + P["time"] * (1 + apart) * np.exp(-apart)
        )


def candidate_frames(usable: Array, gap: Hole, fps: float) -> Array:
    """The frames that a model may choose to learn from."""
    known = np.flatnonzero(usable)
    spaced = known[:: max(1, min(round(_STEP_SECONDS * fps), len(known) // _NEAR))]
    near = spaced[np.argsort(_distance(spaced, gap), kind="stable")[:_NEAR]]
    return np.union1d(near, spaced[:: max(1, len(spaced) // 400)])


def _lessons(poses: Array, frames: Array, measured: Array, gap: Hole, fps: float) -> Array:
    by_time = measured[np.argsort(_distance(frames[measured], gap), kind="stable")]
    near, far = by_time[:_NEAR], by_time[_NEAR:]
    if len(far) > _ALIKE:
        asked = poses[:, np.searchsorted(frames, gap.wanted[:: -(-len(gap.wanted) // 10)])]
        unlike = (poses[:, far] ** 2).sum(axis=0) - 2 * asked.T @ poses[:, far]
        ranks = unlike.argsort(axis=1).argsort(axis=1).min(axis=0)
        far = far[np.argsort(ranks, kind="stable")[:_ALIKE]]
    return np.r_[near, far]


def _distance(frames: Array, gap: Hole) -> Array:
    return np.maximum(gap.span[0] - frames, frames - gap.span[1])

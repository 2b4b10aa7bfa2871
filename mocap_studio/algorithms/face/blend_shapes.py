"""Blend-shape weights from 0 to 1, by least squares.

Shapes are (3, markers, shapes) and offsets (3, markers, frames): centimetres from the neutral face (3, markers, 1).
A small motion of the whole head is solved with the weights, so an error of stabilization is not taken for expression.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from mocap_studio.algorithms.face.head_stabilization import mean_seen
from mocap_studio.maths import AXES, Array, gaps, vectors
from mocap_studio.maths.signals import filters, noise

_CHUNK = 256
_ROUNDS = 25
_LEAST_RIDGE = 1e-8
_LEAST_SEEN = 0.1
"""The share of a shape's squared motion that must be on visible markers for its weight to be known."""
_SIGNIFICANT = 3.5
"""Standard deviations of noise that a rise of a weight must exceed."""


class Solution(NamedTuple):
    weights: Array
    """(shapes, frames), NaN where a shape's markers were hidden."""
    residuals: Array
    """(markers, frames) centimetres, NaN where unseen."""


def held_pose(offsets: Array) -> Array:
    """(3, markers, 1): the mean of the frames on which an expression is at its fullest, without its rise and fall."""
    usual = mean_seen(offsets)
    direction = np.nan_to_num(usual) / max(np.sqrt(np.nansum(usual**2)), 1e-12)
    seen = (direction**2 * np.isfinite(offsets)).sum(axis=(0, 1))
    if (usable := seen > 0.5).sum() < 2:
        return usual
    amounts = np.nansum(direction * offsets, axis=(0, 1))[usable] / seen[usable]
    full, jitter = np.quantile(amounts, 0.9), np.median(np.abs(np.diff(amounts)))
    fullest = mean_seen(offsets[..., usable][..., amounts >= full - min(4 * jitter, 0.25 * abs(full))])
    return np.where(np.isnan(fullest), usual, fullest)


def deforming(shapes: Array, neutral: Array) -> Array:
    """(3 · markers, shapes), without what a motion of the whole head could do."""
    modes, columns = _rigid_modes(neutral), shapes.reshape(-1, shapes.shape[-1])
    return columns - modes @ (modes.T @ columns)


def solve(
    shapes: Array,
    neutral: Array,
    offsets: Array,
    sparsity: float,
    cutoff: float | None,
    progress: Callable[[float], None] = lambda share: None,
) -> Solution:
    """cutoff: in cycles a frame, or None for the one that suits each shape's noise."""
    basis, modes = deforming(shapes, neutral), _rigid_modes(neutral)
    whole, known = _completed(shapes, modes, offsets, sparsity, lambda share: progress(share / 2))
    gram, pulls = basis.T @ basis, basis.T @ whole
    sizes = gram.diagonal()
    gram = gram + np.diag(_ridge(sparsity) * sizes)
    # Smoothing comes before the bounds, which would turn noise about zero into a weight.
    free = np.linalg.solve(gram, pulls)
    rows = zip(free, pulls / sizes[:, None], known)
    smooth = np.array([_denoised(row, alone, seen, cutoff, sparsity > 0) for row, alone, seen in rows])
    pulls, weights = gram @ smooth - sparsity * sizes[:, None], np.empty_like(free)
    for start in range(0, weights.shape[1], _CHUNK):
        progress(0.5 + start / weights.shape[1] / 2)
        chunk = pulls[:, start : start + _CHUNK].T
        weights[:, start : start + _CHUNK] = bounded(np.broadcast_to(gram, (len(chunk), *gram.shape)), chunk).T
    left = whole - modes @ (modes.T @ whole) - basis @ weights
    residuals = np.where(np.isfinite(offsets[0]), vectors.length(left.reshape(offsets.shape)), np.nan)
    return Solution(np.where(known, weights, np.nan), residuals)


def bounded(grams: Array, pulls: Array, unbounded: int = 0) -> Array:
    """For each frame, the w from 0 to 1 that minimises w·G·w / 2 - pull·w. The last `unbounded` have no limits.

    grams: (frames, n, n); pulls: (frames, n). All frames guess together which limits hold until the guess stays,
    which proves it right. The few that go round in circles are left to scipy, which is far slower.
    """
    size = pulls.shape[1]
    limited = np.arange(size) < size - unbounded
    low, high = np.where(limited, 0.0, -np.inf), np.where(limited, 1.0, np.inf)
    found, sides, waiting = np.zeros(pulls.shape), np.zeros(pulls.shape, int), np.arange(len(pulls))
    for _ in range(_ROUNDS):
        gram, pull, side = grams[waiting], pulls[waiting], sides[waiting]
        system = np.where(side[..., None] == 0, gram, np.eye(size))
        found[waiting] = weights = np.linalg.solve(system, np.where(side == 0, pull, side > 0)[..., None])[..., 0]
        wish = weights + (pull - (gram @ weights[..., None])[..., 0]) / np.einsum("fii->fi", gram)
        sides[waiting] = (wish > high + 1e-10) * 1 - (wish < low - 1e-10)
        if not len(waiting := waiting[(sides[waiting] != side).any(axis=1)]):
            break
    for frame in waiting:
        from scipy.optimize import lsq_linear

        root = np.linalg.cholesky(grams[frame])
        found[frame] = lsq_linear(root.T, np.linalg.solve(root, pulls[frame]), (low, high), "bvls").x
    return found.clip(low, high)


def _ridge(sparsity: float) -> float:
    return _LEAST_RIDGE + sparsity / 10


def _rigid_modes(neutral: Array) -> Array:
    """(3 · markers, 6), orthonormal."""
    arms = neutral[..., 0] - neutral[..., 0].mean(axis=1, keepdims=True)
    shifts = [np.broadcast_to(axis[:, None], arms.shape) for axis in AXES]
    return np.linalg.qr(np.array([*shifts, *(vectors.cross(shift, arms) for shift in shifts)]).reshape(6, -1).T)[0]


def _completed(
    shapes: Array, modes: Array, offsets: Array, sparsity: float, progress: Callable[[float], None]
) -> tuple[Array, Array]:
    """The offsets (3 · markers, frames) with hidden markers put where the others imply; and which weights are known."""
    seen, count = np.isfinite(offsets[0]), shapes.shape[-1]
    energy = (shapes**2).sum(axis=0)
    known = (energy.T @ seen >= _LEAST_SEEN * energy.sum(axis=0)[:, None]) & (seen.sum(axis=0) >= 3)
    whole = np.nan_to_num(offsets).reshape(-1, offsets.shape[-1])
    columns = np.concatenate([shapes.reshape(-1, count), modes], axis=1)
    by_marker = columns.reshape(3, len(seen), -1)
    shares = np.einsum("ami,amj->mij", by_marker, by_marker)
    sizes, is_shape = (columns**2).sum(axis=0), np.arange(columns.shape[1]) < count
    ridge = np.diag(np.where(is_shape, _ridge(sparsity), _LEAST_RIDGE) * sizes)
    gappy = np.flatnonzero(~seen.all(axis=0))
    for start in range(0, len(gappy), _CHUNK):
        progress(start / len(gappy))
        frames = gappy[start : start + _CHUNK]
        grams = np.tensordot(seen[:, frames].T * 1.0, shares, 1)
        pulls = whole[:, frames].T @ columns - sparsity * is_shape * np.einsum("fii->fi", grams)
        implied = columns @ bounded(grams + ridge, pulls, modes.shape[1]).T
        whole[:, frames] = np.where(np.tile(seen[:, frames], (3, 1)), whole[:, frames], implied)
    return whole, known


def _denoised(weight: Array, alone: Array, known: Array, cutoff: float | None, gated: bool) -> Array:
    """alone: the weight if there were no other shape. Noise is judged on it, since a near twin magnifies the other's.

    gated: rises and dips that noise explains become zero.
    """
    if known.sum() < noise.LEAST_FRAMES:
        return weight
    level = noise.level(noise.roughness(alone[None, known]))
    cutoff = cutoff or noise.best_cutoff(noise.errors(alone[None, known], level))
    if cutoff >= noise.CUTOFFS[-1]:
        return weight
    smooth = filters.butterworth(gaps.bridged(np.where(known, weight, np.nan)), 1, cutoff)
    if gated:
        lobes = np.r_[0, np.cumsum(np.diff(smooth > 0))]
        smooth *= (np.abs(np.bincount(lobes, smooth)) >= _SIGNIFICANT * level * np.sqrt(np.bincount(lobes)))[lobes]
    return np.where(known, smooth, weight)

"""The rigid motion that lays one set of points on another (Kabsch)."""

from __future__ import annotations

import numpy as np

from mocap_studio.maths import Array

LEAST_WIDTH = 0.5
"""Centimetres: points nearer than this to one line, as an RMS, cannot tell a turn about it."""


def fit(shape: Array, points: Array, weights: Array | float = 1.0) -> tuple[Array, Array]:
    """Matrices (3, 3, frames) and shifts (3, frames) that take `shape` (3, n, 1 or frames) to `points` (3, n, frames).

    In centimetres. NaN points are left out. The result is NaN on frames where those left lie on one line.
    """
    usable = np.isfinite(points).all(axis=0) & np.isfinite(shape).all(axis=0)
    weights = np.where(usable, weights, 0.0)
    weights = weights / np.maximum(weights.sum(axis=0), 1e-300)
    shape, points = np.where(usable, shape, 0.0), np.where(usable, points, 0.0)
    origin, centre = (shape * weights).sum(axis=1), (points * weights).sum(axis=1)
    spread = np.einsum("anf,bnf->fab", (points - centre[:, None]) * weights, shape - origin[:, None])
    left, sizes, right = np.linalg.svd(spread)
    left[..., 2] *= np.sign(np.linalg.det(left @ right))[:, None]
    turns = np.moveaxis(left @ right, 0, -1)
    turns[..., sizes[:, 1:].sum(axis=1) < LEAST_WIDTH**2] = np.nan
    return turns, centre - np.einsum("abf,bf->af", turns, origin)


def carried(turns: Array, shifts: Array, shape: Array) -> Array:
    """Points (3, n, 1 or frames) moved by the result of `fit`."""
    return turns[:, 0, None] * shape[0] + turns[:, 1, None] * shape[1] + turns[:, 2, None] * shape[2] + shifts[:, None]


def held(turns: Array, shifts: Array, points: Array) -> Array:
    """The inverse of `carried`: points (3, n, frames) as the moving body sees them."""
    return np.einsum("abf,anf->bnf", turns, points - shifts[:, None])

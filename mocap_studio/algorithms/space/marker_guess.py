"""The up axis and the unit of a cloud of markers, for files that do not state them."""

from __future__ import annotations

import numpy as np

from mocap_studio.maths import Array, vectors
from mocap_studio.model.space import CM_PER_UNIT, Space, UpAxis

_AXES: tuple[UpAxis, ...] = ("x", "y", "z")
_SAMPLED_FRAMES = 200
_AT_ORIGIN = 1e-5
_HABIT = 0.7
_FLOOR_CM = 15.0
"""How far from the floor the lowest marker of a foot may be."""
_SEAT_CM = 50.0
"""How high the lowest marker may be, of someone who sits and has none on the feet."""
_LEAST_BODY_CM = 60.0
"""A smaller cloud is a prop, a hand or a face, whose shape says little of what is up."""
_STRAY_CM, _SMALLEST_CLUSTER = 50.0, 3
_STRAY_FRAMES, _STRAY_NEIGHBOURS = 8, 128
_MOST_STRAYS = 0.2
"""Where a larger share of the markers stands alone, the set is just sparse."""


def guess_marker_space(positions: Array, cm_per_unit: float | None = None, usual_up: UpAxis = "y") -> Space:
    """positions: (3, markers, frames), NaN in gaps. `usual_up` wins unless the cloud speaks against it."""
    points = _well_seen_frames(positions)
    if not points.size:
        return Space(usual_up, cm_per_unit or CM_PER_UNIT["mm"], guessed=True)
    with np.errstate(all="ignore"):
        unit = cm_per_unit or _unit(*_bounds(points))
        return Space(_up_axis(*_bounds(_without_strays(points * unit)), usual_up), unit, guessed=True)


def _bounds(points: Array) -> tuple[Array, Array]:
    seen = points[:, :, np.isfinite(points[0]).any(axis=0)]
    return np.nanmin(seen, axis=1), np.nanmax(seen, axis=1)


def _without_strays(points: Array) -> Array:
    """In cm. A reflection far from the body would pass for its lowest or highest point."""
    few = points[:, :, :: 1 + points.shape[2] // _STRAY_FRAMES]
    others = few[:, :: 1 + few.shape[1] // _STRAY_NEIGHBOURS]
    near = (vectors.length(few[:, :, None] - others[:, None]) < _STRAY_CM).sum(axis=1)
    alone = ((near < _SMALLEST_CLUSTER) & np.isfinite(few[0])).sum(axis=1) > np.isfinite(few[0]).sum(axis=1) / 2
    return points[:, ~alone] if alone.sum() <= _MOST_STRAYS * np.isfinite(few[0]).any(axis=1).sum() else points


def _well_seen_frames(positions: Array) -> Array:
    points = positions[:, :, :: max(1, positions.shape[2] // _SAMPLED_FRAMES)]
    parked = (np.abs(points) < _AT_ORIGIN).all(axis=(0, 2), keepdims=True)  # a world segment would pass for a floor
    seen = (np.isfinite(points) & ~parked).all(axis=0)
    counts = seen.sum(axis=0)
    return np.where(seen, points, np.nan)[:, :, counts >= max(1, 0.7 * counts.max(initial=0))]


def _unit(low: Array, high: Array) -> float:
    """Bodies are a metre or two across, and small things are held about as far above the floor."""
    size = float(np.median(vectors.length(high - low)))
    reach = max(size, min(float(np.median(vectors.length(high + low))) / 2, 10 * size or np.inf))
    return CM_PER_UNIT["m" if reach < 20 else "cm" if reach < 700 else "mm"]


def _up_axis(low: Array, high: Array, usual: UpAxis) -> UpAxis:
    """From each frame's bounds (3, frames) in cm: bodies stand on a floor near zero, keep to it, and are tall."""
    extent = np.median(high - low, axis=1)
    bottom = np.quantile(low, 0.2, axis=1)
    score = _HABIT * (np.array(_AXES) == usual) - 0.3 * (np.array(_AXES) == "x")
    score -= np.median(high, axis=1) < -_FLOOR_CM
    if extent.max() > _LEAST_BODY_CM:
        wander = np.quantile(low, 0.7, axis=1) - bottom + 3
        on_floor = np.exp(-((bottom / _FLOOR_CM) ** 2))
        if ((bottom < -_FLOOR_CM / 2) & (np.median(high, axis=1) > 0)).sum() == 2:  # it is right over the origin
            on_floor[(bottom > 0) & (bottom < _SEAT_CM)] = 1
        score += 1.5 * on_floor + 1.5 * extent / extent.max() + 1 - wander / wander.max()
    return _AXES[int(np.argmax(np.nan_to_num(score)))]

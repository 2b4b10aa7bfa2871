"""The head's motion, from the markers (3, markers, frames) of a face. In centimetres, with NaN where unseen."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from mocap_studio.maths import Array, gaps, rigid, vectors

_MOMENTS, _LONGEST_MOMENT = 300, 8
"""Distances are compared at this many moments, each the mean of a few frames, so that noise hides no slight motion."""
_LEAST_PLAY = 0.01
"""Centimetres: markers whose distance varies by less are rigid, however clean the take is."""
_LEAST_WIDTH = 1.0
_NOISE_FLOOR = 0.05


class HeadMotion(NamedTuple):
    turns: Array
    shifts: Array
    """As `rigid.fit` gives them: from the neutral face to each frame, or NaN."""
    neutral: Array
    """(3, markers, 1)."""
    borrowed: Array
    """A mask of the frames on which the skull was hidden, and the rest of the face stood in."""


def mean_seen(values: Array) -> Array:
    """Over the last axis, which stays; NaN where all are."""
    counts = np.isfinite(values).sum(axis=-1, keepdims=True)
    return np.nansum(values, axis=-1, keepdims=True) / np.where(counts, counts, np.nan)


def wander(points: Array) -> Array:
    """For each marker, its RMS distance from its own mean place."""
    return np.sqrt(mean_seen(vectors.length(points - mean_seen(points)) ** 2))[:, 0]


def steady_markers(points: Array) -> list[int]:
    """The widest group that keeps its distances; a jaw is rigid too, but narrower. Empty if there is no group."""
    length = int(np.clip(points.shape[-1] // 60, 1, _LONGEST_MOMENT))
    starts = np.unique(np.linspace(0, points.shape[-1] // length - 1, _MOMENTS).astype(int)) * length
    points = points[..., (starts[:, None] + np.arange(length)).ravel()]
    seen = np.isfinite(points[0])
    distances = (vectors.length(points - points[:, row, None]) for row in range(len(seen)))
    play = np.array([wander(mean_seen(row.reshape(1, len(seen), -1, length))[..., 0]) for row in distances])
    play[2 * (seen * 1.0) @ seen.T < seen.sum(axis=1).max()] = np.inf
    np.fill_diagonal(play, np.inf)
    if len(known := np.sort(play[np.isfinite(play)])) < 6:
        return []
    layout = points[..., seen.sum(axis=0).argmax()]
    chance = 1 + 4 / np.sqrt(len(starts))
    tolerance = max(1.15 * chance * known[5], _LEAST_PLAY)
    seeds = np.flatnonzero(np.isfinite(play).any(axis=1))
    while True:
        groups = [_grown(int(seed), play, tolerance) for seed in seeds]
        widest = max(groups, key=lambda group: _breadth(layout[:, group]))
        if _breadth(layout[:, widest]) >= len(widest) * _LEAST_WIDTH**2:
            return sorted(widest)
        if tolerance > known[-1]:
            return []
        tolerance *= 1.3


def _grown(seed: int, play: Array, tolerance: float) -> list[int]:
    group, worst = [seed], play[seed]
    while worst.min() <= tolerance:
        group.append(int(worst.argmin()))
        worst = np.maximum(worst, play[group[-1]])
    return group


def _breadth(places: Array) -> float:
    """The sum of the squared distances from the line that fits best."""
    places = places[:, np.isfinite(places[0])]
    if places.shape[1] < 3:
        return 0.0
    return float((np.linalg.svd(places - places.mean(axis=1, keepdims=True), compute_uv=False)[1:] ** 2).sum())


def head_motion(points: Array, skull: list[int], neutral: Array) -> HeadMotion:
    """neutral: (3, markers, 1), where the head is to be held."""
    turns, shifts = rigid.fit(neutral[:, skull], points[:, skull])
    if not np.isfinite(shifts).any():
        return HeadMotion(turns, shifts, neutral, np.zeros(points.shape[-1], bool))
    # The mean of all frames has less noise than the neutral one, and has the markers that were hidden there.
    turns, shifts = rigid.fit(mean_seen(rigid.held(turns, shifts, points[:, skull])), points[:, skull])
    still, hidden = rigid.held(turns, shifts, points), np.isnan(shifts[0])
    if hidden.any():
        expected = np.stack([gaps.bridged(still[:, row], np.nan)[:, hidden] for row in range(still.shape[1])], axis=1)
        trust = np.nan_to_num(1 / np.maximum(wander(still), _NOISE_FLOOR) ** 2)[:, None]
        turns[..., hidden], shifts[:, hidden] = rigid.fit(expected, points[..., hidden], trust)
    return HeadMotion(turns, shifts, neutral, hidden & np.isfinite(shifts[0]))


def head_motion_from(points: Array, skull: list[int], frames: slice) -> HeadMotion:
    """With the face on these frames as the neutral. A marker that is hidden on them gets its usual place."""
    chosen = points[..., frames]
    first = head_motion(points, skull, chosen[..., np.isfinite(chosen[0, skull]).sum(axis=0).argmax(), None])
    still = rigid.held(first.turns, first.shifts, points)
    neutral = mean_seen(still[..., frames])
    for row in np.flatnonzero(np.isnan(neutral[0, :, 0]) & np.isfinite(still[0]).any(axis=1)):
        neutral[:, row, 0] = np.nanmedian(still[:, row], axis=-1)
    return first._replace(neutral=neutral)

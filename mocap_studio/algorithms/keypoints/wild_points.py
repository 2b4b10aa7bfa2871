"""Keypoints that a tracker put far from the body's joint."""

from __future__ import annotations

from collections import defaultdict

import numpy as np

from mocap_studio.algorithms.keypoints.figure import LIMB_BONES, Figure, usual
from mocap_studio.algorithms.keypoints.layouts import SIDES
from mocap_studio.algorithms.keypoints.paths import noise_of, smoothed, stiffness_at
from mocap_studio.maths import Array, gaps, vectors
from mocap_studio.maths.signals import filters

_PATH_HZ, _ROUNDS, _FEWEST_FRAMES = 5.0, 4, 8
_LEAST_CM, _DEVIATIONS = 5.0, 5.0
_AROUND_SECONDS, _TIMES_AROUND = 0.3, 4.0
_STRETCH, _LEAST_STRETCH_CM, _LENGTH_DEVIATIONS = 0.3, 8.0, 5.0
_FOOT = ("heel", "ball", "toe", "big-toe", "small-toe")
_BONES = (
    *LIMB_BONES,
    *((f"left-{role}", f"right-{role}") for role in ("hip", "shoulder")),
    *((f"{side}-ankle", f"{side}-{role}") for side in SIDES for role in _FOOT),
)


def wild_samples(figure: Figure) -> Array:
    """A mask (points, frames) of the measured samples that leap off their path, or that no bone could reach."""
    if figure.points.shape[2] < _FEWEST_FRAMES or not figure.size > 0:
        return np.zeros(figure.filled.shape, bool)
    points, noise = figure.measured / figure.size, noise_of(figure.measured) / figure.size
    leaping = np.array([_leaps(track, noise, figure.fps) for track in points.swapaxes(0, 1)])
    return leaping | _out_of_reach(figure, np.where(leaping, np.nan, points))


def _leaps(track: Array, noise: Array, fps: float) -> Array:
    """A brisk motion leaves the smooth path too, but then so do the samples around it."""
    seen = np.isfinite(track[0])
    if seen.sum() < _FEWEST_FRAMES:
        return np.zeros(len(seen), bool)
    track, stiffness = gaps.bridged(track), np.full(len(seen) - 3, stiffness_at(min(_PATH_HZ, fps / 5), fps))
    limits, trust = np.maximum(_DEVIATIONS * noise, _LEAST_CM)[:, None], seen * 1.0
    for _ in range(_ROUNDS):
        off = vectors.length((track - smoothed(track, trust, stiffness)) / limits)
        trust = seen / (1 + (1.5 * off) ** 4)
    around = filters.median(off, max(_AROUND_SECONDS * fps, 9))
    return seen & (off > np.maximum(1, _TIMES_AROUND * around))


def _out_of_reach(figure: Figure, points: Array) -> Array:
    """A point is to blame if two of its bones are off; one with a single bone, unless its neighbour is."""
    bones: dict[int, list[tuple[int, Array]]] = defaultdict(list)
    for ends in (rows for pair in _BONES if len(rows := figure.rows(pair)) == 2):
        lengths = vectors.length(points[:, ends[0]] - points[:, ends[1]])
        off = np.abs(lengths - usual(lengths))
        wrong = off > max(_STRETCH * usual(lengths), _LEAST_STRETCH_CM, _LENGTH_DEVIATIONS * usual(off) / 0.6745)
        for own, other in (ends, ends[::-1]):
            bones[own].append((other, wrong))
    wild = np.zeros(points.shape[1:], bool)
    for row in sorted(bones, key=lambda row: -len(bones[row])):
        wild[row] = sum(wrong & ~wild[other] for other, wrong in bones[row]) >= min(len(bones[row]), 2)
    return wild

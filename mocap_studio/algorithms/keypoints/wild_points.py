"""Keypoints that a tracker put far from the body's joint."""

from __future__ import annotations

from collections import defaultdict

import numpy as np

from mocap_studio.algorithms.keypoints.figure import LIMB_BONES, Figure, usual
from mocap_studio.algorithms.keypoints.layouts import SIDES
from mocap_studio.algorithms.keypoints.paths import noise_of, smoothed, stiffness_at
from mocap_studio.maths import Array, gaps, vectors
from mocap_studio.maths.signals import filters
from mocap_studio.maths.spans import widened

_PATH_HZ, _ROUNDS, _FEWEST_FRAMES = 5.0, 4, 8
_LEAST_CM, _DEVIATIONS = 5.0, 5.0
_BURST_SECONDS, _AROUND_SECONDS, _TIMES_AROUND = 0.15, 0.3, 4.0
_SHARED = 0.35
"""How much of a leap the point at the other end of a bone must make too, for it to be the limb's own motion."""
_KEPT_DEVIATIONS, _KEPT_CM = 2.5, 1.5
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
    limits = np.maximum(_DEVIATIONS * noise, _LEAST_CM)[:, None]
    found = [_leaps(track, limits, figure.fps) for track in points.swapaxes(0, 1)]
    paths, leaping = np.stack([path for path, _ in found], axis=1), np.array([mask for _, mask in found])
    bones = [rows for pair in _BONES if len(rows := figure.rows(pair)) == 2]
    leaping &= ~_borne_out(bones, points, paths) & ~_beside_fills(bones, figure)
    return leaping | _out_of_reach(bones, np.where(leaping, np.nan, points))


def _leaps(track: Array, limits: Array, fps: float) -> tuple[Array, Array]:
    """A robust smooth path, and a mask of the samples far from it. In brisk motion, those around are far too."""
    seen = np.isfinite(track[0])
    if seen.sum() < _FEWEST_FRAMES:
        return track, np.zeros(len(seen), bool)
    stiffness, path = np.full(len(seen) - 3, stiffness_at(min(_PATH_HZ, fps / 5), fps)), track.copy()
    # A smoother would follow a wild sample beside a gap, so the first guess is a median.
    path[:, seen] = filters.median(track[:, seen], max(_BURST_SECONDS * fps, 5))
    for _ in range(_ROUNDS):
        trust = np.nan_to_num(1 / (1 + (1.5 * vectors.length((track - path) / limits)) ** 4))
        path = smoothed(gaps.bridged(track), trust, stiffness)
    off, leaping = vectors.length((track - path) / limits)[seen], seen.copy()
    leaping[seen] = off > np.maximum(1, _TIMES_AROUND * filters.median(off, max(_AROUND_SECONDS * fps, 9)))
    return path, leaping


def _borne_out(bones: list[list[int]], points: Array, paths: Array) -> Array:
    """A mask of the samples that their bones speak for, as at the snap of a kick. They keep the lengths better than
    the smooth path would, and each bone that keeps its length, and each neighbour that leaps too, is a witness."""
    (gain, witnesses), leaps = np.zeros((2, *points.shape[1:])), vectors.length(points - paths)
    for ends in bones:
        lengths = vectors.length(points[:, ends[0]] - points[:, ends[1]])
        off = np.abs(lengths - usual(lengths))
        kept = off < max(_KEPT_DEVIATIONS * usual(off) / 0.6745, _KEPT_CM)
        for own, other in (ends, ends[::-1]):
            gain[own] += np.nan_to_num(np.abs(vectors.length(paths[:, own] - points[:, other]) - usual(lengths)) - off)
            witnesses[own] += kept * (1 + (leaps[other] > _SHARED * leaps[own]))
    return (gain > 0) & (witnesses >= 2)


def _beside_fills(bones: list[list[int]], figure: Figure) -> Array:
    """A sample whose neighbours were rebuilt has lost its witnesses. Else each repair would eat further into a kick."""
    near = np.array([widened(row, max(2, round(_BURST_SECONDS * figure.fps / 2))) for row in figure.filled])
    for a, b in bones:
        near[[a, b]] |= figure.filled[[b, a]]
    return near


def _out_of_reach(bones: list[list[int]], points: Array) -> Array:
    """A point is to blame if all its bones are off, and no neighbour with more bones is."""
    ties: dict[int, list[tuple[int, Array]]] = defaultdict(list)
    for ends in bones:
        lengths = vectors.length(points[:, ends[0]] - points[:, ends[1]])
        off = np.abs(lengths - usual(lengths))
        wrong = off > max(_STRETCH * usual(lengths), _LEAST_STRETCH_CM, _LENGTH_DEVIATIONS * usual(off) / 0.6745)
        for own, other in (ends, ends[::-1]):
            ties[own].append((other, wrong))
    wild = np.zeros(points.shape[1:], bool)
    for row in sorted(ties, key=lambda row: -len(ties[row])):
        wild[row] = np.all([wrong & ~wild[other] for other, wrong in ties[row]], axis=0)
    return wild

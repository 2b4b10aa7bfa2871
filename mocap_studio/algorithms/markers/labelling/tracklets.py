"""Cuts trajectories wherever they may have passed from one marker to another: a break is cheaper than a swap."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from mocap_studio.maths import Array, vectors
from mocap_studio.maths.spans import runs

_NEAR_CM = 3.0
_APPROACH_SECONDS = 0.1


@dataclass(frozen=True, eq=False)
class Tracklet:
    """An unbroken stretch of one trajectory."""

    track: int
    start: int
    points: Array
    """(3, frames)."""

    @property
    def stop(self) -> int:
        return self.start + int(self.points.shape[1])

    @property
    def frames(self) -> slice:
        return slice(self.start, self.stop)

    def cut(self, places: Iterable[int]) -> list[Tracklet]:
        """places: counted from its own start."""
        edges = sorted({0, *places, self.points.shape[1]})
        return [Tracklet(self.track, self.start + a, self.points[:, a:b]) for a, b in pairwise(edges)]


def _jumps(points: Array, fps: float) -> list[int]:
    """The samples that are reached by a step unlike those around it."""
    if points.shape[1] < 3:
        return []
    steps = np.diff(points)
    around = np.lib.stride_tricks.sliding_window_view(np.pad(steps, ((0, 0), (2, 2)), "reflect"), 5, axis=1)
    usual = np.median(around, axis=2)
    odd = vectors.length(steps - usual) > 1 + 3000 / fps**2 + 0.3 * vectors.length(usual)
    return list(np.flatnonzero(odd) + 1)


def _near_passes(pieces: list[Tracklet], fps: float) -> list[set[int]]:
    """For each piece, the places where another comes close and leaves again."""
    from scipy.spatial import KDTree

    owners = np.concatenate([np.full(piece.points.shape[1], number) for number, piece in enumerate(pieces)])
    apart = [np.vstack([piece.points, np.arange(piece.start, piece.stop) * 2 * _NEAR_CM]) for piece in pieces]
    pairs = KDTree(np.hstack(apart).T, balanced_tree=False).query_pairs(_NEAR_CM, output_type="ndarray")
    cuts, reach = [set[int]() for _ in pieces], max(1, round(_APPROACH_SECONDS * fps))
    for pair in np.unique(owners[pairs], axis=0):
        start, stop = max(pieces[n].start for n in pair), min(pieces[n].stop for n in pair)
        a, b = (pieces[n].points[:, start - pieces[n].start : stop - pieces[n].start] for n in pair)
        distances = vectors.length(a - b)
        for first, last in runs(distances < _NEAR_CM):
            closest = first + int(distances[first : last + 1].argmin())
            if distances[max(0, first - reach) : last + reach + 1].max() > 2 * distances[closest] + 1:
                for number in pair:
                    cuts[number] |= {start + closest + step - pieces[number].start for step in (0, 1)}
    return cuts


def pieces_of(tracks: Iterable[Array], fps: float) -> list[Tracklet]:
    """tracks: each (3, frames), with NaN in gaps."""
    pieces: list[Tracklet] = []
    for number, track in enumerate(tracks):
        for start, end in runs(np.isfinite(track[0])):
            whole = Tracklet(number, start, track[:, start : end + 1].copy())
            pieces += whole.cut(_jumps(whole.points, fps))
    return [
        part for piece, cuts in zip(pieces, _near_passes(pieces, fps) if pieces else ()) for part in piece.cut(cuts)
    ]

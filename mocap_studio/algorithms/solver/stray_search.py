"""Finds where a point has left its place among its neighbours, even if that is on most frames."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mocap_studio.maths import Array
from mocap_studio.maths.spans import Span, closed, runs
from mocap_studio.maths.vectors import length

_ASTRAY_CM = 5.0
"""By how much a distance must be wrong, beyond what the body allows."""
_SKIN_CM, _PLACING_CM = 1.5, 4.0
_BRIEFEST, _FLICKER, _PROBE = 0.5, 0.25, 0.1
"""Seconds."""
_SAMPLED_FRAMES = 150


@dataclass(frozen=True, eq=False)
class Ties:
    """What is known of the distances between points before any is seen: tables (points, points) in centimetres."""

    play: Array
    """How much a distance changes as the body moves. NaN where it tells nothing."""
    nominal: Array
    """Roughly what it is. NaN where that is not known."""


class Stray(NamedTuple):
    point: int
    spans: list[Span]
    witnesses: Array
    usual: Array
    """The point's distance from each witness when it is in its place."""

    def wrong(self, points: Array, ties: Ties) -> Array:
        """A mask of the frames on which two witnesses say that the point is far from its place."""
        off = np.abs(length(points[:, self.witnesses] - points[:, [self.point]]) - self.usual[:, None])
        return _second_most(off - ties.play[self.point, self.witnesses, None]) > _ASTRAY_CM


def find_strays(points: Array, ties: Ties, fps: float) -> list[Stray]:
    """points: (3, points, frames) in centimetres, NaN in gaps.

    A stray also spoils its neighbours' distances, so the worst is found first, and is no witness while it is away.
    """
    suspects, found = _suspects(points[..., :: max(round(_PROBE * fps), 1)], ties), list[Stray]()
    points = points.copy() if suspects else points
    while cases := [case for point in suspects if (case := _case(points, point, ties, fps))]:
        stray = max(cases, key=lambda case: case[0])[1]
        for first, last in stray.spans:
            points[:, stray.point, first : last + 1] = np.nan
        found.append(stray)
        suspects = [other.point for _, other in cases if other is not stray]
    return found


def _second_most(table: Array) -> Array:
    """Over the first axis. One wrong distance does not say which of its ends is at fault."""
    return np.sort(np.nan_to_num(table, nan=-np.inf), axis=0)[-2]


def _suspects(points: Array, ties: Ties) -> list[int]:
    suspects = []
    for point, play in enumerate(ties.play):
        if len(witnesses := np.flatnonzero(np.isfinite(play))) > 1:
            apart = length(points[:, witnesses] - points[:, [point]])
            if _second_most(np.fmax.reduce(apart, 1) - np.fmin.reduce(apart, 1) - play[witnesses]) > _ASTRAY_CM:
                suspects.append(point)
    return suspects


def _case(points: Array, point: int, ties: Ties, fps: float) -> tuple[float, Stray] | None:
    """With the weight of the evidence."""
    witnesses = np.flatnonzero(np.isfinite(ties.play[point]))
    apart, play = length(points[:, witnesses] - points[:, [point]]), ties.play[point, witnesses, None]
    if (home := _home(apart, play, ties.nominal[point, witnesses, None])).sum() < _BRIEFEST * fps:
        return None
    usual = _median(apart[:, home])
    off = np.abs(apart - usual[:, None])
    stray = Stray(point, [], witnesses, usual)
    wrong = stray.wrong(points, ties)
    # It left before it was far: a stretch reaches out to where the distances are as steady as at home.
    away = _second_most(off - np.maximum(4 * _median(off[:, home]), _SKIN_CM)[:, None]) > 0
    stretches = runs(closed(away | wrong, _FLICKER * fps))
    spans = [(first, last) for first, last in stretches if wrong[first : last + 1].sum() >= _BRIEFEST * fps]
    weight = float(np.nansum(np.maximum(off - play - _SKIN_CM, 0)[:, wrong]))
    return (weight, stray._replace(spans=spans)) if spans else None


def _home(apart: Array, play: Array, nominal: Array) -> Array:
    """A mask of the frames on which a point is in its place: the most that agree on distances that suit the body.

    A median would take the wrong place for the right one, once the point is away for half of the take.
    """
    known = np.isfinite(apart).sum(axis=0)
    shown = known >= max(2, np.median(known[known > 0]) if known.any() else 0)
    if not len(frames := np.flatnonzero(shown)):
        return shown
    sample, give = apart[:, frames[:: len(frames) // _SAMPLED_FRAMES + 1]], _SKIN_CM + play / 2
    unlike = np.fmax.reduce(np.abs(sample[:, :, None] - sample[:, None]) / give[..., None])
    unsuited = np.maximum(_second_most(np.abs(sample - nominal) - play) / _PLACING_CM - 1, 0)
    best = (np.fmin(unlike, 1).mean(axis=1) + unsuited).argmin()
    return shown & (np.fmax.reduce(np.abs(apart - sample[:, [best]]) / give) < 1)


def _median(table: Array) -> Array:
    return np.ma.median(np.ma.masked_invalid(table), axis=1).filled(np.nan)

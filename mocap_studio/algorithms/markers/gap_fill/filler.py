"""Fills a gap with the blend of methods that does best on measured stretches near it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mocap_studio.algorithms.markers.gap_fill import regression
from mocap_studio.algorithms.markers.gap_fill.blending import blend_guesses
from mocap_studio.algorithms.markers.gap_fill.donors import looseness
from mocap_studio.algorithms.markers.gap_fill.gaps import Gap, length, real_hole, trial_holes
from mocap_studio.algorithms.markers.gap_fill.methods import MarkerCloud, Method, learnt_guesses, plain_guesses
from mocap_studio.maths import Array, gaps
from mocap_studio.maths.spans import Span, runs

_NEIGHBOURS = 12
_LENDERS, _LENT_CM, _LENT_SHARE = 4, 1.0, 0.7
"""The best few donors serve even if hidden for a share of the gap, if their own gap can be filled this well."""
_GOOD_ENOUGH_CM = 0.05
"""With so small an error, no time is spent on a model."""
_JOLT_SECONDS = 0.025
_REACH = 4
"""Tests say nothing of a gap more than this many times as long as all that was seen of the marker."""


@dataclass(frozen=True, eq=False)
class Fill:
    positions: Array
    """(3, frames of the gap)"""
    error: float
    """The mean distance from the truth to expect, in centimetres; infinite if nothing could be tested."""
    methods: tuple[Method, ...]
    """Those with a real share in it, the largest first."""
    donors: tuple[int, ...]
    """The markers that carried it most."""


class _Donors(NamedTuple):
    markers: list[int]
    """Known all through the gap, the best first."""
    usable: Array
    """A mask of the frames on which they and the marker were all measured."""
    lent: list[tuple[int, Span, Fill]]
    """Their own gaps, which carry the marker but are never learnt from."""


class Filler:
    def __init__(self, points: Array, fps: float, up: Array) -> None:
        """points: measured samples only. up: a unit vector."""
        self.points, self.fps, self.up = points, fps, up
        self.seen: Array = np.asarray(np.isfinite(points).all(axis=0))
        self._gaps = [runs(~row) for row in self.seen]
        self._loose: dict[int, Array] = {}
        self._loans: dict[tuple[int, Span], Fill | None] = {}

    def gaps(self, marker: int) -> list[Span]:
        return self._gaps[marker]

    def fill(self, marker: int, gap: Span, method: Method = "auto", donors: Sequence[int] = ()) -> Fill | None:
        """None if the method has nothing to go by. donors: by default, those that move most like the marker."""
        return self._filled(marker, gap, method, donors, np.inf)

    def followed(self, marker: int, gap: Span, donors: Sequence[int] = ()) -> list[Span]:
        """The parts of a gap, from each edge inwards, until fewer than three of its best donors are left in view."""
        ranked = self._ranked(marker, donors)[: _LENDERS + 1] if self.seen[marker].any() else []
        if len(ranked) < 3:
            return []

        def reach(frames: Array) -> int:
            in_view = np.logical_and.accumulate(self.seen[np.ix_(np.array(ranked), frames)], axis=1).sum(axis=1)
            return int(np.sort(in_view)[-3]) - 2

        (first, last), parts = gap, []
        if first > 0 and 0 < (count := reach(np.arange(first - 1, last + 1))) < length(gap) - 1:
            parts.append((first, first + count - 1))
        if last < self.seen.shape[1] - 1 and 0 < (count := reach(np.arange(last + 1, first - 1, -1))) < length(gap) - 1:
            parts.append((max(last - count + 1, parts[0][1] + 2 if parts else first), last))
        return parts

    def _ranked(self, marker: int, allowed: Sequence[int]) -> list[int]:
        if marker not in self._loose:
            self._loose[marker] = looseness(self.points, marker, np.flatnonzero(self.seen[marker]))
        loose = self._loose[marker]
        return [m for m in np.argsort(loose).tolist() if loose[m] < np.inf and (not allowed or m in allowed)]

    def _filled(self, marker: int, gap: Span, method: Method, allowed: Sequence[int], loan: float) -> Fill | None:
        """loan: the longest gap in a donor that may be filled for this one."""
        if not self.seen[marker].any():
            return None
        ranked = self._ranked(marker, allowed)
        donors = self._donors(marker, gap, [] if method == "spline" else ranked, loan)
        hole = real_hole(gap, donors.usable, self.seen[marker], self.fps)
        testable = length(gap) <= _REACH * np.count_nonzero(self.seen[marker])
        holes = [hole, *(trial_holes(hole, donors.usable, self.fps) if testable else ())]
        scene = self._scene(marker, donors, holes)
        tried = list(plain_guesses(scene, holes, method))
        blend = blend_guesses(scene, holes, tried) if tried else None
        if method in ("auto", "model") and (blend is None or _GOOD_ENOUGH_CM < blend.error < np.inf):
            tried += learnt_guesses(scene, holes)
            blend = blend_guesses(scene, holes, tried) if tried else None
        if blend is None:
            return None
        shares = {guess.method: blend.shares[[g.method == guess.method for g in tried]].sum() for guess in tried}
        methods = sorted((m for m in shares if shares[m] >= 0.2), key=lambda m: -shares[m])
        best = tried[int(np.argmax(blend.shares * [guess.method == methods[0] for guess in tried]))]
        carriers = tuple(donors.markers[index] for index in best.donors)
        borrowed = sum(fill.error * _share(span, gap) for donor, span, fill in donors.lent if donor in carriers)
        return Fill(blend.positions, float(np.hypot(blend.error, borrowed)), tuple(methods), carriers)

    def _donors(self, marker: int, gap: Span, ranked: list[int], loan: float) -> _Donors:
        markers, usable, lent = list[int](), self.seen[marker], list[tuple[int, Span, Fill]]()
        first, last, measured = max(gap[0] - 1, 0), gap[1] + 1, np.count_nonzero(usable)
        for rank, donor in enumerate(ranked):
            together = usable & self.seen[donor]
            if np.count_nonzero(together) < max(2, measured * (0.1 if len(markers) < 3 else 0.5)):
                continue
            if not self.seen[donor, first : last + 1].all():
                own = [span for span in self._gaps[donor] if span[0] <= last and span[1] >= first]
                if rank >= _LENDERS or any(length(s) > loan or _share(s, gap) > _LENT_SHARE for s in own):
                    continue
                fills = [(donor, s, fill) for s in own if (fill := self._loan(donor, s)) and fill.error < _LENT_CM]
                if len(fills) < len(own):
                    continue
                lent += fills
            markers.append(donor)
            usable = together
            if len(markers) == _NEIGHBOURS:
                break
        return _Donors(markers, usable, lent)

    def _loan(self, donor: int, gap: Span) -> Fill | None:
        if (donor, gap) not in self._loans:  # It borrows only shorter gaps in turn, so the chain soon ends.
            self._loans[donor, gap] = self._filled(donor, gap, "auto", (), _LENT_SHARE * length(gap))
        return self._loans[donor, gap]

    def _scene(self, marker: int, donors: _Donors, holes: list[Gap]) -> MarkerCloud:
        lessons = regression.candidate_frames(donors.usable, holes[0], self.fps)
        frames = np.unique(np.concatenate([lessons, *(h.wanted for h in holes), *(h.edges for h in holes)]))
        rows = [marker, *donors.markers]
        near = self.points[np.ix_(np.arange(3), np.array(rows), frames)]
        for donor, (first, last), fill in donors.lent:
            inside = (frames >= first) & (frames <= last)
            near[:, rows.index(donor), inside] = fill.positions[:, frames[inside] - first]
        step, path = max(1, round(_JOLT_SECONDS * self.fps)), self.points[:, rows[:2][-1]]
        before, now, after = (path.take(frames + shift, axis=1, mode="clip") for shift in (-step, 0, step))
        jolts = np.where((frames >= step) & (frames < path.shape[1] - step), before + after - 2 * now, np.nan)
        return MarkerCloud(
            gap=holes[0],
            frames=frames,
            marker=near[:, 0],
            donors=near[:, 1:],
            loose=self._loose[marker][donors.markers],
            lessons=np.searchsorted(frames, lessons),
            jolts=gaps.bridged(jolts),
            up=self.up,
            fps=self.fps,
        )


def _share(span: Span, gap: Span) -> float:
    """How much of the gap the span covers."""
    return max(0, min(span[1], gap[1]) - max(span[0], gap[0]) + 1) / length(gap)

"""Fills a gap with the blend of methods that does best on measured stretches near it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mocap_studio.maths import Array
from mocap_studio.maths.filling import model
from mocap_studio.maths.filling.donors import looseness
from mocap_studio.maths.filling.holes import Hole, real_hole, trial_holes
from mocap_studio.maths.filling.methods import Guess, Method, Scene, guesses
from mocap_studio.maths.spans import Span, runs

_NEIGHBOURS = 12
_LENDERS = 4
"""How many of the best donors serve even through a shorter gap of their own, which is then filled first."""
_LENT_CM = 1.0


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
    debug: tuple = ()


class Filler:
    def __init__(self, points: Array, fps: float) -> None:
        """points: measured samples only."""
        self.points, self.fps = points, fps
        self.seen = np.isfinite(points).all(axis=0)
        self._fills: dict[tuple[int, Span, Method, tuple[int, ...]], Fill | None] = {}
        self._gaps: dict[int, list[Span]] = {}

    def gaps(self, marker: int) -> list[Span]:
        if marker not in self._gaps:
            self._gaps[marker] = runs(~self.seen[marker])
        return self._gaps[marker]

    def fill(self, marker: int, gap: Span, method: Method = "auto", donors: Sequence[int] = ()) -> Fill | None:
        """None if the method has nothing to go by. donors: by default, those that move most like the marker."""
        key = marker, gap, method, tuple(donors)
        if key not in self._fills:
            self._fills[key] = self._filled(marker, gap, method, donors) if self.seen[marker].any() else None
        return self._fills[key]

    def _filled(self, marker: int, gap: Span, method: Method, allowed: Sequence[int]) -> Fill | None:
        loose = looseness(self.points, marker, np.flatnonzero(self.seen[marker]))
        ranked = [m for m in np.argsort(loose).tolist() if loose[m] < np.inf and (not allowed or m in allowed)]
        donors, usable, lent = self._donors(marker, gap, [] if method == "spline" else ranked)
        known = usable.copy()
        beside = [frame for frame in (gap[0] - 1, gap[1] + 1) if 0 <= frame < len(known)]
        known[beside] = True
        hole = real_hole(gap, known, self.fps)
        holes = [hole, *trial_holes(hole, usable, self.fps)]
        lessons = model.candidate_frames(usable, hole, self.fps) if donors else hole.edges[:0]
        frames = np.unique(np.concatenate([lessons, *(h.wanted for h in holes), *(h.edges for h in holes)]))
        near = self.points[np.ix_(range(3), [marker, *donors], frames)]
        for donor, (first, last), fill in lent:
            inside = (frames >= first) & (frames <= last)
            near[:, 1 + donors.index(donor), inside] = fill.positions[:, frames[inside] - first]
        scene = Scene(hole, frames, near[:, 0], near[:, 1:], loose[donors], np.searchsorted(frames, lessons), self.fps)
        if not (tried := list(guesses(scene, holes, method))):
            return None
        positions, error, weights, debug = _blended(scene, holes, tried)
        shares = {guess.method: sum(w for g, w in zip(tried, weights) if g.method == guess.method) for guess in tried}
        methods = sorted((m for m in shares if shares[m] >= 0.2), key=lambda m: -shares[m])
        best = max((pair for pair in zip(tried, weights) if pair[0].method == methods[0]), key=lambda pair: pair[1])[0]
        carriers = tuple(donors[index] for index in best.donors)
        borrowed = sum(fill.error * _overlap(span, gap) for donor, span, fill in lent if donor in carriers)
        return Fill(positions, float(np.hypot(error, borrowed)), tuple(methods), carriers, debug)

    def _donors(
        self, marker: int, gap: Span, ranked: list[int]
    ) -> tuple[list[int], Array, list[tuple[int, Span, Fill]]]:
        """Those known all through the gap; the frames on which all were measured; and the fills that they need."""
        donors, usable, lent = list[int](), self.seen[marker], list[tuple[int, Span, Fill]]()
        first, last, measured = max(gap[0] - 1, 0), gap[1] + 1, usable.sum()
        for rank, donor in enumerate(ranked):
            together = usable & self.seen[donor]
            if together.sum() < max(2, measured * (0.1 if len(donors) < 3 else 0.5)):
                continue
            if not self.seen[donor, first : last + 1].all():
                own = [span for span in self.gaps(donor) if span[0] <= last and span[1] >= first]
                if rank >= _LENDERS or any(_length(span) > 0.75 * _length(gap) for span in own):
                    continue
                fills = [(donor, s, fill) for s in own if (fill := self.fill(donor, s)) and fill.error < _LENT_CM]
                if len(fills) < len(own):
                    continue
                lent += fills
            donors.append(donor)
            usable = together
            if len(donors) == model.P["neighbours"]:
                break
        return donors, usable, lent


def _blended(scene: Scene, holes: list[Hole], tried: list[Guess]) -> tuple[Array, float, Array, tuple]:
    """The fill, its expected error, and each guess's share in it."""
    fills = np.array([guess.fills[0] for guess in tried])
    if len(holes) == 1:
        return fills[0], np.inf, np.eye(len(tried))[0], ()
    truth = scene.marker[:, scene.columns(np.concatenate([hole.wanted for hole in holes[1:]]))]
    tests = np.array([np.concatenate(guess.fills[1:], axis=1) for guess in tried])
    weights = (((tests - truth) ** 2).sum(axis=1).mean(axis=1) + 1e-20) ** -model.P["blend"]
    weights /= weights.sum()
    fill, test = np.tensordot(weights, fills, 1), np.tensordot(weights, tests, 1)
    error = np.linalg.norm(test - truth, axis=0).mean()
    soft = weights**0.5 / (weights**0.5).sum()
    here, there = (soft @ np.linalg.norm(a - b, axis=1).mean(axis=1) for a, b in ((fills, fill), (tests, test)))
    stretch = _length(holes[0].span) / _length(holes[1].span)
    return (
        fill,
        float(error * ((here + 1e-6) / (there + 1e-6)) ** 0.7 * stretch**0.5),
        weights,
        (error, here, there, stretch),
    )


def _length(span: Span) -> int:
    return span[1] - span[0] + 1


def _overlap(span: Span, gap: Span) -> float:
    return max(0, min(span[1], gap[1]) - max(span[0], gap[0]) + 1) / _length(gap)

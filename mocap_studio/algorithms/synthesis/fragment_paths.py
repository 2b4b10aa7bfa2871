"""Choosing one match for each fragment of a sketch, and joining the chosen ones into a signal."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from mocap_studio.algorithms.synthesis.fragments import Matches
from mocap_studio.maths import Array, interpolation
from mocap_studio.maths.spans import ease

_JOIN_COST, _GAP_COST, _MATCH_COST = 0.2, 0.3, 6.0
"""Of a join, of the squared jump across it, and of a second of mismatch."""
_REUSE_COSTS = (0.5, 1.0, 2.0, 4.0, 8.0, 32.0)
"""Of a second that an earlier path has too: tried in turn, until the path is new enough."""
_NEW_SHARE = 0.4
_SAME_SECONDS = 0.2
_VALUE_SECONDS, _SLOPE_SECONDS = 0.4, 0.1


@dataclass(frozen=True, eq=False)
class Run:
    """Fragments that follow one another in the capture. Its last frame is the next run's first."""

    cuts: Array
    source_cuts: Array

    @property
    def times(self) -> Array:
        """For each of its frames, the time in the capture. The pace changes smoothly."""
        from scipy.interpolate import PchipInterpolator

        return PchipInterpolator(self.cuts, self.source_cuts)(np.arange(self.cuts[0], self.cuts[-1] + 1))


@dataclass(frozen=True, eq=False)
class Path:
    runs: tuple[Run, ...]
    mismatch: float
    """The mean cost of its matches."""
    options: Sequence[Matches]
    """For each fragment, the matches that its own was chosen from."""


def paths(options: Sequence[Matches], cuts: Array, poses: Array, fps: float) -> Iterator[Path]:
    """The best, then others, each of which differs from all before it for a good part of its length.

    poses: (values, frames) of the capture, scaled so that a squared distance of 1 is a large jump.
    """
    seconds = np.diff(cuts) / fps
    own = [_MATCH_COST * length * option.costs for option, length in zip(options, seconds)]
    joins = [_join_costs(before, after, poses) for before, after in pairwise(options)]
    middles = [(option.starts + option.ends) / 2 / fps for option in options]
    earlier: list[list[Array]] = []
    while True:
        uses = [sum(same[n] for same in earlier) for n in range(len(options))]
        for reuse in _REUSE_COSTS:
            picks = _cheapest([cost + reuse * length * used for cost, length, used in zip(own, seconds, uses)], joins)
            shares = (np.average([row[pick] for row, pick in zip(same, picks)], weights=seconds) for same in earlier)
            if all(share <= 1 - _NEW_SHARE for share in shares):
                break
        else:
            return
        earlier.append([np.abs(middle - middle[pick]) < _SAME_SECONDS for middle, pick in zip(middles, picks)])
        starts, ends, costs = np.array([(o.starts[n], o.ends[n], o.costs[n]) for o, n in zip(options, picks)]).T
        breaks = [0, *(np.flatnonzero(starts[1:] != ends[:-1]) + 1), len(picks)]
        runs = (Run(cuts[a : b + 1], np.r_[starts[a:b], ends[b - 1]].astype(int)) for a, b in pairwise(breaks))
        yield Path(tuple(runs), float(np.average(costs, weights=seconds)), options)


def _join_costs(before: Matches, after: Matches, poses: Array) -> Array:
    gaps = ((poses[:, before.ends, None] - poses[:, None, after.starts]) ** 2).sum(axis=0)
    return (before.ends[:, None] != after.starts) * (_JOIN_COST + _GAP_COST * gaps)


def _cheapest(costs: Sequence[Array], joins: Sequence[Array]) -> list[int]:
    """Viterbi's search."""
    total, sources = costs[0], []
    for cost, join in zip(costs[1:], joins):
        ways = total[:, None] + join
        sources.append(ways.argmin(axis=0))
        total = ways.min(axis=0) + cost
    picks = [int(total.argmin())]
    for source in reversed(sources):
        picks.append(int(source[picks[-1]]))
    return picks[::-1]


def joined(capture: Array, path: Path, fps: float, relative: bool = False) -> Array:
    """(values, frames) along the path. Runs meet at their mean value and slope.

    relative: only the signal's changes mean anything, so each run goes on from where the last one ended.
    """
    pieces = []
    for run in path.runs:
        first, last = run.source_cuts[[0, -1]]
        pieces.append(interpolation.cubic(capture[:, first : last + 1], run.times - first))
    for before, after in pairwise(pieces):
        if relative:
            after += before[:, -1:] - after[:, :1]
        value = (before[:, -1] + after[:, 0]) / 2
        slope = (before[:, -1] - before[:, -2] + after[:, 1] - after[:, 0]) / 2
        lead_from(before[:, ::-1], value, -slope, fps)
        lead_from(after, value, slope, fps)
    return np.hstack([pieces[0], *(piece[:, 1:] for piece in pieces[1:])])


def lead_from(signal: Array, value: Array, slope: Array, fps: float) -> None:
    """Bends the start of a signal, in place, to this value and slope. Its last frame stays."""
    frames, room = np.arange(signal.shape[1]), signal.shape[1] - 1
    value_gap, slope_gap = value - signal[:, 0], slope - (signal[:, 1] - signal[:, 0])
    signal += value_gap[:, None] * (1 - ease(frames / min(_VALUE_SECONDS * fps, room)))
    signal += slope_gap[:, None] * frames * (1 - ease(frames / min(_SLOPE_SECONDS * fps, room)))

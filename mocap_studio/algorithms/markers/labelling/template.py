"""What labelled samples tell of a marker set: its poses, and how well each pair keeps its distance."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mocap_studio.maths import Array, vectors

NEIGHBOURS = 8
UNKNOWN_CM = 1e3
_FRAMES, _POSES = 400, 24
_CLOSE_LABELS, _GLIMPSES, _FEWEST_GLIMPSES = 64, 12, 3
"""Only so many of a label's closest are measured on all frames. For the rest of a crowd, a few frames will do."""
_BLOCK_SAMPLES = 50_000
MOST_MISFIT_CM = 11.0
"""Whatever the spread, the `evidence` of a distance that is further off is negative."""
_CHANCE_CM = 30.0
"""The width over which a wrong point's distance is spread."""


def spread_out(items: Array, most: int) -> Array:
    return items if len(items) <= most else items[np.linspace(0, len(items) - 1, most).astype(int)]


def distances(points: Array) -> Array:
    """(n, n, ...) between points (3, n, ...)."""
    return vectors.length(points[:, :, None] - points[:, None])


def evidence(misfit: Array, spread: Array) -> Array:
    """The log odds that a distance which is off by `misfit` is that of the pair, not chance. A loose pair may stray."""
    tail = 1 + (misfit / (2 * spread)) ** 2
    return np.log(0.375 * _CHANCE_CM / spread / (tail * tail * np.sqrt(tail)) + np.clip(spread / 12, 0.03, 0.4))


@dataclass(frozen=True, eq=False)
class Template:
    lengths: Array
    """(labels, labels): the usual distances."""
    spreads: Array
    """How far from those they may be expected; `UNKNOWN_CM` for a pair that was never seen together."""
    poses: Array
    """(3, labels, poses), with NaN where unseen."""

    @cached_property
    def neighbours(self) -> Array:
        """(labels, n): for each, the others that tell most about it, best first."""
        return np.argsort(self.spreads + 0.02 * self.lengths, axis=1)[:, : min(2 * NEIGHBOURS, len(self.lengths) - 1)]

    def loosened(self) -> Template:
        """For another take, in which markers may sit otherwise."""
        return Template(self.lengths, np.hypot(self.spreads, 1.2 + 0.04 * self.lengths), self.poses)

    def sized_to(self, points: Array) -> Template:
        """Scaled to the performer who wears these labelled points (3, labels)."""
        rows, near = np.arange(len(self.lengths))[:, None], self.neighbours[:, :NEIGHBOURS]
        ratios = distances(points)[rows, near] / np.where(self.lengths > 0, self.lengths, np.nan)[rows, near]
        scale = np.nanmedian(ratios) if np.isfinite(ratios).any() else 1.0
        return Template(self.lengths * scale, self.spreads, self.poses * scale)

    def difference(self, other: Template) -> float:
        """The median difference in the distances between close neighbours."""
        pairs = np.arange(len(self.lengths))[:, None], self.neighbours[:, :3]
        known = np.maximum(self.spreads, other.spreads)[pairs] < UNKNOWN_CM
        return float(np.median(np.abs(self.lengths - other.lengths)[pairs][known])) if known.any() else 0.0

    def joined(self, other: Template) -> Template:
        """With each pair as the surer of the two knows it."""
        own = self.spreads <= other.spreads
        poses = np.concatenate([self.poses, other.poses], axis=2)
        return Template(np.where(own, self.lengths, other.lengths), np.minimum(self.spreads, other.spreads), poses)


def _medians(table: Array) -> Array:
    """Along the last axis, without NaN; NaN where there is nothing else."""
    counts = np.isfinite(table).sum(axis=-1, keepdims=True)
    return np.take_along_axis(np.sort(table), counts // 2, axis=-1)[..., 0]


def _measured(points: Array, pairs: Array) -> Array:
    """(2, labels, labels): the median distance of the pairs in a symmetric mask, and the RMS of their straying."""
    tables, ends = np.zeros((2, *pairs.shape), np.float32), np.argwhere(np.triu(pairs, 1))
    step = max(1, _BLOCK_SAMPLES // points.shape[2])
    for start in range(0, len(ends), step):
        one, other = ends[start : start + step].T
        table = vectors.length(points[:, one] - points[:, other])
        lengths, counts = _medians(table), np.isfinite(table).sum(axis=1)
        off = np.abs(table - lengths[:, None])
        off = np.minimum(off, 6 * _medians(off)[:, None] + 0.5)
        tables[:, one, other] = lengths, np.sqrt(np.nansum(off**2, axis=1) / np.maximum(counts, 1))
    return tables + tables.transpose(0, 2, 1)


def _frames_together(points: Array) -> Array:
    """(labels, labels): how many frames show both."""
    shown = np.isfinite(points[0]).astype(float)
    return shown @ shown.T


def _pair_distances(points: Array, known: Array) -> Array:
    """As `_measured`, with the work of a crowd kept in proportion to its size."""
    if len(known) <= _CLOSE_LABELS:
        return _measured(points, known)
    glimpses = points.take(spread_out(np.arange(points.shape[2]), _GLIMPSES), axis=2)
    glimpsed = known & (_frames_together(glimpses) >= _FEWEST_GLIMPSES)
    rough = _measured(glimpses, glimpsed)
    lengths = np.where(glimpsed, rough[0], np.inf)
    close = lengths <= np.partition(lengths, _CLOSE_LABELS - 1)[:, [_CLOSE_LABELS - 1]]
    wanted = known & (close | close.T | ~glimpsed)
    return np.where(wanted, _measured(points, wanted), rough)


def learnt(points: Array) -> Template:
    """From labelled points (3, labels, frames).

    A still pose cannot tell which pairs are rigid, so spreads start in proportion to distance, and narrow as far as
    the body was seen to move.
    """
    shown = np.isfinite(points[0]).sum(axis=0)
    frames = np.union1d(spread_out(np.flatnonzero(shown > 1), _FRAMES), np.isfinite(points[0]).argmax(axis=1))
    sampled = points.take(frames, axis=2).astype(np.float32)
    counts = _frames_together(sampled)
    known = (counts > 0) & ~np.eye(len(counts), dtype=bool)
    lengths, seen = _pair_distances(sampled, known)
    flex = np.percentile(seen[known] / (lengths[known] + 1), 75) if known.any() else 0
    doubt = np.maximum(1 / (1 + np.minimum(flex / 0.01, counts / 20)), 0.15)
    spreads = 1.2 * seen + 0.25 + doubt * (0.3 + 0.06 * lengths + 0.002 * lengths**2)
    poses = points[..., spread_out(np.flatnonzero(shown >= max(1, 0.9 * shown.max())), _POSES)]
    return Template(np.where(known, lengths, 0), np.where(known, spreads, UNKNOWN_CM), poses)

"""Cutting a sketch and a capture into fragments, and finding those that are alike (Pullen and Bregler, 2002).

Signals are (angles, frames). Several captures lie end to end in one signal, and no fragment spans two.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from mocap_studio.maths import Array
from mocap_studio.maths.signals import bands, filters
from mocap_studio.maths.spans import Span, ease

LONGEST_STRETCH = 2.0
_SHORTEST_SECONDS, _HOLD_SECONDS = 0.1, 1.0
_LEAST_DEGREES = 1.0
_SHARES = np.linspace(0, 1, 12)
_OPEN_STRETCHES = (0.7, 0.85, 1.0, 1.2, 1.4)
_STRETCH_COST = 0.3
_CYCLE_SECONDS, _OPENING_SECONDS = (0.4, 2.5), 0.3
_STILL_GOOD = 0.5
"""How much more than the best a kept match may cost. Without this, a short capture offers the wrong leg's step."""


@dataclass(frozen=True, eq=False)
class Matches:
    """Stretches of the capture that could play under one fragment of the sketch."""

    starts: Array
    ends: Array
    costs: Array
    """0 for the same motion, about 1 for none, and 2 for an unrelated one."""

    def only(self, kept: Array) -> Matches:
        return Matches(self.starts[kept], self.ends[kept], self.costs[kept])

    def best(self, count: int) -> Matches:
        order = np.argsort(self.costs, kind="stable")[:count]
        return self.only(order[self.costs[order] <= self.costs[order[0]] + _STILL_GOOD])


def in_bands(signal: Array, fps: float) -> Array:
    """As `bands.split`, but a rhythm goes on past both ends, where a filter would otherwise shift its phase."""
    before, after = _lead_in(signal, fps), _lead_in(signal[:, ::-1], fps)[:, ::-1]
    split = bands.split(np.hstack([before, signal, after]), fps)
    return split[..., before.shape[1] : before.shape[1] + signal.shape[1]]


def _lead_in(signal: Array, fps: float) -> Array:
    """The first cycle: all up to the moment that is most like the opening. Nothing, if there is no such moment."""
    size, (shortest, longest) = (
        max(2, round(_OPENING_SECONDS * fps)),
        (max(1, round(s * fps)) for s in _CYCLE_SECONDS),
    )
    head = signal[:, : longest + size]
    lags = range(shortest, head.shape[1] - size)
    gaps = [((head[:, lag : lag + size] - head[:, :size]) ** 2).mean(axis=1).sum() for lag in lags]
    if not gaps or min(gaps) > _STILL_GOOD * head.var(axis=1).sum():
        return signal[:, :0]
    lag = lags[int(np.argmin(gaps))]
    return signal[:, :lag] + (signal[:, [0]] - signal[:, [lag]])


def above(signal: Array, fps: float, edge: float, rhythm: float) -> Array:
    """All that is faster than `edge` Hz, whole, and nothing of a slower `rhythm`. It starts and ends at zero.

    The bands' own gentle slopes would lose half of a walk's second harmonic, and take in some of its first.
    """
    from scipy.fft import dst, idst

    inner = (signal - np.linspace(signal[:, 0], signal[:, -1], signal.shape[1], axis=1))[:, 1:-1]
    hertz = np.arange(1, inner.shape[1] + 1) * fps / (2 * (inner.shape[1] + 1))
    start = np.clip(1.2 * rhythm, 0.75 * edge, 0.9 * edge)
    return np.pad(idst(dst(inner, 1) * ease((hertz - start) / (0.25 * edge)), 1), ((0, 0), (1, 1)))


def local_mean(signal: Array, sigma_frames: float) -> Array:
    """Unlike a low-pass, it does not follow the signal out to its first and last values."""
    reach = round(3 * sigma_frames) + 1
    return filters.gaussian(np.pad(signal, ((0, 0), (reach, reach)), "reflect"), sigma_frames)[:, reach:-reach]


def leading_angle(band: Array) -> Array:
    """(angles,): the mix of them that swings most."""
    return np.linalg.eigh(band @ band.T)[1][:, -1]


def cuts(lead: Array, span: Span, fps: float) -> Array:
    """The span's ends, and the frames between on which the leading angle turns round. A hold is cut every second."""
    first, last = span
    rising, shortest = np.diff(lead[first : last + 1]) > 0, max(2, _SHORTEST_SECONDS * fps)
    kept = [first]
    for frame in np.flatnonzero(np.diff(rising)) + first + 1:
        swings = len(kept) == 1 or abs(lead[frame] - lead[kept[-1]]) >= _LEAST_DEGREES
        if swings and min(frame - kept[-1], last - frame) >= shortest:
            kept.append(int(frame))
    pieces = (np.linspace(a, b, max(1, int((b - a) / fps / _HOLD_SECONDS)) + 1) for a, b in pairwise([*kept, last]))
    return np.unique(np.concatenate(list(pieces)).round().astype(int))


def sampled(signal: Array, starts: Array, ends: Array) -> Array:
    """(angles, fragments, samples): each fragment brought to one length."""
    times = starts[:, None] + (ends - starts)[:, None] * _SHARES
    below = np.minimum(times.astype(int), signal.shape[1] - 2)
    return signal[:, below] * (below + 1 - times) + signal[:, below + 1] * (times - below)


def matches(sketch: Array, sketch_cuts: Array, capture: Array, capture_cuts: Sequence[Array]) -> Iterator[Matches]:
    """For each fragment of the sketch, all that fit it in length. There may be none."""
    whole = np.concatenate([np.array([own[:-n], own[n:]]) for own in capture_cuts for n in (1, 2, 3)], axis=1)
    whole_samples = sampled(capture, *whole)
    energy = max(float(sketch[:, sketch_cuts[0] : sketch_cuts[-1] + 1].var(axis=1).sum()), _LEAST_DEGREES**2)
    for first, last in pairwise(sketch_cuts):
        length, opens, closes = last - first, first == sketch_cuts[0], last == sketch_cuts[-1]
        fit = np.abs(np.log((whole[1] - whole[0]) / length)) <= np.log(LONGEST_STRETCH)
        spans, samples = whole[:, fit], whole_samples[:, fit]
        if opens or closes or not fit.any():
            # The sketch's ends fall anywhere in a swing, so only the fragment's other end belongs on a cut.
            loose = _windows(capture_cuts, length, from_cut=not opens, to_cut=opens and not closes)
            spans, samples = np.hstack([spans, loose]), np.hstack([samples, sampled(capture, *loose)])
        own = sampled(sketch, np.array([first]), np.array([last]))
        costs = ((samples - own) ** 2).sum(axis=0).mean(axis=1) / energy
        yield Matches(spans[0], spans[1], costs + _STRETCH_COST * np.log((spans[1] - spans[0]) / length) ** 2)


def _windows(capture_cuts: Sequence[Array], length: int, from_cut: bool, to_cut: bool) -> Array:
    """(2, n) starts and ends of stretches of about this length."""
    found = []
    for own in capture_cuts:
        for size in sorted({max(1, round(length * stretch)) for stretch in _OPEN_STRETCHES}):
            starts = own if from_cut else own - size if to_cut else np.arange(own[0], own[-1], max(1, length // 10))
            starts = starts[(starts >= own[0]) & (starts + size <= own[-1])]
            found.append(np.array([starts, starts + size]))
    return np.concatenate(found, axis=1)

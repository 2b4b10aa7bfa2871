"""A trace's numbers in one take, with what has been worked out from them."""

from __future__ import annotations

from functools import cached_property
from math import ceil

import numpy as np

from mocap_studio.maths import Array
from mocap_studio.maths.signals import stretches
from mocap_studio.maths.spans import Span, runs

_KEPT_COLUMNS = 6000


class Series:
    """It lives as long as its array is shown, so an edit costs only the curves that it changed."""

    def __init__(self, samples: Array, factor: float, derivative: int, filled: Array | None = None) -> None:
        self.samples, self.factor, self.derivative, self._filled = samples, factor, derivative, filled
        self._whole: tuple[float, Array] = (0.0, np.empty((2, 0)))
        self._limits: tuple[Span | None, Array] = (None, np.empty(2))

    def __len__(self) -> int:
        return len(self.samples)

    @cached_property
    def _raw(self) -> Array:
        return differences(self.samples, self.derivative) if self.derivative else self.samples

    @cached_property
    def gaps(self) -> Array:
        """(n, 2): the first and last frame of each."""
        if not np.isnan(self.samples.sum()):  # several times quicker than looking for them
            return np.empty((0, 2), int)
        return np.flatnonzero(np.diff(np.isnan(self.samples), prepend=False, append=False)).reshape(-1, 2) - (0, 1)

    @cached_property
    def fills(self) -> Array:
        """As `gaps`, of the samples that were computed."""
        spans = [] if self._filled is None else runs((self._filled > 0.5) & ~np.isnan(self.samples))
        return np.array(spans, int).reshape(-1, 2)

    @cached_property
    def wraps(self) -> Array:
        return stretches.wraps(self.samples)

    def limits(self, span: Span) -> Array:
        """The lowest and highest value there; NaN in a gap."""
        if span != self._limits[0]:
            values = self._raw[span[0] : span[1] + 1]
            self._limits = (
                span,
                np.array([end.reduce(values, initial=np.nan) for end in (np.fmin, np.fmax)]) * self.factor,
            )
        return self._limits[1]

    def at(self, frame: int) -> float:
        if self.derivative and "_raw" not in vars(self):
            first = max(frame - 2, 0)
            return float(differences(self.samples[first : frame + 3], self.derivative)[frame - first]) * self.factor
        return float(self._raw[frame]) * self.factor

    def between(self, first: int, last: int) -> Array:
        return self._raw[first : last + 1] * self.factor

    def columns(self, step: float, first: int, stop: int) -> Array:
        """As `envelope`. Unless zoomed far in, the whole curve's is kept, so that panning only slices it."""
        count = ceil(len(self) / step)
        if count > max(_KEPT_COLUMNS, stop - first):
            return envelope(self._raw, step, first, stop) * self.factor
        if self._whole[0] != step:
            self._whole = (step, envelope(self._raw, step, 0, count) * self.factor)
        return self._whole[1][:, first:stop]


def envelope(signal: Array, step: float, first: int, stop: int) -> Array:
    """(2, columns): lows and highs of columns `first` up to `stop`, each `step` >= 1 frames wide, from frame 0.

    A column is NaN only if all its samples are.
    """
    edges = np.ceil(np.arange(first, stop + 1) * step).astype(int)
    piece, starts = signal[edges[0] : edges[-1]], edges[:-1][edges[:-1] < len(signal)] - edges[0]
    if not len(starts):
        return np.empty((2, 0))
    return np.array([np.fmin.reduceat(piece, starts), np.fmax.reduceat(piece, starts)])


def differences(signal: Array, order: int) -> Array:
    """First or second differences, one for each frame. Unlike central ones, they show jitter from frame to frame."""
    if len(signal) <= order:
        return np.zeros(len(signal))
    inner = np.diff(signal, order)
    return np.concatenate([inner[:1], inner, inner[-1:]])[: len(signal)]

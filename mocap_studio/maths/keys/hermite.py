"""Curves of Hermite keys. Times are in frames, and slopes per frame."""

from __future__ import annotations

from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np
from numpy.typing import ArrayLike

from mocap_studio.maths import Array

SAME_TIME = 1e-6
_SAME_VALUE = 1e-9
_MOST_KINKS = 64


class Tangent(IntEnum):
    """The numbers are stored in projects."""

    AUTO = 0
    """Smooth, and never overshooting a neighbour."""
    SMOOTH = 1
    """One slope of its own on both sides."""
    BROKEN = 2
    LINEAR = 3
    FLAT = 4
    STEPPED = 5
    """The value holds until the next key."""


@dataclass(frozen=True, eq=False)
class Keys:
    """At least one key, at rising times. Before the first and after the last, the value holds."""

    times: Array
    values: Array
    arriving: Array
    leaving: Array
    modes: Array

    def __post_init__(self) -> None:
        for column in self.columns:
            column.flags.writeable = False

    def __len__(self) -> int:
        return len(self.times)

    @classmethod
    def of(
        cls,
        times: ArrayLike,
        values: ArrayLike,
        modes: ArrayLike = Tangent.AUTO,
        arriving: ArrayLike = 0.0,
        leaving: ArrayLike | None = None,
    ) -> Keys:
        """In any order; of two keys at one time the later listed stays. Slopes count only where the mode is free."""
        given = np.broadcast_arrays(
            np.atleast_1d(times), values, arriving, arriving if leaving is None else leaving, modes
        )
        order = np.argsort(np.round(given[0] / SAME_TIME), kind="stable")
        kept = order[np.diff(given[0][order], append=np.inf) > SAME_TIME]
        t, v, a, b = (column[kept].astype(float) for column in given[:4])
        raw = cls(t, v, a, b, given[4][kept].astype(np.uint8))
        arriving, leaving = raw._ruled_slopes()
        return replace(raw, arriving=arriving, leaving=leaving)

    @classmethod
    def constant(cls, value: float) -> Keys:
        return cls(np.zeros(1), np.array([value], float), np.zeros(1), np.zeros(1), np.full(1, Tangent.AUTO, np.uint8))

    @classmethod
    def through(cls, times: Array, values: Array) -> Keys:
        """A smooth key on each of these samples, which are a frame apart."""
        slopes = np.gradient(values) if len(values) > 1 else np.zeros(1)
        return cls(times.astype(float), values.copy(), slopes, slopes, np.full(len(times), Tangent.SMOOTH, np.uint8))

    @property
    def columns(self) -> tuple[Array, Array, Array, Array, Array]:
        return self.times, self.values, self.arriving, self.leaving, self.modes

    @property
    def size(self) -> int:
        """In bytes."""
        return sum(column.nbytes for column in self.columns)

    def same_as(self, other: Keys) -> bool:
        return self is other or all(map(np.array_equal, self.columns, other.columns))

    # Evaluation

    def _spans(self, times: Array, side: str = "right") -> tuple[Array, Array, Array, Array, Array]:
        """For each time: its span's first key, its share of the span, and that span's cubic, highest power first."""
        first = np.clip(np.searchsorted(self.times, times, side) - 1, 0, len(self) - 2)  # type: ignore[call-overload]
        length = self.times[first + 1] - self.times[first]
        moves = self.modes[first] != Tangent.STEPPED
        rise = (self.values[first + 1] - self.values[first]) * moves
        out, into = self.leaving[first] * length * moves, self.arriving[first + 1] * length * moves
        return first, (times - self.times[first]) / length, out + into - 2 * rise, 3 * rise - 2 * out - into, out

    def at(self, times: Array) -> Array:
        if len(self) == 1:
            return np.full(np.shape(times), self.values[0])
        first, share, cubic, square, linear = self._spans(np.clip(times, self.times[0], self.times[-1]))
        inside = self.values[first] + share * (linear + share * (square + share * cubic))
        return np.where(times >= self.times[-1], self.values[-1], inside)

    def sampled(self, frames: int) -> Array:
        """As `at`, but each span's cubic is worked out once, and a flat one not at all."""
        if len(self) == 1:
            return np.full(frames, self.values[0])
        edges = np.ceil(self.times).clip(0, frames).astype(int)
        counts, terms = np.diff(edges), self._spans(self.times[:-1])[2:]
        samples = np.repeat(np.r_[self.values[0], self.values], np.r_[edges[0], counts, frames - edges[-1]])
        if len(bent := np.flatnonzero(np.any(terms, axis=0))):
            own, inside = slice(bent[0], bent[-1] + 1), slice(edges[bent[0]], edges[bent[-1] + 1])
            spans = self.times[:-1], np.diff(self.times), *terms
            start, length, cubic, square, linear = (np.repeat(column[own], counts[own]) for column in spans)
            share = (np.arange(inside.start, inside.stop) - start) / length
            samples[inside] += share * (linear + share * (square + share * cubic))
        return samples

    def slopes_at(self, times: Array) -> tuple[Array, Array]:
        """Arriving and leaving."""
        if len(self) == 1:
            return np.zeros(len(times)), np.zeros(len(times))
        slopes = []
        for side, inside in (
            ("left", (times > self.times[0]) & (times <= self.times[-1])),
            ("right", (times >= self.times[0]) & (times < self.times[-1])),
        ):
            first, share, cubic, square, linear = self._spans(times, side)
            slope = (linear + share * (2 * square + 3 * share * cubic)) / np.diff(self.times)[first]
            slopes.append(np.where(inside, slope, 0.0))
        return slopes[0], slopes[1]

    def _ruled_slopes(self) -> tuple[Array, Array]:
        """Arriving and leaving, as each key's mode has them."""
        gaps = np.diff(self.times)
        chords = np.diff(self.values) / gaps
        before, after = np.concatenate([[0.0], chords]), np.concatenate([chords, [0.0]])
        across = np.zeros(len(self))
        across[1:-1] = (self.values[2:] - self.values[:-2]) / (gaps[1:] + gaps[:-1])
        limit = 3 * np.minimum(np.abs(before), np.abs(after)) * (before * after > 0)
        auto, flat = np.clip(across, -limit, limit), np.zeros(len(self))
        arriving = np.choose(self.modes, [auto, self.leaving, self.arriving, before, flat, self.arriving])
        return arriving, np.choose(self.modes, [auto, self.leaving, self.leaving, after, flat, flat])

    # New curves

    def with_keys(self, other: Keys) -> Keys:
        """With those keys too, which replace any at their times."""
        t, v, a, b, modes = (np.concatenate(pair) for pair in zip(self.columns, other.columns))
        return Keys.of(t, v, modes, a, b)

    def only(self, kept: Array) -> Keys:
        """kept: a mask, true at least once."""
        t, v, a, b, modes = (column[kept] for column in self.columns)
        return Keys.of(t, v, modes, a, b)

    def scaled(self, factor: float, offset: float = 0.0) -> Keys:
        a, b = self.arriving * factor, self.leaving * factor
        return replace(self, values=self.values * factor + offset, arriving=a, leaving=b)

    def inserted(self, times: ArrayLike) -> Keys:
        """With keys at these times too, and the same shape."""
        split = self._split(times)
        return self if split is self else shaped(*split.columns)

    def _split(self, times: ArrayLike) -> Keys:
        """As `inserted`, but the modes may not yet fit the slopes."""
        wanted, own = np.unique(np.asarray(times, float)), np.round(self.times / SAME_TIME)
        ticks = np.round(wanted / SAME_TIME)
        new = wanted[own.take(own.searchsorted(ticks), mode="clip") != ticks]
        if not len(new):
            return self
        t = np.sort(np.concatenate([self.times, new]))
        before = np.maximum(np.searchsorted(self.times, t, "right") - 1, 0)
        return Keys(t, self.at(t), *self.slopes_at(t), self.modes[before])

    def spliced(self, piece: Keys) -> Keys:
        """With the piece in place of what lay between its first and last key, and the same shape outside."""
        start, end = piece.times[[0, -1]]
        outer = self._split([start, end])
        before, after = outer.times < start - SAME_TIME, outer.times > end + SAME_TIME
        t, v, a, b, modes = (
            np.concatenate([old[before], new, old[after]]) for old, new in zip(outer.columns, piece.columns)
        )
        first, last = before.sum(), len(t) - after.sum() - 1
        a[first], b[last] = outer.arriving[first], outer.leaving[len(outer) - after.sum() - 1]
        if outer.modes[len(outer) - after.sum() - 1] == Tangent.STEPPED:
            modes[last] = Tangent.STEPPED
        return shaped(t, v, a, b, modes)

    def without_idle_ends(self) -> Keys:
        """Less the first and last keys where they only hold a value that would hold anyway."""
        moving = np.flatnonzero(
            np.abs([np.diff(self.values), self.leaving[:-1], self.arriving[1:]]).max(axis=0) > _SAME_VALUE
        )
        kept = slice(moving[0], moving[-1] + 2) if len(moving) else slice(1)
        return shaped(*(column[kept] for column in self.columns))

    def remapped(self, sources: Array) -> Keys | None:
        """The curve whose frame n is this one's time `sources[n]`; None unless that map is a few straight pieces."""
        kinks = np.flatnonzero(np.abs(np.diff(sources, 2)) > SAME_TIME) + 1
        if len(self) == 1 or len(sources) == 1:
            return Keys.constant(float(self.at(sources[:1])[0]))
        if len(kinks) > _MOST_KINKS:
            return None
        ends, inner = np.r_[0, kinks, len(sources) - 1], []
        for first, last in zip(ends[:-1], ends[1:]):  # noqa: RUF007
            low, high = sorted(sources[[first, last]])
            crossed = self.times[(self.times > low + SAME_TIME) & (self.times < high - SAME_TIME)]
            if last - first > 1 and len(crossed):
                inner.append(first + (crossed - sources[first]) * (last - first) / (sources[last] - sources[first]))
        times = np.sort(np.concatenate([ends.astype(float), *inner]))
        times = np.where(np.abs(times - np.round(times)) < SAME_TIME, np.round(times), times)
        old = np.interp(times, np.arange(len(sources)), sources)
        before = np.clip(np.searchsorted(self.times, old + SAME_TIME) - 1, 0, None)
        old = np.where(np.abs(self.times[before] - old) < SAME_TIME, self.times[before], old)
        speeds, (arriving, leaving) = np.diff(old) / np.diff(times), self.slopes_at(old)
        into, out = np.r_[speeds[0], speeds], np.r_[speeds, speeds[-1]]
        slopes = np.where(into > 0, arriving, leaving) * into, np.where(out > 0, leaving, arriving) * out
        mapped = shaped(times, self.at(old), *slopes, self.modes[before]).without_idle_ends()
        return mapped if np.allclose(mapped.sampled(len(sources)), self.at(sources), rtol=0, atol=1e-6) else None


def shaped(times: Array, values: Array, arriving: Array, leaving: Array, modes: Array | None = None) -> Keys:
    """Keys with exactly these slopes. Each keeps its mode if that would give them, and is otherwise set free."""
    arriving, leaving = np.concatenate([leaving[:1], arriving[1:]]), np.concatenate([leaving[:-1], arriving[-1:]])
    wished = np.full(len(times), Tangent.SMOOTH) if modes is None else modes
    keys = Keys(np.array(times, float), np.array(values, float), arriving, leaving, wished.astype(np.uint8))
    ruled = keys._ruled_slopes()
    misfit = np.abs([ruled[0] - arriving, ruled[1] - leaving]) > _SAME_VALUE
    misfit[0, 0] = misfit[1, -1] = False
    misfit[0, 1:] &= keys.modes[:-1] != Tangent.STEPPED
    misfit[1] &= keys.modes != Tangent.STEPPED
    free = np.where(np.abs(arriving - leaving) > _SAME_VALUE, Tangent.BROKEN, Tangent.SMOOTH)
    return replace(keys, modes=np.where(misfit.any(axis=0), free, wished).astype(np.uint8))

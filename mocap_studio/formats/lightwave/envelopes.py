"""LightWave's keyed curves. A key's shape governs the span that arrives at it, and its own tangents."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from mocap_studio.maths import Array
from mocap_studio.maths.interpolation import bezier

TCB, HERMITE, BEZIER, LINEAR, STEPPED, BEZIER_2D = SHAPES = range(6)
ZERO, HOLD, REPEAT, OSCILLATE, OFFSET_REPEAT, EXTEND = BEHAVIOURS = range(6)


@dataclass(frozen=True)
class Envelope:
    times: Array
    """Rising; at least one."""
    values: Array
    shapes: Array
    parameters: Array
    """(5, keys): tension, continuity, bias, tangent in and tangent out; or a 2D Bezier's two handles (time, value)."""
    behaviours: tuple[int, int] = (HOLD, HOLD)
    """Before the first key, and after the last."""

    def at(self, times: Array) -> Array:
        if len(self.times) == 1:
            return np.full(len(times), self.values[0])
        values, tangents = self._between(times.clip(self.times[0], self.times[-1])), self._tangents()
        for end, behaviour, outside in zip((0, -1), self.behaviours, (times < self.times[0], times > self.times[-1])):
            slope = tangents[end][end] / np.diff(self.times)[end]
            values[outside] = self._beyond(times[outside], behaviour, end, slope)
        return values

    def _beyond(self, times: Array, behaviour: int, end: int, slope: float) -> Array | float:
        if behaviour == ZERO:
            return 0.0
        if behaviour in (HOLD, EXTEND):
            return self.values[end] + (behaviour == EXTEND) * slope * (times - self.times[end])
        period = self.times[-1] - self.times[0]
        cycles, into = np.divmod(times - self.times[0], period)
        if behaviour == OSCILLATE:
            into = np.where(cycles % 2, period - into, into)
        gain = (behaviour == OFFSET_REPEAT) * (self.values[-1] - self.values[0])
        return self._between(self.times[0] + into) + cycles * gain

    def _tangents(self) -> tuple[Array, Array]:
        """At the start and at the end of each span, per span rather than per second."""
        spans, rises = np.diff(self.times), np.diff(self.values)
        before, after, around = np.r_[0, rises], np.r_[rises, 0], np.r_[0, spans] + np.r_[spans, 0]
        tension, continuity, bias = np.where(self.shapes == TCB, self.parameters[:3], 0)
        handles = self.parameters[[0, 2]]
        slopes = self.parameters[[1, 3]] / np.where(np.abs(handles) > 1e-5, handles, 1e-5)

        def side(sign: int, given: Array, slope: Array) -> Array:
            weighted = (1 + sign * continuity) * (1 + bias) * before + (1 - sign * continuity) * (1 - bias) * after
            kinds = [np.isin(self.shapes, (HERMITE, BEZIER)), self.shapes == BEZIER_2D, self.shapes == STEPPED]
            return np.select(kinds, [given / around, slope, 0], (1 - tension) * weighted / around)

        return side(1, self.parameters[4], slopes[1])[:-1] * spans, side(-1, self.parameters[3], slopes[0])[1:] * spans

    def _between(self, times: Array) -> Array:
        span = (np.searchsorted(self.times, times, "right") - 1).clip(0, len(self.times) - 2)
        start, length = self.times[span], np.diff(self.times)[span]
        share, shapes = (times - start) / length, self.shapes[span + 1]
        first, last = self.values[span], self.values[span + 1]
        leaving, arriving = (tangents[span] / 3 for tangents in self._tangents())
        if (free := shapes == BEZIER_2D).any():
            handled = free & (self.shapes[span] == BEZIER_2D)
            leaving = np.where(handled, self.parameters[3, span], leaving)
            arriving = np.where(free, -self.parameters[1, span + 1], arriving)
            early = np.where(handled, self.parameters[2, span] / length, 1 / 3)
            late = 1 + self.parameters[0, span + 1] / length
            share[free] = _reaching(share[free], early[free], late[free])
        curved = bezier(first, first + leaving, last - arriving, last, share)
        kinds = [times >= self.times[span + 1], shapes == LINEAR, shapes == STEPPED]
        return np.select(kinds, [last, first + share * (last - first), first], curved)


def _reaching(wanted: Array, early: Array, late: Array) -> Array:
    """Where a Bezier from 0 to 1 with these handles has the wanted values, by halving."""
    found = np.zeros(len(wanted))
    for step in 0.5 ** np.arange(1, 41):
        found += step * (bezier(0.0, early, late, 1.0, found + step) <= wanted)
    return found

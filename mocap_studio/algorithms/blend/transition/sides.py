"""The two takes of a join, read on the frames of the joined take."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from mocap_studio.algorithms.contacts import contacts_of
from mocap_studio.maths import Array
from mocap_studio.maths.spans import Span, ease
from mocap_studio.model.take import Take

_CUT_SECONDS = 0.12
"""On each side of a cut, in which a foot gets from one take's speed to the other's."""


@dataclass(frozen=True, eq=False)
class Handover:
    first: Take
    second: Take
    """Both as they play in the join, the second already in its place."""
    span: Span
    """The frames that are mixed or retimed."""
    fade: Array
    """The second's share on the frames that both have. A cut has one such frame."""
    rates: Array | None = None
    """(2, frames of the span): how much faster than their own speed they play."""

    @property
    def entry(self) -> int:
        """The frame on which the second starts."""
        return self.first.frames - len(self.fade)

    @property
    def frames(self) -> int:
        return self.entry + self.second.frames

    def around(self, seconds: float) -> Array:
        """The frames of the span, and this much on either side."""
        reach = max(round(seconds * self.first.fps), 1)
        return np.arange(max(self.span[0] - reach, 0), min(self.span[1] + reach + 1, self.frames))

    def weights(self, frames: Array, brief: bool = False) -> Array:
        """(2, frames). A cut is eased over the whole span, or briefly."""
        if len(self.fade) > 1:
            shares = np.interp(frames, np.arange(self.entry - 1, self.first.frames + 1), np.r_[0, self.fade, 1])
        else:
            reach = _CUT_SECONDS * self.first.fps if brief else np.inf
            start, end = max(self.span[0], self.entry - reach), min(self.span[1], self.entry + reach)
            shares = ease((frames - start) / max(end - start, 1))
        return np.array([1 - shares, shares])

    def tempos(self, frames: Array) -> Array:
        """(2, frames): the rates, reflected past a take's end as its paths are."""
        if self.rates is None:
            return np.ones((2, len(frames)))
        last, span = self.first.frames - 1, np.arange(self.span[0], self.span[1] + 1)
        mirrored = (last - np.abs(last - frames), self.entry + np.abs(frames - self.entry))
        return np.array([np.interp(at, span, rates) for at, rates in zip(mirrored, self.rates)])

    def paths(self, frames: Array, read: Callable[[Take, Array], Array]) -> Array:
        """(2, ..., frames). Past its end, a take's motion carries on by point reflection."""
        found = []
        for take, wanted in ((self.first, frames), (self.second, frames - self.entry)):
            ends = np.clip(wanted, 0, take.frames - 1)
            mirrored = np.clip(2 * ends - wanted, 0, take.frames - 1)
            low = min(ends.min(), mirrored.min())
            values = read(take, np.arange(low, max(ends.max(), mirrored.max()) + 1))
            found.append(2 * values[..., ends - low] - values[..., mirrored - low])
        return np.array(found)

    def planted(self, frames: Array, ankle: str) -> Array:
        """(2, frames): whether each has this foot down. Past its end, it stays as it was."""
        down = np.zeros((2, len(frames)), bool)
        for row, take, wanted in zip(down, (self.first, self.second), (frames, frames - self.entry)):
            own = np.clip(wanted, 0, take.frames - 1)
            for contact in contacts_of(take):
                if contact.joint == ankle and contact.end >= own[0] and contact.start <= own[-1]:
                    row |= (own >= contact.start) & (own <= contact.end)
        return down

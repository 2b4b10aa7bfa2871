"""A take on the frames of another."""

from __future__ import annotations

from dataclasses import dataclass, replace
from fractions import Fraction
from math import ceil, floor

import numpy as np

from mocap_studio.algorithms.blend.time_warp import anti_aliased
from mocap_studio.model import restructure
from mocap_studio.model.take import Take
from mocap_studio.model.time_map import retime
from mocap_studio.model.timebase import Timebase
from mocap_studio.progress import Progress, part

_SAME_FRAME = Fraction(1, 100)


@dataclass(frozen=True)
class Placed:
    """A take, and where it plays among the frames of the take that it joins."""

    take: Take
    begins: Fraction
    step: Fraction
    """Its own frames for each of those."""

    @classmethod
    def of(cls, take: Take, seconds: Fraction, rate: Fraction) -> Placed:
        begins = seconds * rate
        near = abs(begins - round(begins)) < _SAME_FRAME
        return cls(take, Fraction(round(begins)) if near else begins, take.timebase.rate / rate)

    @property
    def first(self) -> int:
        return ceil(self.begins)

    @property
    def last(self) -> int:
        return max(self.first, floor(self.begins + (self.take.frames - 1) / self.step))

    def framed(self, first: int, last: int, timebase: Timebase, progress: Progress) -> Take:
        """On exactly these frames, of which it must play on some."""
        start, end = max(first, self.first), min(last, self.last)
        take = self.take
        if self.step != 1 or self.begins != start or end - start + 1 != take.frames:
            sources = np.minimum((np.arange(start, end + 1) - float(self.begins)) * float(self.step), take.frames - 1)
            filtered = anti_aliased(take, float(self.step), part(progress, 0, 0.5))
            take = retime(filtered, sources, timebase.from_frame(start - first), part(progress, 0.5, 1))
        return replace(restructure.shift(take, start - first, last - end), timebase=timebase)

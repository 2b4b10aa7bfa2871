"""A take on the frames of another."""

from __future__ import annotations

from dataclasses import dataclass, replace
from fractions import Fraction
from math import ceil, floor

import numpy as np

from mocap_studio.algorithms.blend.time_warp import anti_aliased
from mocap_studio.model.channels import MASKS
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
            take = retime(filtered, sources, timebase, part(progress, 0.5, 1))
        return replace(_padded(take, start - first, last - end), timebase=timebase)


def _padded(take: Take, before: int, after: int) -> Take:
    """Joints hold their first and last pose; what was not recorded is a gap, and analog data is zero."""
    if not (before or after):
        return take
    held = retime(replace(take, analog=None), np.pad(np.arange(float(take.frames)), (before, after), "edge"))
    unseen = {
        channel: np.pad(samples, (before, after), constant_values=0 if channel.kind in MASKS else np.nan)
        for channel, samples in take.non_joint_curves.items()
        if channel not in held.keys
    }
    captured = np.arange(float(take.frames)) if take.capture_frames is None else take.capture_frames
    return replace(
        held,
        curves={**held.curves, **unseen},
        capture_frames=np.pad(captured, (before, after), constant_values=np.nan),
        ranges=tuple(replace(r, start=r.start + before, end=r.end + before) for r in take.ranges),
        notes=tuple(replace(n, start=n.start + before, end=n.end + before) for n in take.notes),
        accepted=tuple(replace(f, start=f.start + before, end=f.end + before) for f in take.accepted),
        contacts=take.contacts and tuple(replace(c, start=c.start + before, end=c.end + before) for c in take.contacts),
        events=tuple(replace(event, frame=event.frame + before) for event in take.events),
        analog=take.analog
        and replace(take.analog, values=np.pad(take.analog.values, ((0, 0), (before, after), (0, 0)))),
    )

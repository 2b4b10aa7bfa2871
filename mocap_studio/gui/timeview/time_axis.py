"""Frames to pixels and back, and where a ruler puts its ticks."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import count
from math import ceil, inf
from typing import TypeVar

from mocap_studio.gui.core.session import Session
from mocap_studio.maths import Array

Numbers = TypeVar("Numbers", float, Array)
_CLOCK_SECONDS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600, 86400, 864000)


@dataclass(frozen=True)
class TimeAxis:
    """The frames from `first` to `last` lie across `width` pixels from `left`."""

    first: float
    last: float
    left: float
    width: float

    @property
    def length(self) -> float:
        return self.last - self.first

    @property
    def frames_per_pixel(self) -> float:
        return self.length / self.width

    def x(self, frame: Numbers) -> Numbers:
        return self.left + (frame - self.first) / self.frames_per_pixel

    def frame(self, x: Numbers) -> Numbers:
        return self.first + (x - self.left) * self.frames_per_pixel

    def shows(self, frame: float) -> bool:
        return self.first <= frame <= self.last

    def panned(self, pixels: float) -> tuple[float, float]:
        shift = pixels * self.frames_per_pixel
        return self.first - shift, self.last - shift

    def zoomed(self, factor: float, x: float, fewest: float, most: float = inf) -> tuple[float, float]:
        """The frame at x stays there, also where the limits on the frames in sight stop the zoom."""
        pivot, factor = self.frame(x), min(max(factor, fewest / self.length), max(most / self.length, 1))
        return pivot + (self.first - pivot) * factor, pivot + (self.last - pivot) * factor

    def paged(self, frame: float, share: float = 0.1) -> tuple[float, float]:
        """With the frame this far across."""
        first = frame - share * self.length
        return first, first + self.length


def time_ticks(session: Session, axis: TimeAxis) -> list[tuple[int, str]]:
    """Frames in sight, with their labels, far enough apart to be read."""
    take, first, last, pixels = session.shown, axis.first, axis.last, axis.width
    if take is None or last <= first or pixels <= 0:
        return []
    least = (last - first) / pixels * (110 if session.time_style == "timecode" else 64)
    if session.time_style == "frames":
        step: float = next(s for power in count() for s in (10**power, 2 * 10**power, 5 * 10**power) if s >= least)
    else:
        rate = max(1, round(take.fps))
        second = take.fps if session.time_style == "seconds" else rate
        steps = [n for n in range(1, min(rate, 1000)) if rate % n == 0] + [second * n for n in _CLOCK_SECONDS]
        step = next((s for s in steps if s >= least), least)
    frames = (round(n * step) for n in range(ceil(max(first, 0) / step), int(min(last, take.frames - 1) / step) + 1))
    if session.time_style == "seconds":
        return [(frame, f"{round(take.timebase.seconds(frame), 3 if step < take.fps else 0):g} s") for frame in frames]
    return [(frame, session.time_text(frame)) for frame in frames]

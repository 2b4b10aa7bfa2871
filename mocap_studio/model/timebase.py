"""Frame rates and timecode."""

from __future__ import annotations

from bisect import bisect_left
from dataclasses import dataclass, replace
from fractions import Fraction
from math import floor

NTSC_RATES = tuple(Fraction(nominal * 1000, 1001) for nominal in (24, 30, 48, 60, 120))
_TIMECODE_RATES = (30, 25, 24)
_CLOCK_SLACK = Fraction(1, 1_000_000)
"""Seconds. Files round the start, which must not fall into the timecode frame before."""


def exact_rate(fps: float) -> Fraction:
    """The whole or NTSC rate within 0.02%, else the rate as given."""
    nearest = min((Fraction(round(fps)), *NTSC_RATES), key=lambda rate: abs(rate - fps))
    return nearest if abs(nearest / fps - 1) <= 2e-4 else Fraction(fps).limit_denominator(100_000)


def rate_text(rate: Fraction) -> str:
    return f"{float(rate):.3f}".rstrip("0").rstrip(".")


def timecode_fields(text: str) -> list[int]:
    """Hours, minutes, seconds, frames and subframe. Leading fields may be left out."""
    whole, _, subframe = text.replace(";", ":").partition(".")
    return [0, 0, 0, *map(int, whole.split(":")), int(subframe or 0)][-5:]


@dataclass(frozen=True)
class Timebase:
    rate: Fraction
    first_frame: int = 0
    """The number that frame 0 has in the capture."""
    start: Fraction = Fraction(0)
    """The time of frame 0 on the timecode's clock, in real seconds."""
    drop_frame: bool = False
    own_timecode_rate: Fraction | None = None
    """Only where the timecode counts at another rate than `rate` implies."""

    @property
    def fps(self) -> float:
        return float(self.rate)

    @property
    def timecode_rate(self) -> Fraction:
        """Unless it has its own: the frame rate or, above 60, the timecode rate of which that is a multiple."""
        if self.own_timecode_rate:
            return self.own_timecode_rate
        whole = max(1, round(self.rate))
        nominal = whole if whole <= 60 else next((base for base in _TIMECODE_RATES if whole % base == 0), whole)
        return self.rate * nominal / whole if self.rate in NTSC_RATES else Fraction(nominal)

    @property
    def has_timecode(self) -> bool:
        """Its clock shows more than the time since the capture began."""
        return abs(self.start - self.first_frame / self.rate) > 1

    def with_timecode_rate(self, rate: Fraction) -> Timebase:
        implied = replace(self, own_timecode_rate=None)
        return implied if implied.timecode_rate == rate else replace(self, own_timecode_rate=rate)

    def seconds(self, frame: int) -> float:
        return float(frame / self.rate)

    def from_frame(self, frame: int) -> Timebase:
        """For a take that starts at this frame: every frame keeps its timecode."""
        return replace(self, first_frame=self.first_frame + frame, start=self.start + frame / self.rate)

    def at_rate(self, rate: Fraction) -> Timebase:
        """For the take resampled. A timecode goes on counting at its rate."""
        resampled = replace(self, rate=rate, first_frame=round(self.first_frame * rate / self.rate))
        return resampled.with_timecode_rate(self.timecode_rate) if self.has_timecode else resampled

    def timecode_count(self, frame: int) -> Fraction:
        """Timecode frames since midnight. Where a whole number of frames fills one, the start is put on a frame."""
        if (each := self.rate / self.timecode_rate).denominator == 1:
            return (floor(self.start * self.rate + Fraction(1, 2)) + frame) / each
        return (self.start + frame / self.rate + _CLOCK_SLACK) * self.timecode_rate

    def timecode(self, frame: int) -> str:
        """HH:MM:SS:FF. A rate above the timecode's adds a subframe: 00:00:01:12.3."""
        rate = self.timecode_rate
        count, within = divmod(self.timecode_count(frame), 1)
        nominal, subframe = max(1, round(rate)), floor(within * self.rate / rate)
        dropped = nominal // 15 if self.drop_frame and rate in NTSC_RATES and nominal % 30 == 0 else 0
        if dropped:
            tens, rest = divmod(count, 600 * nominal - 9 * dropped)
            count += 9 * dropped * tens + dropped * (max(rest - dropped, 0) // (60 * nominal - dropped))
        seconds, frames = divmod(count, nominal)
        label = (
            f"{seconds // 3600 % 24:02}:{seconds // 60 % 60:02}:{seconds % 60:02}{';' if dropped else ':'}{frames:02}"
        )
        return f"{label}.{subframe}" if round(self.rate) > nominal else label

    def frame_of(self, timecode: str, frames: int) -> int:
        """The first of so many frames that is at or after a timecode, whose leading fields may be left out."""
        wanted = timecode_fields(timecode)
        return bisect_left(range(frames), wanted, key=lambda frame: timecode_fields(self.timecode(frame)))

"""Frame rates and timecode."""

from __future__ import annotations

from bisect import bisect_left
from dataclasses import dataclass, replace
from fractions import Fraction
from math import floor

NTSC_RATES = tuple(Fraction(nominal * 1000, 1001) for nominal in (24, 30, 48, 60, 120))
_TIMECODE_RATES = (30, 25, 24)


def exact_rate(fps: float) -> Fraction:
    """The whole or NTSC rate within 0.02%, else the rate as given."""
    nearest = min((Fraction(round(fps)), *NTSC_RATES), key=lambda rate: abs(rate - fps))
    return nearest if abs(nearest / fps - 1) <= 2e-4 else Fraction(fps).limit_denominator(100_000)


def rate_text(rate: Fraction) -> str:
    return f"{float(rate):.3f}".rstrip("0").rstrip(".")


@dataclass(frozen=True)
class Timebase:
    rate: Fraction
    first_frame: int = 0
    """The number that frame 0 has in the capture."""
    start: Fraction = Fraction(0)
    """The time of frame 0 on the timecode's clock, in real seconds."""
    drop_frame: bool = False

    @property
    def fps(self) -> float:
        return float(self.rate)

    def seconds(self, frame: int) -> float:
        return float(frame / self.rate)

    def from_frame(self, frame: int) -> Timebase:
        """For a take that starts at this frame: every frame keeps its timecode."""
        return replace(self, first_frame=self.first_frame + frame, start=self.start + frame / self.rate)

    def at_rate(self, rate: Fraction) -> Timebase:
        return replace(self, rate=rate, first_frame=round(self.first_frame * rate / self.rate))

    def timecode(self, frame: int) -> str:
        """HH:MM:SS:FF. A rate above 60 that is a multiple of a timecode rate adds a subframe: 00:00:01:12.3."""
        whole = max(1, round(self.rate))
        nominal = whole if whole <= 60 else next((base for base in _TIMECODE_RATES if whole % base == 0), whole)
        if self.rate in NTSC_RATES or self.rate == whole:
            ticks = floor(self.start * self.rate + Fraction(1, 2)) + frame
        else:
            ticks = floor((self.start + frame / self.rate) * whole)
        count, subframe = divmod(ticks, whole // nominal)
        dropped = nominal // 15 if self.drop_frame and self.rate in NTSC_RATES and nominal % 30 == 0 else 0
        if dropped:
            tens, rest = divmod(count, 600 * nominal - 9 * dropped)
            count += 9 * dropped * tens + dropped * (max(rest - dropped, 0) // (60 * nominal - dropped))
        seconds, frames = divmod(count, nominal)
        label = (
            f"{seconds // 3600 % 24:02}:{seconds // 60 % 60:02}:{seconds % 60:02}{';' if dropped else ':'}{frames:02}"
        )
        return label if whole == nominal else f"{label}.{subframe}"

    def frame_of(self, timecode: str, frames: int) -> int:
        """The first of so many frames that is at or after a timecode, whose leading fields may be left out."""

        def fields(text: str) -> list[int]:
            whole, _, subframe = text.replace(";", ":").partition(".")
            return [0, 0, 0, *map(int, whole.split(":")), int(subframe or 0)][-5:]

        return bisect_left(range(frames), fields(timecode), key=lambda frame: fields(self.timecode(frame)))

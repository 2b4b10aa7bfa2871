"""The frame rate behind a frame time that was printed with few digits."""

from __future__ import annotations

from decimal import Decimal
from fractions import Fraction

from mocap_studio.model.timebase import NTSC_RATES, exact_rate

_USUAL_RATES = (24, 25, 30, 48, 50, 60, 90, 100, 120, 240)


def rate_of(frame_time: str) -> Fraction:
    """0.008333 and 0.0083 give 120, 0.033 gives 30, and 0.033367 gives 29.97."""
    period = Fraction(Decimal(frame_time))
    rate = exact_rate(float(1 / period))
    if rate.denominator == 1 or rate in NTSC_RATES:
        return rate
    last_digit = Fraction(10) ** int(Decimal(frame_time).as_tuple().exponent)
    for usual in _USUAL_RATES:
        if -last_digit / 2 <= Fraction(1, usual) - period < last_digit:  # rounded, or cut
            return Fraction(usual)
    simple = rate.limit_denominator(1000)
    return simple if abs(simple / rate - 1) < 1e-7 else rate


def frame_time_of(rate: Fraction) -> str:
    return f"{float(1 / rate):.10f}"

"""Which frames a take has."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np

from mocap_studio.formats.base import RATE_LIMITS
from mocap_studio.formats.fbx.curves import Curve, Grid
from mocap_studio.formats.fbx.scene import Stack
from mocap_studio.formats.fbx.settings import Settings
from mocap_studio.model.timebase import Timebase, exact_rate, rate_text

_USUAL_RATE = Fraction(30)
_CAPTURE_RATES = (20, 2000)
_FEWEST_BAKED_KEYS = 10
_LONGEST_IDLE_SECONDS = 600


def timing(stack: Stack, settings: Settings, warn: Callable[[str], None]) -> tuple[Timebase, Grid]:
    curves, second = stack.keyed_curves, settings.ticks_per_second
    rate, baked = settings.rate or _USUAL_RATE, _baked_rate(curves, second)
    if baked and (not settings.rate or baked > rate * 1.01):
        if settings.rate:
            warn(f"is keyed at {rate_text(baked)} fps in a scene of {rate_text(rate)} fps; it got the keys' rate.")
        rate = baked
    elif curves and not settings.rate:
        warn(f"states no frame rate; it got {rate_text(rate)} fps.")
    step = float(second / rate)
    first, last = _span(stack, second, step, warn)
    start, frame = Fraction(first, second), round(first / step)
    start = frame / rate if abs(first / step - frame) < 1e-4 else start
    grid = Grid(first, step, round((last - first) / step) + 1, float(rate))
    timebase = Timebase(rate, start=start, drop_frame=settings.drop_frame)
    if RATE_LIMITS[0] <= stack.timecode_fps <= RATE_LIMITS[1]:
        timebase = replace(timebase, drop_frame=stack.drop_frame).with_timecode_rate(exact_rate(stack.timecode_fps))
    elif settings.rate and timebase.has_timecode:
        timebase = timebase.with_timecode_rate(Timebase(settings.rate).timecode_rate)
    return timebase, grid


def _baked_rate(curves: Sequence[Curve], second: int) -> Fraction | None:
    """That of the longest curve, if it has many keys and they are evenly spaced."""
    ticks = max((curve.ticks for curve in curves), key=len, default=np.zeros(0))
    if len(ticks) < _FEWEST_BAKED_KEYS:
        return None
    steps = np.diff(ticks.astype(float))
    step = float(steps.mean())
    even = np.ptp(steps) < step / 50 and _CAPTURE_RATES[0] <= second / step <= _CAPTURE_RATES[1]
    return exact_rate(second / step) if even else None


def _span(stack: Stack, second: int, step: float, warn: Callable[[str], None]) -> tuple[int, int]:
    """As stated, unless that is empty or has nothing to do with the keys."""
    (first, last), curves = stack.span, stack.keyed_curves
    if not curves:
        return 0, 0
    earliest, latest = int(min(c.ticks[0] for c in curves)), int(max(c.ticks[-1] for c in curves))
    if last <= first:
        return earliest, latest
    if max(earliest - first, last - latest) > max(_LONGEST_IDLE_SECONDS * second, latest - earliest):
        warn("has a time span far beyond its keys; it got the keys' span.")
        return earliest, latest
    if any(c.moves and (c.ticks[0] < first - step or c.ticks[-1] > last + step) for c in curves):
        warn("has keys outside its time span; they are left out.")
    return first, last

"""Which columns of a plain table tell the time, and the frames that they give."""

from __future__ import annotations

import re
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from mocap_studio.formats.tables import timing
from mocap_studio.formats.tables.captions import Settings
from mocap_studio.formats.tables.sheet import Rows, Sheet
from mocap_studio.maths import Array
from mocap_studio.model.timebase import Timebase, exact_rate

_FRAME = re.compile(r"#?\s*frames?([ _]?(#|no\.?|number|index|id))?(\s*\(.*\))?", re.IGNORECASE)
_TIME = re.compile(
    r"#?\s*(?:t|time|time[ _]?stamp|seconds)(?:[ _]*[(\[ _](s|secs?|seconds|ms|milliseconds)[)\]]?)?", re.IGNORECASE
)
_TIMECODE = re.compile(r"time[ _]?code|smpte", re.IGNORECASE)
_MILLISECONDS = re.compile(r"[(\[ _]m", re.IGNORECASE)
_USUAL_FPS = 30
_DAY = 86_400


def has_clock(row: list[str]) -> bool:
    return any(pattern.fullmatch(cell) for cell in row for pattern in (_FRAME, _TIME, _TIMECODE))


@dataclass(frozen=True)
class Clock:
    frame: int | None
    time: int | None
    timecode: int | None
    seconds_per_unit: float

    @classmethod
    def of(cls, sheet: Sheet, header: list[str], texts: list[int]) -> Clock:
        def first(pattern: re.Pattern[str], worded: bool) -> int | None:
            fitting = (c for c, cell in enumerate(header) if pattern.fullmatch(cell) and (c in texts) == worded)
            return next(fitting, None)

        time = first(_TIME, False)
        in_ms = time is not None and bool(_MILLISECONDS.search(header[time]))
        clock = cls(first(_FRAME, False), time, first(_TIMECODE, True), 0.001 if in_ms else 1.0)
        if not clock.columns and has_clock(header):
            raise sheet.error("the column of times must hold seconds, frame numbers or timecodes.")
        return clock

    @property
    def columns(self) -> list[int]:
        return [column for column in (self.frame, self.time, self.timecode) if column is not None]

    def timed(self, sheet: Sheet, rows: Rows, settings: Settings | None, fps: float | None) -> tuple[Timebase, Array]:
        """And the values (columns, frames)."""
        if self.timecode is not None and self.time is None:
            rate, drop_frame, first, values = timing.by_timecode(sheet, rows, self.timecode, fps)
            return Timebase(rate, 0, first / rate, drop_frame).with_timecode_rate(rate), values
        numbers = None if self.frame is None else timing.filled(sheet, rows, self.frame, "frame number")
        if not self.columns:
            numbers = np.arange(rows.values.shape[1], dtype=float)
        times = None if self.time is None else timing.filled(sheet, rows, self.time, "time") * self.seconds_per_unit
        if times is not None and numbers is not None and np.ptp(numbers) and len(np.unique(times)) < len(times):
            # Times that a spreadsheet rounded to less than a frame.
            times = times.min() + (numbers - numbers.min()) * np.ptp(times) / np.ptp(numbers)
        rate = settings.rate if settings else _rate(sheet, times, fps)
        if numbers is not None and (settings or times is None):
            first, values = timing.by_number(sheet, rows, numbers)
        else:
            assert times is not None
            first, values = 0 if numbers is None else int(numbers.min()), _by_seconds(sheet, rows, times, rate)
        start = first / rate if times is None else _start(float(times.min()), rate)
        if settings:
            return Timebase(rate, first, start, settings.drop_frame, settings.own_timecode_rate), values
        return Timebase(rate, first, start), values


def _rate(sheet: Sheet, times: Array | None, fps: float | None) -> Fraction:
    if times is not None and np.ptp(times):
        return timing.rate_of_times(sheet, times)
    if not fps:
        sheet.warn(f"does not show its frame rate; {_USUAL_FPS} fps is assumed. --in-fps gives another.")
    return exact_rate(fps or _USUAL_FPS)


def _by_seconds(sheet: Sheet, rows: Rows, times: Array, rate: Fraction) -> Array:
    """Times that are only rounded keep their rows as they are."""
    frames = (times - times.min()) * float(rate)
    tick = next((10.0**-n for n in range(7) if np.allclose(times.round(n), times, rtol=0, atol=1e-9)), 1e-6)
    if np.abs(frames - frames.round()).max() <= min(0.4, max(0.02, 1.01 * tick * rate)):
        return timing.by_number(sheet, rows, frames.round())[1]
    sheet.warn(f"the rows are unevenly spaced, and were resampled to {float(rate):.6g} fps.")
    return timing.by_time(sheet, rows, frames, float(rate))[1]


def _start(seconds: float, rate: Fraction) -> Fraction:
    """A time since 1970 becomes a time of day."""
    seconds = seconds % _DAY if seconds > 2 * _DAY else seconds
    nearest = round(seconds * rate) / rate
    return nearest if abs(nearest - seconds) < 1e-6 else Fraction(seconds).limit_denominator(1_000_000)

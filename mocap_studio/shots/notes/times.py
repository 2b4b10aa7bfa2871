"""A time as a supervisor writes it becomes frames of a take."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from functools import reduce

from mocap_studio.errors import MocapError
from mocap_studio.maths.spans import Span
from mocap_studio.model.timebase import Timebase, timecode_fields

_TIMECODE = re.compile(r"(\d{1,2})[:;.](\d\d)[:;.](\d\d)[:;.](\d{1,3})(\.\d+)?")
_FRAME = re.compile(r"(?:frames?|fr?|#)?\.?\s*(?:(\d{1,3}(?:[,.'’\s]\d{3})+)|(\d+)(?:[.,]0+)?)\s*(?:f|fr|frames?)?")
_SECONDS = re.compile(r"((?:\d+:){0,2}\d+(?:[.,]\d+)?)\s*(?:s|secs?|seconds?)")
_RANGE = re.compile(r"(.*\w)\s*(?:[-–—]|\.\.+|\sto\s)\s*(\w.*)")
_LONGEST = 60


def is_timecode(text: str) -> bool:
    return bool(_TIMECODE.match(text))


def frames_meant(start: str, end: str, timebase: Timebase, frames: int) -> tuple[Span, Span]:
    """The frames that each end may mean: one frame of a timecode can hold several of the take's."""
    if not end and len(start) < _LONGEST and (both := _RANGE.fullmatch(start)):
        start, end = both.groups()
        start += " s" if _SECONDS.fullmatch(end) and not _SECONDS.fullmatch(start) else ""
    if not start:
        raise MocapError("it has an end but no start")
    first, last = (_moment(text.strip().lower(), timebase, frames) for text in (start, end or start))
    if last[1] < first[0]:
        raise MocapError(f"it ends at {end}, before its start at {start}")
    return first, last


def _moment(text: str, timebase: Timebase, frames: int) -> Span:
    if len(text) > _LONGEST:
        raise MocapError(f"“{text[:_LONGEST]}…” is no frame or timecode")
    if found := _TIMECODE.fullmatch(text):
        return _at_timecode(":".join(found.groups()[:4]) + (found[5] or ""), timebase, frames)
    if found := _FRAME.fullmatch(text):
        frame, what = int(re.sub(r"\D", "", found[1] or found[2])), "frame " + (found[1] or found[2])
    elif found := _SECONDS.fullmatch(text):
        seconds = reduce(lambda whole, own: 60 * whole + own, map(float, found[1].replace(",", ".").split(":")))
        frame, what = round(seconds * timebase.fps), text
    else:
        raise MocapError(f"“{text}” is no frame or timecode. Write it like 120, 120-140, 01:00:04:12 or 4.5 s")
    if frame >= frames:
        raise MocapError(f"{what} is past the take's last frame, {frames - 1}")
    return frame, frame


def _at_timecode(text: str, timebase: Timebase, frames: int) -> Span:
    def fields(frame: int) -> list[int]:
        """The hours go on past midnight."""
        return unwrapped(timecode_fields(timebase.timecode(frame)))

    def unwrapped(own: list[int]) -> list[int]:
        return [(own[0] - first_hour) % 24, *own[1:]][: 5 if "." in text else 4]

    first_hour = timecode_fields(timebase.timecode(0))[0]
    wanted, rate = unwrapped(timecode_fields(text)), round(timebase.timecode_rate)
    if wanted[3] >= rate or max(wanted[1:3]) >= 60 or timecode_fields(text)[0] >= 24:
        raise MocapError(f"{text} is no timecode at the take's {rate} frames a second")
    if not fields(0) <= wanted <= fields(frames - 1):
        raise MocapError(f"{text} is outside the take, {timebase.timecode(0)} to {timebase.timecode(frames - 1)}")
    first = bisect_left(range(frames), wanted, key=fields)
    return first, max(bisect_right(range(frames), wanted, key=fields) - 1, first)

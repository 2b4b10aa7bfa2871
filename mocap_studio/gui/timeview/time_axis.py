"""Where a ruler puts its ticks, for the timeline and the curve editor alike."""

from __future__ import annotations

from itertools import count
from math import ceil

from mocap_studio.gui.core.session import Session

_CLOCK_SECONDS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600, 86400, 864000)


def time_ticks(session: Session, first: float, last: float, pixels: float) -> list[tuple[int, str]]:
    """Frames between first and last, with their labels, far enough apart to be read."""
    take = session.shown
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

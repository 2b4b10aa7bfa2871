"""Rows onto frames: by their numbers, their times or their timecodes."""

from __future__ import annotations

import re
from fractions import Fraction

import numpy as np

from mocap_studio.formats.base import RATE_LIMITS
from mocap_studio.formats.tables import dialect
from mocap_studio.formats.tables.sheet import Rows, Sheet
from mocap_studio.maths import Array
from mocap_studio.model.timebase import NTSC_RATES, exact_rate

TIMECODE = re.compile(r"(\d\d?):(\d\d):(\d\d)[:;](\d{1,3})(?:[.,](\d{1,9}))?", re.ASCII)
_LONGEST_BRIDGE = 0.1
"""Seconds between two rows, beyond which the frames between them are a gap."""


def stated_rate(sheet: Sheet, cell: str) -> Fraction:
    fps = dialect.value_of(cell)
    if fps is None or not RATE_LIMITS[0] <= fps <= RATE_LIMITS[1]:
        raise sheet.error(f"expected a frame rate, not {cell[:40]!r}.")
    return exact_rate(fps)


def filled(sheet: Sheet, rows: Rows, column: int, what: str) -> Array:
    """A column that every row must have."""
    if (blank := np.isnan(rows.values[column])).any():
        raise sheet.error(f"the row has no {what}.", rows.lines[blank.argmax()])
    return rows.values[column]


def by_number(sheet: Sheet, rows: Rows, numbers: Array) -> tuple[int, Array]:
    """The first frame's number, and the values (columns, frames). A frame that has no row is a gap."""
    if (broken := numbers != numbers.round()).any():
        raise sheet.error(f"{numbers[broken][0]:g} is not a frame number.", rows.lines[broken.argmax()])
    first, steps = int(numbers.min()), np.diff(numbers)
    if (steps == 1).all():
        return first, rows.values
    frames, line = int(numbers.max()) - first + 1, int(rows.lines[np.abs(steps - 1).argmax() + 1])
    sheet.check_size(frames * len(rows.values), f"the frame numbers jump by {np.abs(steps).max():,.0f}.", line)
    values = np.full((len(rows.values), frames), np.nan)
    values[:, (numbers - first).astype(int)] = rows.values
    distinct = len(np.unique(numbers))
    if distinct < len(numbers):
        sheet.warn(f"rows repeat a frame number ({len(numbers) - distinct:,}); the last of each was kept.", line)
    if distinct < frames:
        sheet.warn(f"frames have no row ({frames - distinct:,}), and are gaps.", line)
    return first, values


def by_time(sheet: Sheet, rows: Rows, times: Array, fps: float) -> tuple[int, Array]:
    """As `by_number`, for rows at uneven times, which are in frames. Values are interpolated linearly."""
    times, order = np.unique(times, return_index=True)
    first, last = round(times[0]), round(times[-1])
    if len(times) == 1:
        return first, rows.values[:, order]
    steps = np.diff(times)
    line = int(rows.lines[order[steps.argmax() + 1]])
    sheet.check_size((last - first) * len(rows.values), f"the time jumps by {steps.max() / fps:,.0f} s.", line)
    grid = np.arange(first, last + 1)
    before = np.clip(np.searchsorted(times, grid, "right") - 1, 0, len(times) - 2)
    share = np.clip((grid - times[before]) / steps[before], 0, 1)
    a, b = rows.values[:, order[before]], rows.values[:, order[before + 1]]
    values = a + (b - a) * share
    # Beside a gap, a frame takes the nearer row alone.
    apart = steps[before] > max(2.5, _LONGEST_BRIDGE * fps)
    values = np.where(np.isnan(values) | apart, np.where(share < 0.5, a, b), values)
    if (lost := apart & (np.minimum(share, 1 - share) * steps[before] > 0.5)).any():
        values[:, lost] = np.nan
        sheet.warn(f"frames have no row ({lost.sum():,}), and are gaps.", line)
    return first, values


def rate_of_times(sheet: Sheet, times: Array) -> Fraction:
    """The simplest rate that explains the times of rows, in seconds, which may be rounded and skip frames."""
    distinct = np.unique(times)
    steps, span = np.diff(distinct), float(np.ptp(distinct))
    usual = steps <= 1.6 * np.median(steps)
    periods = np.maximum(1, np.round(steps / steps[usual].mean())).sum()
    fps = float(periods / span)
    if not RATE_LIMITS[0] <= fps <= RATE_LIMITS[1]:
        raise sheet.error(f"the times give {fps:g} frames a second, which is not usable.", 0)
    slack = max(float(np.ptp(steps[usual])), 1e-6) / span
    simple = sorted((Fraction(max(1, round(fps))), *NTSC_RATES), key=lambda rate: abs(rate - fps))[:2]
    fitting = [rate for rate in simple if abs(rate / fps - 1) <= slack]
    return min(fitting, key=lambda rate: rate.denominator) if fitting else exact_rate(fps)


def timecode_fields(sheet: Sheet, rows: Rows, column: int) -> tuple[Array, Array, list[str]]:
    """For each row: the label's whole seconds, counted on past midnight; its frames; and the digits after those."""
    found = []
    for cell, line in zip(rows.texts[column], rows.lines):
        if not (match := TIMECODE.fullmatch(cell)):
            raise sheet.error(f"expected a timecode such as 14:02:11:37, not {cell[:40]!r}.", line)
        found.append(match.groups(""))
    fields = np.array([list(map(int, groups[:4])) for groups in found])
    seconds = np.unwrap(fields[:, :3] @ [3600, 60, 1], period=86400)
    return seconds + 86400 * (seconds.min() < 0), fields[:, 3], [groups[4] for groups in found]


def label_counts(seconds: Array, frames: Array, nominal: int, drop_frame: bool) -> Array:
    """Timecode frames since midnight."""
    minutes = seconds // 60
    return seconds * nominal + frames - drop_frame * (nominal // 15) * (minutes - minutes // 10)


def by_timecode(sheet: Sheet, rows: Rows, column: int, fps: float | None) -> tuple[Fraction, bool, int, Array]:
    """The rate, whether it is drop-frame, and as `by_time`. Digits after the frames are a fraction of one."""
    seconds, frames, digits = timecode_fields(sheet, rows, column)
    drop_frame, highest = ";" in rows.texts[column][0], int(frames.max())
    usual = (24, 25, 30, 48, 50, 60, 100, 120, 240) if np.ptp(seconds) else (60, 120, 240)
    nominal = next((rate for rate in usual if rate > highest), highest + 1)
    if fps and round(fps) > highest:
        nominal = round(fps)
    elif not np.ptp(seconds) and highest < 50:
        sheet.warn(f"the take is too short to show its rate; {nominal} fps is assumed.")
    drop_frame = drop_frame and nominal in (30, 60)
    rate = Fraction(nominal * 1000, 1001) if drop_frame else Fraction(nominal)
    if fps and round(fps) == nominal:
        rate = exact_rate(fps)
    times = label_counts(seconds, frames, nominal, drop_frame) + [float(f"0.{text}") for text in digits]
    return rate, drop_frame, *by_time(sheet, rows, times, nominal)

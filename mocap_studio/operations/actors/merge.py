"""Body, face and prop files as one take."""

from __future__ import annotations

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Literal

import numpy as np

from mocap_studio.algorithms.space.space_change import in_space
from mocap_studio.errors import MocapError
from mocap_studio.model.limits import MAX_JOINTS
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.model.time_map import check_length
from mocap_studio.model.timebase import NTSC_RATES, Timebase, rate_text
from mocap_studio.operations.actors.time_alignment import Placed
from mocap_studio.operations.actors.uniting import contents, unite, without_clashes
from mocap_studio.operations.core.base import Operation, Result, Scope
from mocap_studio.operations.core.other_take import OtherTake, needed
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.progress import Progress, part

_DAY = 86_400


def _runs_slow(timebase: Timebase) -> bool:
    return timebase.timecode_rate in NTSC_RATES and not timebase.drop_frame


def _day(timebase: Timebase) -> Fraction:
    """Real seconds after which its timecode starts again."""
    if timebase.timecode_rate not in NTSC_RATES:
        return Fraction(_DAY)
    return _DAY * Fraction(1001, 1000) * (Fraction(999, 1000) if timebase.drop_frame else 1)


def _clock_delay(take: Timebase, other: Timebase) -> Fraction:
    """The short way round the clock, so that midnight may fall between the two."""
    day = _day(max(take, other, key=lambda timebase: timebase.start))
    return (other.start - take.start + day / 2) % day - day / 2


def _times(take: Take) -> str:
    return f"{take.timebase.timecode(0)} to {take.timebase.timecode(take.frames - 1)}"


def _is_spatial(take: Take) -> bool:
    return bool(len(take.skeleton) or take.markers)


@dataclass(frozen=True)
class Merge(Operation):
    """Add the actors, faces, props and markers of other takes, lined up by timecode.

    They get this take's rate, units and axes. Where a take has not begun or has ended, its joints hold still, and its
    markers and scalar channels have gaps. Names that are taken get their take's name as a prefix.
    """

    name = "merge"
    label = "Merge takes"
    group = "Skeleton"
    scope = Scope.NONE
    remembered = False
    reframes = True

    with_: tuple[OtherTake, ...] = parameter((), "The takes to add.")
    by: Literal["timecode", "start"] = parameter("timecode", "Line up their clocks, or their first frames.")
    offset: tuple[float, ...] = parameter(
        (),
        "Play the added takes this much later: one value, or one for each.",
        unit="s",
        label="Offset (s)",
        low=-_DAY,
        high=_DAY,
    )
    keep: Literal["union", "overlap", "this"] = parameter(
        "union", "The time in which any take plays, in which all do, or in which this one does."
    )

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        others = [needed(other, "with") for other in self.with_ or [None]]
        if len(self.offset) not in (0, 1, len(others)):
            raise MocapError(f"Give one offset, or one for each of the {len(others)} takes, not {len(self.offset)}.")
        offsets = self.offset if len(self.offset) > 1 else (self.offset or (0.0,)) * len(others)
        warnings: list[str] = []
        own = Placed.of(take, Fraction(0), take.timebase.rate)
        added = [self._placed(take, other, offset, warnings) for other, offset in zip(others, offsets)]
        first, last = self._span(own, added)
        timebase = take.timebase.from_frame(first)
        if timebase.start < 0 and take.timebase.has_timecode:
            timebase = replace(timebase, start=timebase.start + _day(timebase))
        space = next(filter(_is_spatial, [take, *others]), take).space
        merged, told = replace(own.framed(first, last, timebase, part(progress, 0, 0)), space=space), []
        for index, placed in enumerate(added):
            framed = placed.framed(first, last, timebase, part(progress, index / len(added), (index + 1) / len(added)))
            other, prefix = without_clashes(in_space(framed, space), merged)
            merged = unite(merged, other)
            told.append(_told(placed, merged, first, prefix))
            if baked := len(placed.take.keys) - len(framed.keys):
                warnings.append(f"{baked} keyed curves of {other.name} were baked to samples.")
        if max(len(merged.skeleton), len(merged.markers)) > MAX_JOINTS:
            raise MocapError(f"A take can have {MAX_JOINTS:,} joints or markers, and that would make more.")
        warnings += [_held(p, first, last) for p in (own, *added) if p.first > first + 1 or p.last < last - 1]
        frames = np.arange(first, last + 1.0)
        sources = np.where((frames >= 0) & (frames < take.frames), frames, np.nan)
        summary = " ".join([*told, f"The take has {merged.frames} frames, {_times(merged)}."])
        same_time = (first, last) == (own.first, own.last)
        return Result(merged, summary, tuple(dict.fromkeys(warnings)), source_frames=None if same_time else sources)

    def _placed(self, take: Take, other: Take, offset: float, warnings: list[str]) -> Placed:
        delay = _clock_delay(take.timebase, other.timebase) if self.by == "timecode" else Fraction(0)
        lacking = [one.name for one in (take, other) if not one.timebase.has_timecode]
        if self.by == "timecode" and lacking:
            # Parts of one capture still agree on their frame numbers.
            by_numbers = len(lacking) == 2 and -other.duration <= delay <= take.duration
            delay = delay if by_numbers else Fraction(0)
            lacks = f"{' and '.join(lacking)} {'have' if len(lacking) > 1 else 'has'} no timecode"
            warnings.append(f"{lacks}, so the takes are lined up by their {'frame numbers' if delay else 'starts'}.")
        elif self.by == "timecode" and _runs_slow(take.timebase) != _runs_slow(other.timebase):
            slow = take if _runs_slow(take.timebase) else other
            warnings.append(f"The non-drop timecode of {slow.name} runs 3.6 s an hour slow. Check the sync.")
        return Placed.of(other, delay + Fraction(offset).limit_denominator(1_000_000), take.timebase.rate)

    def _span(self, own: Placed, added: list[Placed]) -> tuple[int, int]:
        for placed in added:
            if placed.first > own.last or placed.last < own.first:
                raise MocapError(
                    f"{placed.take.name} ({_times(placed.take)}) does not play while {own.take.name} does "
                    f"({_times(own.take)}). Check the files and the offset, or merge with by=start."
                )
        counted = [own] if self.keep == "this" else [own, *added]
        firsts, lasts = [placed.first for placed in counted], [placed.last for placed in counted]
        first, last = (max(firsts), min(lasts)) if self.keep == "overlap" else (min(firsts), max(lasts))
        if first > last:
            raise MocapError("There is no time in which all the takes play. Use keep=union.")
        for placed in (own, *added):
            check_length(placed.take, last - first + 1)
        return first, last


def _told(placed: Placed, merged: Take, first: int, prefix: str) -> str:
    other = placed.take
    converted = _is_spatial(other) and replace(other.space, guessed=False) != replace(merged.space, guessed=False)
    early = first - placed.first
    notes = [
        f"without its first {early} frames" if early > 0 else f"from frame {-early}",
        (f"resampled from {rate_text(other.timebase.rate)} fps" if placed.step != 1 else ""),
        (f"converted from {other.space}" if converted else ""),
        (f"with the prefix {prefix[:-1]}" if prefix else ""),
    ]
    return f"Added {other.name} ({contents(other)}) {', '.join(filter(None, notes))}."


def _held(placed: Placed, first: int, last: int) -> str:
    span = f"{max(placed.first, first) - first}–{min(placed.last, last) - first}"
    outside = "holds still" if len(placed.take.skeleton) else "has gaps"
    return f"{placed.take.name} plays on frames {span} only, and {outside} outside them."

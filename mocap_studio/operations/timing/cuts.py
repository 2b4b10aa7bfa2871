"""Keeping a range, and cutting a take into several."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from mocap_studio.errors import MocapError
from mocap_studio.maths.spans import Span
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take, new_id
from mocap_studio.model.time_map import retime
from mocap_studio.operations.core.base import Operation, Result, Scope
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.progress import Progress, counted

MAX_PIECES = 1000


def piece(take: Take, span: Span, name: str) -> Take:
    """A range as a take of its own."""
    return replace(retime(take, np.arange(span[0], span[1] + 1)), name=name, id=new_id())


@dataclass(frozen=True)
class Trim(Operation):
    """Keep the range and drop the rest.

    Every surviving frame keeps its values and its timecode.
    """

    name = "trim"
    label = "Trim"
    group = "Time"
    scope = Scope.RANGE
    shortcut = "C"
    icon = "content-cut"
    marker_toolbar = (7, icon)
    reframes = True

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        start, end = selection.span(take)
        if (start, end) == (0, take.frames - 1):
            return Result(take, "The range is the whole take, so there is nothing to trim.")
        sources = np.arange(start, end + 1)
        trimmed = retime(take, sources)
        summary = f"Frames {start} to {end} are kept: {trimmed.frames} of {take.frames}, {trimmed.duration:.2f} s."
        return Result(trimmed, summary, source_frames=sources, kept=((start, end),))


@dataclass(frozen=True)
class Split(Operation):
    """Cut the take into several new takes.

    The take itself stays as it is. With a range, only that range is cut up.
    """

    name = "split"
    label = "Split into takes"
    group = "Time"
    scope = Scope.RANGE

    makes_takes = True
    keeps_capture = True
    at: tuple[int, ...] = parameter((), "The frames on which a new take starts.", low=0, playhead=True)
    every: float | None = parameter(None, "Cut at this interval instead.", unit="s", low=0.01, unset="off")

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        start, end = selection.span(take)
        cuts = set(self.at) - {start}
        if self.every is not None:
            cuts = set(range(start, end + 1, max(1, round(self.every * take.fps)))[1:])
        if outside := [frame for frame in cuts if not start < frame <= end]:
            raise MocapError(f"Frame {outside[0]} lies outside the frames to split, {start} to {end}.")
        if not cuts:
            raise MocapError(f"Give a frame after {start} to split at, or an interval shorter than the take.")
        if len(cuts) >= MAX_PIECES:
            raise MocapError(f"That would make {len(cuts) + 1} takes; the most is {MAX_PIECES}.")
        spans = [(first, following - 1) for first, following in pairwise([start, *sorted(cuts), end + 1])]
        pieces = [piece(take, span, f"{take.name}_{n:02}") for n, span in enumerate(counted(spans, progress), 1)]
        return Result(take, f"{len(pieces)} new takes.", pieces=tuple(pieces), kept=tuple(spans))

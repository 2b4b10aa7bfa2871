"""Named ranges, and the clips that they become."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import count

from mocap_studio.errors import MocapError, did_you_mean
from mocap_studio.model.annotations import NamedRange
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Operation, Result, Scope
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.operations.timing.cuts import piece
from mocap_studio.progress import Progress, counted


@dataclass(frozen=True)
class NameRange(Operation):
    """Give the range a name, so that it can be exported as a clip.

    A range that already has this name moves here, and one that already covers these frames is renamed.
    """

    name = "name-range"
    label = "Name range"
    group = "Time"
    scope = Scope.RANGE
    shortcut = "M"
    remembered = False
    keeps_capture = True

    name_: str = parameter("", "The clip's name. Default: clip1, clip2 and so on.")

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        span, taken = selection.span(take), {named.name for named in take.ranges}
        name = self.name_.strip() or next(f"clip{n}" for n in count(1) if f"clip{n}" not in taken)
        others = [named for named in take.ranges if named.name != name and (named.start, named.end) != span]
        ranges = tuple(sorted([*others, NamedRange(name, *span)], key=lambda named: named.start))
        summary = f"Frames {span[0]} to {span[1]} are named {name}."
        return Result(replace(take, ranges=ranges), summary, resolved=replace(self, name_=name))


@dataclass(frozen=True)
class RemoveRange(Operation):
    """Forget a named range; its frames stay."""

    name = "remove-range"
    label = "Remove named range"
    group = "Time"
    scope = Scope.NONE
    by_hand = True
    keeps_capture = True

    name_: str = parameter("", "The range's name.")

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        names = [named.name for named in take.ranges]
        if self.name_ not in names:
            raise MocapError(f"{take.name} has no range named {self.name_}.{did_you_mean(self.name_, names)}")
        ranges = tuple(named for named in take.ranges if named.name != self.name_)
        return Result(replace(take, ranges=ranges), f"{self.name_} is no longer a named range.")


@dataclass(frozen=True)
class Clips(Operation):
    """Make a new take of each named range."""

    name = "clips"
    label = "Named ranges to takes"
    group = "Time"
    scope = Scope.NONE

    makes_takes = True
    keeps_capture = True
    handles: float = parameter(0.0, "Extra time before and after each clip.", unit="s", low=0, slider=(0, 2))

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        if not take.ranges:
            raise MocapError(f"{take.name} has no named ranges. Name one first, with name-range.")
        extra = round(min(self.handles * take.fps, take.frames))
        spans = [(max(named.start - extra, 0), min(named.end + extra, take.frames - 1)) for named in take.ranges]
        bare = replace(take, ranges=())
        pieces = [piece(bare, span, f"{take.name}_{n.name}") for span, n in zip(counted(spans, progress), take.ranges)]
        warnings = [
            f"The take ends too near {named.name} for its full handles."
            for named, span in zip(take.ranges, spans)
            if span != (named.start - extra, named.end + extra)
        ]
        return Result(take, f"{len(pieces)} new takes.", tuple(warnings), pieces=tuple(pieces), kept=tuple(spans))

"""A seamless loop from a stretch of a take."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np

from mocap_studio.algorithms.blend.cycles import CycleMotion, with_next_frame
from mocap_studio.algorithms.blend.loop_search import LEAST_PERIOD, Loop, best_loops, measured
from mocap_studio.algorithms.body import bodies
from mocap_studio.algorithms.markers.parenting import find_parents, parent_markers, unparent_markers
from mocap_studio.algorithms.measure.loop_seam import SEEN_CM, seam_gap
from mocap_studio.algorithms.measure.movement import centimetres
from mocap_studio.algorithms.measure.pose_distance import FAR_APART, is_worth_offering
from mocap_studio.algorithms.root_motion.trajectory import RootTrajectory
from mocap_studio.errors import MocapError
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Alternative, Operation, Result, Scope
from mocap_studio.operations.core.layer_transfer import flattening_warnings
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.operations.core.supports import with_supports
from mocap_studio.progress import Progress, part

_SHORT_SECONDS = 10.0


@dataclass(frozen=True)
class Cycle(Operation):
    """Find the best loop in the range, and close it with the feet planted.

    The ends meet in position and velocity. No frame is doubled: after the last frame comes the first. On stairs
    or a ladder, each lap climbs on from the one before.
    """

    name = "cycle"
    label = "Make a loop"
    group = "Blend"
    scope = Scope.RANGE
    shortcut = "Y"
    icon = "sync"
    bakes = True
    remembered = False
    reframes = True

    travel: Literal["keep", "straight", "in-place"] = parameter(
        "keep", "Travel as captured, in a straight line, or on the spot with the sway kept."
    )
    repeats: int = parameter(1, "How many laps.", low=1, high=10_000, slider=(1, 10))
    first: int | None = parameter(None, "The loop's first frame.", low=0, label="First frame", frames=True)
    last: int | None = parameter(
        None,
        "The loop's last frame; the one after it should be like the first.",
        low=0,
        label="Last frame",
        frames=True,
    )
    shortest: float | None = parameter(
        None, "The shortest loop to look for: by default 0.55 s, or 2 s in an idle.", unit="s", low=0.1, high=60
    )
    longest: float | None = parameter(
        None, "The longest loop to look for: by default 4 s, or 10 s in an idle.", unit="s", low=0.1, high=60
    )
    lock_feet: bool = parameter(True, "Keep the feet planted, also across the seam.")
    centre: bool = parameter(False, "Start at the origin, facing +Z; -Y where Z is up.", label="Centre and face front")
    closing_frame: bool = parameter(False, "End with the first pose again, for engines that expect it.")

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        if not take.skeleton.joints:
            raise MocapError(f"{take.name} has no body to loop.")
        self._check(take)
        # A short take may be a loop already, from its first frame to its very last.
        whole = not selection.has_range and take.duration < _SHORT_SECONDS
        parents = find_parents(take)
        source = parent_markers(with_supports(take), parents)
        source = with_next_frame(source) if whole or self.last == take.frames - 1 else source
        loop, *others = self._loops(source, selection, part(progress, 0, 0.5))
        others = [other for other in others if is_worth_offering(other.gap, loop.gap)]
        lap = CycleMotion.cut(source, loop.start, loop.seam)
        belt = lap.belt()
        lap = lap.following(belt or (lap.course if self.travel == "keep" else replace(lap.course, yaw=0.0)))
        progress(0.6)
        if self.lock_feet and (bodies(take) or take.contacts):
            lap = lap.planted()
        progress(0.8)
        lap = lap.centred() if self.centre else lap
        walked, period = lap.course, lap.course.period
        if self.travel == "in-place" or (belt and self.travel == "keep"):
            lap = lap.following(walked.halted())
        looped = unparent_markers(lap.played(period * self.repeats + self.closing_frame), parents)
        looped = replace(looped, loop="closed" if self.closing_frame else "open")
        sources = np.full(looped.frames, np.nan)
        sources[:period] = np.arange(loop.start, loop.seam)
        warnings = flattening_warnings(take)
        if loop.gap > FAR_APART:
            warnings += ("The ends are far apart, so the seam may show. Try another range, or other lengths.",)
        return Result(
            looped,
            self._summary(take, loop, walked, lap.course),
            warnings,
            alternatives=tuple(Alternative(_described(take, other), self._of(other)) for other in others),
            source_frames=sources,
            resolved=self._of(loop),
            course=lap.course,
        )

    def _of(self, loop: Loop) -> Cycle:
        return replace(self, first=loop.start, last=loop.seam - 1)

    def _loops(self, take: Take, selection: Selection, progress: Progress) -> list[Loop]:
        """The one to use, then the runners-up."""
        search = partial(best_loops, take, selection.span(take), self.shortest, self.longest, progress)
        if self.first is None or self.last is None:
            return search((self.first, None if self.last is None else self.last + 1))
        chosen, others = measured(take, self.first, self.last + 1), []
        with suppress(MocapError):  # A loop that was chosen by hand stands, even where none could be found.
            others = search()
        return [chosen, *(other for other in others if other[:2] != chosen[:2])]

    def _check(self, take: Take) -> None:
        first, last = self.first or 0, take.frames - 1 if self.last is None else self.last
        if max(first, last) >= take.frames:
            raise MocapError(f"The loop must lie within the take, whose last frame is {take.frames - 1}.")
        if last + 1 - first < LEAST_PERIOD:
            raise MocapError(f"A loop needs at least {LEAST_PERIOD} frames.")

    def _summary(self, take: Take, loop: Loop, walked: RootTrajectory, played: RootTrajectory) -> str:
        seconds, turn = walked.period / take.fps, round(np.degrees(walked.yaw))
        laps = (f", {self.repeats} times" if self.repeats > 1 else "") + (
            ", with a closing frame" if self.closing_frame else ""
        )
        made = f"Looped frames {loop.start}–{loop.seam - 1} ({seconds:.2f} s){laps}"
        speed = f"{walked.centimetres / seconds:.1f} cm/s"
        if not walked.centimetres:
            going = "It stands."
        elif not played.centimetres:
            going = f"It is in place; move it at {speed}."
        else:
            going = f"It travels at {speed}" + (f", turning {turn}° a lap" if turn else "") + "."
        if rise := walked.rise * take.space.cm_per_unit:
            going += f" Each lap {'climbs' if rise > 0 else 'descends'} {centimetres(abs(rise))}."
        return f"{made}; the ends were {centimetres(loop.gap)} apart. {going}"


@dataclass(frozen=True)
class MarkLoop(Operation):
    """Say that the take is a loop as it stands, or that it is none.

    A loop stays closed through resampling, smoothing and key reduction, and engines are told to repeat it.
    """

    name = "mark-loop"
    label = "Mark as a loop"
    group = "Blend"
    scope = Scope.NONE
    keeps_capture = True
    remembered = False

    kind: Literal["auto", "closed", "open", "none"] = parameter(
        "auto", "A closed loop ends with its first pose again. After the last frame of an open one comes the first."
    )

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        if self.kind == "none":
            return Result(replace(take, loop="") if take.loop else take, "It is no loop.")
        if not take.skeleton.joints:
            raise MocapError(f"{take.name} has no body to loop.")
        closed = seam_gap(replace(take, loop="closed")) <= SEEN_CM["closed"]
        marked = replace(take, loop=("closed" if closed else "open") if self.kind == "auto" else self.kind)
        gap = seam_gap(marked)
        warnings = (f"The ends are {centimetres(gap)} apart. Make a loop closes them.",) * (gap > SEEN_CM[marked.loop])
        return Result(marked, f"It is {'a' if marked.loop == 'closed' else 'an'} {marked.loop} loop.", warnings)


def _described(take: Take, loop: Loop) -> str:
    return f"{loop.start}–{loop.seam - 1}: {(loop.seam - loop.start) / take.fps:.2f} s, {loop.gap:.1f} cm apart"

"""Mends pops and steps."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import partial

from mocap_studio.algorithms.cleanup.despiking import despike
from mocap_studio.algorithms.cleanup.faults import OUTSIDE
from mocap_studio.algorithms.cleanup.marker_pops import MarkerPop, find_marker_pops, mended_markers, scalar_size
from mocap_studio.algorithms.cleanup.pops import PopLimits
from mocap_studio.algorithms.measure.movement import centimetres
from mocap_studio.maths import Array
from mocap_studio.model.annotations import Place
from mocap_studio.model.channels import VALUE
from mocap_studio.model.selection import Selection
from mocap_studio.model.skeleton import Channel
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Alternative, Result, Scope
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.operations.core.repairing import Mended, Mending, Outcome, repair_body
from mocap_studio.progress import Progress, part
from mocap_studio.wording import listed

_MOST_SENSITIVE, _LEAST_SIZE = 4.0, 0.01
_LISTED = 5


@dataclass(frozen=True)
class Despike(Mending):
    """Mend pops of a few frames, and steps. Only the faulty frames change, and real impacts stay.

    A stretch that jumps away and back, or a limb that swivels into a wrong solution, is put back with its detail. A
    jump that never returns is spread over up to half a second. Joints below are mended with it, and hands and feet
    that were right stay where they were. Where the whole body leaps, as after a leading T-pose, nothing is changed.
    Markers, rigid bodies and scalar channels are searched between their gaps, which stay.
    """

    name = "despike"
    label = "Despike"
    group = "Clean"
    scope = Scope.JOINTS | Scope.MARKERS | Scope.CHANNELS | Scope.RANGE
    shortcut = "D"
    icon = "pulse"
    marker_toolbar = (5, icon)

    sensitivity: float = parameter(
        PopLimits.sensitivity,
        "Higher finds faults that stand out less from the motion around them.",
        low=0.1,
        high=_MOST_SENSITIVE,
        slider=(0.25, 3),
    )
    least_angle: float = parameter(
        PopLimits.degrees, "Smaller faults of rotation stay.", unit="°", low=_LEAST_SIZE, high=180, slider=(0.2, 20)
    )
    least_distance: float = parameter(
        PopLimits.centimetres, "Smaller faults of position stay.", unit="cm", low=_LEAST_SIZE, slider=(0.05, 10)
    )
    longest: float = parameter(
        PopLimits.seconds, "The longest pop to redraw.", unit="s", low=0, high=0.25, label="Longest pop"
    )
    steps: bool = parameter(PopLimits.steps, "Also mend jumps that last longer than a pop.", label="Mend steps")

    def mend(self, take: Take, selection: Selection, progress: Progress) -> Outcome:
        limits = PopLimits(self.sensitivity, self.least_angle, self.least_distance, self.longest, self.steps)
        outcome = repair_body(take, selection, partial(despike, limits=limits), part(progress, 0, 0.6))
        _mend_markers(outcome, selection, find_marker_pops(take, selection, limits, part(progress, 0.6, 1)))
        return outcome

    def told(self, outcome: Outcome) -> Result:
        warnings = _cut_warnings(sorted(outcome.cuts)) + outcome.warnings
        if not outcome.mended:
            summary = "Mended nothing." if warnings else f"Found no pops{' or steps' if self.steps else ''}."
            return Result(outcome.take, summary, warnings, alternatives=self._keener())
        places = tuple(one.place for one in sorted(outcome.mended, key=lambda one: -one.size))
        return Result(outcome.take, outcome.summary(""), warnings, places)

    def _keener(self) -> tuple[Alternative, ...]:
        if self.sensitivity >= _MOST_SENSITIVE:
            return ()
        keener = replace(
            self,
            sensitivity=min(1.5 * self.sensitivity, _MOST_SENSITIVE),
            least_angle=max(self.least_angle / 2, _LEAST_SIZE),
            least_distance=max(self.least_distance / 2, _LEAST_SIZE),
        )
        return (Alternative("Look for fainter pops", keener),)


def _mend_markers(outcome: Outcome, selection: Selection, pops: list[MarkerPop]) -> None:
    take, (first, last), by_track = outcome.take, selection.span(outcome.take), defaultdict(list)
    for pop in pops:
        if pop.cut:
            outcome.cuts.add(pop.cut)
        elif first <= pop.fault.frames.start and pop.fault.frames.stop - 1 <= last:
            by_track[pop.track].append(pop)
            outcome.mended.append(_described(take, pop))
        else:
            outcome.left[OUTSIDE].append(_described(take, pop))
    curves: dict[Channel, Array] = {}
    for members in by_track.values():
        curves |= mended_markers(take, members)
    outcome.take = take.with_curves(curves)


def _described(take: Take, pop: MarkerPop) -> Mended:
    size = f"{scalar_size(take, pop):.2f}" if pop.track[0].kind == VALUE else centimetres(pop.size)
    fault = pop.fault
    return Mended(fault.kind, Place(pop.name, fault.first, fault.last, f"{fault.kind} of {size}"), pop.size)


def _cut_warnings(cuts: list[int]) -> tuple[str, ...]:
    if not cuts:
        return ()
    frames = f"{'frames' if len(cuts) > 1 else 'frame'} {listed(map(str, cuts), _LISTED)}"
    return (
        f"The whole body jumps on reaching {frames}, as at a cut "
        "or next to a T-pose. That was left: trim or split the take there."
        + (" Mend ends can replace a T-pose." if cuts[0] == 1 else ""),
    )

"""Between and beyond two cyclic motions."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from mocap_studio.algorithms.blend.conforming import conform
from mocap_studio.algorithms.blend.joining import left_out
from mocap_studio.algorithms.body import bodies
from mocap_studio.algorithms.markers.parenting import find_parents, parent_markers, unparent_markers
from mocap_studio.algorithms.measure.movement import centimetres
from mocap_studio.algorithms.measure.pose_distance import FAR_APART
from mocap_studio.algorithms.synthesis.gaits import Gait, lead, mixed
from mocap_studio.errors import MocapError
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.operations.blending.inputs import input_warnings
from mocap_studio.operations.core.base import Operation, Result, Scope
from mocap_studio.operations.core.other_take import OtherTake, needed
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.progress import Progress, part
from mocap_studio.wording import plural


@dataclass(frozen=True)
class FourierBlend(Operation):
    """Make a loop between two cyclic motions, or exaggerate one of them.

    One cycle is found in the range and one in the other take, and they are aligned where the left foot lands. The size
    and phase of each harmonic are mixed, as are the period and the stride. The result travels in a straight line.
    """

    name = "fourier-blend"
    label = "Blend cycles (Fourier)"
    group = "Style"
    scope = Scope.RANGE
    bakes = True
    remembered = False
    reframes = True

    with_: OtherTake | None = parameter(None, "The other cyclic motion.")
    weight: float = parameter(
        0.5,
        "0 is this take and 1 the other. Below 0 exaggerates this take, and above 1 the other.",
        low=-2,
        high=3,
        slider=(-0.5, 2),
    )
    repeats: int = parameter(4, "How many cycles.", low=1, high=10_000, slider=(1, 10))
    harmonics: int | None = parameter(
        None,
        "How many harmonics to keep. About 10 keeps a gait and drops its noise.",
        low=1,
        slider=(1, 30),
        unset="all",
    )
    in_place: bool = parameter(False, "Stay on the spot, with the sway kept.")
    lock_feet: bool = parameter(True, "Keep the feet planted.")

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        other = needed(self.with_, "with")
        if not take.skeleton.joints:
            raise MocapError(f"{take.name} has no body to blend.")
        conformed = conform(other, take)
        parents = find_parents(take, conformed)
        ours = Gait.found(
            parent_markers(take, parents),
            selection.span(take) if selection.has_range else None,
            part(progress, 0, 0.35),
        )
        theirs = Gait.found(parent_markers(conformed, parents), None, part(progress, 0.35, 0.7))
        start, by_foot = lead(ours, theirs)
        lap = mixed(ours, theirs, start, self.weight, self.harmonics)
        progress(0.85)
        if self.lock_feet and bodies(take):
            lap = lap.planted()
        period, speed = lap.course.period, lap.course.centimetres / lap.course.period * take.fps
        halted = self.in_place or ours.on_the_spot
        lap = lap.following(lap.course.halted()) if halted else lap
        blended = unparent_markers(lap.played(period * self.repeats), parents)
        sources = np.full(blended.frames, np.nan)
        sources[:period] = ours.loop.start + np.arange(period) * ours.period // period
        first, second = _frames_used(take, ours), _frames_used(other, theirs)
        going = f"It is in place; move it at {speed:.1f} cm/s." if halted else f"It travels at {speed:.1f} cm/s."
        summary = (
            f"Blended {first} with {second}, aligned {'where the left foot lands' if by_foot else 'by their poses'}:"
            f" {plural(self.repeats, 'cycle')} of {period / take.fps:.2f} s."
            f" {going if speed else 'It stands.'}"
        )
        warnings = input_warnings(take, [other]) + left_out([other], take)
        warnings += tuple(
            f"{own.name} hardly repeats: the ends of its best cycle are {centimetres(gait.loop.gap)} apart."
            for own, gait in ((take, ours), (other, theirs))
            if gait.loop.gap > FAR_APART
        )
        return Result(blended, summary, warnings, source_frames=sources, course=lap.course)


def _frames_used(take: Take, gait: Gait) -> str:
    step = take.fps / gait.lap.in_place.fps
    return f"{take.name} {round(gait.loop.start * step)}–{round((gait.loop.seam - 1) * step)}"

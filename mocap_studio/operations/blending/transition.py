"""Carrying on from one take into another."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from mocap_studio.algorithms.blend import joining
from mocap_studio.algorithms.blend.feet import plant_feet, stances
from mocap_studio.algorithms.blend.gait_phase import IN_STEP, gait_at
from mocap_studio.algorithms.blend.joining import Anchor, Curve
from mocap_studio.algorithms.blend.matching_frames import Moment, best_moments, tempo
from mocap_studio.algorithms.blend.transition import Handover, carry_through
from mocap_studio.algorithms.markers.parenting import unparent_markers
from mocap_studio.algorithms.measure.pose_distance import FAR_APART, is_worth_offering
from mocap_studio.errors import MocapError
from mocap_studio.maths import Array
from mocap_studio.maths.spans import Span, falloff
from mocap_studio.model.annotations import Place
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.model.time_map import retime
from mocap_studio.operations.blending.inputs import input_warnings, prepare_inputs
from mocap_studio.operations.core.base import Alternative, Operation, Result, Scope
from mocap_studio.operations.core.other_take import OtherTake, needed
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.progress import Progress

_BRIEFEST, _LONGEST, _CLOSE_CM = 0.3, 0.6, 3.0
"""Seconds. Beyond the distance, they grow with its root, which keeps the added acceleration the same."""
_TO_SETTLE = 1.6
"""Inertialization has a jump in velocity to make up as well."""
_RUNNERS_UP = 4
_FADING = ("method", ("cross-fade",))


@dataclass(frozen=True)
class Transition(Operation):
    """Carry on into another take, at the moment where the two are most alike.

    The other take is turned and shifted on the floor to follow on. The moment is sought near this take's end, or in
    the range, and near the other's start. Frames away from the join stay as they are.
    """

    name = "transition"
    label = "Transition"
    group = "Blend"
    scope = Scope.RANGE
    shortcut = "J"
    icon = "transition"
    remembered = False
    reframes = True

    to: OtherTake | None = parameter(None, "The take to carry on into.", unset="none")
    leave: int | None = parameter(
        None, "The frame of this take at the middle of the join.", low=0, label="Leave at", frames=True
    )
    enter: int | None = parameter(None, "The frame of the other take that meets it.", low=0, label="Enter at")
    duration: float | None = parameter(
        None,
        "How long the join lasts; 0 cuts. By itself, longer for poses that are further apart.",
        unit="s",
        low=0,
        high=60,
        slider=(0, 1.5),
    )
    method: Literal["cross-fade", "inertialize"] = parameter(
        "cross-fade", "Play both takes and fade between them, or cut and let the jump die away."
    )
    curve: Curve = parameter("smooth", "How the other take's share grows.", when=_FADING)
    in_step: bool = parameter(True, "Ease from one take's tempo to the other's during the fade.", when=_FADING)
    match: Anchor | None = parameter(
        None,
        "Place the other take by its whole body, or by a foot. By itself, by a foot that stays down in the join.",
    )
    lock_feet: bool = parameter(True, "Keep the contacts of both takes planted through the join.")

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        other = needed(self.to, "to")
        (first, second), parents = prepare_inputs(take, [other])
        progress(0.3)
        duration = self.duration
        if duration is None:
            apart = self._moments(first, second, other, selection, _BRIEFEST)[0].distance
            duration = float(np.clip(_BRIEFEST * np.sqrt(apart / _CLOSE_CM), _BRIEFEST, _LONGEST))
            duration = round(duration * (_TO_SETTLE if self.method == "inertialize" else 1), 2)
        best, *others = self._moments(first, second, other, selection, duration)
        others = [moment for moment in others if is_worth_offering(moment.distance, best.distance)]
        half = round(duration * take.fps / 2)
        match = self.match or ("foot" if _stands_through(first, second, best, half) else "root")
        progress(0.5)
        second = joining.matched(second, best.enter, first, best.leave, match)
        joined, sources, handover = self._joined(first, second, best, half)
        start, end = handover.span
        joined = carry_through(joined, handover, match == "foot", self.lock_feet)
        progress(0.8)
        missed: tuple[Place, ...] = ()
        if self.lock_feet and end > start:
            joined, missed = plant_feet(joined, falloff(joined.frames, (start, end), 0) > 0)

        def at(moment: Moment) -> Transition:
            return replace(
                self, leave=moment.leave, enter=min(round(moment.enter * other.fps / take.fps), other.frames - 1)
            )

        def told(moment: Moment) -> str:
            return f"{moment.leave} to {at(moment).enter}, {moment.distance:.1f} cm apart"

        warnings = input_warnings(take, [other]) + joining.gap_warnings([take, other])
        if best.distance > FAR_APART:
            warnings += (f"The poses are {best.distance:.0f} cm apart, so the join may show. Try a longer duration.",)
        return Result(
            unparent_markers(joined, parents),
            f"Joined to {other.name} from frame {told(best)}, over {(end - start) / take.fps:.2f} s."
            f" The take now has {joined.frames} frames.",
            warnings,
            places=(Place("", start, end, f"the join to {other.name}"), *missed),
            alternatives=tuple(Alternative(f"Frame {told(moment)}", at(moment)) for moment in others),
            source_frames=np.concatenate([np.round(sources), np.full(joined.frames - len(sources), np.nan)]),
            resolved=replace(at(best), duration=duration, match=match),
        )

    def _moments(self, first: Take, second: Take, other: Take, selection: Selection, duration: float) -> list[Moment]:
        """A frame that is not given is sought where the join has room, with a frame to spare."""
        room = round((0.65 if self.method == "cross-fade" else 0.5) * duration * first.fps) + 2
        leaving, entering = _inner(first, room), _inner(second, room)
        if selection.has_range:
            low, high = np.clip(leaving, *selection.span(first)).tolist()
            leaving = (low, high)
        if self.leave is not None:
            leaving = _given("leave", self.leave, first, first)
        if self.enter is not None:
            entering = _given("enter", self.enter, other, second)
        found = best_moments(first, second, leaving, entering, 1 + _RUNNERS_UP)
        # A frame of another rate is recorded in that rate, and must replay to the same result.
        if self.enter is None and other.fps < first.fps:
            entering = _given(
                "enter", min(round(found[0].enter * other.fps / first.fps), other.frames - 1), other, second
            )
            found[0] = best_moments(first, second, (found[0].leave, found[0].leave), entering, 1)[0]
        return found

    def _joined(self, first: Take, second: Take, moment: Moment, half: int) -> tuple[Take, Array, Handover]:
        """The take, the times in the first that its frames have up to the end of the join, and the join."""
        leave, enter, _ = moment
        if self.method == "inertialize":
            sources = np.arange(leave + 1.0)
            ending, opening = retime(first, sources), retime(second, np.arange(enter, second.frames))
            joined = joining.inertialize(ending, opening, 2 * half)
            span = max(leave - half, 0), min(leave + half, joined.frames - 1)
            return joined, sources, Handover(ending, opening, span, joining.fade(1))
        pace = tempo(first, second, leave, enter) if self.in_step else 1.0
        ours, theirs = self._fade_times(first, second, moment, half, pace)
        start = int(ours[0])
        sources = np.concatenate([np.arange(start), ours])
        rest = np.concatenate([theirs, np.arange(round(theirs[-1]) + 1, second.frames)])
        ending, opening = joining.played(first, sources), joining.played(second, rest)
        rates = np.gradient([ours, theirs], axis=1) if len(ours) > 1 else None
        handover = Handover(ending, opening, (start, len(sources) - 1), joining.fade(len(ours), self.curve), rates)
        return joining.cross_fade(ending, opening, len(ours), self.curve), sources, handover

    def _fade_times(self, first: Take, second: Take, moment: Moment, half: int, pace: float) -> tuple[Array, Array]:
        """Each take has its own speed where it has all the weight. The fade is as long as both have frames for."""
        for reach in range(min(half, first.frames, second.frames), 0, -1):
            shares = joining.fade(2 * reach, self.curve)
            passed = _from_middle(1 + shares * (1 / pace - 1))
            ours, theirs = moment.leave + passed, moment.enter + passed * pace
            if self.in_step:
                ours, theirs = _stride_for_stride(first, second, moment, shares, ours, theirs)
            # Whole frames where each take carries on alone, so that it is copied and not resampled.
            ours, theirs = ours - ours[0] + round(ours[0]), theirs - theirs[-1] + round(theirs[-1])
            if min(ours[0], theirs[0]) >= 0 and ours[-1] <= first.frames - 1 and theirs[-1] <= second.frames - 1:
                return ours, theirs
        return np.array([moment.leave]), np.array([moment.enter])


def _from_middle(steps: Array) -> Array:
    passed = np.concatenate([[0], np.cumsum(steps)])
    return passed - passed[len(steps) // 2]


def _stride_for_stride(
    first: Take, second: Take, moment: Moment, shares: Array, ours: Array, theirs: Array
) -> tuple[Array, Array]:
    """Where one ratio of tempos lets two gaits drift apart, times that follow their phases instead."""
    a, b = gait_at(first, moment.leave), gait_at(second, moment.enter)
    if a is None or b is None or np.ptp(b.phase(theirs) - a.phase(ours)) < IN_STEP:
        return ours, theirs
    for _ in range(4):
        tempos = [gait.phase(at[:-1] + 1) - gait.phase(at[:-1]) for gait, at in ((a, ours), (b, theirs))]
        passed = _from_middle((1 - shares) * tempos[0] + shares * tempos[1])
        ours, theirs = a.frame(a.phase(moment.leave) + passed), b.frame(b.phase(moment.enter) + passed)
    return ours, theirs


def _stands_through(first: Take, second: Take, moment: Moment, half: int) -> bool:
    """Whether a foot has no step in which to make up a difference of place."""
    before = stances(first, first)[:, max(moment.leave - half, 0) : moment.leave + 1]
    after = stances(second, first)[:, moment.enter : moment.enter + half + 1]
    stands = (before.all() and after[:, 0].any()) or (after.all() and before[:, -1].any())
    return bool(stands or (before.all(axis=1) & after.all(axis=1)).any())


def _inner(take: Take, room: int) -> Span:
    room = min(room, (take.frames - 1) // 2)
    return room, take.frames - 1 - room


def _given(key: str, frame: int, take: Take, conformed: Take) -> Span:
    if frame >= take.frames:
        raise MocapError(f"{key}={frame} lies outside {take.name}, whose frames are 0 to {take.frames - 1}.")
    frame = min(round(frame * conformed.fps / take.fps), conformed.frames - 1)
    return frame, frame

"""The stretches of a take that its history has mended, each with the pose from before and the way to reject it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from mocap_studio.algorithms.measure.movement import Movement, changed_frames, measure
from mocap_studio.errors import MocapError
from mocap_studio.maths.spans import Span, runs
from mocap_studio.model.annotations import Place
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Step, Take
from mocap_studio.model.time_map import aligned
from mocap_studio.operations.cleanup.auto_clean import AutoClean
from mocap_studio.operations.cleanup.rejecting import is_rejected
from mocap_studio.operations.core.base import Operation
from mocap_studio.operations.history.editing import EditStep, rejecting_repairs
from mocap_studio.operations.history.frames import capture_times, frames_at
from mocap_studio.operations.history.replay import declaration_of, place_now, plan_of, reframed
from mocap_studio.operations.history.restore import Restore, RestoreBrush
from mocap_studio.progress import Progress, part, silent
from mocap_studio.wording import listed

LEAD_SECONDS = 0.4
"""Played on either side. Repairs that are nearer than this cannot be judged apart, and make one stretch."""
_LONGEST_SECONDS = 4.0
"""Of a stretch of several repairs, and of the sample that is played of a longer change."""
_FEATHER_SECONDS = 0.1
_VISIBLE_CM, _VISIBLE_DEGREES, _FOOT_LOCK_CM = 0.05, 0.5, 1.0
_OF_ANGLES_ALONE = ("360° wrap", "gimbal ")
"""These repairs change the curves and not the pose, so there is nothing to watch."""


@dataclass(frozen=True, eq=False)
class Stretch:
    index: int
    """Of its step in the history."""
    step: Step
    place: Place
    """In the take's present frames."""
    played: Span
    ghost: Take
    """The take before that step, frame for frame."""
    movement: Movement
    undone_by: Literal["repairs", "feet", "step", "restore"]
    repairs: tuple[Place, ...] = ()
    """As an auto clean lists them."""
    joints: tuple[str, ...] = ()
    """Those to restore."""

    def rejection(self, take: Take) -> tuple[Operation, Selection]:
        """take: as it is now, perhaps with other stretches rejected."""
        number = self.index + 1
        if self.index >= len(take.history) or take.history[self.index].operation != self.step.operation:
            raise MocapError(f"The history of {take.name} has changed, and step {number} is another.")
        if self.undone_by == "restore":
            margin = round(2 * _FEATHER_SECONDS * take.fps) + 1  # the feather lies outside the stretch
            start, end = max(self.place.start - margin, 0), min(self.place.end + margin, take.frames - 1)
            return Restore(to=self.index), Selection(self.joints, start=start, end=end, feather=_FEATHER_SECONDS)
        if self.undone_by == "repairs":
            return rejecting_repairs(take, number, self.repairs), Selection()
        return EditStep(number, set_="feet=false") if self.undone_by == "feet" else EditStep(number, False), Selection()


def stretches_of(take: Take, progress: Progress = silent) -> list[Stretch]:
    """In order of time. Changes to the whole take come last, as rejecting one may change the other repairs."""
    mending, found = [one.index for one in plan_of(take) if _mends(one.step)], list[Stretch]()
    for done, index in enumerate(mending):
        share = part(progress, done / len(mending), (done + 1) / len(mending))
        step = _MendingStep(take, index, _as_after(take, index, part(share, 0, 0.5)))
        found += step.of_auto_clean() if step.step.operation == AutoClean.name else step.of_change(part(share, 0.5, 1))
    shown = (one for one in found if _shows(one.movement))
    return sorted(shown, key=lambda one: (one.undone_by == "feet", one.place.start))


def _mends(step: Step) -> bool:
    kind = declaration_of(step)
    return step.in_effect and not (kind.reframes or kind.keeps_capture or kind in (Restore, RestoreBrush))


def _shows(movement: Movement) -> bool:
    moves = movement.distance >= _VISIBLE_CM or movement.turn >= _VISIBLE_DEGREES
    return moves or bool(movement.change or movement.gained)


def _as_after(take: Take, count: int, progress: Progress) -> Take:
    earlier = reframed(take, count, progress)
    if earlier.frames == take.frames:
        return earlier
    return aligned(earlier, frames_at(capture_times(earlier), capture_times(take)))


def _groups(places: Sequence[Place], fps: float) -> Iterator[list[int]]:
    """The indices of those that play together. A long one plays alone."""
    group, first, last = list[int](), 0, 0
    for index, place in sorted(enumerate(places), key=lambda item: item[1].start):
        if place.end - place.start > _LONGEST_SECONDS * fps:
            yield [index]
        elif group and place.start - last <= 2 * LEAD_SECONDS * fps and place.end - first <= _LONGEST_SECONDS * fps:
            group, last = [*group, index], max(last, place.end)
        else:
            yield from [group] if group else []
            group, first, last = [index], place.start, place.end
    yield from [group] if group else []


@dataclass
class _MendingStep:
    take: Take
    index: int
    before: Take

    @property
    def step(self) -> Step:
        return self.take.history[self.index]

    def of_auto_clean(self) -> Iterator[Stretch]:
        visible = (one for one in self.step.places if one.timed and not one.text.startswith(_OF_ANGLES_ALONE))
        located = [(one, now) for one in visible if (now := place_now(self.take, self.index, one))]
        kept = [pair for pair in located if not is_rejected(pair[0])]
        for group in _groups([now for _, now in kept], self.take.fps):
            own, present = zip(*(kept[member] for member in group))
            yield replace(self._stretch(present), undone_by="repairs", repairs=own)
        if self.step.parameters.get("feet") and self.take.contacts:  # it lists no foot that it locks
            whole = self._stretch([Place("", 0, self.take.frames - 1, "feet locked and floor cleared, throughout")])
            if self._moves_beside([now for _, now in located]):
                yield replace(whole, undone_by="feet")

    def of_change(self, progress: Progress) -> Iterator[Stretch]:
        """By what it changed, since many steps list where they failed, and hand edits list nothing."""
        before, after = self.before, _as_after(self.take, self.index + 1, progress)
        spans = [Place("", *span, self.step.label) for span in runs(changed_frames(before, after))]
        groups = list(_groups(spans, self.take.fps))
        for group in groups:
            first, last = min(spans[one].start for one in group), max(spans[one].end for one in group)
            joints = _differing(before, after, slice(first, last + 1))
            if joints and not set(joints) & set(_differing(before, self.take, slice(first, last + 1))):
                continue  # it has been restored
            mended = (place_now(self.take, self.index, one) for one in self.step.places if one.timed)
            named = [one for one in mended if one and one.start <= last and first <= one.end]
            stretch = self._stretch(named or [Place(joints[0] if len(joints) == 1 else "", first, last, "")])
            yield replace(
                stretch,
                place=replace(stretch.place, start=first, end=last),
                undone_by="restore" if groups[1:] else "step",
                joints=joints if before.layers == after.layers else (),
            )

    def _moves_beside(self, places: Sequence[Place]) -> bool:
        elsewhere = np.ones(self.take.frames, bool)
        for place in places:
            elsewhere[place.start : place.end + 1] = False
        return not elsewhere.any() or self._movement(np.flatnonzero(elsewhere)).distance >= _FOOT_LOCK_CM

    def _movement(self, frames: np.ndarray) -> Movement:
        movement = measure(aligned(self.before, frames), aligned(self.take, frames))
        return replace(movement, frame=int(frames[movement.frame]))

    def _stretch(self, places: Sequence[Place]) -> Stretch:
        first, last, fps = min(one.start for one in places), max(one.end for one in places), self.take.fps
        movement, (start, end) = self._movement(np.arange(first, last + 1)), (first, last)
        if last - first > (longest := round(_LONGEST_SECONDS * fps)):
            start = min(max(movement.frame - longest // 2, first), last - longest)
            end = start + longest
        lead = round(LEAD_SECONDS * fps)
        played = max(start - lead, 0), min(end + lead, self.take.frames - 1)
        text = listed((" ".join(filter(None, [one.joint, one.text])) for one in places), 2)
        place = Place(places[0].joint if len(places) == 1 else movement.joint, first, last, text)
        return Stretch(self.index, self.step, place, played, self.before, movement, "step")


def _differing(before: Take, after: Take, frames: slice) -> tuple[str, ...]:
    """The joints, markers and channels whose own curves differ."""
    changed = (
        channel.target
        for channel, samples in after.curves.items()
        if samples is not (old := before.curves.get(channel, samples))
        and not np.allclose(samples[frames], old[frames], rtol=0, atol=1e-6, equal_nan=True)
    )
    return tuple(dict.fromkeys(changed))

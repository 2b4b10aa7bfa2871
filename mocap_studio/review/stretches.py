"""The stretches of a take that its history has mended, each with the pose from before and the way to reject it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from mocap_studio.algorithms.measure.movement import Movement, centimetres, changed_frames, measure
from mocap_studio.errors import MocapError
from mocap_studio.maths.spans import Span, extended, runs
from mocap_studio.model.annotations import Place
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Step, Take
from mocap_studio.model.time_map import aligned
from mocap_studio.operations.cleanup.auto_clean import AutoClean
from mocap_studio.operations.cleanup.rejecting import is_rejected
from mocap_studio.operations.core.base import Operation
from mocap_studio.operations.core.registry import declaration_of
from mocap_studio.operations.history.editing import EditStep, rejecting_repairs
from mocap_studio.operations.history.frames import capture_times, frames_at
from mocap_studio.operations.history.replay import place_now, plan_of, reframed
from mocap_studio.operations.history.restore import Restore, RestoreBrush
from mocap_studio.progress import Progress, part, silent
from mocap_studio.wording import frames_text, listed

LEAD_SECONDS = 0.4
"""Played on either side. Repairs that are nearer than this cannot be judged apart, and make one stretch."""
_GROUP_SECONDS = 2.0
"""The longest stretch of several repairs."""
_LONGEST_SECONDS = 4.0
"""Of a longer change, this much is played, round its largest move."""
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
    figure: Take
    """And after it."""
    movement: Movement
    undone_by: Literal["repairs", "feet", "step", "restore"]
    repairs: tuple[Place, ...] = ()
    """As an auto clean lists them."""
    joints: tuple[str, ...] = ()
    """Those to restore."""
    singly: tuple[Stretch, ...] = ()
    """Its repairs one by one, where it has several."""
    edited: tuple[str, ...] = ()
    """The joints and markers that the step worked on here."""

    @property
    def description(self) -> str:
        place, moved = self.place, self.movement
        what = " ".join(filter(None, [place.joint * (not self.singly), place.text]))
        text = f"{self.step.label}, {frames_text(place.start, place.end)}" + (f": {what}." if what else ".")
        return text + (f" {moved.joint} moved {centimetres(moved.distance)}." if moved.distance >= _VISIBLE_CM else "")

    def is_of(self, take: Take) -> bool:
        """Whether its step still has its place in the history."""
        return self.index < len(take.history) and take.history[self.index].operation == self.step.operation

    def figure_in(self, take: Take) -> Take:
        """The take itself where no later step edits it, so that a repair is gone once it is rejected."""
        return self.figure if _edited_after(take, self.index) else take

    def differs(self, take: Take, other: Take) -> bool:
        """Visibly, on its frames."""
        frames = np.arange(self.place.start, self.place.end + 1)
        return take.frames != other.frames or _shows(measure(aligned(take, frames), aligned(other, frames)))

    def rejection(self, take: Take) -> tuple[Operation, Selection]:
        """take: as it is now, perhaps with other stretches rejected."""
        number = self.index + 1
        if not self.is_of(take):
            raise MocapError(f"The history of {take.name} has changed, and step {number} is another.")
        if self.undone_by == "restore":
            margin = round(2 * _FEATHER_SECONDS * take.fps) + 1  # the feather lies outside the stretch
            start, end = extended((self.place.start, self.place.end), margin, take.frames)
            return Restore(to=self.index), Selection(self.joints, start=start, end=end, feather=_FEATHER_SECONDS)
        if self.undone_by == "repairs":
            return rejecting_repairs(take, number, self.repairs), Selection()
        return EditStep(number, set_="feet=false") if self.undone_by == "feet" else EditStep(number, False), Selection()


def stretches_of(take: Take, progress: Progress = silent) -> list[Stretch]:
    """In order of time. Changes to the whole take come last, as rejecting one may change the other repairs."""
    mending, found = [one.index for one in plan_of(take) if _mends(one.step)], list[Stretch]()
    for done, index in enumerate(mending):
        share = part(progress, done / len(mending), (done + 1) / len(mending))
        before = _as_after(take, index, part(share, 0, 0.5))
        after = _as_after(take, index + 1, part(share, 0.5, 1)) if _edited_after(take, index) else take
        step = _MendingStep(take, index, before, after)
        found += step.of_auto_clean() if step.step.operation == AutoClean.name else step.of_change()
    shown = (one for one in found if _shows(one.movement))
    return sorted(shown, key=lambda one: (one.undone_by == "feet", one.place.start))


def _mends(step: Step) -> bool:
    kind = declaration_of(step)
    return step.in_effect and not (kind.reframes or kind.keeps_capture or kind in (Restore, RestoreBrush))


def _edited_after(take: Take, index: int) -> bool:
    later = (declaration_of(step) for step in take.history[index + 1 :] if step.in_effect)
    return any(not (kind.reframes or kind.keeps_capture) for kind in later)


def _shows(movement: Movement) -> bool:
    moves = movement.distance >= _VISIBLE_CM or movement.turn >= _VISIBLE_DEGREES
    return moves or bool(movement.change or movement.gained)


def _as_after(take: Take, count: int, progress: Progress) -> Take:
    earlier = reframed(take, count, progress)
    if earlier.frames == take.frames:
        return earlier
    return aligned(earlier, frames_at(capture_times(earlier), capture_times(take)))


def _groups(places: Sequence[Place], fps: float) -> Iterator[list[int]]:
    """The indices of those that play together. Long ones, which would swallow the rest, are kept apart from it."""
    in_order = sorted(range(len(places)), key=lambda index: places[index].start)
    long = {index for index in in_order if places[index].end - places[index].start > _GROUP_SECONDS * fps}
    for are_long in (False, True):
        group, first, last = list[int](), 0, 0
        for index in (index for index in in_order if (index in long) == are_long):
            start, end = places[index].start, places[index].end
            if group and start - last <= 2 * LEAD_SECONDS * fps and (are_long or end - first <= _GROUP_SECONDS * fps):
                group, last = [*group, index], max(last, end)
            else:
                yield from [group] if group else []
                group, first, last = [index], start, end
        yield from [group] if group else []


@dataclass
class _MendingStep:
    take: Take
    index: int
    before: Take
    after: Take

    @property
    def step(self) -> Step:
        return self.take.history[self.index]

    def of_auto_clean(self) -> Iterator[Stretch]:
        visible = (one for one in self.step.places if one.timed and not one.text.startswith(_OF_ANGLES_ALONE))
        located = [(one, now) for one in visible if (now := place_now(self.take, self.index, one))]
        kept = [pair for pair in located if not is_rejected(pair[0]) and self._was_changed(pair[1])]
        for group in _groups([now for _, now in kept], self.take.fps):
            own, present = zip(*(kept[member] for member in group))
            whole = replace(self._stretch(present), undone_by="repairs", repairs=own)
            singly = (
                replace(self._stretch_of([now], Movement(frame=now.start)), undone_by="repairs", repairs=(one,))
                for one, now in zip(own, present)
            )
            yield replace(whole, singly=tuple(singly) if own[1:] else ())
        if self.step.parameters.get("feet") and self.take.contacts:  # it lists no foot that it locks
            feet = Place("", 0, self.take.frames - 1, "feet locked and floor cleared, throughout")
            if (moved := self._movement_beside([now for _, now in located])).distance >= _FOOT_LOCK_CM:
                legs = _differing(self.before, self.after, slice(moved.frame, moved.frame + 1))
                yield replace(self._stretch_of([feet], moved), undone_by="feet", edited=legs)

    def of_change(self) -> Iterator[Stretch]:
        """By what it changed, since many steps list where they failed, and hand edits list nothing."""
        before, after = self.before, self.after
        spans = [Place("", *span, "") for span in runs(changed_frames(before, after))]
        groups = list(_groups(spans, self.take.fps))
        listed_places = [place_now(self.take, self.index, one) for one in self.step.places if one.timed]
        for group in groups:
            first, last = min(spans[one].start for one in group), max(spans[one].end for one in group)
            joints = _differing(before, after, slice(first, last + 1))
            if joints and not set(joints) & set(_differing(before, self.take, slice(first, last + 1))):
                continue  # it has been restored
            stretch = self._stretch([Place("", first, last, "")])
            if not joints and not stretch.differs(before, self.take):
                continue  # so has what it did on a layer
            named = [one for one in listed_places if one and one.start <= last and first <= one.end]
            joint = named[0].joint if named else joints[0] if len(joints) == 1 else ""
            text = listed((one.text if one.joint == joint else f"{one.joint} {one.text}" for one in named), 2)
            yield replace(
                stretch,
                place=Place(joint, first, last, text),
                edited=joints or _differing_on_layers(before, after),
                undone_by="restore" if groups[1:] else "step",
                joints=joints if before.layers == after.layers else (),
            )

    def _was_changed(self, place: Place) -> bool:
        """An auto clean also lists the gaps and fragments that it has left."""
        if place.joint in self.take.skeleton.indices:
            return True
        return bool(_differing(self.before, self.after, slice(place.start, place.end + 1), place.joint))

    def _movement_beside(self, places: Sequence[Place]) -> Movement:
        elsewhere = np.ones(self.take.frames, bool)
        for place in places:
            elsewhere[place.start : place.end + 1] = False
        return self._movement(np.flatnonzero(elsewhere) if elsewhere.any() else np.arange(self.take.frames))

    def _movement(self, frames: np.ndarray) -> Movement:
        movement = measure(aligned(self.before, frames), aligned(self.after, frames))
        return replace(movement, frame=int(frames[movement.frame]))

    def _stretch(self, places: Sequence[Place]) -> Stretch:
        first, last = min(one.start for one in places), max(one.end for one in places)
        return self._stretch_of(places, self._movement(np.arange(first, last + 1)))

    def _stretch_of(self, places: Sequence[Place], movement: Movement) -> Stretch:
        first, last = min(one.start for one in places), max(one.end for one in places)
        text = listed((" ".join(filter(None, [one.joint, one.text])) for one in places), 2)
        place = places[0] if len(places) == 1 else Place(movement.joint, first, last, text)
        played, edited = self._played(place, movement.frame), tuple({one.joint: 0 for one in places if one.joint})
        return Stretch(self.index, self.step, place, played, self.before, self.after, movement, "step", edited=edited)

    def _played(self, place: Place, most: int) -> Span:
        """most: the frame on which it moved the body most."""
        longest, lead = (round(seconds * self.take.fps) for seconds in (_LONGEST_SECONDS, LEAD_SECONDS))
        start = max(min(most - longest // 2, place.end - longest), place.start)
        return extended((start, min(start + longest, place.end)), lead, self.take.frames)


def _differing(before: Take, after: Take, frames: slice, only: str = "") -> tuple[str, ...]:
    """The joints, markers and channels whose own curves differ."""
    changed = (
        channel.target
        for channel, samples in after.curves.items()
        if only in ("", channel.target)
        and samples is not (old := before.curves.get(channel, samples))
        and not np.allclose(samples[frames], old[frames], rtol=0, atol=1e-6, equal_nan=True)
    )
    return tuple(dict.fromkeys(changed))


def _differing_on_layers(before: Take, after: Take) -> tuple[str, ...]:
    old, new = ({(one.name, c): keys for one in t.layers for c, keys in one.curves.items()} for t in (before, after))
    changed = (key for key in old | new if not (key in old and key in new and old[key].same_as(new[key])))
    return tuple(dict.fromkeys(channel.target for _, channel in changed))

"""Works a take out again from its original: up to a step, or with other steps than it has."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from typing import Any

import numpy as np

from mocap_studio.algorithms.measure.movement import UNSEEN_CM, centimetres, measure
from mocap_studio.errors import MocapError
from mocap_studio.maths import Array
from mocap_studio.model import sequence
from mocap_studio.model.annotations import Place
from mocap_studio.model.take import Step, Take
from mocap_studio.operations.core import steps
from mocap_studio.operations.core.base import Result
from mocap_studio.operations.core.other_take import OtherTake
from mocap_studio.operations.core.parameters import Parameter, by_key, parameters_of
from mocap_studio.operations.core.registry import declaration_of
from mocap_studio.operations.core.running import METHODS, run
from mocap_studio.operations.history.frames import (
    GONE,
    FrameMap,
    back_to,
    between_sequences,
    capture_times,
    fitted,
    frames_at,
    frames_of,
    moments_on,
    moved,
)
from mocap_studio.progress import Progress, part, silent
from mocap_studio.wording import listed

_MUCH_MORE, _NOTICED_CM = 3, 5.0
"""A step that sets values may meet other curves than it was made for."""
_UNSEEN = "The motion has changed since it was approved."
_stages: deque[Take] = deque(maxlen=2)
"""The latest that were worked out, so that a preview does not start from the capture for each new setting."""


@dataclass(frozen=True)
class Planned:
    step: Step
    index: int
    """Where it stands in the history as it is."""


def parameters_by_key(step: Step) -> Mapping[str, Parameter]:
    declaration = declaration_of(step)
    return by_key((*parameters_of(declaration), *steps.selectors_of(declaration)))


def made_differently(replayed: Iterable[Step]) -> tuple[str, ...]:
    """A warning, if an older version made any of these. A gesture's parameters leave nothing to the method."""
    kinds = ((step, declaration_of(step)) for step in replayed if step.in_effect and step.methods < METHODS)
    labels = list(dict.fromkeys(step.label for step, kind in kinds if not (kind.by_hand or kind.keeps_capture)))
    told = f"An older version did {listed(labels)}. Replayed with today's methods, the motion may differ elsewhere too."
    return (told,) if labels else ()


def original_of(take: Take) -> Take:
    return replace(take.origin.load(), name=take.name, id=take.id, origin=take.origin) if take.origin else take


def stage(take: Take, count: int, progress: Progress = silent) -> Take:
    """The take as it was after so many steps, or its original if that is later."""
    if count >= len(take.history) or take.origin is None:
        return take
    known = [one for one in list(_stages) if one.origin and one.origin.load == take.origin.load]
    known = [one for one in known if one.history == take.history[: min(len(one.history), count)]]
    state = max(known, key=lambda one: len(one.history), default=None) or original_of(take)
    state, first = replace(state, name=take.name, id=take.id, origin=take.origin), len(state.history)
    for index in range(first, count):
        step, share = take.history[index], part(progress, *((index + end - first) / (count - first) for end in (0, 1)))
        try:
            state = _run(state, step, share).take if step.in_effect else state
        except MocapError as error:
            raise MocapError(f"Step {index + 1}, {step.label}, cannot be replayed. {error}") from error
        state = replace(state, history=take.history[: index + 1])
    if not any(one.history == state.history for one in known):
        _stages.append(state)
    return state


def reframed(take: Take, count: int, progress: Progress = silent, until: int | None = None) -> Take:
    """The take after so many steps, brought to the time, place and skeleton that it has after `until`, or now."""
    state = stage(take, count, part(progress, 0, 0.5))
    later = [step for step in take.history[len(state.history) : until] if step.in_effect]
    last = max((place + 1 for place, step in enumerate(later) if declaration_of(step).reframes), default=0)
    for place, step in enumerate(later[:last]):
        declaration, share = declaration_of(step), part(part(progress, 0.5, 1), place / last, (place + 1) / last)
        if declaration.reframes:
            try:
                state = _run(state, step, share).take
            except MocapError as error:
                raise MocapError(f"{step.label} cannot be replayed. {error}") from error
        elif declaration.keeps_capture:  # a role or a contact that the next may need
            with suppress(MocapError):
                state = _run(state, step, share).take
    return state


def times_after(take: Take, count: int, progress: Progress = silent) -> Array:
    """The capture times of the take's frames, as they were after so many steps."""
    if take.capture_frames is None or not any(
        step.in_effect and declaration_of(step).reframes for step in take.history[count:]
    ):
        return capture_times(take)
    # A step that lines the take up with another goes by the motion, so the edits before it count.
    lined_up = (n for n, step in enumerate(take.history[:count]) if step.in_effect and _retimes_by_another(step))
    return capture_times(reframed(take, max(lined_up, default=0), progress, until=count))


def _retimes_by_another(step: Step) -> bool:
    return declaration_of(step).reframes and any(one.kind is OtherTake for one in parameters_by_key(step).values())


def place_now(take: Take, index: int, place: Place, progress: Progress = silent) -> Place | None:
    """One of a step's places, in the take's present frames; None if those were cut away."""
    to = FrameMap(times_after(take, index + 1, progress), capture_times(take))
    first, last = sorted(min(max(round(to(frame)), 0), take.frames - 1) for frame in (place.start, place.end))
    return replace(place, start=first, end=last) if to.covers(place.start, place.end) else None


def _run(state: Take, step: Step, progress: Progress, measured: bool = False) -> Result:
    operation, selection = steps.from_values(step.operation, step.parameters)
    bound = steps.bound(operation, lambda name: OtherTake(name, fetch=cache(partial(_other, state, step, name))))
    result = run(bound, state, selection, progress, measured)
    if result.pieces or operation.revises:
        raise MocapError("It does not edit the take.")
    return result


def _other(state: Take, step: Step, name: str) -> Take:
    if name in step.others:
        other = step.others[name]()
    elif state.origin is None:
        raise MocapError(f"The take {name} is not open.")
    else:
        other = state.origin.find(name, step.files.get(name, ("",))[0])
    return state if other.id == state.id and other.name == state.name else other


class Replay:
    """The take with other steps, or on another capture."""

    def __init__(
        self, take: Take, plan: Sequence[Planned], start: Take | None = None, to_old: Callable[[Array], Array] = np.copy
    ) -> None:
        """plan: every step after the original's own. start: a new original. to_old: its frames in the old one's."""
        self._take, self._plan, self._start, self._to_old = take, plan, start, to_old
        self._times: dict[int, Array] = {}
        self._sequences: dict[int, sequence.Sequence | None] = {}
        self.warnings: list[str] = []

    def result(self, summary: str, progress: Progress, approves: bool = False) -> Result:
        """approves: the user has just asked for an approval among the steps."""
        same = 0
        while not self._start and same < len(self._plan) and self._is_as_it_was(same):
            same += 1
        state = self._start or stage(self._take, self._first + same, part(progress, 0, 0.3))
        numbers = {one.index + 1: len(state.history) - same + place + 1 for place, one in enumerate(self._plan)}
        for place, planned in enumerate(rest := self._plan[same:]):
            share = part(part(progress, 0.3, 1), place / len(rest), (place + 1) / len(rest))
            state = self._after(state, planned, numbers, share)
        if state.status == "approved" and not approves and (self._take.status != "approved" or self._moves(state)):
            state = _unapproved(state)
            if self._take.status == "approved":
                self.warnings.append(f"{state.name} was approved, and this puts it back in work.")
        if warnings := made_differently(one.step for one in self._plan):
            self.warnings += warnings
            first = len(state.history) - len(self._plan)
            renewed = (replace(step, methods=METHODS) for step in state.history[first:])
            state = replace(state, history=(*state.history[:first], *renewed))
        sources = frames_at(capture_times(self._take), self._to_old(capture_times(state)))
        same_time = len(sources) == self._take.frames and (sources == np.arange(len(sources))).all()
        return Result(state, summary, tuple(self.warnings), source_frames=None if same_time else sources)

    @cached_property
    def _first(self) -> int:
        return len(original_of(self._take).history)

    def _is_as_it_was(self, place: int) -> bool:
        planned = self._plan[place]
        return planned.index == self._first + place and planned.step is self._take.history[planned.index]

    def _after(self, state: Take, planned: Planned, numbers: Mapping[int, int], progress: Progress) -> Take:
        step, parameters = self._placed(state, planned), parameters_by_key(planned.step)
        values = {**step.parameters, **_renumbered(step, parameters, numbers, len(state.history))}
        earlier, step = state.history, replace(step, parameters=values, places=())
        if not step.on:
            return replace(state, history=(*earlier, replace(step, problem="")))
        try:
            if step.problem:
                raise MocapError(step.problem)
            cut = fitted(values, parameters, state.frames)
            uncut = {key: value for key, value in values.items() if cut[key] != value}
            result = _run(state, replace(step, parameters=cut), progress, True)
        except MocapError as error:
            problem = str(error).removeprefix(f"{step.operation}: ")
            if not planned.step.problem:
                self.warnings.append(f"Step {len(earlier) + 1}, {step.label}, no longer applies. {problem}")
            return replace(state, history=(*earlier, replace(step, problem=problem)))
        if result.take is state:
            return replace(state, history=(*earlier, replace(step, parameters=cut, uncut=uncut, report=result.report)))
        done = result.take.history[-1]
        for name in (name for name, file in done.files.items() if step.files.get(name, file)[1] != file[1]):
            self.warnings.append(f"{name} has changed since step {len(earlier) + 1}, and was used as it is now.")
        as_asked = planned.step is self._take.history[planned.index] and not declaration_of(step).reframes
        if as_asked and step.moved and done.moved > _MUCH_MORE * step.moved + _NOTICED_CM:
            now, then = centimetres(done.moved), centimetres(step.moved)
            self.warnings.append(f"Step {len(earlier) + 1}, {step.label}, now moves the body {now}, not {then}.")
        return replace(result.take, history=(*earlier, replace(done, others=step.others, uncut=uncut)))

    def _placed(self, state: Take, planned: Planned) -> Step:
        """With its frames where they now lie, and a problem if they are gone."""
        step, parameters = planned.step, parameters_by_key(planned.step)
        values, fresh = {**step.parameters, **step.uncut}, replace(step, problem="", uncut={}, moments=())
        if step.moments and state.sequence:
            back = back_to(state.sequence, step.moments)
            return replace(fresh, parameters=moved(values, parameters, back)) if back else replace(step, problem=GONE)
        to, frames = self._frame_map(state, planned, parameters.values()), frames_of(values, parameters)
        first, last = (values.get(key) for key in ("start", "end"))
        gone = first is not None and last is not None and not to.covers(first, last)
        if state.sequence and frames and not declaration_of(step).reframes:
            # Past a clip's end lie another's frames, so these keep their numbers until their clip is back.
            old = self._sequences.get(self._reframed_at(planned))
            if old and (gone or (first is last is None and not to.covers(frames[0], frames[-1]))):
                return replace(fresh, parameters=values, problem=GONE, moments=moments_on(old, frames))
        return replace(fresh, parameters=moved(values, parameters, to), problem=GONE if gone else "")

    def _reframed_at(self, planned: Planned) -> int:
        """How many steps it took to make the timeline that this one had."""
        before = enumerate(self._take.history[: planned.index], 1)
        return max((n for n, step in before if step.in_effect and declaration_of(step).reframes), default=0)

    def _frame_map(self, state: Take, planned: Planned, parameters: Iterable[Parameter]) -> FrameMap:
        new = self._to_old(capture_times(state))
        if (state.sequence and self._start) or not any(
            one.frames and planned.step.parameters.get(one.key) is not None for one in parameters
        ):
            return FrameMap(new, new)
        count = self._reframed_at(planned)
        if state.sequence:
            if count not in self._sequences:
                self._sequences[count] = reframed(self._take, 0, until=count).sequence
            return between_sequences(self._sequences[count], state.sequence)
        if count not in self._times:
            self._times[count] = times_after(self._take, count)
        return FrameMap(self._times[count], new)

    def _moves(self, state: Take) -> bool:
        old = self._take
        if self._start or (state.frames, state.fps, state.skeleton.names) != (old.frames, old.fps, old.skeleton.names):
            return True
        movement = measure(old, state)
        return movement.distance >= UNSEEN_CM or bool(movement.change or movement.gained) or movement.turn > 0.01


def _renumbered(
    step: Step, parameters: Mapping[str, Parameter], numbers: Mapping[int, int], most: int
) -> dict[str, Any]:
    """One that names a step which is gone names the one before."""
    named = {key: value for key, value in step.parameters.items() if key in parameters and parameters[key].step}
    return {
        key: min(numbers[max(earlier)], most) if (earlier := [n for n in numbers if n <= (value or 0)]) else 0
        for key, value in named.items()
    }


def _unapproved(take: Take) -> Take:
    def unseen(step: Step) -> Step:
        approves = step.in_effect and step.parameters.get("status") == "approved"
        return replace(step, on=False, report=_UNSEEN) if approves else step

    return replace(take, status="in work", history=tuple(map(unseen, take.history)))


def plan_of(take: Take) -> list[Planned]:
    """The steps that can be replayed: those since the original."""
    first = len(original_of(take).history)
    return [Planned(step, index) for index, step in enumerate(take.history) if index >= first]

"""Edits of the history itself. The later steps are replayed, each on the frames of the capture that it had."""

from __future__ import annotations

import shlex
from collections.abc import Iterable
from dataclasses import dataclass, replace

from mocap_studio.errors import MocapError
from mocap_studio.model.annotations import Place
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.operations.cleanup.rejecting import name_of, toggled
from mocap_studio.operations.core import steps
from mocap_studio.operations.core.base import Operation, Result, Scope
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.operations.core.registry import declaration_of
from mocap_studio.operations.history.replay import Planned, Replay, plan_of
from mocap_studio.progress import Progress
from mocap_studio.wording import plural


@dataclass(frozen=True)
class _OnStep(Operation):
    group = "Take"
    scope = Scope.NONE
    by_hand = True
    revises = True

    step: int | None = parameter(None, "Its number in the history, from 1.", low=1, unset="last")

    def located(self, take: Take) -> tuple[list[Planned], int]:
        """The steps that can be replayed, and this one's place among them."""
        number, plan = self.step or len(take.history), plan_of(take)
        if not 0 < number <= len(take.history):
            raise MocapError(f"{take.name} has {plural(len(take.history), 'step')}, and no step {number}.")
        if not plan or number <= plan[0].index:
            label = take.history[number - 1].label
            raise MocapError(f"Step {number}, {label}, came before the take's original, and cannot be replayed.")
        return plan, number - 1 - plan[0].index


def toggling_repair(take: Take, number: int, place: Place) -> EditStep:
    """Rejects that repair of an auto clean, or takes it after all."""
    return _rejecting(number, toggled(take.history[number - 1].parameters.get("reject", ()), place))


def rejecting_repairs(take: Take, number: int, places: Iterable[Place]) -> EditStep:
    """Besides those that are rejected already."""
    earlier = take.history[number - 1].parameters.get("reject", ())
    return _rejecting(number, dict.fromkeys([*earlier, *map(name_of, places)]))


def _rejecting(number: int, names: Iterable[str]) -> EditStep:
    return EditStep(number, set_="reject=" + shlex.quote(",".join(name.replace(",", ",,") for name in names)))


def _places(take: Take, index: int) -> tuple[Place, ...]:
    """Those of a step, unless later ones may have moved them."""
    later = (step for step in take.history[index + 1 :] if step.in_effect and declaration_of(step).reframes)
    return () if take.capture_frames is not None and any(later) else take.history[index].places


def _replayed(count: int) -> str:
    return f" {plural(count, 'later step')} replayed." if count else ""


@dataclass(frozen=True)
class EditStep(_OnStep):
    """Switch a step of the history off or on, change its settings, or move it.

    The later steps are replayed. One that no longer applies stays in the history, and says why.
    """

    name = "edit-step"
    label = "Edit step"

    on: bool | None = parameter(None, "Whether it has effect.", unset="same")
    set_: str = parameter("", "New values, written as in a step: set='cutoff=8 end=120'.")
    position: int | None = parameter(None, "Its new number.", low=1, unset="same")

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        plan, place = self.located(take)
        old, first = plan[place], plan[0].index
        step, told, target = old.step, [], place if self.position is None else self.position - 1 - first
        if not 0 <= target < len(plan):
            raise MocapError(f"A step can stand from {first + 1} to {len(take.history)}, not at {self.position}.")
        if self.on is not None and self.on != step.on:
            step, told = replace(step, on=self.on), [f"switched {'on' if self.on else 'off'}"]
        if given := steps.split(f"{step.operation} {self.set_}")[1]:
            values = steps.to_values(*steps.from_values(step.operation, {**step.parameters, **given}))
            if values != step.parameters:
                uncut = {key: frame for key, frame in step.uncut.items() if key not in given}
                step, told = replace(step, parameters=values, problem="", uncut=uncut), [*told, "changed"]
        if target != place:
            told.append(f"moved to place {self.position}")
        if not told:
            return Result(take, f"{step.label} is as it was.", places=_places(take, old.index))
        del plan[place]
        plan.insert(target, replace(old, step=step))
        summary = f"{step.label} {' and '.join(told)}.{_replayed(len(plan) - 1 - min(place, target))}"
        result = Replay(take, plan).result(summary, progress, approves=step.parameters.get("status") == "approved")
        edited = result.take.history[first + target]
        if given and edited.problem:
            raise MocapError(edited.problem)
        return replace(result, places=_places(result.take, first + target))


@dataclass(frozen=True)
class RemoveStep(_OnStep):
    """Delete a step of the history, and replay the later ones."""

    name = "remove-step"
    label = "Delete step"

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        plan, place = self.located(take)
        gone = plan.pop(place).step
        last = place == len(plan)  # the take is then as it was, and as it was approved
        return Replay(take, plan).result(f"{gone.label} deleted.{_replayed(len(plan) - place)}", progress, last)

"""Puts a corrected capture, or a changed rig, beneath a take's edits."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from mocap_studio.algorithms.measure.lag import LEAST_LIKENESS, lag_between
from mocap_studio.algorithms.measure.movement import UNSEEN_CM, centimetres, measure
from mocap_studio.errors import MocapError
from mocap_studio.model.annotations import Place
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Origin, Step, Take
from mocap_studio.model.timebase import rate_text
from mocap_studio.operations.core.base import Operation, Result, Scope
from mocap_studio.operations.core.other_take import OtherTake
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.operations.history.frames import capture_times, frames_at
from mocap_studio.operations.history.replay import Replay, original_of, parameters_by_key, plan_of
from mocap_studio.progress import Progress, part
from mocap_studio.wording import listed, plural


@dataclass(frozen=True)
class ReplaceSource(Operation):
    """Put a corrected capture, or a changed rig, under the take's edits.

    The two captures are lined up by timecode, or else by their motion. Every step is replayed on the frames that it
    had, with its notes and contacts. An approved take goes back in work.
    """

    name = "replace-source"
    label = "Replace source"
    group = "Take"
    scope = Scope.NONE
    revises = True
    remembered = False

    with_: OtherTake | None = parameter(None, "The corrected capture.", unset="same", suggested=False, label="Capture")
    rig: OtherTake | None = parameter(
        None, "The rig for the take's last retarget.", unset="same", suggested=False, rig=True
    )
    offset: int | None = parameter(
        None, "The frame of the old capture on which the new one starts; negative if it starts earlier."
    )

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        if not (self.with_ or self.rig):
            raise MocapError("Choose the corrected capture, or the new rig.")
        plan, told = plan_of(take), list[str]()
        if self.rig:
            places = [place for place, one in enumerate(plan) if one.step.on and rigs_of(one.step)]
            if not places:
                raise MocapError(f"No step of {take.name} uses a rig.")
            plan[places[-1]] = replace(plan[places[-1]], step=_onto(plan[places[-1]].step, self.rig))
            told.append(f"{plan[places[-1]].step.label} now uses {self.rig.name}.")
        if not self.with_:
            return Replay(take, plan).result(" ".join(told), progress)
        old, new = original_of(take), self.with_.load()
        if new.id == take.id:
            raise MocapError("That is this take itself. Choose the corrected capture.")
        new = replace(_read_alike(new, old), capture_frames=None)
        offset, how = self._lined_up(old, new)
        sources = offset + np.arange(new.frames) * old.fps / new.fps
        times = capture_times(old)
        first = times[0] if np.isfinite(times[0]) else 0.0  # a piece's times are those of the take that it was cut from
        origin = (take.origin or Origin(lambda: take)).replaced(new)
        start = replace(new, name=take.name, id=take.id, origin=origin)
        replay = Replay(take, plan, start, lambda frames: first + offset + frames * old.fps / new.fps)
        moved = measure(old, new, frames_at(np.arange(old.frames, dtype=float), sources), part(progress, 0, 0.1))
        told += [f"Lined up {how}: {_start(offset)}.", *_differences(old, new)]
        if moved.distance >= UNSEEN_CM:
            told.append(f"The captures differ by up to {centimetres(moved.distance)}, at {moved.joint}.")
        result = replay.result("", part(progress, 0.1, 1))
        kept = sum(step.in_effect for step in result.take.history[len(new.history) :])
        told += [f"{kept} of {plural(len(plan), 'step')} carried over."] if plan else []
        where = (Place(moved.joint, moved.frame, moved.frame, "the captures differ most"),)
        unchanged_time = result.take.capture_frames is None and moved.distance >= UNSEEN_CM
        return replace(result, summary=" ".join(told), places=where if unchanged_time else ())

    def _lined_up(self, old: Take, new: Take) -> tuple[float, str]:
        if self.offset is not None:
            return self.offset, "as asked"
        by_clock = float(new.timebase.start - old.timebase.start) * old.fps
        if old.timebase.start and new.timebase.start and -new.duration * old.fps <= by_clock < old.frames:
            return (round(by_clock) if old.fps == new.fps else by_clock), "by timecode"
        lag = lag_between(old, new)
        if lag is None or lag.likeness < LEAST_LIKENESS:
            why = "share no joint or marker" if lag is None else "do not move alike"
            raise MocapError(f"{new.name} and the capture of {old.name} {why}. If they are one take, give the offset.")
        return lag.frames, "by the motion"


def rigs_of(step: Step) -> dict[str, str]:
    """The names of the takes whose skeleton it uses, by parameter."""
    keys = (key for key, one in parameters_by_key(step).items() if one.rig)
    return {key: step.parameters[key] for key in keys if step.parameters.get(key)}


def _onto(step: Step, rig: OtherTake) -> Step:
    values = dict(step.parameters) | dict.fromkeys(rigs_of(step), rig.name)
    return replace(step, parameters=values, problem="", files={}, others={rig.name: rig.load})


def _read_alike(new: Take, old: Take) -> Take:
    """Where the unit and up axis are only guessed, and the skeleton is as large, they are the old capture's."""
    if not (new.space.guessed and len(new.skeleton) and len(old.skeleton)):
        return new
    size, old_size = (np.abs([joint.offset for joint in one.skeleton.joints[1:]]).sum() for one in (new, old))
    return replace(new, space=old.space) if abs(size - old_size) <= 0.25 * old_size else new


def _start(offset: float) -> str:
    if not round(offset):
        return "both start together"
    return f"the new capture starts {plural(abs(round(offset)), 'frame')} {'later' if offset > 0 else 'earlier'}"


def _differences(old: Take, new: Take) -> Iterator[str]:
    if old.fps != new.fps:
        yield f"It is at {rate_text(new.timebase.rate)} fps, not {rate_text(old.timebase.rate)}."
    if old.frames != new.frames:
        yield f"It has {plural(new.frames, 'frame')}, not {old.frames}."
    if (old.space.up, old.space.cm_per_unit) != (new.space.up, new.space.cm_per_unit):
        yield f"It is in {new.space}, not {old.space}."
    was, now = (dict.fromkeys((*one.skeleton.names, *one.markers, *one.scalars)) for one in (old, new))
    for verb, ours, theirs in (("lacks", was, now), ("adds", now, was)):
        if names := [name for name in ours if name not in theirs]:
            yield f"It {verb} {listed(names)}."

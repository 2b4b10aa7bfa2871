"""Keeps a step on its frames of the capture, when the steps before it change the take's time."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from mocap_studio.algorithms.sequence.moments import FAMILY, LAP, SECONDS, moments, of_present_clips, traced
from mocap_studio.errors import MocapError
from mocap_studio.maths import Array
from mocap_studio.model.sequence import Sequence
from mocap_studio.model.take import ClipMoment, Take
from mocap_studio.operations.core.parameters import Parameter

GONE = "Its frames are no longer in the take."


def capture_times(take: Take) -> Array:
    return np.arange(take.frames, dtype=float) if take.capture_frames is None else take.capture_frames


def frames_at(times: Array, wanted: Array) -> Array:
    """Where a take with these capture times first plays the wanted ones; NaN outside it."""
    if np.array_equal(times, wanted, equal_nan=True):
        return np.arange(len(times), dtype=float)
    known = np.flatnonzero(np.isfinite(times))
    ordered, first = np.unique(times[known], return_index=True)
    return np.interp(wanted, ordered, known[first], np.nan, np.nan) if len(known) else np.full(len(wanted), np.nan)


@dataclass(frozen=True, eq=False)
class FrameMap:
    """From the frames of one state of a take to those of another, by the capture time of each."""

    old: Array
    new: Array

    @cached_property
    def is_identity(self) -> bool:
        known = np.isfinite(self.old).any() and np.isfinite(self.new).any()
        return not known or np.array_equal(self.old, self.new, equal_nan=True)

    def __call__(self, frame: float) -> float:
        """It may lie outside the new take. A moment that plays several times stays in the same round."""
        if self.is_identity:
            return frame
        known = np.flatnonzero(np.isfinite(self.old))
        near = int(known[np.abs(known - frame).argmin()])
        time, pace = self.old[near], _pace(self.old, near)
        apart = np.nan_to_num(np.abs(self.new - time), nan=np.inf)
        rounds, earlier = np.flatnonzero(apart <= apart.min() + 1e-6), np.flatnonzero(np.abs(self.old - time) <= 1e-6)
        same_count = len(rounds) == len(earlier)
        found = int(rounds[np.searchsorted(earlier, near) if same_count else np.abs(rounds - near).argmin()])
        beyond = (time - self.new[found] + (frame - near) * pace) / _pace(self.new, found)
        if 0 < found < len(self.new) - 1 and abs(frame - near) <= 0.5:
            beyond = min(max(beyond, -0.5), 0.5)  # it was cut out of the middle
        return float(found + beyond)

    def covers(self, first: float, last: float) -> bool:
        """Whether any of these old frames still plays."""
        times = self.old[max(round(first), 0) : max(round(last) + 1, 0)]
        if self.is_identity or not np.isfinite(times).any():
            return True
        slack = abs(_pace(self.new, len(self.new) // 2)) / 2
        return bool(((self.new >= np.nanmin(times) - slack) & (self.new <= np.nanmax(times) + slack)).any())


def between_sequences(old: Sequence | None, new: Sequence) -> FrameMap:
    """By the moments of their clips. A clip's number may have gone to another take."""
    frames = np.arange(float(new.frames))
    if old is None:
        return FrameMap(frames, frames)
    same = {(clip.family, clip.take.name) for clip in new.clips}
    kept = replace(old, clips=tuple(clip for clip in old.clips if (clip.family, clip.take.name) in same))
    then, now = of_present_clips(moments(old), kept), moments(new)
    if np.array_equal(then, now):
        return FrameMap(frames, frames)
    return FrameMap(np.arange(float(old.frames)), traced(then, now))


def frames_of(values: Mapping[str, Any], parameters: Mapping[str, Parameter]) -> list[float]:
    """All that a step's values name, rising."""
    found: set[float] = set()

    def note(frame: float) -> float:
        found.add(frame)
        return frame

    moved(values, parameters, note)
    return sorted(found)


def moments_on(sequence: Sequence, frames: Iterable[float]) -> tuple[ClipMoment, ...]:
    table, names = moments(sequence), {clip.family: clip.take.name for clip in sequence.clips}
    inside = ((frame, table[:, round(frame)]) for frame in frames if 0 <= round(frame) < sequence.frames)
    return tuple(
        ClipMoment(frame, names[own[FAMILY]], float(own[FAMILY]), float(own[LAP]), float(own[SECONDS]))
        for frame, own in inside
        if own[FAMILY]
    )


def back_to(sequence: Sequence, lost: Iterable[ClipMoment]) -> Callable[[float], float] | None:
    """Where frames that had these moments now lie; None while none of them plays."""
    table, pairs = moments(sequence), []
    known = {(float(clip.family), clip.take.name): clip.take.fps for clip in sequence.clips}
    for one in (one for one in lost if (one.family, one.take) in known):
        own = (table[FAMILY] == one.family) & (table[LAP] == one.lap)
        apart = np.where(own, np.abs(table[SECONDS] - one.seconds), np.inf)
        if apart.min() <= 1 / min(known[one.family, one.take], sequence.fps):
            pairs.append((round(one.frame), int(apart.argmin()) - round(one.frame)))
    return (lambda frame: frame + float(np.interp(frame, *np.array(pairs).T))) if pairs else None


def _pace(times: Array, frame: int) -> float:
    """Capture frames a frame, round this one, whatever cuts and holds are near."""
    steps = np.diff(times[max(frame - 3, 0) : frame + 4])
    steps = steps[np.isfinite(steps) & (steps != 0)]
    return (float(np.median(steps)) if len(steps) else 0) or 1.0


def moved(
    values: Mapping[str, Any], parameters: Mapping[str, Parameter], to: Callable[[float], float]
) -> dict[str, Any]:
    """A step's values, with their frames where those now lie, even outside the take."""

    def one(value: Any, parameter: Parameter) -> Any:
        if isinstance(value, list | tuple):
            return [one(item, parameter) for item in value]
        if isinstance(value, str) and isinstance(parameter.frames, str):
            return re.sub(parameter.frames, lambda found: _moved_text(found[0], to, parameter.curve), value)
        return value if value is None else round(to(value)) if parameter.kind is int else to(value)

    timed = {key: one for key, one in parameters.items() if one.frames}
    new = {key: one(value, timed[key]) if key in timed else value for key, value in values.items()}
    if None not in (ends := [new.get("start"), new.get("end")]):
        new["start"], new["end"] = sorted(ends)  # type: ignore[type-var]
    return new


def _moved_text(text: str, to: Callable[[float], float], is_key: bool) -> str:
    if (frame := to(float(text))) == float(text):
        return text
    return f"{round(frame, 4):.10g}" if is_key else str(max(round(frame), 0))


def fitted(values: Mapping[str, Any], parameters: Mapping[str, Parameter], frames: int) -> dict[str, Any]:
    """With its range cut to the take. A playhead that it only happened to record is no reason to refuse it."""
    start, end = values.get("start"), values.get("end")
    if (start is not None and start >= frames) or (end is not None and end < 0):
        raise MocapError(GONE)
    kept = dict(values)
    for key, value in values.items():
        parameter = parameters.get(key)
        if parameter and parameter.frames and parameter.low == 0 and isinstance(value, int) and not 0 <= value < frames:
            unused = parameter.when and values.get(parameter.when[0].rstrip("_")) not in parameter.when[1]
            if not (key in ("start", "end") or unused or (parameter.playhead and (start, end) != (None, None))):
                raise MocapError(GONE)
            kept[key] = min(max(value, 0), frames - 1)
    return kept

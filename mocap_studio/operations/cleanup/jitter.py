"""Stretches where one joint trembles: finding them, and filtering those alone."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from mocap_studio.maths import Array, noise
from mocap_studio.maths.spans import Span
from mocap_studio.model.selection import Selection
from mocap_studio.model.stretches import census
from mocap_studio.model.t_pose import opens_on_a_pose
from mocap_studio.model.take import Take
from mocap_studio.operations.base import Operation, Place, Result, Scope
from mocap_studio.operations.cleanup.cutoffs import JITTER_SECONDS, Pass, suited_cutoff
from mocap_studio.operations.cleanup.freezes import find_freezes
from mocap_studio.operations.cleanup.signals import Signal
from mocap_studio.operations.cleanup.smooth import selected_signals, smoothed
from mocap_studio.operations.parameters import parameter
from mocap_studio.progress import Progress, counted, part, silent

LEAST_DEGREES = 0.5
_FURTHER_ROUNDS = 3
_RINGING_FRAMES = 4
"""How far to either side a jump shows in `noise.roughness`."""


class Jitter(NamedTuple):
    joint: str
    """The name of a joint, marker or scalar channel."""
    span: Span
    degrees: float
    """The RMS of the trembling. A centimetre counts as four degrees."""


def find_jitter(take: Take, selection: Selection = Selection(), progress: Progress = silent) -> list[Jitter]:
    """All that touches the selection, in order of time. Noise that is even throughout a curve is no jitter."""
    return _merged([jitter for _, jitter, _ in _search(take, selection, LEAST_DEGREES, progress)])


@dataclass(frozen=True)
class MendJitter(Operation):
    """Filter the stretches where a joint or marker trembles, and nothing else.

    Each stretch gets the cutoff that suits it. For noise that runs through a whole take, use Smooth.
    """

    name = "mend-jitter"
    label = "Mend jitter"
    group = "Clean"
    scope = Scope.JOINTS | Scope.MARKERS | Scope.CHANNELS | Scope.RANGE

    least_angle: float = parameter(
        LEAST_DEGREES,
        "Fainter jitter stays. A centimetre counts as four degrees.",
        unit="°",
        low=0.01,
        slider=(0.05, 3),
    )

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        found = _search(take, selection, self.least_angle, part(progress, 0, 0.5))
        if not found:
            return Result(take, "Found no jitter.")
        edited, every = _filtered(take, selection, found, part(progress, 0.5, 0.7)), found
        # With its worst stretches gone a joint is calmer on the whole, so lesser ones now stand out.
        first, last = selection.span(take)
        for number in range(_FURTHER_ROUNDS):
            share = part(part(progress, 0.7, 1), number / _FURTHER_ROUNDS, (number + 1) / _FURTHER_ROUNDS)
            names = tuple(dict.fromkeys(jitter.joint for _, jitter, _ in found))
            narrowed = selection if selection.channels else replace(selection, joints=names, markers=())
            found = _search(edited, narrowed, self.least_angle, part(share, 0, 0.7))
            if not (found := [one for one in found if first <= one[1].span[0] and one[1].span[1] <= last]):
                break
            edited, every = _filtered(edited, selection, found, part(share, 0.7, 1)), every + found
        mended = _merged([jitter for _, jitter, _ in every])
        places = tuple(Place(one.joint, *one.span, f"jitter of {one.degrees:.1f}°") for one in mended)
        stretches = f"{len(mended)} stretch{'es' * (len(mended) > 1)}"
        where = census(take, {one.joint for one in mended})
        return Result(edited, f"Mended {stretches} of jitter on {where}.", places=places)


def _filtered(take: Take, selection: Selection, found: list[tuple[Signal, Jitter, float]], progress: Progress) -> Take:
    passes: dict[Signal, list[Pass]] = {}
    for signal, jitter, cutoff in found:
        passes.setdefault(signal, []).append(Pass(cutoff, jitter.span))
    weights = np.zeros(take.frames)
    weights[selection.frames(take)] = 1
    return smoothed(take, list(passes.items()), weights, "butterworth", progress)


def _search(take: Take, selection: Selection, least: float, progress: Progress) -> list[tuple[Signal, Jitter, float]]:
    """Each with its signal and cutoff. Whole curves are measured, as a short range may hold nothing but jitter."""
    (first, last), found = selection.span(take), []
    signals = selected_signals(take, selection, slice(int(opens_on_a_pose(take)), None), part(progress, 0, 0.5))
    frozen = np.zeros(take.frames, bool)
    for start, end in find_freezes(take):
        frozen[max(start - _RINGING_FRAMES, 0) : end + _RINGING_FRAMES + 1] = True
    for signal in counted(signals, part(progress, 0.5, 1)):
        for jitter, cutoff in _in_signal(signal, frozen[signal.frames], take.fps, least):
            if jitter.span[0] <= last and jitter.span[1] >= first:
                found.append((signal, jitter, cutoff))
    return found


def _in_signal(signal: Signal, frozen: Array, fps: float, least: float) -> list[tuple[Jitter, float]]:
    if signal.values.shape[1] < noise.LEAST_FRAMES:
        return []
    values, found = signal.values * signal.degrees_per_unit, []
    rough = noise.roughness(values)
    for start, end in noise.jitter_spans(np.where(frozen, 0, rough), round(JITTER_SECONDS * fps), least):
        inside = slice(start, end + 1)
        size = noise.level(rough[inside])
        if size >= least and (cutoff := suited_cutoff(values[:, inside], rough[inside], fps)):
            span = signal.start + start, signal.start + end
            found.append((Jitter(signal.name, span, size), cutoff))
    return found


def _merged(found: list[Jitter]) -> list[Jitter]:
    """A joint that trembles in place and rotation at once has one fault."""
    merged: list[Jitter] = []
    for one in sorted(found):
        if merged and (last := merged[-1]).joint == one.joint and one.span[0] <= last.span[1]:
            span = last.span[0], max(last.span[1], one.span[1])
            merged[-1] = Jitter(one.joint, span, max(last.degrees, one.degrees))
        else:
            merged.append(one)
    return sorted(merged, key=lambda one: one.span)

"""Stretches where one joint trembles: finding them, and filtering those alone."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from mocap_studio.algorithms.cleanup.cutoffs import Pass
from mocap_studio.algorithms.cleanup.jitter import LEAST_DEGREES, RINGING_FRAMES, mend_jitter
from mocap_studio.algorithms.cleanup.signals import Signal, non_joint_signals, scale_signals
from mocap_studio.maths import Array
from mocap_studio.maths.signals import noise
from mocap_studio.maths.spans import Span, around
from mocap_studio.model.annotations import Place
from mocap_studio.model.segments import non_joint_tracks
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.operations.cleanup.freezes import marker_freezes
from mocap_studio.operations.cleanup.smooth import smooth_signals
from mocap_studio.operations.core.base import Scope
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.operations.core.repairing import Mended, Mending, Outcome, repair_body
from mocap_studio.progress import Progress, counted, part, silent

_ROUNDS = 4


class Jitter(NamedTuple):
    joint: str
    """The name of a marker or scalar channel, or of a joint whose scale trembles."""
    span: Span
    degrees: float
    """The RMS of the trembling. A centimetre counts as four degrees."""


def find_marker_jitter(take: Take, selection: Selection = Selection(), progress: Progress = silent) -> list[Jitter]:
    """All that touches the selection, in order of time. Noise that is even throughout a curve is no jitter."""
    return _merged([jitter for _, jitter, _ in _search(take, selection, LEAST_DEGREES, progress)])


@dataclass(frozen=True)
class MendJitter(Mending):
    """Filter the stretches where a joint or marker trembles, and nothing else.

    Each stretch gets the cutoff that suits it. A body is filtered in the world, so a hand or foot that was still stays
    still. For faint noise that runs through a whole take, use Smooth.
    """

    name = "mend-jitter"
    label = "Mend jitter"
    group = "Clean"
    scope = Scope.JOINTS | Scope.MARKERS | Scope.CHANNELS | Scope.RANGE
    nothing = "Found no jitter."

    least_angle: float = parameter(
        LEAST_DEGREES,
        "Fainter jitter stays. A centimetre counts as four degrees.",
        unit="°",
        low=0.01,
        slider=(0.05, 3),
    )
    steady: bool = parameter(True, "Also filter noise that visibly shakes a body throughout.", label="Steady noise")

    def mend(self, take: Take, selection: Selection, progress: Progress) -> Outcome:
        method = partial(mend_jitter, least=self.least_angle, steady=self.steady)
        outcome = repair_body(take, selection, method, part(progress, 0, 0.5))
        (first, last), every = selection.span(take), list[tuple[Signal, Jitter, float]]()
        # With its worst stretches gone a marker is calmer on the whole, so lesser ones stand out in the next round.
        for number in range(_ROUNDS):
            share = part(part(progress, 0.5, 1), number / _ROUNDS, (number + 1) / _ROUNDS)
            names = {jitter.joint for _, jitter, _ in every} if number else None
            found = _search(outcome.take, selection, self.least_angle, part(share, 0, 0.7), names)
            if not (found := [one for one in found if not number or first <= one[1].span[0] <= one[1].span[1] <= last]):
                break
            outcome.take, every = _filtered(outcome.take, selection, found, part(share, 0.7, 1)), every + found
        for name, span, size in _merged([jitter for _, jitter, _ in every]):
            outcome.mended.append(Mended("jitter", Place(name, *span, f"jitter of {size:.1f}°"), size))
        return outcome


def _filtered(take: Take, selection: Selection, found: list[tuple[Signal, Jitter, float]], progress: Progress) -> Take:
    passes: dict[Signal, list[Pass]] = {}
    for signal, jitter, cutoff in found:
        passes.setdefault(signal, []).append(Pass(cutoff, jitter.span))
    weights = np.zeros(take.frames)
    weights[selection.frames(take)] = 1
    return smooth_signals(take, list(passes.items()), weights, "butterworth", progress)


def _search(
    take: Take, selection: Selection, least: float, progress: Progress, names: set[str] | None = None
) -> list[tuple[Signal, Jitter, float]]:
    """Each with its signal and cutoff. Whole curves are measured, as a short range may hold nothing but jitter."""
    (first, last), found = selection.span(take), []
    tracks = [
        track
        for track in non_joint_tracks(selection.non_joint_channels(take))
        if names is None or track[0].target in names
    ]
    signals = [signal for track in tracks for signal in non_joint_signals(take, track, slice(0, None))]
    signals += scale_signals(take, selection.channel_list(take))
    frozen = np.zeros(take.frames, bool)
    for span in marker_freezes(take):
        frozen[around(span, RINGING_FRAMES)] = True
    for signal in counted(signals, progress):
        for jitter, cutoff in _in_signal(signal, frozen[signal.frames], take.fps, least):
            if jitter.span[0] <= last and jitter.span[1] >= first:
                found.append((signal, jitter, cutoff))
    return found


def _in_signal(signal: Signal, frozen: Array, fps: float, least: float) -> list[tuple[Jitter, float]]:
    if signal.values.shape[1] < noise.LEAST_FRAMES:
        return []
    values, found = signal.values * signal.degrees_per_unit, []
    rough = noise.roughness(values)
    for start, end in noise.jitter_spans(np.where(frozen, 0, rough), round(noise.JITTER_SECONDS * fps), least):
        inside = slice(start, end + 1)
        size = noise.level(rough[inside])
        if size >= least and (cutoff := noise.suited_cutoff(values[:, inside], rough[inside], fps)):
            span = signal.start + start, signal.start + end
            found.append((Jitter(signal.name, span, size), cutoff))
    return found


def _merged(found: list[Jitter]) -> list[Jitter]:
    """Stretches of one name that overlap are one fault."""
    merged: list[Jitter] = []
    for one in sorted(found):
        if merged and (last := merged[-1]).joint == one.joint and one.span[0] <= last.span[1]:
            span = last.span[0], max(last.span[1], one.span[1])
            merged[-1] = Jitter(one.joint, span, max(last.degrees, one.degrees))
        else:
            merged.append(one)
    return sorted(merged, key=lambda one: one.span)

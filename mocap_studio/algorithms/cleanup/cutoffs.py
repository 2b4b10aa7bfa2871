"""Finds where signals are noisy, and the cutoff that suits each such stretch."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from mocap_studio.algorithms.cleanup.signals import Signal
from mocap_studio.maths.signals import noise
from mocap_studio.maths.signals.noise import JITTER_SECONDS, suited_cutoff
from mocap_studio.maths.spans import Span
from mocap_studio.progress import Progress, counted

_JITTER_DEGREES = 0.3
"""The least jitter in a stretch that is worth removing."""
_POOLING = 0.3
"""How far each cutoff is drawn towards the usual one."""


@dataclass(frozen=True)
class Pass:
    """One run of a filter over a signal."""

    cutoff: float
    jitter: Span | None = None
    """The take's frames to which it is confined, if not the whole range."""


def automatic_passes(signals: list[Signal], span: Span, fps: float, progress: Progress) -> list[list[Pass]]:
    """For each signal: a pass for its steady noise if it has any, then one for each stretch of jitter."""
    found = [_passes(signal, span, fps) for signal in counted(signals, progress)]
    steady = [one.cutoff for passes in found for one in passes if not one.jitter]
    usual = float(np.median(steady)) if steady else 0.0
    return _lent(signals, [_settled(passes, usual) for passes in found])


def _lent(signals: list[Signal], plans: list[list[Pass]]) -> list[list[Pass]]:
    """A stretch between gaps that is too short to measure gets the cutoff of its curves' longest other one."""
    by_length = sorted(zip(signals, plans), key=lambda pair: pair[0].values.shape[1])
    steady = {(s.name, s.kinds[0]): [one for one in passes if not one.jitter] for s, passes in by_length}
    return [
        steady[signal.name, signal.kinds[0]] if signal.values.shape[1] < noise.LEAST_FRAMES else passes
        for signal, passes in zip(signals, plans)
    ]


def _settled(passes: list[Pass], usual: float) -> list[Pass]:
    """Joints move together, and errors cancel along a limb when its joints are filtered alike."""
    steady = [Pass(round(one.cutoff ** (1 - _POOLING) * usual**_POOLING, 1)) for one in passes if not one.jitter]
    return steady + [one for one in passes if one.jitter and not (steady and steady[0].cutoff <= one.cutoff)]


def _passes(signal: Signal, span: Span, fps: float) -> list[Pass]:
    span = max(span[0], signal.start), min(span[1], signal.frames.stop - 1)
    known, size = signal.values.shape[1], max(span[1] - span[0] + 1, noise.LEAST_FRAMES)
    if known < size:
        return []
    offset = min(max((span[0] + span[1] + 1 - size) // 2 - signal.start, 0), known - size)
    values, first = signal.values[:, offset : offset + size] * signal.degrees_per_unit, signal.start + offset
    rough = noise.roughness(values)
    jitters = noise.jitter_spans(rough, round(JITTER_SECONDS * fps), _JITTER_DEGREES)
    passes = [Pass(cutoff)] if (cutoff := suited_cutoff(values, rough, fps)) else []
    for start, end in jitters:
        if cutoff := suited_cutoff(values[:, start : end + 1], rough[start : end + 1], fps):
            passes.append(Pass(cutoff, (first + start, first + end)))
    return passes

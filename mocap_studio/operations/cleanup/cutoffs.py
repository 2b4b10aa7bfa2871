"""Finds where signals are noisy, and the cutoff that suits each such stretch."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from mocap_studio.maths import Array, noise
from mocap_studio.maths.spans import Span
from mocap_studio.operations.cleanup.signals import Signal
from mocap_studio.progress import Progress, counted

LOWEST_HZ, HIGHEST_HZ = 1.0, 20.0
_NOISE_DEGREES, _JITTER_DEGREES = 0.02, 0.3
"""The least steady noise, and the least jitter in a stretch, that are worth removing."""
_JITTER_SECONDS = 0.15
_HIGHEST_SHARE = 0.3
"""Of the rate. If the best cutoff is higher, what looked like noise is mostly motion."""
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

    def settled(one: Pass) -> Pass:
        # Joints move together, and errors cancel along a limb when its joints are filtered alike.
        cutoff = one.cutoff if one.jitter else one.cutoff ** (1 - _POOLING) * usual**_POOLING
        return replace(one, cutoff=round(min(max(cutoff, LOWEST_HZ), HIGHEST_HZ, _HIGHEST_SHARE * fps), 1))

    return [[settled(one) for one in passes] for passes in found]


def _passes(signal: Signal, span: Span, fps: float) -> list[Pass]:
    margin = max(noise.LEAST_FRAMES - (span[1] - span[0] + 1), 0)
    first = max(span[0] - margin // 2 - margin % 2 - signal.start, 0)
    stop = max(span[1] + 1 + margin // 2 - signal.start, first + noise.LEAST_FRAMES)
    values = signal.values[:, :stop]
    first = min(first, values.shape[1] - noise.LEAST_FRAMES)
    if first < 0:
        return []
    values, first = values[:, first:] * signal.degrees_per_unit, first + signal.start
    rough = noise.roughness(values)
    jitters = noise.jitter_spans(rough, round(_JITTER_SECONDS * fps), _JITTER_DEGREES)
    passes = [Pass(cutoff)] if (cutoff := _cutoff(values, rough, fps)) else []
    for start, end in jitters:
        if cutoff := _cutoff(values[:, start : end + 1], rough[start : end + 1], fps):
            passes.append(Pass(cutoff, (first + start, first + end)))
    return passes


def _cutoff(values: Array, rough: Array, fps: float) -> float | None:
    level = noise.level(rough)
    if level < _NOISE_DEGREES:
        return None
    share = noise.best_cutoff(noise.errors(values, level))
    return max(share * fps, LOWEST_HZ) if share <= _HIGHEST_SHARE else None

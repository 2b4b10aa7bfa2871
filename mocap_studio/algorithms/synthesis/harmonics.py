"""Closed cycles as sums of harmonics, and mixes of two (Unuma, Anjyo and Takeuchi, 1995)."""

import numpy as np

from mocap_studio.maths import Array

_NO_PHASE = 0.01
"""A harmonic that is so much weaker than its partner has no phase worth following."""


def of_cycle(cycle: Array, count: int, start: float = 0.0) -> Array:
    """(..., count + 1) complex amplitudes, the mean first. start: the share of the cycle at which phase is zero."""
    period = cycle.shape[-1]
    found = np.fft.rfft(cycle) / period
    found[..., 1 : (period + 1) // 2] *= 2
    kept = np.zeros((*cycle.shape[:-1], count + 1), complex)
    kept[..., : found.shape[-1]] = found[..., : count + 1]
    return kept * np.exp(2j * np.pi * start * np.arange(count + 1))


def played(harmonics: Array, period: int) -> Array:
    """One cycle of so many frames. There must be no more harmonics than half of that."""
    return np.fft.ifft(harmonics, period).real * period


def mixed(first: Array, second: Array, weight: float) -> Array:
    """Sizes and phases are mixed apart, so that two swings which are out of step do not cancel."""
    ours, theirs = np.abs(first), np.abs(second)
    sizes = np.maximum(ours + weight * (theirs - ours), 0)
    straight = first + weight * (second - first)
    phases = np.angle(first) + weight * np.angle(second * first.conj())
    faint = np.minimum(ours, theirs) <= _NO_PHASE * np.maximum(ours, theirs)
    result = sizes * np.exp(1j * np.where(faint, np.angle(straight), phases))
    result[..., 0] = straight[..., 0]
    return result


def best_start(first: Array, second: Array, steps: int = 720) -> float:
    """The share of the second's cycle at which it is most like the start of the first. Both are (rows, harmonics)."""
    agreement = (second * first.conj())[:, 1:].sum(axis=0)
    return int(np.fft.ifft(np.r_[0, agreement], steps).real.argmax()) / steps

"""A signal as a sum of frequency bands, along the last axis (Bruderlin and Williams, 1995)."""

from collections.abc import Sequence

import numpy as np

from mocap_studio.maths import Array
from mocap_studio.maths.signals import filters

EDGES_HZ = (8, 4, 2, 1, 0.5)
_SLOW_HZ = 3.0


def split(signal: Array, fps: float, edges: Sequence[float] = EDGES_HZ) -> Array:
    """(len(edges) + 1, ..., frames): the highest band first and the remainder last. They sum to the signal.

    Edges fall. A band that lies above half the rate is zero. Constants and ramps are all in the remainder.
    """
    levels = np.stack([signal, *(below(signal, fps, edge) for edge in edges)]).astype(float)
    levels[:-1] -= levels[1:]
    return levels


def weighted(signal: Array, fps: float, gains: Sequence[float], edges: Sequence[float] = EDGES_HZ) -> Array:
    """The sum of the bands times their gains. It filters only at the edges where the gain changes."""
    total = gains[0] * signal
    for edge, upper, lower in zip(edges, gains, gains[1:]):
        if upper != lower:
            total = total + (lower - upper) * below(signal, fps, edge)
    return total


def below(signal: Array, fps: float, edge: float) -> Array:
    """What is slower than `edge` Hz."""
    frames = signal.shape[-1]
    if edge >= _SLOW_HZ or edge >= fps / 2 or frames < 3:
        return filters.butterworth(signal, fps, edge)
    # A slow curve that was fitted to the ends would follow the last stride there. A mirror keeps to the mean.
    ramp = np.linspace(-1, 1, frames)
    line = signal.mean(axis=-1, keepdims=True) + (signal @ ramp / (ramp @ ramp))[..., None] * ramp
    reach = min(round(3 * fps / edge), 8 * frames)
    size = 1 << (frames + 2 * reach - 1).bit_length()
    padded = np.pad(signal - line, [(0, 0)] * (signal.ndim - 1) + [(reach, size - frames - reach)], "reflect")
    gain = filters.butterworth_gain(np.fft.rfftfreq(size), edge / fps)
    return line + np.fft.irfft(np.fft.rfft(padded) * gain)[..., reach : reach + frames]

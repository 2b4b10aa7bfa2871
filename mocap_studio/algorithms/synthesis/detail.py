"""Fine detail that leaves a slower band of the signal that it is added to nearly as it was."""

from __future__ import annotations

import numpy as np

from mocap_studio.maths import Array
from mocap_studio.maths.signals import bands, filters

_ALLOWED_CHANGE = 0.04
"""Of the kept band, RMS."""
_FIRMNESSES = (0, *np.geomspace(2, 300, 24))
"""Tried in turn. The last one still leaves detail for a signal that has no such band."""
_MOST_GAIN = 1.4


def sparing(detail: Array, signal: Array, fps: float, band: int, edge: float) -> Array:
    """The detail (rows, frames), which is zero at both ends, with less of what shows in this band of `bands.split`.

    Bands overlap, so a sixth of a walk's second harmonic counts in the band of its first. Each frequency is turned down
    by how much it counts there, no further than is needed, and the whole is brought back to its energy above `edge` Hz.
    """
    from scipy.fft import dst, idst

    waves = dst(detail[:, 1:-1], 1, norm="ortho")
    power, cycles = (waves**2).sum(axis=0), np.arange(1, waves.shape[1] + 1) / (2 * (waves.shape[1] + 1))
    top, bottom = (filters.butterworth_gain(cycles, hertz / fps) for hertz in (*bands.EDGES_HZ, 1e-9)[band - 1 :][:2])
    leak, upper = (top - bottom) ** 2, power * (1 - filters.butterworth_gain(cycles, edge / fps)) ** 2
    allowed = _ALLOWED_CHANGE**2 * bands.split(signal, fps)[band].var(axis=1).sum() * signal.shape[1]
    if not upper.any():
        return detail
    for firmness in _FIRMNESSES:
        gains = 1 / (1 + firmness * leak)
        gains *= min(np.sqrt(upper.sum() / (upper @ gains**2)), _MOST_GAIN)
        if power @ (leak * gains**2) <= allowed:
            break
    return np.pad(idst(waves * gains, 1, norm="ortho"), ((0, 0), (1, 1)))

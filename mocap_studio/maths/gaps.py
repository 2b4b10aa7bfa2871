"""Signals with NaN where nothing was seen. Frames are the last axis; a frame is a gap if any of its components is."""

import numpy as np

from mocap_studio.maths import Array, interpolation
from mocap_studio.maths.spans import runs


def seen(signal: Array) -> Array:
    return np.asarray(np.isfinite(signal).reshape(-1, signal.shape[-1]).all(axis=0))


def bridged(signal: Array, fallback: Array | float = 0.0) -> Array:
    """With straight lines across gaps, and the ends held. fallback: the value if no frame was seen."""
    known = np.flatnonzero(seen(signal))
    if len(known) == signal.shape[-1]:
        return signal
    if not len(known):
        return np.broadcast_to(np.asarray(fallback, float)[..., None], signal.shape).copy()
    return np.apply_along_axis(lambda row: np.interp(np.arange(len(row)), known, row[known]), -1, signal)


def interpolated(signal: Array, times: Array) -> Array:
    """As `interpolation.cubic`, but never across a gap: a time next to an unseen frame is unseen."""
    values = np.full((*signal.shape[:-1], len(times)), np.nan)
    for first, last in runs(seen(signal)):
        if (inside := (times > first - 1e-9) & (times < last + 1e-9)).any():
            values[..., inside] = interpolation.cubic(signal[..., first : last + 1], times[inside] - first)
    return values

"""The least and greatest sample under each column of a picture, so that no peak is lost in drawing."""

import numpy as np

from mocap_studio.maths import Array


def envelope(signal: Array, step: float, first: int, stop: int) -> Array:
    """(2, columns): lows and highs of columns `first` up to `stop`, each `step` >= 1 frames wide, from frame 0.

    A column is NaN only if all its samples are.
    """
    edges = np.ceil(np.arange(first, stop + 1) * step).astype(int)
    piece, starts = signal[edges[0] : edges[-1]], edges[:-1][edges[:-1] < len(signal)] - edges[0]
    if not len(starts):
        return np.empty((2, 0))
    return np.array([np.fmin.reduceat(piece, starts), np.fmax.reduceat(piece, starts)])


def differences(signal: Array, order: int) -> Array:
    """First or second differences, one for each frame. Unlike central ones, they show jitter from frame to frame."""
    if len(signal) <= order:
        return np.zeros(len(signal))
    inner = np.diff(signal, order)
    return np.concatenate([inner[:1], inner, inner[-1:]])[: len(signal)]

"""Carries a signal across a hole from the samples on either side, meeting them in value and speed (kriging)."""

from __future__ import annotations

from functools import lru_cache
from typing import Literal

import numpy as np

from mocap_studio.maths import Array

Seam = Literal["spline", "smoothed spline", "drift", "fade"]
"""Splines keep their speed. `drift` soon loses it and goes straight to the other side. `fade` dies away to zero."""


def across(seam: Seam, known: Array, wanted: Array, fps: float) -> Array:
    """Weights (known, wanted) that turn the samples at the frames `known` into those at the frames `wanted`."""
    return _weights(seam, tuple((known - wanted[0]).tolist()), tuple((wanted - wanted[0]).tolist()), fps)


@lru_cache(maxsize=64)
def _weights(seam: Seam, known: tuple[int, ...], wanted: tuple[int, ...], fps: float) -> Array:
    times, count = np.array(known + wanted) / fps, len(known)
    apart = np.abs(times[:count, None] - times)
    if seam == "fade":
        kernel, noise, terms = matern(apart / 0.04), 0.003, 0
    elif seam == "drift":
        kernel, noise, terms = matern(apart / 0.07) + 2 * np.exp(-apart / 1.5), 0.003, 1
    else:
        kernel, noise, terms = (apart / 0.02) ** 3, 0.01 if seam == "spline" else 3.0, min(4, count)
    trend = ((times - times.mean()) / np.ptp(times)) ** np.arange(terms)[:, None]
    system = np.zeros((count + terms, count + terms))
    system[:, :count] = np.vstack([kernel[:, :count] + noise * np.eye(count), trend[:, :count]])
    system[:count, count:] = trend[:, :count].T
    return np.asarray(np.linalg.solve(system, np.vstack([kernel[:, count:], trend[:, count:]]))[:count])


def matern(apart: Array) -> Array:
    """How alike two values of a smooth signal are: 1 when not apart, and near 0 from 5 on."""
    apart = np.minimum(apart, 30)  # Numbers that underflow are slow.
    return np.asarray((1 + apart) * np.exp(-apart))

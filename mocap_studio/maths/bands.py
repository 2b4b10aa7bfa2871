"""A signal as a sum of frequency bands, along the last axis (Bruderlin and Williams, 1995)."""

from collections.abc import Sequence

import numpy as np

from mocap_studio.maths import Array, filters

EDGES_HZ = (8, 4, 2, 1, 0.5)


def split(signal: Array, fps: float, edges: Sequence[float] = EDGES_HZ) -> Array:
    """(len(edges) + 1, ..., frames): the highest band first and the remainder last. They sum to the signal.

    Edges fall. A band that lies above half the rate is zero. Constants and ramps are all in the remainder.
    """
    levels = np.stack([signal, *(filters.butterworth(signal, fps, edge) for edge in edges)]).astype(float)
    levels[:-1] -= levels[1:]
    return levels

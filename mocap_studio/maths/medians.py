"""Medians of short rows, for which numpy's own spends most of its time getting ready."""

import numpy as np

from mocap_studio.maths import Array


def median(values: Array) -> Array:
    """Along the last axis, which is not empty and holds no NaN."""
    ordered, count = np.sort(values), values.shape[-1]
    return (ordered[..., (count - 1) // 2] + ordered[..., count // 2]) / 2

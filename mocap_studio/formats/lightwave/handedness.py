"""LightWave's left-handed channels, and a right-handed segment's table."""

import numpy as np

from mocap_studio.maths import Array
from mocap_studio.model.space import CM_PER_UNIT, Space

SPACE = Space("y", CM_PER_UNIT["m"])
ORDER = "YXZ"
"""Heading, pitch, bank."""
_SIGNS = np.array([1, 1, -1, -1, -1, 1, 1, 1, 1])[:, None]


def other_handed(table: Array) -> Array:
    """Either from the other, (9, frames): z, heading and pitch change sign, and heading is listed before pitch."""
    return table[[0, 1, 2, 4, 3, 5, 6, 7, 8]] * _SIGNS + 0.0

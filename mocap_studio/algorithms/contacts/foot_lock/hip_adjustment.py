"""Hips that go along with the feet. A straight leg that is 2 cm shorter has its knee 9 cm further forward."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from mocap_studio.maths import Array
from mocap_studio.maths.signals import filters
from mocap_studio.maths.vectors import dot, length, unit

_STRAIGHTEST = np.radians(10)
_SETTLING = 0.05
"""Seconds."""
_RELUCTANCE = 2.0
"""How much more it matters that the hips move than that a knee does."""


def sway(legs: Iterable[tuple[Array, Array]], fps: float) -> Array:
    """The smooth shift (3, frames) of the hips that moves them and the knees least.

    legs: for each, its hip, knee and ankle (3 joints, 3, frames), and how far the ankle is to move (3, frames).
    """
    stiffness: Array = np.zeros(1)
    pull: Array = np.zeros(1)
    for (hip, knee, ankle), move in legs:
        bend = np.arccos(np.clip(dot(unit(knee - hip), unit(ankle - knee)), -1, np.cos(_STRAIGHTEST)))
        # A knee goes this many times as far as its leg's reach changes.
        lever = 0.5 / np.tan(bend / 2)
        along = unit(ankle - hip) * np.sqrt(np.maximum(lever**2 - 1, 0))
        stiffness, pull = stiffness + along[:, None] * along, pull + along * dot(along, move)
    stiffness, pull = (filters.gaussian(np.reshape(v, (-1, hip.shape[1])), _SETTLING * fps) for v in (stiffness, pull))
    shift = np.linalg.solve(stiffness.T.reshape(-1, 3, 3) + _RELUCTANCE * np.eye(3), pull.T[..., None])[..., 0].T
    shift = filters.gaussian(shift, _SETTLING * fps)
    return shift * (length(shift) > 1e-9 * length(ankle - hip))

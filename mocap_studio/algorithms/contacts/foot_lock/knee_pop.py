"""Knees and elbows that do not pop. Near straight, a millimetre of reach swings the joint by degrees."""

from __future__ import annotations

import numpy as np

from mocap_studio.maths import Array, ik, quaternions
from mocap_studio.maths.signals import corrections
from mocap_studio.maths.spans import ease
from mocap_studio.maths.vectors import cross, dot, length, unit

_STIFFNESS = 0.03
"""Seconds over which the change of bend is smoothed, at these bends:"""
_FIRM_BEND, _FREE_BEND = np.radians([17, 30])
_CLEAR_CHANGE = np.radians(6)
_LEAST_TRUST = 0.02
_MOST_GIVE = 0.015
"""Of the limb's length."""


def steady_bend(
    upper: Array, lower: Array, pole: Array, aim: Array, firm: Array, weights: Array, fps: float
) -> tuple[Array, Array]:
    """The turn (4, frames) of the lower bone towards reaching `aim` from the root, and how far it then reaches.

    A well bent limb reaches exactly. The straighter it is, the more its change of bend is smoothed instead.
    """
    axis, distance, present = unit(cross(pole, upper + lower)), length(aim), length(upper + lower)
    now, exact = ik.bend_angles(upper, lower, axis, distance)
    changed = np.abs(distance - present) > 1e-8 * present
    firmly = (exact / _FIRM_BEND) ** 6 + _LEAST_TRUST
    trust = np.where(firm, firmly, (np.minimum(exact, np.abs(now)) / _FREE_BEND) ** 6 + _LEAST_TRUST)
    trust = np.where(weights > 0, np.minimum(trust, 1e8), 1e8)
    change = corrections.smoothed((exact - now) * changed, trust, _STIFFNESS * fps)
    # A captured knee can bounce off straight. Once it is bent further, the foot would inherit that bounce.
    change += (corrections.smoothed(now, firmly, _STIFFNESS * fps) - now) * ease(change / _CLEAR_CHANGE) * weights
    change *= (weights > 0) * ease(2 - corrections.distance_to(changed) / (4 * _STIFFNESS * fps))
    bend = quaternions.exp(axis * change)
    return bend, length(upper + quaternions.rotate(bend, lower))


def vertical_give(aim: Array, reach: Array, up: int) -> Array:
    """The rise of a foot that takes up a small error of reach, so that it does not show as slide."""
    most = _MOST_GIVE * reach
    below = np.sqrt(np.maximum(reach**2 - dot(aim, aim) + aim[up] ** 2, 0))
    upright = ease(-aim[up] / np.maximum(length(aim), 1e-12) / 0.25 - 1)
    return np.clip(-below - aim[up], -most, most) * upright

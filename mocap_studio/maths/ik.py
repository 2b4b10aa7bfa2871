"""Two-bone IK over frames. A limb is its root, middle and end, each (3, frames); no bone stretches."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from mocap_studio.maths import Array, quaternions
from mocap_studio.maths.spans import ease
from mocap_studio.maths.vectors import cross, dot, length, unit

EASY_REACH, MOST_REACH = 0.97, 0.995
"""Shares of a limb's length. Between them it straightens ever more slowly, so that a knee does not pop."""
_STRAIGHT, _BENT, _MOST_BEND = np.radians([10, 25, 160])
_LEAST_EVIDENCE = np.sin(np.radians(8))
_SAME = 1e-11


class Solution(NamedTuple):
    bend: Array
    """(4, frames): first, this turns the lower bone about the middle, in world axes."""
    swing: Array
    """(4, frames): then this turns the whole limb about its root."""
    shortfall: Array
    """(frames): how far the end stays from its target."""


def usual_hinge(upper: Array, lower: Array) -> Array | None:
    """The axis (3) about which bones (3, frames) bend, in the axes that they are given in; None if they never do."""
    normals = cross(unit(upper), unit(lower))
    sines = length(normals)
    return unit(normals @ sines**2) if sines.max() > _LEAST_EVIDENCE else None


def easy_reach(root: Array, middle: Array, end: Array) -> Array:
    """The distance from the root within which a target is met exactly."""
    return np.maximum(EASY_REACH * (length(middle - root) + length(end - middle)), length(end - root))


def two_bone(
    root: Array,
    middle: Array,
    end: Array,
    target: Array,
    hinge: Array,
    swivel: Array | float = 0.0,
    bend: Array | None = None,
) -> Solution:
    """hinge: the limb's usual one, in world axes. swivel: radians about the line from the root to the target.

    bend: that of the solution, if it is already chosen.
    """
    upper, lower, aim = middle - root, end - middle, target - root
    if bend is None:
        axis = _hinge_now(upper, lower, hinge)
        bend = quaternions.exp(axis * _bend_change(upper, lower, axis, length(aim)))
    bent = upper + quaternions.rotate(bend, lower)
    swing = quaternions.shortest_arc(bent, aim)
    if np.any(swivel):
        swing = quaternions.multiply(quaternions.exp(unit(aim) * swivel), swing)
    return Solution(bend, swing, np.abs(length(aim) - length(bent)))


def pole_direction(root: Array, middle: Array, end: Array, hinge: Array) -> Array:
    """Where the knee or elbow points, square to the line from root to end; also on a straight limb."""
    return unit(cross(end - root, _hinge_now(middle - root, end - middle, hinge)))


def into_balls(point: Array, centres: list[Array], radii: list[Array], rounds: int = 30) -> Array:
    """A point (3, frames) near the given one that lies in all the balls, if they share any."""
    for _ in range(rounds):
        start = point
        for centre, radius in zip(centres, radii):
            away = point - centre
            point = point - unit(away) * np.maximum(length(away) - radius, 0)
        if np.abs(point - start).max() < 1e-9:
            break
    return point


def _hinge_now(upper: Array, lower: Array, usual: Array) -> Array:
    """A bent limb has a plane of its own. That of a straight one is noise, and would flip."""
    normal = cross(upper, lower)
    share = ease((np.arctan2(length(normal), dot(upper, lower)) - _STRAIGHT) / (_BENT - _STRAIGHT))
    return unit(unit(normal) * share + usual * (1 - share))


def _softened(distance: Array, present: Array, full: Array) -> Array:
    easy = np.maximum(EASY_REACH * full, present)
    room = np.maximum(MOST_REACH * full - easy, 1e-300)
    return np.minimum(distance, easy) - room * np.expm1(-np.clip(distance - easy, 0, 50 * room) / room)


def bend_angles(upper: Array, lower: Array, axis: Array, distance: Array) -> tuple[Array, Array]:
    """About an axis that need not be square to the bones: the present bend, and that which spans this distance."""
    present = length(upper + lower)
    sine, cosine = dot(cross(upper, lower), axis), dot(upper, lower) - dot(upper, axis) * dot(lower, axis)
    now = np.arctan2(sine, cosine)
    new_cosine = (cosine + (distance**2 - present**2) / 2) / np.maximum(np.hypot(sine, cosine), 1e-300)
    return now, np.minimum(np.arccos(np.clip(new_cosine, -1, 1)), np.maximum(np.abs(now), _MOST_BEND))


def _bend_change(upper: Array, lower: Array, axis: Array, distance: Array) -> Array:
    """The turn about the axis that puts the end this far from the root."""
    present, full = length(upper + lower), length(upper) + length(lower)
    wanted = _softened(distance, present, full)
    now, new = bend_angles(upper, lower, axis, wanted)
    # A limb that is bent backwards passes through straight as it shortens, and then bends the right way.
    forwards = np.where(now < 0, 2 * ease((new + now) / np.maximum(-now / 2, 1e-12)) - 1, 1)
    return np.where(np.abs(wanted - present) > _SAME * full, new * forwards - now, 0.0)

"""The levels that a body stands on, and the slope of a world that is tilted."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from mocap_studio.algorithms.drift.footing import Footing
from mocap_studio.algorithms.drift.root_path import RESTING
from mocap_studio.maths import Array, quaternions, vectors
from mocap_studio.maths.spans import Span, around, closed, runs

_BRIEFEST_SECONDS = 0.08
_STEP_CM, _SAME_LEVEL_CM, _AGREEING_CM = 9.0, 7.0, 3.0
_MOST_UNSEEN_CM = 15.0
"""How far the height may drift between two stances."""
_STEEPEST, _LEAST_SPREAD_CM, _FLAT_CM = np.tan(np.radians(15)), 20.0, 2.0
_LEAST_STANCES = 4


class Stance(NamedTuple):
    foot: int
    span: Span


def stances_of(footing: Footing, rests: Array) -> list[Stance]:
    """In the order of their middles. A foot that is held still in the air is never the lowest, and has none."""
    fps, bears = footing.fps, footing.bearing.reshape(-1, 2, rests.shape[1]).max(axis=1) > 0.5
    feet = rests.reshape(-1, 2, rests.shape[1]).max(axis=1) > RESTING
    found = (Stance(foot, span) for foot, on in enumerate(feet) for span in runs(closed(on, _BRIEFEST_SECONDS * fps)))
    long_enough = (one for one in found if one.span[1] - one.span[0] + 1 >= _BRIEFEST_SECONDS * fps)
    return sorted(
        (one for one in long_enough if bears[one.foot, around(one.span)].any()), key=lambda one: sum(one.span)
    )


def soles(footing: Footing) -> Array:
    """(feet, frames): the height of each one's lower point."""
    return footing.points[1].reshape(-1, 2, footing.frames).min(axis=1)


def footprints(footing: Footing, stances: list[Stance]) -> Array:
    """(3, stances)."""
    places = footing.points[:, 1::2].copy()
    places[1] = soles(footing)
    return np.array([np.median(places[:, one.foot, around(one.span)], axis=1) for one in stances]).reshape(-1, 3).T


def levels(stances: list[Stance], heights: Array, captured: Array, quickest: float) -> Array:
    """For each stance, above the first. A small rise is drift; one that the capture has too, and is large, a step.

    heights: with planted feet held still. quickest: the centimetres a frame by which the height is seen to drift.
    """
    known, found = [0.0], np.zeros(len(heights))
    for number in range(1, len(heights)):
        rise, seen = heights[number] - heights[number - 1], captured[number] - captured[number - 1]
        level = found[number - 1]
        unseen = max(stances[number].span[0] - stances[number - 1].span[1], 0)
        if abs(rise) > _STEP_CM + min(quickest * unseen, _MOST_UNSEEN_CM) and seen * np.sign(rise) > _STEP_CM / 2:
            rise = seen if abs(seen - rise) < _AGREEING_CM else rise
            nearest = min(known, key=lambda one: abs(one - level - rise))
            level = nearest if abs(nearest - level - rise) < _SAME_LEVEL_CM else level + rise
            known.append(level)
        found[number] = level
    return found


def slope(prints: Array) -> Array:
    """The rise (2) per centimetre of x and z of a plane through the footprints; zero where none fits them.

    Along a way in which they do not spread, it is level.
    """
    if prints.shape[1] < _LEAST_STANCES:
        return np.zeros(2)
    offsets = prints - prints.mean(axis=1, keepdims=True)
    ways, spreads, _ = np.linalg.svd(offsets[::2], full_matrices=False)
    ways = ways[:, spreads / np.sqrt(prints.shape[1]) > _LEAST_SPREAD_CM]
    rise = ways @ np.linalg.lstsq(offsets[::2].T @ ways, offsets[1], rcond=None)[0]
    left = (offsets[1] - rise @ offsets[::2]).std()
    return rise if left < min(_FLAT_CM, offsets[1].std() / 2) and np.hypot(*rise) < _STEEPEST else np.zeros(2)


def levelling(rise: Array) -> Array:
    """The rotation (4) that lays a plane of this slope flat."""
    return quaternions.shortest_arc(vectors.unit(np.array([-rise[0], 1, -rise[1]])), np.array([0.0, 1, 0]))

"""A tracker's world is often its camera's. This finds the floor under a solved body, and which way is up."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mocap_studio.algorithms.solver.calibrating import Calibration
from mocap_studio.algorithms.solver.motion import SolvedMotion
from mocap_studio.algorithms.solver.template_skeleton import NAMES, in_world
from mocap_studio.maths import Array, quaternions, vectors

_ON_THE_FLOOR_CM, _NO_FLOOR_CM = 2.0, 20.0
"""Nearer than the first, nothing moves. Beyond the second, the file knows no floor, and so perhaps no vertical."""
_STANDING_PERCENTILE = 35
_STRAIGHT, _LEAST_LEAN_DEGREES, _MOST_LEAN_DEGREES = 0.93, 4.0, 50.0
_LEVEL_CM = 8.0
_UP = np.array([0.0, 1, 0])


@dataclass(frozen=True, eq=False)
class Standing:
    """A turn of the stage about a point, and then a lift."""

    turn: Array
    pivot: Array
    lift: float

    @property
    def degrees(self) -> float:
        return float(np.degrees(np.linalg.norm(quaternions.log(self.turn))))

    def of_points(self, points: Array) -> Array:
        """(3, ...) on the stage."""
        flat = points.reshape(3, -1) - self.pivot[:, None]
        moved = quaternions.rotate(self.turn[:, None], flat) + (self.pivot + self.lift * _UP)[:, None]
        return moved.reshape(points.shape)

    def of_motion(self, motion: SolvedMotion) -> SolvedMotion:
        rotations = motion.rotations.copy()
        rotations[:, 0] = quaternions.multiply(self.turn[:, None], rotations[:, 0])
        return SolvedMotion(self.of_points(motion.hips), rotations, motion.residuals)


def find_standing(solved: Sequence[tuple[Calibration, SolvedMotion]]) -> Standing | None:
    """For all performers together, as they share a world. None if they stand on the floor as they are."""
    soles, axes = (np.concatenate(parts, axis=-1) for parts in zip(*(_soles_and_axis(*one) for one in solved)))
    standing = Standing(quaternions.identity(1)[:, 0], soles.mean(axis=(1, 2)), 0.0)
    if abs(height := _floor(soles[1])) < _ON_THE_FLOOR_CM:
        return None
    if abs(height) > _NO_FLOOR_CM and axes.size:
        up = vectors.unit(np.median(axes, axis=1))
        leaning = Standing(quaternions.shortest_arc(up, _UP), standing.pivot, 0.0)
        # A walker leans too, so the feet must bear the turn out, or at least not speak against it.
        level = _unevenness(leaning.of_points(soles)[1]) < max(_unevenness(soles[1]), _LEVEL_CM)
        standing = leaning if level and _LEAST_LEAN_DEGREES < leaning.degrees < _MOST_LEAN_DEGREES else standing
    return Standing(standing.turn, standing.pivot, -_floor(standing.of_points(soles)[1]))


def _floor(heights: Array) -> float:
    return float(np.percentile(heights.min(axis=0), _STANDING_PERCENTILE))


def _unevenness(heights: Array) -> float:
    return float(np.ptp(np.percentile(heights.min(axis=0), (5, 70))))


def _soles_and_axis(build: Calibration, motion: SolvedMotion) -> tuple[Array, Array]:
    """Heels and toes (3, 4, frames); and the way from the feet to the neck, where the body is straight."""
    places, turns = in_world(build.bones, motion.hips, motion.rotations)
    feet, toes = ([NAMES.index(side + joint) for side in ("Left", "Right")] for joint in ("Foot", "ToeBase"))
    ahead = (build.bones + build.tips)[:, toes, None]
    below = ahead * _UP[:, None, None]
    soles = [places[:, feet] + quaternions.rotate(turns[:, feet], offset) for offset in (below, ahead)]
    axis = places[:, NAMES.index("Neck")] - places[:, feet].mean(axis=1)
    chain = ("LeftFoot", "LeftLeg", "LeftUpLeg", "Spine", "Spine1", "Spine2", "Neck")
    full = np.abs(build.bones[1, [NAMES.index(name) for name in chain]]).sum()
    return np.concatenate(soles, axis=1), vectors.unit(axis[:, vectors.length(axis) > _STRAIGHT * full])

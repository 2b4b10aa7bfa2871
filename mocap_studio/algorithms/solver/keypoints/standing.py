"""A tracker's world is often its camera's. This finds the floor under solved bodies, and which way is up."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from mocap_studio.algorithms.solver.calibrating import Calibration
from mocap_studio.algorithms.solver.motion import SolvedMotion
from mocap_studio.algorithms.solver.soles import FEET, TOES
from mocap_studio.algorithms.solver.template_skeleton import NAMES, in_world
from mocap_studio.maths import Array, quaternions, vectors

_ON_THE_FLOOR_CM, _NO_FLOOR_CM = 2.5, 20.0
"""Nearer than the first, nothing moves. Beyond the second, the file knows no floor, and so perhaps no vertical."""
_STANDING_PERCENTILE = 35
_STRAIGHT, _LEAST_LEAN_DEGREES, _MOST_LEAN_DEGREES = 0.93, 2.0, 50.0
_FOOTPRINT_CM, _LEAST_SPREAD_CM, _STEEPEST, _ROUNDS = 3.0, 25.0, 0.2, 8
_UP = np.array([0.0, 1, 0])
Solved = Sequence[tuple[Calibration, SolvedMotion]]
"""All performers, as they share a world."""


@dataclass(frozen=True, eq=False)
class Standing:
    """A turn of the stage about a point, and then a lift."""

    turn: Array = field(default_factory=quaternions.identity)
    pivot: Array = field(default_factory=lambda: np.zeros(3))
    lift: float = 0.0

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
        return replace(motion, hips=self.of_points(motion.hips), rotations=rotations)


def find_upright(solved: Solved, calibrated: bool) -> Standing:
    """A straight body is about upright. A walker leans, though, so the footprints have the last word.

    calibrated: the tracker may have known the floor, so that a body which stands on it is upright already.
    """
    soles, axes = (np.concatenate([part(*one) for one in solved], axis=-1) for part in (_soles, _axes))
    if (calibrated and abs(_floor(soles)) < _NO_FLOOR_CM) or not axes.size:
        return Standing()
    rough = Standing(quaternions.shortest_arc(vectors.unit(np.median(axes, axis=1)), _UP), soles.mean(axis=(1, 2)))
    level = quaternions.shortest_arc(_floor_normal(rough.of_points(soles)), _UP)
    upright = replace(rough, turn=quaternions.multiply(level, rough.turn))
    return upright if _LEAST_LEAN_DEGREES < upright.degrees < _MOST_LEAN_DEGREES else Standing()


def find_lift(solved: Solved) -> float:
    height = _floor(np.concatenate([_soles(*one) for one in solved], axis=-1))
    return 0.0 if abs(height) < _ON_THE_FLOOR_CM else -height


def _floor(soles: Array) -> float:
    return float(np.percentile(soles[1].min(axis=0), _STANDING_PERCENTILE))


def _floor_normal(soles: Array) -> Array:
    """Of a robust plane through each frame's lowest point. It is level along a way in which those hardly spread."""
    x, y, z = np.take_along_axis(soles, soles[1].argmin(axis=0)[None, None], axis=1)[:, 0]
    ground, weights = np.array([x - x.mean(), z - z.mean(), np.ones(len(y))]), np.ones(len(y))
    for _ in range(_ROUNDS):
        weighted = ground * weights / weights.sum()
        plane = np.linalg.solve(weighted @ ground.T + np.diag([1, 1, 0]) * _LEAST_SPREAD_CM**2, weighted @ y)
        weights = 1 / (1 + ((y - plane @ ground) / _FOOTPRINT_CM) ** 2)
    stairs = np.hypot(*plane[:2]) > _STEEPEST
    return _UP if stairs else vectors.unit(np.array([-plane[0], 1, -plane[1]]))


def _soles(build: Calibration, motion: SolvedMotion) -> Array:
    """(3, 4, frames): under each ankle and each ball."""
    places, turns = in_world(build.bones, motion.hips, motion.rotations)
    ball = (build.bones + build.tips * _UP[:, None])[:, TOES, None]
    offsets = (ball * _UP[:, None, None], ball)
    return np.concatenate([places[:, FEET] + quaternions.rotate(turns[:, FEET], one) for one in offsets], axis=1)


def _axes(build: Calibration, motion: SolvedMotion) -> Array:
    """The way from the feet to the neck, on the frames where the body is straight."""
    places = in_world(build.bones, motion.hips, motion.rotations)[0]
    axes = places[:, NAMES.index("Neck")] - places[:, FEET].mean(axis=1)
    chain = ("LeftFoot", "LeftLeg", "LeftUpLeg", "Spine", "Spine1", "Spine2", "Neck")
    full = np.abs(build.bones[1, [NAMES.index(name) for name in chain]]).sum()
    return vectors.unit(axes[:, vectors.length(axes) > _STRAIGHT * full])

"""A calibrated performer's pose on every frame."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from mocap_studio.algorithms.solver.calibrating import Calibration
from mocap_studio.algorithms.solver.linkage.pose_solver import PosePrior
from mocap_studio.algorithms.solver.linkage.tracking import track_poses
from mocap_studio.algorithms.solver.soles import bare_toes, with_bent_toes
from mocap_studio.algorithms.solver.subject import Performer
from mocap_studio.algorithms.solver.template_skeleton import LIMBS, PARENTS, in_world, starts_of
from mocap_studio.maths import Array, quaternions, vectors
from mocap_studio.progress import Progress

_CHUNK = 4096


@dataclass(frozen=True, eq=False)
class SolvedMotion:
    hips: Array
    """(3, frames)"""
    rotations: Array
    """Local, (4, joints, frames)."""
    residuals: Array
    """(markers, frames), of the finished pose from the measured markers. NaN only in gaps."""


def solve_motion(performer: Performer, calibration: Calibration, limits: bool, progress: Progress) -> SolvedMotion:
    problem, noise = performer.problem, calibration.noise
    tree, shape = problem.tree, calibration.shape_for(performer)
    habits = problem.habits if limits else without_limits(problem.habits)
    problem = replace(
        problem, shape=shape, habits=habits, weights=problem.weights / noise**2, stray=max(6 * noise, 1.5)
    )
    poses = track_poses(problem, starts_of(tree), LIMBS, performer.fps, progress)
    (turns, places), rotations = performer.heading, tree.rotations(poses)
    rotations[:, 0] = quaternions.multiply(turns, rotations[:, 0])
    hips = places + quaternions.rotate(turns, poses[:3])
    rotations = with_bent_toes(
        bare_toes(performer), performer.fps, calibration.bones, calibration.tips, hips, rotations
    )
    return SolvedMotion(hips, rotations, marker_residuals(performer.points, performer.carriers, shape, hips, rotations))


def without_limits(habits: PosePrior) -> PosePrior:
    """Half a turn still bounds the angles, since beyond it one pose has two spellings."""
    return replace(habits, low=np.minimum(habits.low, -np.pi), high=np.maximum(habits.high, np.pi))


def marker_residuals(points: Array, carriers: Array, shape: Array, hips: Array, rotations: Array) -> Array:
    """Of every sample, also those that the solver left out."""
    bones, offsets = np.split(shape[..., None], [len(PARENTS)], axis=1)
    residuals = np.empty(points.shape[1:])
    for first in range(0, hips.shape[1], _CHUNK):
        frames = slice(first, first + _CHUNK)
        places, turns = in_world(bones[..., 0], hips[:, frames], rotations[..., frames])
        expected = places[:, carriers] + quaternions.rotate(turns[:, carriers], offsets)
        residuals[:, frames] = vectors.length(points[..., frames] - expected)
    return residuals

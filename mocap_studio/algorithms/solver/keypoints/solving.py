"""The pose of a measured build on every frame."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from mocap_studio.algorithms.solver.calibrating import Calibration
from mocap_studio.algorithms.solver.keypoints.problem import Tracked
from mocap_studio.algorithms.solver.keypoints.refining import refined
from mocap_studio.algorithms.solver.linkage.tracking import track_poses
from mocap_studio.algorithms.solver.motion import SolvedMotion, marker_residuals, without_limits
from mocap_studio.algorithms.solver.template_skeleton import LIMBS, starts_of
from mocap_studio.maths import quaternions
from mocap_studio.progress import Progress, part

_LEAST_NOISE_CM = 0.25


def solve_keypoints(tracked: Tracked, build: Calibration, limits: bool, progress: Progress) -> SolvedMotion:
    """Its residuals are of `tracked.rows`, and NaN where a sample was not trusted."""
    assert tracked.heading
    problem, figure, noise = tracked.problem, tracked.figure, max(build.noise, _LEAST_NOISE_CM)
    shape = np.column_stack([build.bones, *(build.markers[figure.markers[row]] for row in tracked.rows)])
    habits = problem.habits if limits else without_limits(problem.habits)
    problem = replace(problem, shape=shape, habits=habits, weights=problem.weights / noise**2, stray=max(6 * noise, 4))
    poses = track_poses(problem, starts_of(problem.tree), LIMBS, figure.fps, part(progress, 0, 0.5))
    (turns, places), rotations = tracked.heading, problem.tree.rotations(poses)
    rotations[:, 0] = quaternions.multiply(turns, rotations[:, 0])
    hips = places + quaternions.rotate(turns, poses[:3])
    hips, rotations = refined(
        tracked, build, SolvedMotion(hips, rotations, np.empty(0)), limits, part(progress, 0.5, 1)
    )
    points = np.where(tracked.trust > 0, figure.measured, np.nan)[:, tracked.rows]
    return SolvedMotion(hips, rotations, marker_residuals(points, tracked.carriers, shape, hips, rotations))

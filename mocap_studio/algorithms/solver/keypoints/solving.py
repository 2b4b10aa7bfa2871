"""From keypoints to a body: its build, its pose on every frame, and its footing."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mocap_studio.algorithms.solver.calibrating import Calibration
from mocap_studio.algorithms.solver.keypoints.build import measure_build
from mocap_studio.algorithms.solver.keypoints.feet import with_level_feet, with_soles
from mocap_studio.algorithms.solver.keypoints.problem import Tracked
from mocap_studio.algorithms.solver.keypoints.refining import refined
from mocap_studio.algorithms.solver.keypoints.standing import Standing, find_lift, find_upright
from mocap_studio.algorithms.solver.linkage.tracking import track_poses
from mocap_studio.algorithms.solver.motion import SolvedMotion, marker_residuals, without_limits
from mocap_studio.algorithms.solver.soles import FEET, TOES, with_bent_toes
from mocap_studio.algorithms.solver.template_skeleton import LIMBS, in_world, starts_of
from mocap_studio.maths import Array, quaternions
from mocap_studio.progress import Progress, part

_LEAST_NOISE_CM, _LEAST_STRAY_CM = 0.25, 4.0


@dataclass(frozen=True, eq=False)
class Fit:
    tracked: Tracked
    build: Calibration
    motion: SolvedMotion
    """Its residuals are of `tracked.rows`, and NaN where a sample was not trusted."""
    lent: bool
    """Its bones are another take's, and must stay."""

    @property
    def turns(self) -> Array:
        """Of the joints in the world, (4, joints, frames)."""
        return in_world(self.build.bones, self.motion.hips, self.motion.rotations)[1]


def fit_keypoints(tracked: Tracked, known: Calibration | None, limits: bool, progress: Progress) -> Fit:
    assert tracked.heading
    build = measure_build(tracked, known, part(progress, 0, 0.15))
    problem, figure, noise = tracked.problem, tracked.figure, max(build.noise, _LEAST_NOISE_CM)
    shape = np.column_stack([build.bones, *(build.markers[figure.markers[row]] for row in tracked.rows)])
    habits, stray = problem.habits if limits else without_limits(problem.habits), max(6 * noise, _LEAST_STRAY_CM)
    problem = replace(problem, shape=shape, habits=habits, weights=problem.weights / noise**2, stray=stray)
    poses = track_poses(problem, starts_of(problem.tree), LIMBS, figure.fps, part(progress, 0.15, 0.55))
    (turns, places), rotations = tracked.heading, problem.tree.rotations(poses)
    rotations[:, 0] = quaternions.multiply(turns, rotations[:, 0])
    start = SolvedMotion(places + quaternions.rotate(turns, poses[:3]), rotations, np.empty(0))
    hips, rotations = refined(tracked, build, start, limits, part(progress, 0.55, 1))
    points = np.where(tracked.trust > 0, figure.measured, np.nan)[:, tracked.rows]
    motion = SolvedMotion(hips, rotations, marker_residuals(points, tracked.carriers, shape, hips, rotations))
    return Fit(tracked, build if known else with_soles(tracked, build), motion, known is not None)


def on_their_feet(fits: Sequence[Fit], stand: bool, calibrated: bool) -> tuple[list[Fit], Standing]:
    """With level feet and bending toes. stand: also upright on the floor, by the move that is returned."""
    upright = find_upright([(fit.build, fit.motion) for fit in fits], calibrated) if stand else Standing()
    fits = [_levelled(replace(fit, motion=upright.of_motion(fit.motion))) for fit in fits]
    lift = find_lift([(fit.build, fit.motion) for fit in fits]) if stand else 0.0
    return [_grounded(fit, lift) for fit in fits], replace(upright, lift=lift)


def _levelled(fit: Fit) -> Fit:
    build, motion = with_level_feet(fit.tracked, fit.build, fit.motion)
    return replace(fit, build=build if fit.lent else with_soles(fit.tracked, build), motion=motion)


def _grounded(fit: Fit, lift: float) -> Fit:
    motion, build = Standing(lift=lift).of_motion(fit.motion), fit.build
    toes = [toe for foot, toe in zip(FEET, TOES) if fit.tracked.driven[foot]]
    rotations = with_bent_toes(toes, fit.tracked.figure.fps, build.bones, build.tips, motion.hips, motion.rotations)
    return replace(fit, motion=replace(motion, rotations=rotations))

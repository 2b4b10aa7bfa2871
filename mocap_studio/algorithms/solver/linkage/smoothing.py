"""Least squares for all frames together (space-time Gauss-Newton), with a cost on speed and acceleration.

What the markers fix firmly follows them at any speed. What they hardly fix, such as a collarbone's twist or a limb that
shows one marker, can only change slowly. Frame by frame, it would leap between poses that fit about equally well.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from mocap_studio.algorithms.solver.linkage.pose_solver import LARGEST_TURN, Problem
from mocap_studio.algorithms.solver.linkage.tree import Placed
from mocap_studio.maths import Array, gaps, vectors
from mocap_studio.maths.signals import filters
from mocap_studio.maths.spans import ease
from mocap_studio.progress import Progress, counted

_WINDOW, _OVERLAP = 384, 48
"""Frames. Windows bound the memory, and the time for which the GIL is held."""
_SHAKE_HZ = 15.0
_LEAST_LEVER_CM, _LEVER_SHARE = 6.0, 0.25
"""A freedom is filtered at `_SHAKE_HZ` if its markers have this lever: so much, or this share of all that it swings."""
_SLOW_LEVER_CM, _FAST_LEVER_CM = 60.0, 3.0
_SLOW_CM_A_SECOND = 15.0
"""A change of angle costs as a miss of so long a lever would. The slow one halves at this speed of the markers."""
_TIMES_THE_MARKERS, _LEAST_CM_A_SECOND_SQUARED = 4.0, 300.0
"""A limb seldom accelerates more than this, against the markers on it."""
_PACE_SECONDS = 0.05
_ROOT_LEVER_CM, _LEAST_REACH_CM = 30.0, 15.0
_DAMPING = 0.3


@dataclass(frozen=True, eq=False)
class Smoothness:
    """Inverse variances of the differences from frame to frame."""

    speed: Array
    """(joints, frames), of first differences."""
    acceleration: Array
    """(joints, frames), of second differences."""

    @classmethod
    def of(cls, problem: Problem, fps: float) -> Smoothness:
        """Mostly in terms of a marker's weight. Where they fit loosely, the markers' own smoothness counts for more."""
        weight, frames = problem.weights.max(), fps / (2 * np.pi * _SHAKE_HZ)
        slowness = _SLOW_CM_A_SECOND / (_SLOW_CM_A_SECOND + _paces(problem, fps, 1) * fps)
        speed = _FAST_LEVER_CM + _SLOW_LEVER_CM * slowness
        reaches = _reaches(problem)[:, None]
        filtered = weight * (np.maximum(_LEVER_SHARE * reaches, _LEAST_LEVER_CM) * frames**2) ** 2
        likely = _TIMES_THE_MARKERS * (_paces(problem, fps, 2) + _LEAST_CM_A_SECOND_SQUARED / fps**2)
        bounded = (np.maximum(reaches / 2, _LEAST_REACH_CM) / likely) ** 2
        return cls(weight * (speed * frames) ** 2, np.maximum(filtered, bounded))


def _paces(problem: Problem, fps: float, order: int) -> Array:
    """(joints, frames): the largest first or second difference among the markers that each joint moves."""
    speeds = np.zeros(problem.weights.shape)
    for row, seen in enumerate(problem.weights > 0):
        steps = np.diff(np.where(seen, problem.points[:, row], np.nan), order, prepend=np.nan)
        steps = np.pad(steps, ((0, 0), (0, order - 1)), constant_values=np.nan)
        speeds[row] = vectors.length(filters.gaussian(gaps.bridged(steps), _PACE_SECONDS / 2 * fps))
    paces = np.array([speeds[moved].max(axis=0, initial=0) for moved in problem.tree.moves])
    return filters.gaussian(paces, _PACE_SECONDS * fps)


def _reaches(problem: Problem) -> Array:
    """The length of the longest chain of bones below each joint."""
    parents, reaches = problem.tree.parents, np.zeros(len(problem.tree.parents))
    for joint in range(len(parents) - 1, 0, -1):
        reaches[parents[joint]] = max(reaches[parents[joint]], reaches[joint] + np.linalg.norm(problem.shape[:, joint]))
    return reaches


def smooth_poses(problem: Problem, smoothness: Smoothness, start: Array, steps: int, progress: Progress) -> Array:
    """The motion that is best near `start`. Every frame takes every step, so that none lags its neighbours."""
    poses, frames = start.copy(), start.shape[1]
    for first in counted(range(0, max(frames - _OVERLAP, 1), _WINDOW - _OVERLAP), progress):
        window = slice(first, first + _WINDOW)
        own, moved = problem.on(window), start[:, window]
        stiff = Smoothness(smoothness.speed[:, window], smoothness.acceleration[:, window])
        for _ in range(steps):
            moved = moved + _step(own, stiff, moved)
        share = ease(2 * np.arange(moved.shape[1]) / _OVERLAP - 0.5) if first else 1.0
        poses[:, window] += share * (moved - poses[:, window])
    return poses


def _step(problem: Problem, smoothness: Smoothness, poses: Array) -> Array:
    from scipy.linalg import solveh_banded

    (freedoms, frames), placed = poses.shape, problem.tree.placed(problem.shape, poses)
    matrix, pull = problem.normal_equations(poses, placed)
    bands = np.zeros((frames, freedoms, 2 * freedoms + 1))
    for column in range(freedoms):
        bands[:, column, : freedoms - column] = matrix[:, column, column:]
    bands[:, 3:, 0] += _damping(problem, placed).T
    levers = np.where(np.arange(freedoms) < 3, _ROOT_LEVER_CM**-2, 1)
    for stencil, table in (((-1, 1), smoothness.speed[:, 1:]), ((1, -2, 1), smoothness.acceleration[:, 1:-1])):
        if (count := frames - len(stencil) + 1) > 0:
            weights = table[problem.tree.owners].T * levers
            forces = weights * np.diff(poses, len(stencil) - 1).T
            for index, factor in enumerate(stencil):
                pull[index : index + count] -= factor * forces
                for ahead, other in enumerate(stencil[index:]):
                    bands[index : index + count, :, ahead * freedoms] += factor * other * weights
    flat = bands.reshape(frames * freedoms, -1).T
    solution = solveh_banded(flat, pull.ravel(), overwrite_ab=True, lower=True, check_finite=False)
    step = solution.reshape(frames, freedoms).T
    return step / np.hypot(np.abs(step[3:]).max(axis=0) / LARGEST_TURN, 1)


def _damping(problem: Problem, placed: Placed) -> Array:
    """(angles, frames): the curvature that Gauss-Newton leaves out, without which a badly fitting limb overshoots."""
    tree = problem.tree
    forces = problem.marker_costs(placed)[1] * vectors.length(problem.points - placed.markers)
    levers = [
        (forces[moved] * vectors.length(placed.markers[:, moved] - placed.joints[:, [joint]])).sum(axis=0)
        for joint, moved in enumerate(tree.moves)
    ]
    return _DAMPING * np.array(levers)[tree.owners[3:]]

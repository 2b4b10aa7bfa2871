"""The bones and marker offsets that explain many frames best (bundle adjustment).

Poses and shape are solved together. Where a joint moves enough this is a sphere fit, or an axis fit for a hinge; in
the directions that the motion leaves open, the shape stays what was expected.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from mocap_studio.algorithms.solver.linkage.pose_solver import Problem, fit_poses
from mocap_studio.maths import Array, vectors
from mocap_studio.progress import Progress

_ROUNDS = 14
_SETTLED_CM = 0.03
_LEAST_NOISE_CM = 0.08
_CAMERA_NOISE_CM = 0.1
_INDEPENDENT_FRAMES = (3, 16)
"""How many frames the take counts as. Camera noise averages out, but skin slides alike whenever a pose comes again."""


@dataclass(frozen=True, eq=False)
class Shapes:
    """The likely shapes: `usual` plus each of `ways` (3, joints + markers, n) times a standard normal number."""

    usual: Array
    ways: Array

    def at(self, amounts: Array) -> Array:
        return self.usual + self.ways @ amounts

    def compact(self) -> Shapes:
        """The same distribution in as few ways as it needs."""
        flat = self.ways.reshape(self.usual.size, -1)
        variances, directions = np.linalg.eigh(flat.T @ flat)
        return Shapes(self.usual, self.ways @ directions[:, variances > 1e-8])


def adjust_bundle(problem: Problem, shapes: Shapes, poses: Array, progress: Progress) -> tuple[Array, Array, float]:
    """The shape, the poses, and the noise on each axis of a marker of weight 1. The problem's weights are relative."""
    shapes, trust, noise = shapes.compact(), problem.weights, 2.0
    amounts = np.zeros(shapes.ways.shape[2])
    for round_ in range(_ROUNDS):
        progress(round_ / _ROUNDS)
        fewest, most = _INDEPENDENT_FRAMES
        share = min(1.0, float(np.clip(most * (_CAMERA_NOISE_CM / noise) ** 3, fewest, most)) / poses.shape[1])
        problem = replace(problem, shape=shapes.at(amounts), weights=trust / noise**2)
        problem = replace(problem, stray=max(4 * noise, 1.0), forgiving=round_ > 2)
        poses, costs = fit_poses(problem, poses, 4)
        change, follow = _step(problem, shapes, amounts, poses, share)
        for length in (1.0, 0.4, 0.1):
            new = amounts + length * change
            tried = replace(problem, shape=shapes.at(new))
            moved, after = fit_poses(tried, poses + length * follow, 2)
            if share * after.sum() + new @ new <= share * costs.sum() + amounts @ amounts:
                break
        shift = np.abs(tried.shape - problem.shape).max()
        amounts, poses, before = new, moved, noise
        noise = max(_noise(tried, poses, trust), noise / 2)
        if shift < _SETTLED_CM and noise > 0.9 * before:
            break
    return shapes.at(amounts), poses, noise


def _noise(problem: Problem, poses: Array, trust: Array) -> float:
    errors = vectors.length(problem.points - problem.tree.placed(problem.shape, poses).markers)[trust > 0]
    # The median length of a normal error is 1.54 deviations, and the pose absorbs about half of the variance.
    return max(float(np.median(errors)) / 1.54 * np.sqrt(2), _LEAST_NOISE_CM)


def _step(problem: Problem, shapes: Shapes, amounts: Array, poses: Array, share: float) -> tuple[Array, Array]:
    """A Gauss-Newton step of the amounts with the poses eliminated, and the step of the poses that goes with it."""
    tree, frames = problem.tree, poses.shape[1]
    placed = tree.placed(problem.shape, poses)
    weights = problem.marker_costs(placed)[1]
    # Each offset of the shape turns with one joint, and shifts some markers.
    holders = np.concatenate([np.maximum(tree.parents, 0), tree.carriers])
    shifts = np.concatenate([tree.moves, np.eye(len(tree.carriers))])
    turns = np.ascontiguousarray(placed.turns[:, :, holders].transpose(3, 2, 1, 0))
    ways = shapes.ways.transpose(1, 0, 2).reshape(shapes.usual.size, -1)

    def gathered(columns: Array) -> Array:
        """The shape's transposed Jacobian times weighted columns (3, markers, n, frames)."""
        weighted = (columns * weights[:, None]).transpose(3, 1, 0, 2).reshape(frames, len(weights), -1)
        return (turns @ (shifts @ weighted).reshape(frames, len(shifts), 3, -1)).reshape(frames, len(ways), -1)

    flat, shared = turns.reshape(frames, -1, 3), (shifts * weights.T[:, None]) @ shifts.T
    alike = (flat @ flat.transpose(0, 2, 1)).reshape(frames, len(shifts), 3, len(shifts), 3)
    own = np.einsum("fkalb,fkl->kalb", alike, shared).reshape(len(ways), -1)
    mixed = gathered(tree.jacobian(poses, placed))
    matrix, pull = problem.normal_equations(poses, placed)
    inverse = np.linalg.inv(matrix)
    answer, alone = inverse @ mixed.transpose(0, 2, 1), inverse @ pull[..., None]
    reduced = own - np.tensordot(mixed, answer, ((0, 2), (0, 1)))
    force = (gathered((problem.points - placed.markers)[:, :, None]) - mixed @ alone).sum(axis=0)[:, 0]
    change = np.linalg.solve(share * ways.T @ reduced @ ways + np.eye(len(amounts)), share * force @ ways - amounts)
    return change, (alone[..., 0] - answer @ (ways @ change)).T

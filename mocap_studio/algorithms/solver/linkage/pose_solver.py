"""Weighted least squares for many poses at once (Levenberg-Marquardt), with soft limits."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from mocap_studio.algorithms.solver.linkage.tree import Placed, Tree
from mocap_studio.maths import Array, vectors

_BATCH = 192
_LIMIT_STIFFNESS = np.radians(1.5) ** -2
LARGEST_TURN = 0.7
_SETTLED = 0.05
"""A gain in cost, which is in squared standard deviations, that is not worth another step."""


@dataclass(frozen=True, eq=False)
class PosePrior:
    """What poses are likely before any marker is seen."""

    usual: Array
    """(freedoms, 1 or frames)"""
    stiffness: Array
    """(freedoms, freedoms): the inverse of their covariance."""
    low: Array
    high: Array
    """(freedoms, 1)"""


@dataclass(frozen=True, eq=False)
class Problem:
    tree: Tree
    shape: Array
    habits: PosePrior
    points: Array
    """(3, markers, frames), finite."""
    weights: Array
    """(markers, frames): inverse variances, and 0 where unseen."""
    stray: float = 3.0
    """A marker that is further off than this loses weight."""
    forgiving: bool = False
    """A stray marker's pull fades away (Cauchy). Otherwise it levels off (Huber), which suits a poor start."""

    def on(self, frames: Array | slice) -> Problem:
        usual = self.habits.usual
        habits = self.habits if usual.shape[1] == 1 else replace(self.habits, usual=usual[:, frames])
        return replace(self, habits=habits, points=self.points[..., frames], weights=self.weights[:, frames])

    def marker_costs(self, placed: Placed) -> tuple[Array, Array]:
        """(markers, frames): each sample's cost, and its weight in the next step."""
        errors = self.points - placed.markers
        growth = 1 + vectors.dot(errors, errors) / self.stray**2
        if self.forgiving:
            return self.weights * self.stray**2 * np.log(growth), self.weights / growth
        return self.weights * 2 * self.stray**2 * (np.sqrt(growth) - 1), self.weights / np.sqrt(growth)

    def pose_costs(self, poses: Array) -> Array:
        """(freedoms, frames)"""
        unusual = poses - self.habits.usual
        return unusual * (self.habits.stiffness @ unusual) + _LIMIT_STIFFNESS * self._excess(poses) ** 2

    def costs(self, poses: Array, placed: Placed) -> Array:
        return self.marker_costs(placed)[0].sum(axis=0) + self.pose_costs(poses).sum(axis=0)

    def normal_equations(self, poses: Array, placed: Placed) -> tuple[Array, Array]:
        """JᵀWJ (frames, freedoms, freedoms) and JᵀWr (frames, freedoms), with the habits.

        Each branch's markers act as one rigid body with an inertia, so the Jacobian itself is never built.
        """
        tree, at, weights = self.tree, placed.markers, self.marker_costs(placed)[1]
        branches = tree.moves.astype(float)

        def summed(values: Array) -> Array:
            return np.take(branches @ values, tree.owners, axis=-2)

        forces, weighted = weights * (self.points - at), weights * at
        mass, moment, spread = summed(weights), summed(weighted), summed(weighted[:, None] * at)
        spins, slides = tree.screws(poses, placed)
        linear = mass * slides + vectors.cross(spins, moment)
        angular = vectors.cross(moment, slides) + np.trace(spread) * spins - np.einsum("abdf,bdf->adf", spread, spins)
        screws, momenta = np.concatenate([spins, slides]), np.concatenate([angular, linear])
        upper = np.ascontiguousarray(screws.T) @ np.ascontiguousarray(momenta.transpose(2, 0, 1))
        upper *= np.triu(tree.below[np.ix_(tree.owners, tree.owners)]) - np.eye(len(poses)) / 2
        matrix = upper + upper.transpose(0, 2, 1)
        matrix += self.habits.stiffness
        excess = self._excess(poses)
        np.einsum("fdd->fd", matrix)[:] += _LIMIT_STIFFNESS * (excess.T != 0)
        pull = vectors.dot(spins, summed(vectors.cross(at, forces))) + vectors.dot(slides, summed(forces))
        return matrix, (pull - self.habits.stiffness @ (poses - self.habits.usual) - _LIMIT_STIFFNESS * excess).T

    def _excess(self, poses: Array) -> Array:
        return poses - np.clip(poses, self.habits.low, self.habits.high)


def fit_poses(problem: Problem, start: Array, steps: int) -> tuple[Array, Array]:
    """The poses that are best near `start`, and the cost of each."""
    batches = [slice(first, first + _BATCH) for first in range(0, start.shape[1], _BATCH)]
    poses, costs = zip(*(_fitted_batch(problem.on(batch), start[:, batch].copy(), steps) for batch in batches))
    return np.concatenate(poses, axis=1), np.concatenate(costs)


def _fitted_batch(problem: Problem, poses: Array, steps: int) -> tuple[Array, Array]:
    placed = problem.tree.placed(problem.shape, poses)
    costs, active = problem.costs(poses, placed), np.arange(poses.shape[1])
    damping = np.ones(len(active))
    for _ in range(steps):
        matrix, pull = problem.normal_equations(poses[:, active], placed)
        np.einsum("fdd->fd", matrix)[:, 3:] += damping[:, None]
        step = np.linalg.solve(matrix, pull[..., None])[..., 0].T
        promised = vectors.dot(step, pull.T)
        tried = poses[:, active] + step / np.maximum(np.abs(step[3:]).max(axis=0) / LARGEST_TURN, 1)
        moved = problem.tree.placed(problem.shape, tried)
        new = problem.costs(tried, moved)
        better, going = new < costs[active], promised > _SETTLED
        poses[:, active[better]], costs[active[better]] = tried[:, better], new[better]
        if not going.any():
            break
        for name in ("joints", "turns", "markers"):
            getattr(moved, name)[..., ~better] = getattr(placed, name)[..., ~better]
        placed, damping = moved, np.where(better, damping / 3, damping * 8 + 30)[going]
        if not going.all():
            placed = Placed(*(np.compress(going, part, -1) for part in (moved.joints, moved.turns, moved.markers)))
            active, problem = active[going], problem.on(np.flatnonzero(going))
    return poses, costs


def search_poses(problem: Problem, starts: Array, limbs: Array, steps: int = 12) -> Array:
    """Poses from nothing: all `starts` (freedoms, n) are tried, and each of the joints `limbs` keeps its best."""
    tree, frames, count = problem.tree, problem.points.shape[2], starts.shape[1]
    repeated = problem.on(np.tile(np.arange(frames), count))
    tried, costs = fit_poses(repeated, np.repeat(starts, frames, axis=1), steps)
    of_markers, of_angles = repeated.marker_costs(tree.placed(problem.shape, tried))[0], repeated.pose_costs(tried)

    def best(costs: Array) -> Array:
        return tried[:, costs.reshape(count, frames).argmin(axis=0) * frames + np.arange(frames)]

    poses = best(costs)
    for limb in limbs:
        own = tree.below[limb, tree.owners]
        poses[own] = best(of_markers[tree.moves[limb]].sum(axis=0) + of_angles[own].sum(axis=0))[own]
    return fit_poses(problem, poses, steps)[0]

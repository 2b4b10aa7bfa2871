"""Sharing a chain's bend among its joints. Angles are radians."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from mocap_studio.algorithms.body.twisting import twist_angles
from mocap_studio.maths import Array, quaternions, vectors
from mocap_studio.model.pose import Pose, world_pose
from mocap_studio.model.take import Take


def portions(bends: Array, weights: Array, limits: Array, in_turn: bool) -> Array:
    """(joints, frames) that sum to the bends (frames). What passes all the limits is shared by weight.

    weights: they sum to one. in_turn: each joint bends to its limit before the next begins.
    """
    limits = np.where(weights > 0, limits, 0)
    if in_turn:
        stages = np.tril(np.tile(limits, (len(limits) + 1, 1)), -1)
    else:
        levels = np.sort(np.r_[0, limits[weights > 0] / weights[weights > 0]])
        stages = np.minimum(np.outer(levels, weights), limits)
    within = np.array([np.interp(bends, stages.sum(axis=1), own) for own in stages.T])
    return within + np.outer(weights, np.maximum(bends - limits.sum(), 0))


def spread(
    take: Take, chain: Sequence[int], rest: Pose, weights: Array, limits: Array, in_turn: bool
) -> tuple[Array, Array]:
    """The chain's new world rotations (4, joints, frames), of which the last is as it was; and its whole bend."""
    ends = [take.skeleton.parents[chain[0]], chain[-1]]
    turns = quaternions.multiply(world_pose(take, joints=ends).rotations, quaternions.inverse(rest.rotations[:, ends]))
    whole = quaternions.between(turns[:, 0], turns[:, 1])
    axis = vectors.unit(rest.points[:, chain[-1]] - rest.points[:, chain[0]])
    twist = axis * twist_angles(whole, axis)
    swing = quaternions.continuous_log(quaternions.multiply(whole, quaternions.exp(-twist)))
    bends = vectors.length(swing)
    swings = quaternions.exp(vectors.unit(swing)[:, None] * portions(bends, weights, limits, in_turn).cumsum(axis=0))
    twists = quaternions.exp(twist[:, None] * weights.cumsum()[:, None])
    shaped = quaternions.multiply(quaternions.multiply(swings, twists), rest.rotations[:, chain])
    return quaternions.multiply(turns[:, :1], shaped), bends


def chord(pose: Pose, rotations: Array) -> Array:
    """(3, frames) from a chain's first joint to its last, were it given these world rotations."""
    turns = quaternions.multiply(rotations[:, :-1], quaternions.inverse(pose.rotations[:, :-1]))
    return quaternions.rotate(turns, np.diff(pose.positions, axis=1)).sum(axis=1)

"""Points of a character's skin, on an actor's joints."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from mocap_studio.algorithms.motion.motion import Motion
from mocap_studio.maths import Array, quaternions


@dataclass(frozen=True, eq=False)
class Flesh:
    """Without hair, capes and weapons."""

    joints: Array
    """(vertices, influences), strongest first, in the actor's count."""
    weights: Array
    offsets: Array
    """(3, vertices, influences), in the axes of those joints."""
    triangles: Array
    """(triangles, 3)."""

    def posed(
        self, motion: Motion, frames: Array | slice = slice(None), vertices: Array | slice = slice(None)
    ) -> Array:
        """(3, vertices, frames) in the world."""
        joints, weights, offsets = self.joints[vertices], self.weights[vertices], self.offsets[:, vertices]
        used, rows = np.unique(joints, return_inverse=True)
        # All influences go into one table, so that skinning is a single product of matrices.
        table = np.zeros((len(joints), len(used), 4), np.float32)
        terms = np.concatenate([offsets, np.ones((1, *joints.shape))]) * weights
        np.add.at(table, (np.arange(len(joints))[:, None], rows.reshape(joints.shape)), terms.transpose(1, 2, 0))
        turns = quaternions.to_matrix(motion.orientations[:, used][..., frames])
        moves = np.concatenate([turns, motion.positions[:, used][..., frames][:, None]], axis=1).astype(np.float32)
        return table.reshape(len(joints), -1) @ moves.transpose(0, 2, 1, 3).reshape(3, 4 * len(used), -1)

    def outline(self, each: int = 26) -> Array:
        """The vertices that reach furthest in so many ways from their strongest joint: those that meet a floor."""
        ways = np.random.default_rng(0).normal(size=(each, 3))
        ways = np.concatenate([ways, np.eye(3), -np.eye(3)])
        owned = (np.flatnonzero(self.joints[:, 0] == joint) for joint in np.unique(self.joints[:, 0]))
        return np.unique(np.concatenate([own[(ways @ self.offsets[:, own, 0]).argmax(axis=1)] for own in owned]))

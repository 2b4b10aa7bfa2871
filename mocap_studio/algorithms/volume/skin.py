"""Points of a character's skin, on an actor's joints."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mocap_studio.algorithms.motion.motion import Motion
from mocap_studio.maths import Array, quaternions, vectors

_WAYS = 300
"""Between so many directions, a ball reaches half a percent further than its outline."""
_AT_ONCE = 2048
"""Frames."""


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
        frames = np.arange(motion.frames)[frames]
        places = motion.positions[:, used[:, None], frames]
        turns = quaternions.to_matrix(motion.orientations[:, used[:, None], frames])
        moves = np.concatenate([turns, places[:, None]], axis=1).astype(np.float32)
        return table.reshape(len(joints), -1) @ moves.transpose(0, 2, 1, 3).reshape(3, 4 * len(used), -1)

    @cached_property
    def outline(self) -> dict[int, Array]:
        """By their strongest joint, the vertices that reach furthest in some way: those that can meet a floor."""
        steps = np.arange(_WAYS) + 0.5
        rise, turn = 1 - 2 * steps / _WAYS, steps * np.pi * (3 - np.sqrt(5))
        ways = np.c_[np.cos(turn) * np.sqrt(1 - rise**2), rise, np.sin(turn) * np.sqrt(1 - rise**2)]
        owned = {joint: np.flatnonzero(self.joints[:, 0] == joint) for joint in np.unique(self.joints[:, 0]).tolist()}
        return {joint: np.unique(own[(ways @ self.offsets[:, own, 0]).argmax(axis=1)]) for joint, own in owned.items()}

    def heights(self, motion: Motion, below: Array | float = np.inf) -> Array:
        """(joints, frames): of the lowest skin on each joint; infinity for none. Above `below`, only a lower bound."""
        up, found = motion.actor.up, np.full(motion.rotations.shape[1:], np.inf)
        for joint, vertices in self.outline.items():
            found[joint] = up @ motion.positions[:, joint] - vectors.length(self.offsets[:, vertices, 0]).max()
            near = np.flatnonzero(found[joint] < below)
            for frames in (near[first : first + _AT_ONCE] for first in range(0, len(near), _AT_ONCE)):
                found[joint, frames] = np.tensordot(up.astype(np.float32), self.posed(motion, frames, vertices), 1).min(
                    0
                )
        return found

    def lowest(self, motion: Motion) -> Array:
        """(frames). One vertex of each joint shows how much of the rest need be looked at."""
        up, first = motion.actor.up, np.array([vertices[0] for vertices in self.outline.values()])
        known = np.tensordot(up, self.posed(motion, vertices=first), 1).min(axis=0)
        return self.heights(motion, known + 1).min(axis=0)

    def sampled(self, rest: Motion, count: int) -> Flesh:
        """Points evenly over it, with no triangles: a coarse mesh has no vertex where a hand lands."""
        random, corners = np.random.default_rng(0), self.posed(rest)[:, self.triangles, 0].astype(float)
        areas = vectors.length(vectors.cross(corners[..., 1] - corners[..., 0], corners[..., 2] - corners[..., 0]))
        chosen, shares = random.choice(len(areas), count, p=areas / areas.sum()), random.dirichlet(np.ones(3), count)
        vertices = self.triangles[chosen, shares.argmax(axis=1)]
        joints, points = self.joints[vertices], (corners[:, chosen] * shares).sum(axis=2)
        back = quaternions.inverse(rest.orientations[:, joints, 0])
        offsets = quaternions.rotate(back, points[..., None] - rest.positions[:, joints, 0])
        return Flesh(joints, self.weights[vertices], offsets, self.triangles[:0])

"""A tree of bones that carries markers, and how they move with its freedoms.

A pose is (freedoms, frames): the root's translation, then each free angle. A joint's three angles are a twist about
its bone and a swing about the other two axes, which has no gimbal lock and in which a body's limits are simple.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mocap_studio.maths import Array, kinematics, quaternions, vectors


@dataclass(frozen=True, eq=False)
class Placed:
    """A tree in the world."""

    joints: Array
    """(3, joints, frames)"""
    turns: Array
    """(3, 3, joints, frames)"""
    markers: Array
    """(3, markers, frames)"""


@dataclass(frozen=True, eq=False)
class Tree:
    """Its shape is (3, joints + markers): each joint's offset from its parent, then each marker's from its joint."""

    parents: tuple[int, ...]
    twist_axes: Array
    """For each joint: 0, 1 or 2."""
    free: Array
    """A mask (3, joints) of the angles that can change."""
    carriers: Array
    """The joint of each marker."""

    @cached_property
    def below(self) -> Array:
        """A mask (joints, joints): each joint's branch, with itself."""
        below = np.eye(len(self.parents), dtype=bool)
        for joint in range(len(self.parents) - 1, 0, -1):
            below[self.parents[joint]] |= below[joint]
        return below

    @cached_property
    def owners(self) -> Array:
        """The joint of each freedom. Parents come first."""
        return np.concatenate([[0, 0, 0], np.nonzero(self.free.T)[0]])

    @cached_property
    def axes(self) -> Array:
        """The axis of each freedom."""
        return np.concatenate([[0, 1, 2], np.nonzero(self.free.T)[1]])

    @cached_property
    def moves(self) -> Array:
        """A mask (joints, markers) of the markers that each joint moves."""
        return self.below[:, self.carriers]

    @cached_property
    def _generations(self) -> kinematics.Generations:
        return kinematics.generations(self.parents)

    def of_freedoms(self, angles: Array, translation: float = 0.0) -> Array:
        """A value for each freedom, from a table (3, joints)."""
        return np.concatenate([np.full(3, translation), angles.T[self.free.T]])

    def rotations(self, poses: Array) -> Array:
        """Local quaternions (4, joints, frames)."""
        swings, twists = self._parts(poses)
        return quaternions.multiply(quaternions.exp(swings), quaternions.exp(twists))

    def placed(self, shape: Array, poses: Array) -> Placed:
        count, turns = len(self.parents), quaternions.to_matrix(self.rotations(poses))
        joints = np.empty(turns.shape[1:])
        joints[:, 0] = poses[:3]
        for members, parents in self._generations:
            above = turns[:, :, parents]
            joints[:, members] = joints[:, parents] + np.einsum("abjf,bj->ajf", above, shape[:, members])
            turns[:, :, members] = np.einsum("abjf,bcjf->acjf", above, turns[:, :, members])
        arms = np.einsum("abmf,bm->amf", turns[:, :, self.carriers], shape[:, count:])
        return Placed(joints, turns, joints[:, self.carriers] + arms)

    def screws(self, poses: Array, placed: Placed) -> tuple[Array, Array]:
        """Spins and slides (3, freedoms, frames): each freedom moves a point y below it by spin × y + slide."""
        owners, axes = self.owners[3:], self.axes[3:]
        swings = self._parts(poses)[0]
        angle = np.maximum(vectors.length(swings), 1e-4)
        first, second = (np.cos(angle) - 1) / angle**2, (angle - np.sin(angle)) / angle**3
        swing, unit = swings[:, owners], np.eye(3)[:, axes, None]
        across = vectors.cross(swing, unit)
        # The exponential's right Jacobian gives a swing's axis in the swung frame, which the twist then turns.
        own = unit + first[owners] * across + second[owners] * vectors.cross(swing, across)
        bone = np.eye(3)[:, self.twist_axes[owners], None]
        twist = self._angles(poses)[self.twist_axes, np.arange(len(self.parents))]
        cos, sin = np.cos(twist)[owners], np.sin(twist)[owners]
        own = own * cos - vectors.cross(bone, own) * sin + bone * (vectors.dot(bone, own) * (1 - cos))
        own[:, axes == self.twist_axes[owners]] = unit[:, axes == self.twist_axes[owners]]
        spins, slides = np.zeros((2, 3, *poses.shape))
        spins[:, 3:] = np.einsum("abdf,bdf->adf", placed.turns[:, :, owners], own)
        slides[:, 3:] = vectors.cross(placed.joints[:, owners], spins[:, 3:])
        slides[:, :3] = np.eye(3)[..., None]
        return spins, slides

    def jacobian(self, poses: Array, placed: Placed) -> Array:
        """(3, markers, freedoms, frames)"""
        spins, slides = self.screws(poses, placed)
        velocities = vectors.cross(spins[:, None], placed.markers[:, :, None]) + slides[:, None]
        return velocities * self.moves[self.owners].T[..., None]

    def _angles(self, poses: Array) -> Array:
        angles = np.zeros((*self.free.shape, poses.shape[1]))
        angles[self.axes[3:], self.owners[3:]] = poses[3:]
        return angles

    def _parts(self, poses: Array) -> tuple[Array, Array]:
        angles = self._angles(poses)
        twists = angles * np.eye(3)[:, self.twist_axes, None]
        return angles - twists, twists

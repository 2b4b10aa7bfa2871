"""One actor or prop of a take, with its joints counted from 0 and its lengths in centimetres."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mocap_studio.algorithms.body import Limb, bodies
from mocap_studio.algorithms.contacts.points import sole_of
from mocap_studio.maths import Array, kinematics, vectors
from mocap_studio.model import tracks
from mocap_studio.model.caching import per_take
from mocap_studio.model.pose import spread_frames
from mocap_studio.model.skeleton import SCALES
from mocap_studio.model.take import Take

FLESH_CM = 4.0
"""A twist moves no joint, but it does move the skin."""
_DIGIT_WEIGHT = 0.3
_SAMPLED_FRAMES = 101


class Skin(NamedTuple):
    """The points that a viewer watches: the joints, then their end sites, then two points off each bone's axis."""

    joints: Array
    offsets: Array
    """(3, points), in the axes of their joints."""
    weights: Array
    """How much each draws the eye: fingers and toes do less."""
    on_bones: int
    """How many of them are joints and end sites."""


class Actor:
    def __init__(self, take: Take, root: int) -> None:
        skeleton = take.skeleton
        self.joints = sorted(skeleton.branch(root))
        """The take's index of each."""
        self.rows = {joint: row for row, joint in enumerate(self.joints)}
        self.bones = [skeleton[joint] for joint in self.joints]
        self.names = [bone.name for bone in self.bones]
        self.parents = [self.rows.get(bone.parent, -1) for bone in self.bones]
        self.tree = kinematics.generations(self.parents)
        self.up, self.cm_per_unit = take.space.up_vector, take.space.cm_per_unit
        self.body = next((body for body in bodies(take) if body.root == root), None)
        self.hips = self.rows[self.body.hips] if self.body else 0
        self.limbs = tuple(self._in_rows(limb) for limb in self.body.limbs) if self.body else ()
        self.stature = sole_of(take, self.body.legs[0]).usual_cm * self.cm_per_unit if self.body else 1.0
        """Its size over an adult's. Limits grow with it, so that a wrong unit changes no verdict."""
        frames = spread_frames(take, _SAMPLED_FRAMES)
        own, above = (np.median(one, axis=2) * self.cm_per_unit for one in self.scales(take, frames))
        moves = np.stack([tracks.translations(take, joint, frames) for joint in self.joints], axis=1)
        self.offsets = np.median(moves, axis=2) * above
        """(3, joints): where each usually is, in its parent's axes."""
        self.lengths = np.median(vectors.length(moves * above[..., None]), axis=1)
        self._tips = [(row, own[:, row] * tip) for row, bone in enumerate(self.bones) for tip in bone.tips]

    def __len__(self) -> int:
        return len(self.joints)

    def scales(self, take: Take, frames: Array | slice) -> tuple[Array, Array]:
        """The world scale (3, joints, frames or 1) of each joint, and of its parent."""
        if not any(bone.scales for bone in self.bones):
            return np.ones((3, len(self), 1)), np.ones((3, len(self), 1))
        own = np.stack([tracks.track(take, joint, SCALES, frames) for joint in self.joints], axis=1)
        above = np.ones_like(own)
        for joints, parents in self.tree:
            above[:, joints] = own[:, parents]
            own[:, joints] *= own[:, parents]
        return own, above

    @cached_property
    def carries(self) -> Array:
        """A mask (joints, joints): whether the first is the second, or above it."""
        above = np.eye(len(self), dtype=bool)
        for joint, parent in enumerate(self.parents[1:], 1):
            above[:, joint] |= above[:, parent]
        return above

    def lineage(self, joint: int) -> list[int]:
        return list(np.flatnonzero(self.carries[:, joint]).tolist())

    def limb_of(self, joint: int) -> Limb | None:
        return next((limb for limb in self.limbs if joint == limb.base or self.carries[limb.upper, joint]), None)

    @cached_property
    def weights(self) -> Array:
        """How much each joint's turning draws the eye."""
        weights = np.ones(len(self))
        for limb in self.limbs:
            weights[self.carries[limb.end]] = _DIGIT_WEIGHT
            weights[limb.end] = 1
        return weights

    @cached_property
    def parts(self) -> Array:
        """For each joint, the top joint of its limb or of its digits; the root for the trunk."""
        parts = np.zeros(len(self), int)
        for limb in self.limbs:
            parts[self.carries[limb.upper]] = limb.upper
        if not self.limbs:
            for joint, parent in enumerate(self.parents[1:], 1):
                parts[joint] = joint if self.parents.count(parent) > 1 else parts[parent]
        return parts

    @cached_property
    def skin(self) -> Skin:
        # A joint's place shows its parent's turn, so the ball of the foot counts in full.
        points = [(joint, np.zeros(3), self.weights[max(parent, 0)]) for joint, parent in enumerate(self.parents)]
        points += [(joint, tip, self.weights[joint]) for joint, tip in self._tips]
        on_bones = len(points)
        for joint in np.flatnonzero((self.weights == 1) & [bone.rotates for bone in self.bones]).tolist():
            across = np.linalg.svd(self._bone(joint)[None])[2][1:] * FLESH_CM * self.stature
            points += [(joint, offset, 1.0) for offset in across]
        joints, offsets, weights = (np.array(column) for column in zip(*points))
        return Skin(joints, offsets.T, weights, on_bones)

    @cached_property
    def reaches(self) -> Array:
        """For each joint, the centimetres to the furthest point that it carries, with all bones in line."""
        reaches = np.full(len(self), FLESH_CM * self.stature)
        for joint, tip in self._tips:
            reaches[joint] = max(reaches[joint], np.linalg.norm(tip))
        for joint in range(len(self) - 1, 0, -1):
            parent = self.parents[joint]
            reaches[parent] = max(reaches[parent], self.lengths[joint] + reaches[joint])
        return reaches

    def _bone(self, joint: int) -> Array:
        """From a joint to the furthest of its children and end sites."""
        ends = [self.offsets[:, child] for child, parent in enumerate(self.parents) if parent == joint]
        ends += [tip for owner, tip in self._tips if owner == joint]
        return max(ends, key=lambda end: float(end @ end), default=np.zeros(3))

    def _in_rows(self, limb: Limb) -> Limb:
        base, toe = (None if joint is None else self.rows[joint] for joint in (limb.base, limb.toe))
        upper, lower, end, *digits = (self.rows[joint] for joint in (limb.upper, limb.lower, limb.end, *limb.digits))
        return replace(limb, base=base, upper=upper, lower=lower, end=end, toe=toe, digits=tuple(digits))


@per_take
def actors_of(take: Take) -> tuple[Actor, ...]:
    return tuple(Actor(take, root) for root in take.skeleton.roots)

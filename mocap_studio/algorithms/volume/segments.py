"""Which joints carry which parts of a body, and the lines that its capsules lie along."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from mocap_studio.algorithms.motion.actor import Actor
from mocap_studio.algorithms.motion.motion import Motion
from mocap_studio.maths import Array, quaternions, vectors


class Bone(NamedTuple):
    segment: str
    joint: int
    to: int | None
    """The joint at its far end; None for a hand, a foot and the head."""


def bones(actor: Actor) -> list[Bone]:
    """Of all but the trunk."""
    assert actor.body
    found = []
    for limb in actor.limbs:
        parts = ("thigh", "shin", "foot") if limb.kind == "leg" and not limb.front else ("upper-arm", "forearm", "hand")
        joints = zip(parts, (limb.upper, limb.lower, limb.end), (limb.lower, limb.end, None))
        found += [Bone(f"{limb.side}-{part}", joint, to) for part, joint, to in joints]
    if actor.body.head is not None:
        head = actor.rows[actor.body.head]
        found += [Bone("neck", actor.rows[joint], head) for joint in actor.body.neck[:1]] + [Bone("head", head, None)]
    return found


def owners(actor: Actor) -> Array:
    """For each joint, the joint of the bone that it belongs to; the hips for the trunk, and -1 beside the body."""
    owner = np.where(actor.carries[actor.hips], actor.hips, -1)
    for bone in sorted(bones(actor), key=lambda one: one.joint):
        owner[actor.carries[bone.joint]] = bone.joint
    return owner


def in_axes_of(motion: Motion, joint: int, points: Array) -> Array:
    """World points (3, ..., frames) in a joint's axes: the median over the frames."""
    shape = (slice(None), *[None] * (points.ndim - 2))
    turns, places = quaternions.inverse(motion.orientations[:, joint])[shape], motion.positions[:, joint][shape]
    return np.median(quaternions.rotate(turns, points - places), axis=-1)


class Trunk:
    """From between the thighs to between the shoulders, on each frame."""

    def __init__(self, motion: Motion) -> None:
        actor, places = motion.actor, motion.positions
        assert actor.body
        self._motion, self._spine = motion, [actor.hips, *(actor.rows[joint] for joint in actor.body.spine)]
        hips, shoulders = ([limb.upper for limb in limbs] for limbs in (actor.limbs[:2], actor.limbs[2:]))
        shoulders = shoulders if len(shoulders) == 2 else hips
        self.low = places[:, hips].mean(axis=1)
        self.high = places[:, self._spine[-1:] if shoulders is hips else shoulders].mean(axis=1)
        self._across = [vectors.unit(places[:, left] - places[:, right]) for left, right in (hips, shoulders)]
        self.length = float(np.median(vectors.length(self.high - self.low)))
        self.shoulder_width = float(np.median(vectors.length(np.diff(places[:, shoulders], axis=1))))

    def at(self, share: float) -> tuple[int, Array, Array]:
        """The joint that carries it at this share of its height, and its centre and way to the left, in the world."""
        centre, up = self.low + share * (self.high - self.low), vectors.unit(self.high - self.low)
        beneath = np.median(vectors.dot(up[:, None], centre[:, None] - self._motion.positions[:, self._spine]), axis=1)
        joint = self._spine[max(np.flatnonzero(beneath > 0), default=0)]
        return joint, centre, vectors.unit(self._across[0] * (1 - share) + self._across[1] * share)

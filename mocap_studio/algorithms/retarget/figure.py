"""What the hands of one body can touch, over frames. All is on the stage: centimetres, Y up."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from mocap_studio.algorithms.body import Body, Limb
from mocap_studio.algorithms.contacts.points import USUAL_LEG_CM
from mocap_studio.maths import Array, quaternions
from mocap_studio.maths.vectors import length, unit
from mocap_studio.model.pose import spread_frames, world_pose
from mocap_studio.model.take import Take

_PALM, _SKULL = 8.0, 7.0
"""An adult's centimetres from the wrist to the middle of the palm, and from the head's joint to its middle."""
_ANKLE = 6.0
"""Above the ball."""
_SAMPLED_FRAMES = 30


class Figure:
    def __init__(self, take: Take, body: Body) -> None:
        self.take, self.body = take, body
        joints = [joint for limb in body.limbs for joint in (limb.upper, limb.lower, limb.end)]
        joints += [joint for joint in (body.head, *(leg.toe for leg in body.legs)) if joint is not None]
        pose = world_pose(take, joints=joints)
        self.places = dict(zip(joints, take.space.to_stage(pose.positions).swapaxes(0, 1)))
        self._rotations = dict(zip(joints, pose.rotations.swapaxes(0, 1)))
        self._sampled = spread_frames(take, _SAMPLED_FRAMES)

    def chain(self, limb: Limb) -> tuple[Array, Array, Array]:
        return self.places[limb.upper], self.places[limb.lower], self.places[limb.end]

    @cached_property
    def spine(self) -> Array:
        """From between the hips to between the shoulders."""
        legs, arms = ([self.places[limb.upper] for limb in limbs] for limbs in (self.body.legs, self.body.arms))
        return np.mean(arms, axis=0) - np.mean(legs, axis=0)

    @cached_property
    def measures(self) -> Array:
        """The lengths of leg, arm and spine, and the widths of hips and shoulders."""
        pairs = (self.body.legs, self.body.arms)
        lengths = [length(b - a) + length(c - b) for a, b, c in (self.chain(limbs[0]) for limbs in pairs)]
        widths = [length(self.places[limbs[0].upper] - self.places[limbs[-1].upper]) for limbs in pairs]
        return np.median(np.array([*lengths, length(self.spine), *widths])[:, self._sampled], axis=1)

    @property
    def usual_cm(self) -> float:
        """What a centimetre is to an adult. Thresholds are in these, so they suit any size."""
        return float(self.measures[0]) / USUAL_LEG_CM or 1.0

    def sole(self, leg: Limb) -> Array:
        """(frames): the height of the foot's lower joint, or of where its ball would be."""
        if leg.toe is None:
            return self.places[leg.end][1] - _ANKLE * self.usual_cm
        return np.minimum(self.places[leg.end][1], self.places[leg.toe][1])

    @cached_property
    def lowest_sole(self) -> Array:
        return np.minimum(*(self.sole(leg) for leg in self.body.legs))

    def palm(self, arm: Limb) -> Array:
        """Towards the fingers; on a hand that has none, in line with the forearm as it usually is."""
        points = self.take.space.to_stage(world_pose(self.take, self._sampled, [arm.end, *arm.digits]).points)
        ways = (points - points[:, :1]).sum(axis=1)
        if length(ways).max() < 0.1 * self.usual_cm:
            ways = (self.places[arm.end] - self.places[arm.lower])[:, self._sampled]
        return self._beside(arm.end, ways, _PALM)

    def skull(self, head: int) -> Array:
        return self._beside(head, self.spine[:, self._sampled], _SKULL)

    def _beside(self, joint: int, ways: Array, distance: float) -> Array:
        """A point that rides on the joint, in the direction that these ways have on the sampled frames."""
        space, rotations = self.take.space, self._rotations[joint]
        own = quaternions.rotate(quaternions.inverse(rotations[:, self._sampled]), unit(space.from_stage(ways)))
        way = unit(space.to_stage(quaternions.rotate(rotations, np.median(own, axis=1)[:, None])))
        return self.places[joint] + way * distance * self.usual_cm

"""Rigid paths, and how far two of them move as one."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from mocap_studio.maths import Array, quaternions, vectors
from mocap_studio.maths.signals import filters
from mocap_studio.maths.spans import Span, around, closed, ease, runs
from mocap_studio.model.pose import world_pose
from mocap_studio.model.take import Take

_FAULT_SECONDS, _BLUR_SECONDS, _BRIEFEST_SECONDS, _HOLE_SECONDS = 0.4, 0.04, 0.3, 0.15
_PALM_CM = 10.0


class RigidPath(NamedTuple):
    places: Array
    turns: Array

    @classmethod
    def of(cls, take: Take, joint: int) -> RigidPath:
        pose = world_pose(take, joints=[joint])
        return cls(pose.points[:, 0] * take.space.cm_per_unit, pose.rotations[:, 0])

    def carrying(self, other: RigidPath) -> RigidPath:
        """The other, which is given in this one's axes."""
        places = self.places + quaternions.rotate(self.turns, other.places)
        return RigidPath(places, quaternions.multiply(self.turns, other.turns))

    def undone(self) -> RigidPath:
        back = quaternions.inverse(self.turns)
        return RigidPath(-quaternions.rotate(back, self.places), back)

    def towards(self, other: RigidPath, shares: Array) -> RigidPath:
        places = self.places + (other.places - self.places) * shares
        return RigidPath(places, quaternions.slerp(self.turns, other.turns, shares))

    def apart(self, other: RigidPath) -> Array:
        """(frames): how far a hand's palm on the one is from that on the other, at most."""
        return vectors.length(self.places - other.places) + _PALM_CM * quaternions.angle(self.turns, other.turns)

    def steadied(self, fps: float) -> RigidPath:
        turns = filters.on_rotations(self.turns, lambda rows: steadied(rows, fps))
        return RigidPath(steadied(self.places, fps), turns)

    def usual(self, span: Span) -> RigidPath:
        """The median over these frames, on all."""
        own = self.places[:, around(span)], quaternions.continuous(self.turns[:, around(span)])
        places, turns = (np.median(rows, axis=1, keepdims=True).repeat(self.places.shape[1], 1) for rows in own)
        return RigidPath(places, vectors.unit(turns))


def steadied(rows: Array, fps: float) -> Array:
    """Without spikes and noise."""
    return filters.gaussian(filters.median(rows, _FAULT_SECONDS * fps), _BLUR_SECONDS * fps)


def steady_spans(relative: Array, near: Array, fps: float, slow: float) -> list[Span]:
    """Where a relative place (3, frames) is near and changes slowly. In between, it may go at twice that speed."""
    speed = vectors.length(np.gradient(relative, axis=1)) * fps
    together = runs(closed(speed < 2 * slow, _HOLE_SECONDS * fps) & near)
    calm = (first + np.flatnonzero(speed[first : last + 1] < slow) for first, last in together)
    return [(int(own[0]), int(own[-1])) for own in calm if len(own) >= _BRIEFEST_SECONDS * fps]


def eased_inside(span: Span, frames: int, reach: float) -> Array:
    """Weights that rise and fall within a span, but not at the ends of the take."""
    at = np.arange(frames)
    first, last = span[0] if span[0] else -np.inf, span[1] if span[1] < frames - 1 else np.inf
    return ease(np.minimum(at - first, last - at) / reach)

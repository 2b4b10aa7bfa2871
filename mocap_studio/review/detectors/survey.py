"""What the detectors share: where the body is, and how much a fault would show."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from mocap_studio.maths import Array, quaternions, vectors
from mocap_studio.maths.spans import Span
from mocap_studio.maths.swaps import Swap
from mocap_studio.model.body import Body, bodies
from mocap_studio.model.contacts.points import sole_of
from mocap_studio.model.pose import Pose, world_pose
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.progress import Progress, silent
from mocap_studio.review.findings import Severity

_FLESH_CM = 4.0
"""A twist moves no joint, but it does move the skin."""
_DIGIT_SHARE = 0.1


def graded(amount: float, warning: float, error: float) -> Severity:
    return "error" if amount >= error else "warning" if amount >= warning else "note"


def inside(span: Span) -> slice:
    return slice(max(span[0], 0), span[1] + 1)


class Survey:
    """Detectors run from cause to effect. Each claims the frames that it explains, and later ones pass those by."""

    def __init__(self, take: Take) -> None:
        self.take = take
        self.progress: Progress = silent
        self.names = take.skeleton.names
        self.claimed = {name: np.zeros(take.frames, bool) for name in (*self.names, *take.markers)}
        self.swaps: list[Swap] = []
        """Among the labelled markers, once they have been sought."""

    def claim(self, names: Iterable[str], span: Span) -> None:
        for name in names:
            self.claimed[name][inside(span)] = True

    def explains(self, name: str, span: Span) -> bool:
        """Whether a claim touches these frames, or the one on either side."""
        return bool(self.claimed[name][inside((span[0] - 1, span[1] + 1))].any())

    def sound(self, joint: int) -> Array:
        """A mask of the frames on which no known fault moves a joint."""
        return ~np.any([self.claimed[self.names[above]] for above in self.take.skeleton.lineage(joint)], axis=0)

    def selection(self, names: Iterable[str], span: Span, margin: float = 0.0) -> Selection:
        """margin: seconds more on either side."""
        more = round(margin * self.take.fps)
        return Selection(tuple(names), start=max(span[0] - more, 0), end=min(span[1] + more, self.take.frames - 1))

    def branch(self, joint: int) -> list[str]:
        return [self.names[below] for below in self.take.skeleton.branch(joint)]

    def body(self, joint: int) -> Body | None:
        root = self.take.skeleton.lineage(joint)[0]
        return next((body for body in bodies(self.take) if body.root == root), None)

    def hips(self, joint: int) -> int:
        """The joint that stands for a whole actor or prop."""
        return body.hips if (body := self.body(joint)) else self.take.skeleton.lineage(joint)[0]

    def is_digit(self, joint: int) -> bool:
        limb = body.limb_of(joint) if (body := self.body(joint)) else None
        return limb is not None and joint in (*limb.digits, limb.toe)

    def stature(self, joint: int) -> float:
        """The size of a joint's body over an adult's. Limits grow with it, so a wrong unit changes no verdict."""
        body = self.body(joint)
        return sole_of(self.take, body.legs[0]).usual_cm * self.take.space.cm_per_unit if body else 1.0

    @cached_property
    def points(self) -> Array:
        """(3, points, frames) in centimetres, with Y up."""
        return self.take.space.to_stage(self.pose.points)

    def carried(self, joint: int) -> Array:
        """The rows in `points` of a joint and all below it."""
        return np.flatnonzero(np.isin(self.take.skeleton.point_joints, self.take.skeleton.branch(joint)))

    @cached_property
    def pose(self) -> Pose:
        return world_pose(self.take)

    def arms(self, joint: int, frame: int) -> Array:
        """(3, points): centimetres from a joint to all that it carries, in its own axes."""
        points = self.pose.points[..., frame]
        arms = (points[:, self.carried(joint)] - points[:, [joint]]) * self.take.space.cm_per_unit
        own = quaternions.rotate(quaternions.inverse(self.pose.rotations[:, [joint], frame]), arms)
        return np.hstack([own, _FLESH_CM * self.stature(joint) * np.eye(3)])

    def reach(self, joint: int, frame: int) -> float:
        """Centimetres to the furthest point that a joint carries."""
        return float(vectors.length(self.arms(joint, frame)).max())

    def swept(self, joint: int, frame: int, turn: Array) -> float:
        """Centimetres that a turn (3), in radians about the joint's own axes, moves the body at most."""
        arms = self.arms(joint, frame)
        return float(vectors.length(quaternions.rotate(quaternions.exp(turn[:, None]), arms) - arms).max())

    def severity(self, joint: int, cm: float, warning: float, error: float) -> Severity:
        """Of a fault that moves the body this far. The limits are for an adult; fingers and toes draw the eye less."""
        return graded(cm / self.stature(joint) * (_DIGIT_SHARE if self.is_digit(joint) else 1), warning, error)

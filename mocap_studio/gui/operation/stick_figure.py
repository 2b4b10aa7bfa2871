"""A skeleton in its reference pose, laid flat for picking joints: the body from the front, or a hand from above."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from mocap_studio.algorithms.body import bodies
from mocap_studio.algorithms.retarget.reference_pose import as_modelled, reference
from mocap_studio.maths import AXES, Array, vectors
from mocap_studio.model.skeleton import Skeleton
from mocap_studio.model.take import Take

_APART = 8.0
"""Pixels between joints that lie on each other."""


@dataclass(frozen=True, eq=False)
class Flat:
    """What one view shows."""

    joints: list[int]
    points: list[int]
    """Those joints, and then their end sites."""
    places: Array
    """(2, all points), with Y down, so that `points` fit a box about the origin whose longer side is 1."""
    small: frozenset[int] = frozenset()
    """Fingers, in a view of the whole body."""

    @classmethod
    def of(cls, skeleton: Skeleton, joints: list[int], places: Array) -> Flat:
        shown = set(joints)
        points = [point for point, joint in enumerate(skeleton.point_joints) if joint in shown]
        low, high = places[:, points].min(axis=1), places[:, points].max(axis=1)
        return cls(joints, points, (places - (low + high)[:, None] / 2) * [[1], [-1]] / (max(high - low) or 1))


class StickFigure:
    def __init__(self, take: Take, paired: set[str]) -> None:
        """Of several actors, it shows the one with the most of these joints."""
        self.skeleton = skeleton = take.skeleton
        root = max(skeleton.roots, key=lambda root: sum(skeleton.names[j] in paired for j in skeleton.branch(root)))
        body = next((body for body in bodies(take) if body.root == root), None)
        places = (reference(take, body) if body else as_modelled(take, root)).points
        if body is None and np.ptp(places[2]) > 1.5 * np.ptp(places[0]):
            places = places[::-1]  # an animal shows more from the side
        self.sides = {joint: limb.side for joint, limb in body.members.items()} if body else {}
        fingers = frozenset(joint for arm in (body.arms if body else ()) for joint in arm.digits)
        self.views = {"body": replace(Flat.of(skeleton, skeleton.branch(root), places[:2]), small=fingers)}
        for arm in body.arms if body else ():
            hand = skeleton.branch(arm.end)
            self.views[arm.side] = Flat.of(skeleton, hand, self._hand_axes(places, hand, arm.lower) @ places)

    def _hand_axes(self, places: Array, hand: list[int], elbow: int) -> Array:
        """(2, 3): across the palm, and along the fingers. The thumb points to the body's middle."""
        own = places[:, np.isin(self.skeleton.point_joints, hand)] - places[:, hand[:1]]
        along = vectors.unit(own.mean(axis=1) + 1e-3 * (places[:, hand[0]] - places[:, elbow]))
        flat = own - np.outer(along, along @ own)
        across = np.linalg.svd(flat, full_matrices=False)[0][:, 0] if np.abs(flat).max() > 1e-3 else AXES[2]
        thumb_way = across if across @ (AXES[2] + 0.5 * AXES[1]) > 0 else -across
        return np.array([thumb_way * (1 if self.sides.get(hand[0]) == "left" else -1), along])

    def spread(self, flat: Flat, pixels: Array) -> Array:
        """A joint that hides an earlier one steps towards what hangs from it, so that each can be clicked."""
        pixels = pixels.copy()
        for count, joint in enumerate(flat.joints[1:], 1):
            for step in range(0 if joint in flat.small else 4):
                if vectors.length(pixels[:, flat.joints[:count]] - pixels[:, [joint]]).min() > 1:
                    break
                way = pixels[:, self.skeleton.branch(joint)].mean(axis=1) - pixels[:, joint]
                aside = np.array([np.cos(joint + step), np.sin(joint + step)])
                pixels[:, joint] += _APART * (vectors.unit(way) if vectors.length(way) > 1 else aside)
        return pixels

"""Stock poses of a hand, for any rig with fingers."""

from __future__ import annotations

from typing import Literal

import numpy as np

from mocap_studio.algorithms.body import Limb
from mocap_studio.algorithms.retarget.fingers import fingers
from mocap_studio.algorithms.retarget.reference_pose import ReferencePose, X, Y, Z
from mocap_studio.maths import Array, vectors
from mocap_studio.maths.quaternions import between, exp, identity, multiply, rotate, shortest_arc

HandPose = Literal["relaxed", "fist", "flat", "point", "grip"]
_CLOSED = (85, 100, 60)
_CURLS: dict[HandPose, dict[str, tuple[int, int, int]]] = {
    "relaxed": {"index": (15, 20, 10), "middle": (20, 28, 14), "ring": (24, 34, 16), "pinky": (28, 38, 18)},
    "fist": dict.fromkeys(("index", "middle", "ring", "pinky"), _CLOSED),
    "flat": dict.fromkeys(("index", "middle", "ring", "pinky"), (0, 0, 0)),
    "point": {"index": (5, 3, 2)} | dict.fromkeys(("middle", "ring", "pinky"), _CLOSED),
    "grip": {"index": (45, 60, 35), "middle": (52, 65, 35), "ring": (56, 65, 35), "pinky": (60, 62, 35)},
}
"""Degrees at each knuckle, from a straight finger."""
_SPREAD = {"index": 5, "middle": 0, "ring": -4, "pinky": -9}
"""Degrees towards the thumb, of a straight finger. A curled one has none."""
_OVER_THE_FINGERS = ((0.62, -0.62, 0.48), (0.72, -0.66, -0.2), (0.4, -0.25, -0.88))
_THUMBS: dict[HandPose, tuple[tuple[float, float, float], ...]] = {
    "relaxed": ((0.68, -0.45, 0.58), (0.85, -0.42, 0.3), (0.9, -0.42, 0.05)),
    "fist": _OVER_THE_FINGERS,
    "flat": ((0.72, -0.2, 0.66), (0.84, -0.1, 0.53), (0.88, -0.05, 0.47)),
    "point": _OVER_THE_FINGERS,
    "grip": ((0.45, -0.75, 0.48), (0.62, -0.78, 0.05), (0.8, -0.45, -0.4)),
}
"""The way of each bone: along the hand, out of its back, and towards the thumb's side."""


def finger_rotations(rest: ReferencePose, arm: Limb, pose: HandPose) -> dict[int, Array]:
    """Whole local rotations (4), from a T-pose with the palms down."""
    skeleton, along = rest.rest.skeleton, X if arm.side == "left" else -X
    hand, turns = np.array([along, Y, Z]).T, {}
    for finger, line in fingers(skeleton, arm).items():
        turn = identity()
        if finger == "thumb":
            for joint, bone, way in zip(line, _bones(rest, line), _THUMBS[pose][-len(line) :]):
                turns[joint] = turn = multiply(shortest_arc(rotate(turn, bone), vectors.unit(hand @ way)), turn)
            continue
        curls = np.radians(_CURLS[pose][finger])
        spread = exp(vectors.cross(along, Z) * np.radians(_SPREAD[finger]) * np.cos(curls[0]))
        for joint, bone, curl in zip(line, _bones(rest, line), curls.cumsum()):
            turn = multiply(shortest_arc(rotate(turn, bone), along), turn)
            turns[joint] = multiply(spread, multiply(exp(vectors.cross(along, -Y) * curl), turn))

    def world(joint: int) -> Array:
        carrier = next((above for above in reversed(skeleton.lineage(joint)) if above in turns), None)
        return rest.rotations[:, joint] if carrier is None else multiply(turns[carrier], rest.rotations[:, joint])

    return {joint: between(world(skeleton.parents[joint]), world(joint)) for joint in turns}


def _bones(rest: ReferencePose, line: list[int]) -> list[Array]:
    """The way of each joint's bone. A last one that ends in nothing lies in its joint as the one before does."""
    skeleton, last = rest.rest.skeleton, line[-1]
    tips = [point for point, joint in enumerate(skeleton.point_joints) if joint == last and point != last]
    ends = [*line, *(*skeleton.children[last], *tips)[:1]]
    ways = [vectors.unit(way) for way in np.diff(rest.points[:, ends]).T]
    if len(ways) == len(line) and ways[-1].any():
        return ways
    above = skeleton.parents[last]
    before = vectors.unit(rest.points[:, last] - rest.points[:, above])
    if len(line) > 1:
        before = rotate(multiply(rest.rotations[:, last], between(rest.rotations[:, above], identity())), before)
    return [*ways[: len(line) - 1], before]

"""Tilting hands and feet up until their tips are out of the floor. All is on the stage: centimetres, Y up."""

from __future__ import annotations

import numpy as np

from mocap_studio.algorithms.body import Body, Limb
from mocap_studio.algorithms.retarget.reference_pose import ReferencePose, Y, Z, foot_points, reference, staged
from mocap_studio.maths import Array, quaternions
from mocap_studio.maths.quaternions import inverse, multiply, rotate
from mocap_studio.maths.signals.corrections import covering
from mocap_studio.maths.vectors import cross, dot, unit
from mocap_studio.model import layer_evaluation, tracks
from mocap_studio.model.pose import world_pose
from mocap_studio.model.take import Take

_LEVEL = np.array([[1.0], [0.0], [1.0]])
_SETTLING = 0.03
"""Seconds."""
_FOOT_PER_ANKLE, _FOOT_PER_BALL = 2.4, 1.4
"""How far a foot's tip is ahead of its ankle: by the ankle's height, and by how far the ball is."""
_BOOT_PER_ANKLE, _HEEL_PER_ANKLE = 3.0, 0.8
"""Ahead and behind, with no toe joint. Such characters are mostly stylised, and have large feet."""


def with_hand_on_floor(take: Take, body: Body, arm: Limb, floor: float, weights: Array) -> Take:
    """The wrist stays, and bends until no finger is below the floor. weights: 1 where the hand is on it."""
    frames = np.flatnonzero(weights)
    pose = staged(take, frames, [arm.end, *arm.digits])
    tips, room = pose.points[:, 1:] - pose.points[:, :1], np.maximum(pose.points[1, 0] - floor, 0)
    if not (tips[1] < -room).any():
        return take
    # Fingers that point straight down give way towards the back of the hand.
    back = rotate(multiply(pose.rotations[:, 0], inverse(reference(take, body).rotations[:, [arm.end]])), Y[:, None])
    ways, angles = np.zeros((3, take.frames)), np.zeros(take.frames)
    ways[:, frames] = unit((unit(tips.sum(axis=1)) + 0.3 * back) * _LEVEL)
    angles[frames] = _tilts(tips, ways[:, frames], room)
    return _tilted(take, arm.end, ways, covering(angles, _SETTLING * take.fps) * weights)


def with_unseen_toes_clear(take: Take, body: Body, rest: ReferencePose, ankle_cm: float) -> Take:
    """Where a foot's joints end before its mesh does, the last of them bends for a tip of the usual length."""
    for leg in body.legs:
        last = leg.end if leg.toe is None else leg.toe
        if len(foot_points(take, leg)) > 1 + (leg.toe is not None):
            continue
        ball = rest.points[:, last] - rest.points[:, leg.end]
        height = ankle_cm + ball[1]
        ahead = ankle_cm * (_BOOT_PER_ANKLE if leg.toe is None else _FOOT_PER_ANKLE)
        tip = Z * (max(ahead, _FOOT_PER_BALL * ball[2]) - ball[2]) - Y * height
        pose = staged(take, joints=[last])
        turn = multiply(pose.rotations[:, 0], inverse(rest.rotations[:, [last]]))
        ways = unit(cross(rotate(turn, cross(Y, Z)[:, None]), Y[:, None]))
        room, reach = np.maximum(pose.points[1, 0], height), _SETTLING * take.fps
        angles = covering(_tilts(rotate(turn, tip[:, None])[:, None], ways, room), reach)
        if leg.toe is None:
            heel = -(Z * _HEEL_PER_ANKLE + Y) * height
            angles -= _tilts(rotate(turn, heel[:, None])[:, None], -ways, room)
        take = _tilted(take, last, ways, angles)
    return take


def _tilts(tips: Array, ways: Array, room: Array) -> Array:
    """(frames): the radians, from the level `ways` upwards, that leave no tip more than `room` below its joint."""
    ahead = dot(tips, ways[:, None])
    lowest = np.arcsin(np.clip(-room / np.maximum(np.hypot(ahead, tips[1]), 1e-9), -1, 0))
    return np.clip((lowest - np.arctan2(tips[1], ahead)) * (tips[1] < -room), 0, np.pi / 2).max(axis=0)


def _tilted(take: Take, joint: int, ways: Array, angles: Array) -> Take:
    if not take.skeleton[joint].rotates or np.abs(angles).max() < 1e-4:
        return take
    axes = take.space.from_stage(cross(ways, Y[:, None]))
    own = rotate(inverse(world_pose(take, joints=[joint]).rotations[:, 0]), unit(axes))
    bent = multiply(layer_evaluation.full_rotations(take, joint), quaternions.exp(own * angles))
    return tracks.with_tracks(take, {joint: take.skeleton[joint].unoriented(bent)})

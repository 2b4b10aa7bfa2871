"""How well clips follow one another in a game, from their joints alone: it uses no contacts and no gait phase."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from mocap_studio.algorithms.body import body_of
from mocap_studio.maths import Array, quaternions
from mocap_studio.maths.spans import runs
from mocap_studio.maths.vectors import length
from mocap_studio.model.pose import Pose, world_pose
from mocap_studio.model.take import Take

_SKIN_CM = 4.0
"""A twist moves no joint, so it counts as the way that it moves the skin."""
_LOW_CM, _SLOW, _SHARE_OF_PACE, _BRIEFEST_STANCE = 1.5, 30.0, 0.4, 0.06
_HEELS = (0.0, 0.15, 0.3)
"""Behind the ankle, as shares of the way from there to the toes."""
_PHASE_STEPS = 20
"""To a frame."""


class Moment(NamedTuple):
    clip: PlayedClip
    frame: int


class PlayedClip:
    """As an engine sees it: a root that moves, and a body in the root's axes. All lengths are centimetres."""

    def __init__(self, take: Take, root: int) -> None:
        skeleton, pose, cm = take.skeleton, world_pose(take), take.space.cm_per_unit
        joints = sorted(skeleton.branch(root))
        rows = [point for point, joint in enumerate(skeleton.point_joints) if joint in joints]
        origin, to_root = pose.points[:, root] * cm, quaternions.inverse(pose.rotations[:, root])
        points = quaternions.rotate(to_root[:, None], pose.points * cm - origin[:, None])
        self.fps, self.last = take.fps, take.frames - 1
        self.points = points[:, rows]
        self.rotations = quaternions.multiply(to_root[:, None], pose.rotations[:, joints])
        self.velocities = quaternions.rotate(to_root[:, :-1], np.diff(origin)) * take.fps
        """(3, frames - 1): the root's, in its own axes."""
        turns = quaternions.multiply(pose.rotations[:, root, 1:], to_root[:, :-1])
        legs = body_of(take).legs
        self._apart = points[:, legs[0].end] - points[:, legs[1].end]
        self._feet = [_sole(take, pose, leg.end) for leg in legs]
        left = take.space.to_stage(pose.points[:, legs[0].upper, 0] - pose.points[:, legs[1].upper, 0])
        ahead = sum(foot[:, 0, 0] - foot[:, -1, 0] for foot in self._feet)
        left_handed = np.cross(ahead, left)[1] < -1e-6
        self.turn = float(np.degrees(quaternions.twist(turns, take.space.up_vector).sum())) * (-1 if left_handed else 1)
        """Degrees to the body's left, from its first frame to its last."""

    @property
    def speed(self) -> float:
        return float(length(self.velocities).mean())

    def lead(self, way: Array) -> Array:
        """On each frame, how far the left ankle is ahead of the right along a direction in the root's axes."""
        return np.asarray(way @ self._apart)

    @property
    def way(self) -> Array:
        mean = self.velocities.mean(axis=1)
        return np.asarray(mean / max(float(np.linalg.norm(mean)), 1e-9))

    def slide(self, repeats: bool = False) -> float:
        """The furthest that a foot moves in one stance, by whichever of its points is stillest on each frame.

        repeats: a stance goes on across the seam.
        """
        worst, slow = 0.0, _SLOW + _SHARE_OF_PACE * length(self.velocities)
        for foot in self._feet:
            low = foot[1] < np.percentile(foot[1], 10, axis=1, keepdims=True) + _LOW_CM
            slips = np.where(low[:, 1:] & low[:, :-1], np.hypot(*np.diff(foot[::2])), np.inf).min(axis=0)
            down = slips * self.fps < slow
            if repeats:
                slips, down = (np.roll(values, -down.argmin()) for values in (slips, down))
            for first, last in runs(down):
                # The first and the last step hold the landing and the lift.
                edge = max(round(_BRIEFEST_STANCE * self.fps / 2), 1)
                worst = max(worst, float(slips[first + edge : last + 1 - edge].sum()))
        return worst


def _sole(take: Take, pose: Pose, ankle: int) -> Array:
    """(3, points, frames) on the stage: the foot's joints, and places where its heel may be, since it rolls on that."""
    skeleton, up = take.skeleton, take.space.up_vector
    foot = pose.points[
        :, [point for point, joint in enumerate(skeleton.point_joints) if joint in skeleton.branch(ankle)]
    ]
    flat = int(length(np.diff(foot)).max(axis=0).argmin())
    arms = foot[:, :, flat] - foot[:, :1, flat]
    toe = arms[:, length(arms).argmax()]
    down = up * (up @ arms).min()
    heels = down[:, None] - np.outer(toe - up * (up @ toe), _HEELS)
    turns = quaternions.multiply(pose.rotations[:, ankle], quaternions.inverse(pose.rotations[:, ankle, [flat]]))
    heels = foot[:, :1] + quaternions.rotate(turns[:, None], heels[..., None])
    return take.space.to_stage(np.concatenate([foot, heels], axis=1))


def pose_gap(a: Moment, b: Moment) -> float:
    """Of the joint that differs most."""
    apart = length(a.clip.points[..., a.frame] - b.clip.points[..., b.frame])
    twist = quaternions.angle(a.clip.rotations[..., a.frame], b.clip.rotations[..., b.frame])
    return float(max(apart.max(), _SKIN_CM * twist.max()))


def speed_gap(ending: Moment, opening: Moment) -> float:
    """cm/s between the root's step onto the one frame and its step off the other. Before frame 0 is a loop's end."""
    before, after = ending.clip.velocities[:, ending.frame - 1], opening.clip.velocities[:, opening.frame]
    return float(np.linalg.norm(after - before))


def phase_gap(moment: Moment, side: int, loop: Moment) -> float:
    """In strides: how far from the loop's frame the loop's feet are as they are at the moment.

    side: 1 or -1, the way from the moment to its neighbour. Two frames tell a foot that swings from one that stands.
    """
    lap, lead = loop.clip.lead(loop.clip.way)[:-1], moment.clip.lead(loop.clip.way)
    strides = _harmonic(lap)[0]
    half = len(lap) * _PHASE_STEPS // strides // 2
    offsets = np.arange(-half, half + 1) / _PHASE_STEPS
    misfit = sum(
        (np.interp(loop.frame + offsets + step, np.arange(len(lap)), lap, period=len(lap)) - lead[moment.frame + step])
        ** 2
        for step in (0, side)
    )
    return abs(float(offsets[np.argmin(misfit)])) * strides / len(lap)


def opening_gap(a: PlayedClip, b: PlayedClip) -> float:
    """In strides: by how much two loops begin out of step."""
    first, second = (_harmonic(loop.lead(loop.way)[:-1])[1] for loop in (a, b))
    return abs(float(np.angle(first / second))) / (2 * np.pi)


def _harmonic(lead: Array) -> tuple[int, complex]:
    """The strides in a lap, and their wave."""
    waves = np.fft.rfft(lead)
    strides = 1 + int(np.abs(waves[1:]).argmax())
    return strides, complex(waves[strides])

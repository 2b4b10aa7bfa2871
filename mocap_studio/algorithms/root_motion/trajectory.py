"""A body's progress over the ground. All is in the take's units and axes, and angles are radians about its up axis."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mocap_studio.algorithms.body import bodies
from mocap_studio.algorithms.root_motion.root_joints import hips_joints, with_world_pose, yaw_turns
from mocap_studio.maths import Array, quaternions, vectors
from mocap_studio.maths.signals import filters
from mocap_studio.model.pose import Pose, world_pose
from mocap_studio.model.space import Space
from mocap_studio.model.take import Take
from mocap_studio.model.tracks import ALL, Frames


def on_ground(space: Space, points: Array) -> Array:
    """Points (3, n) at height zero."""
    return points * (1 - space.up_vector)[:, None]


def bearings(space: Space, ways: Array) -> Array:
    """Of directions (3, n), unwrapped; zero is the stage's +Z."""
    x, _, z = space.to_stage(ways)
    return np.unwrap(np.arctan2(x, z))


def hips_of(take: Take) -> int:
    """Of the first humanoid; without one, where the first skeleton forks."""
    return hips_joints(take)[0]


def hips_path(take: Take, frames: Frames = ALL) -> Array:
    """(3, frames) on the ground."""
    return on_ground(take.space, world_pose(take, frames, [hips_of(take)]).points[:, 0])


def facing(take: Take, frames: Frames = ALL) -> Array:
    """(3, frames) along the ground, square to hips and shoulders. It is short where the body lies on its side."""
    if not (found := bodies(take)):
        turns = world_pose(take, frames, [hips_of(take)]).rotations[:, 0]
        return on_ground(take.space, quaternions.rotate(turns, take.space.stage_axes[2][:, None]))
    pairs = [limb.upper for limbs in (found[0].legs, found[0].arms) if len(limbs) > 1 for limb in limbs]
    places = world_pose(take, frames, pairs).positions
    across = vectors.unit(places[:, ::2] - places[:, 1::2]).mean(axis=1)
    return vectors.cross(across, take.space.up_vector[:, None])


def mean_heading(take: Take, frames: Frames = ALL) -> float:
    return float(bearings(take.space, facing(take, frames).mean(axis=1, keepdims=True))[0])


def course_heading(heading: float, way: float) -> float:
    """The heading nearest to a body's from which its way of travel is straight on, sideways or diagonal."""
    return way - round((way - heading) / (np.pi / 4)) * np.pi / 4


def headings(take: Take, sigma_frames: float) -> Array:
    """On every frame, smoothed."""
    steadied = filters.gaussian(facing(take), sigma_frames / 3)
    return filters.gaussian(bearings(take.space, steadied), sigma_frames)


@dataclass(frozen=True, eq=False)
class GroundTransform:
    """A rigid move in the world, on each frame or on all: a turn (4, n) about the origin, then a shift (3, n)."""

    turn: Array
    shift: Array

    @classmethod
    def between(cls, start: Array, end: Array, turn: Array) -> GroundTransform:
        """The one with this turn that takes the point `start` to `end`."""
        return cls(turn, end - quaternions.rotate(turn, start))

    def undone(self) -> GroundTransform:
        return GroundTransform.between(self.shift, np.zeros((3, 1)), quaternions.inverse(self.turn))

    def of_points(self, points: Array) -> Array:
        return quaternions.rotate(self.turn, points) + self.shift

    def of_take(self, take: Take, joints: Sequence[int]) -> Take:
        """A take without layers, with these joints and all below them carried."""
        now, turn = world_pose(take, joints=joints), self.turn[:, None]
        places = quaternions.rotate(turn, now.positions) + self.shift[:, None]
        return with_world_pose(take, joints, Pose(places, quaternions.multiply(turn, now.rotations)))


@dataclass(frozen=True, eq=False)
class RootTrajectory:
    """Steady travel along an arc or a line, by which each lap of a loop follows from the one before."""

    space: Space
    period: int
    """Frames in a lap."""
    start: Array
    """(3, 1)."""
    stride: Array
    """(3, 1): where a lap would lead if it did not turn."""
    yaw: float = 0.0
    """The turn in a lap."""
    rise: float = 0.0
    """The climb in a lap, on stairs or a ladder."""

    @classmethod
    def through(cls, space: Space, period: int, start: Array, end: Array, yaw: float) -> RootTrajectory:
        stride = quaternions.rotate(yaw_turns(space, -yaw / 2), end - start) / np.sinc(yaw / (2 * np.pi))
        return cls(space, period, start, stride, yaw)

    @property
    def centimetres(self) -> float:
        return float(np.linalg.norm(self.stride)) * self.space.cm_per_unit

    def at(self, frames: Array) -> GroundTransform:
        """From frame 0 to these frames, which run on through the laps."""
        laps = frames / self.period
        yaws = self.yaw * laps
        chords = quaternions.rotate(yaw_turns(self.space, yaws / 2), self.stride) * laps * np.sinc(yaws / (2 * np.pi))
        chords = chords + np.outer(self.space.up_vector, self.rise * laps)
        return GroundTransform.between(self.start, self.start + chords, yaw_turns(self.space, yaws))

    def halted(self) -> RootTrajectory:
        return replace(self, stride=np.zeros((3, 1)), yaw=0.0, rise=0.0)

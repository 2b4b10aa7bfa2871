"""The root's path over the floor, and the body that goes with it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mocap_studio.algorithms.root_motion import trajectory
from mocap_studio.algorithms.root_motion.root_joints import carriers, root_bone, with_world_pose, yaw_turns
from mocap_studio.algorithms.root_motion.trajectory import GroundTransform
from mocap_studio.errors import MocapError
from mocap_studio.maths import Array, quaternions
from mocap_studio.model.pose import Pose, world_pose
from mocap_studio.model.space import Space
from mocap_studio.model.take import Take


@dataclass(frozen=True, eq=False)
class RootTrack:
    places: Array
    """Complex, for each frame: the stage's z + ix in centimetres, so that a turn to the left is a product."""
    yaws: Array
    """Radians to the left of +Z, unwrapped."""

    def __getitem__(self, frames: slice | list[int] | Array) -> RootTrack:
        return RootTrack(self.places[frames], self.yaws[frames])

    @property
    def steps(self) -> Array:
        """The centimetres to each next frame."""
        return np.abs(np.diff(self.places))

    def laid_on(self, frame: int, target: RootTrack) -> RootTrack:
        """Turned and shifted as a whole, until this frame is where the target's one frame is."""
        turn = target.yaws[0] - self.yaws[frame]
        return RootTrack(target.places[0] + (self.places - self.places[frame]) * np.exp(1j * turn), self.yaws + turn)

    def transform(self, space: Space) -> GroundTransform:
        """From the origin to each frame."""
        shift = np.array([self.places.imag, np.zeros(len(self.places)), self.places.real])
        return GroundTransform(yaw_turns(space, self.yaws), space.from_stage(shift))


def on_floor(space: Space, points: Array) -> Array:
    """Points (3, n) of a take, as a track's places."""
    x, _, z = space.to_stage(points)
    return np.asarray(z + 1j * x)


def root_of(take: Take) -> int:
    if (root := root_bone(take, trajectory.hips_of(take))) is None:
        raise MocapError(f"{take.name} has no root bone above its hips.")
    return root


def carried(take: Take, old: RootTrack, new: RootTrack, joints: Sequence[int] = ()) -> Take:
    """Moved on each frame as from one track to the other: by default the body, beneath a root that stays still."""
    back, forth = old.transform(take.space).undone(), new.transform(take.space)
    move = GroundTransform(quaternions.multiply(forth.turn, back.turn), forth.of_points(back.shift))
    return move.of_take(take, joints or sorted(carriers(take)))


def with_root_on(take: Take, track: RootTrack) -> Take:
    """Its root, which stood at the origin, follows the track. All that moved stays where it was in the world."""
    joints, move = [root_of(take), *sorted(carriers(take))], track.transform(take.space)
    pose = world_pose(take, joints=joints)
    places, turns = pose.positions.copy(), pose.rotations.copy()
    places[:, 0], turns[:, 0] = move.of_points(places[:, 0]), quaternions.multiply(move.turn, turns[:, 0])
    return with_world_pose(take, joints, Pose(places, turns))


def in_place(take: Take) -> Take:
    """The root stays as on the first frame, and the body keeps its motion about it."""
    name = take.skeleton.names[root_of(take)]
    return take.with_curves({c: np.full(take.frames, own[0]) for c, own in take.curves.items() if c.target == name})

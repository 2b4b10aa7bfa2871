"""What a body stands on, as far as its pose tells. All is on the stage, in an adult's centimetres."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mocap_studio.algorithms.contacts.points import foot_of
from mocap_studio.algorithms.measure.mass import GRAVITY, centre_of_mass
from mocap_studio.algorithms.motion.motion import Motion
from mocap_studio.maths import Array, quaternions
from mocap_studio.maths.signals import filters
from mocap_studio.maths.spans import closed, runs
from mocap_studio.model.take import Take

_FALLING_SHARE, _BRIEFEST_FLIGHT, _FLIGHT_SIGMA = 0.6, 0.1, 0.03
_NEAR_LOWEST_CM, _ABOVE_THE_REST_CM = 2.5, 12.0


@dataclass(frozen=True, eq=False)
class Footing:
    fps: float
    stature: float
    points: Array
    """(3, points, frames): the heel and the toe of each foot in turn."""
    hips: Array
    centre: Array
    """Of mass."""
    lowest: Array
    """(frames): the height of the body's lowest joint, whichever that is."""
    yaw_steps: Array
    """(feet, frames - 1) radians."""
    has_toes: bool

    @classmethod
    def of(cls, take: Take, motion: Motion) -> Footing:
        """motion: as the take plays."""
        actor, space = motion.actor, take.space
        assert actor.body
        frames, axes = slice(motion.start, motion.start + motion.frames), space.stage_axes / actor.stature
        feet = [foot_of(take, leg) for leg in actor.body.legs]
        points = np.stack([point[:, frames] for foot in feet for point in (foot.heel, foot.toe)], axis=1)
        turns = np.stack([foot.rotations[:, frames] for foot in feet], axis=1)
        steps = quaternions.log(quaternions.multiply(turns[..., 1:], quaternions.inverse(turns[..., :-1])))
        return cls(
            motion.fps,
            actor.stature,
            space.to_stage(points) / actor.stature,
            axes @ motion.positions[:, actor.hips],
            axes @ centre_of_mass(motion),
            motion.positions[space.up_index, actor.carries[actor.hips]].min(axis=0) / actor.stature,
            steps[space.up_index],
            any(leg.toe is not None or take.skeleton[leg.end].tips for leg in actor.body.legs),
        )

    @property
    def frames(self) -> int:
        return self.hips.shape[1]

    def shifted(self, shift: Array) -> Footing:
        moved = {"hips": self.hips + shift, "centre": self.centre + shift, "lowest": self.lowest + shift[1]}
        return replace(self, points=self.points + shift[:, None], **moved)

    @cached_property
    def velocities(self) -> Array:
        """(3, points, frames - 1) in cm/s."""
        return np.diff(self.points) * self.fps

    @cached_property
    def airborne(self) -> Array:
        """A mask (frames - 1) of where the body falls freely. No drift is quick enough to pass for that."""
        height = filters.gaussian(self.centre[1], _FLIGHT_SIGMA * self.fps) * self.stature
        falling = np.gradient(np.diff(height)) * self.fps**2 < -_FALLING_SHARE * GRAVITY
        airborne = np.zeros(self.frames - 1, bool)
        for first, last in runs(closed(falling, _BRIEFEST_FLIGHT * self.fps / 2)):
            airborne[first : last + 1] = last - first >= _BRIEFEST_FLIGHT * self.fps
        return airborne

    @cached_property
    def bearing(self) -> Array:
        """(points, frames - 1) from 0 to 1: how likely each is to bear the body, wherever the root is."""
        heights = (self.points[1, :, 1:] + self.points[1, :, :-1]) / 2
        least = heights.min(axis=0)
        on_the_feet = np.clip(2 - (least - self.lowest[1:]) / _ABOVE_THE_REST_CM, 0, 1)
        return np.exp(-(((heights - least) / _NEAR_LOWEST_CM) ** 2)) * on_the_feet * ~self.airborne

"""One lap of a loop, held in place apart from its travel, so that every joint's motion repeats exactly.

Markers must be parented to their bones.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from mocap_studio.algorithms.blend import loops
from mocap_studio.algorithms.blend.loop_search import end_clouds
from mocap_studio.algorithms.body import bodies
from mocap_studio.algorithms.contacts import contacts_of, mask
from mocap_studio.algorithms.contacts.detection import belt_velocity
from mocap_studio.algorithms.contacts.foot_lock import lock_feet
from mocap_studio.algorithms.contacts.skimming import with_skims
from mocap_studio.algorithms.contacts.steps import climb_in, stood_heights
from mocap_studio.algorithms.measure.point_clouds import alignment
from mocap_studio.algorithms.root_motion import trajectory
from mocap_studio.algorithms.root_motion.root_joints import carriers, yaw_turns
from mocap_studio.algorithms.root_motion.trajectory import GroundTransform, RootTrajectory
from mocap_studio.maths import quaternions
from mocap_studio.maths.spans import runs
from mocap_studio.model import restructure, tracks
from mocap_studio.model.channels import POSITIONS
from mocap_studio.model.contact import Contact
from mocap_studio.model.layer_evaluation import flatten
from mocap_studio.model.skeleton import SCALES
from mocap_studio.model.take import Take
from mocap_studio.model.time_map import check_length, retime

_DRIFT_CM, _DRIFT_YAW = 12.0, np.radians(15)
"""A body that gets no further in a lap only stands."""


@dataclass(frozen=True, eq=False)
class CycleMotion:
    in_place: Take
    course: RootTrajectory
    movers: list[int]

    @classmethod
    def cut(cls, take: Take, start: int, seam: int) -> CycleMotion:
        """Closed in position and velocity."""
        opening, closing = end_clouds(take, np.array([start]), np.array([seam]))
        here, there = (
            trajectory.on_ground(take.space, take.space.from_stage(end.centres)) for end in (opening, closing)
        )
        course = RootTrajectory.through(take.space, seam - start, here, there, float(alignment(closing, opening)[1][0]))
        if rise := climb_in(take, float(closing.centres[1, 0] - opening.centres[1, 0])):
            course = replace(course, rise=rise / take.space.cm_per_unit)
        elif course.centimetres < _DRIFT_CM and abs(course.yaw) < _DRIFT_YAW:
            course = course.halted()
        piece = flatten(retime(take, np.arange(start, seam + 1.0)))
        return cls._closed(piece, course, carriers(piece), velocity=True)

    @classmethod
    def _closed(cls, piece: Take, course: RootTrajectory, movers: list[int], velocity: bool) -> CycleMotion:
        """The piece ends with the frame that begins the next lap."""
        held = course.at(np.arange(piece.frames)).undone().of_take(piece, movers)
        turned, moved = {}, {}
        for index, joint in enumerate(held.skeleton.joints):
            if joint.rotates:
                turned[index] = loops.closed_rotations(tracks.rotations(held, index), held.fps, velocity)
            if joint.translates:
                moved[index] = loops.closed(tracks.translations(held, index), held.fps, velocity)
        held = tracks.with_tracks(held, turned, moved)
        scales = {c: loops.closed(v[None], held.fps, velocity)[0] for c, v in held.curves.items() if c.kind in SCALES}
        markers = {
            c: loops.closed(v[None], held.fps, velocity=False)[0]
            for c, v in held.curves.items()
            if c.kind in POSITIONS and np.isfinite(v[[0, -1]]).all()
        }
        return cls(retime(held.with_curves(scales | markers), np.arange(float(course.period))), course, movers)

    def following(self, course: RootTrajectory) -> CycleMotion:
        return replace(self, course=course)

    def played(self, frames: int) -> Take:
        """So many frames of lap after lap."""
        lap = self.in_place
        check_length(lap, frames)
        within = np.arange(frames) % lap.frames
        tiled = retime(replace(lap, keys={}, contacts=None), within.astype(float))
        resting = {point: rests[within] for point, rests in mask(lap, lap.contacts or ()).items()}
        contacts = sorted(Contact(name, *span, part) for (name, part), on in resting.items() for span in runs(on))
        tiled = replace(restructure.loop(lap, tiled), contacts=None if lap.contacts is None else tuple(contacts))
        return self.course.at(np.arange(frames)).of_take(tiled, self.movers)

    def belt(self) -> RootTrajectory | None:
        """For a walk on a treadmill, or one that was already put in place: the travel that its feet imply."""
        if self.course.centimetres or self.course.rise or not (found := bodies(self.in_place)):
            return None
        velocity = belt_velocity(self.in_place, found[0])
        return replace(self.course, stride=-velocity[:, None] * self.course.period) if velocity.any() else None

    def planted(self, skims: bool = False) -> CycleMotion:
        """The middle of three locked laps, so that a contact across the seam has one place.

        skims: a foot is also held while it skims the floor.
        """
        period = self.course.period
        three = self.played(3 * period)
        contacts = contacts_of(three)
        held = replace(lock_feet(three, with_skims(three, contacts) if skims else contacts).take, contacts=contacts)
        middle = retime(held, np.arange(period, 2 * period + 1.0), self.in_place.timebase)
        middle = self.course.at(np.array([-period])).of_take(middle, self.movers)
        return self._closed(restructure.loop(self.in_place, middle), self.course, self.movers, velocity=False)

    def centred(self) -> CycleMotion:
        """From the origin, facing the stage's +Z. Travel that is near an axis or a diagonal is laid along it."""
        space, course = self.in_place.space, self.course
        heading = trajectory.mean_heading(self.in_place)
        if course.centimetres > _DRIFT_CM:
            heading = trajectory.course_heading(heading, float(trajectory.bearings(space, course.stride)[0]))
        origin, middle = np.zeros((3, 1)), trajectory.hips_path(self.in_place).mean(axis=1, keepdims=True)
        if course.rise:
            middle = (
                middle + space.up_vector[:, None] * stood_heights(self.played(course.period))[0] / space.cm_per_unit
            )
        carry = GroundTransform.between(middle, origin, yaw_turns(space, -heading))
        stride = quaternions.rotate(carry.turn, course.stride)
        course = replace(course, start=carry.of_points(course.start), stride=stride)
        return CycleMotion(carry.of_take(self.in_place, self.movers), course, self.movers)


def with_next_frame(take: Take) -> Take:
    """Without layers, and one frame longer, as the motion would go on: a loop is closed against that frame."""
    longer = flatten(retime(take, np.minimum(np.arange(take.frames + 1.0), take.frames - 1)))
    turned, moved, ends = {}, {}, np.array([take.frames - 2, take.frames - 1])
    for joint in range(len(take.skeleton)):
        before, last = tracks.rotations(longer, joint, ends).T[..., None]
        turned[joint] = quaternions.multiply(last, quaternions.between(before, last))
        moved[joint] = tracks.translations(longer, joint, ends) @ [[-1], [2]]
    return tracks.with_tracks(longer, turned, moved, take.frames)

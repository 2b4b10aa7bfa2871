"""Joints as signals that mean the same wherever a take stands and whichever way it faces."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from mocap_studio.algorithms.root_motion.root_joints import hips_joints, with_world_pose, yaw_turns
from mocap_studio.maths import AXES, Array, quaternions
from mocap_studio.maths.signals import filters
from mocap_studio.model import tracks
from mocap_studio.model.pose import Pose, world_pose
from mocap_studio.model.skeleton import ROTATIONS, TRANSLATIONS, Channel
from mocap_studio.model.take import Take

_COURSE_SECONDS = 0.5
"""What the hips do more slowly than this is travel, which is never borrowed."""
_STILL = 1e-3


def moves(take: Take, joint: int, first: int = 0) -> bool:
    """Whether it turns, or for hips travels, from this frame on."""
    own = take.skeleton[joint]
    kinds = [kind for kind in own.channels if kind in ROTATIONS + TRANSLATIONS]
    return any(np.ptp(take.curves[Channel(own.name, kind)][first:]) > _STILL for kind in kinds)


def above_hips(take: Take) -> set[int]:
    return {joint for hips in hips_joints(take) for joint in take.skeleton.lineage(hips)[:-1]}


class Signals:
    """Of a take without layers, from frame `first` on. Hips are seen from their own smoothed course."""

    def __init__(self, take: Take, first: int = 0, like: Signals | None = None) -> None:
        """like: those of the take that this one is compared with."""
        self.take, self.first = take, first
        self.frames = take.frames - first
        self.level_axes: dict[int, Array] = {}
        self._hips: dict[int, tuple[Array, Array]] = {}
        self._courses: dict[int, tuple[Array, Array]] = {}
        for hips in hips_joints(take):
            pose = world_pose(take, slice(first, None), [hips])
            places, turns = pose.points[:, 0], pose.rotations[:, 0]
            self.level_axes[hips] = like.level_axes[hips] if like else self._level_axis(turns)
            x, _, z = take.space.to_stage(quaternions.rotate(turns, self.level_axes[hips]))
            sigma = _COURSE_SECONDS * take.fps
            heading = yaw_turns(take.space, filters.gaussian(np.unwrap(np.arctan2(x, z)), sigma))
            course, back = filters.gaussian(places, sigma), quaternions.inverse(heading)
            self._courses[hips] = heading, course
            sway = quaternions.rotate(back, places - course) * take.space.cm_per_unit
            self._hips[hips] = quaternions.multiply(back, turns), sway

    def _level_axis(self, turns: Array) -> Array:
        return min(AXES, key=lambda axis: np.abs(self.take.space.up_vector @ quaternions.rotate(turns, axis)).max())

    def turns(self, joint: int) -> Array:
        """(4, frames)."""
        if joint in self._hips:
            return self._hips[joint][0]
        return tracks.rotations(self.take, joint, slice(self.first, None))

    def sway(self, joint: int) -> Array:
        """(3, frames) centimetres about the course for hips; no rows for another joint."""
        return self._hips[joint][1] if joint in self._hips else np.empty((0, self.frames))

    def poses(self, centres: Mapping[int, Array]) -> Array:
        """(rows, frames): for each joint its rotation vector in degrees from this centre (4, 1), then its sway."""
        rows = []
        for joint, centre in centres.items():
            rows += [np.degrees(quaternions.log(quaternions.between(centre, self.turns(joint)))), self.sway(joint)]
        return np.vstack(rows)

    def changes(self, joints: Sequence[int]) -> Array:
        """As `poses`, but with the turns from frame to frame summed in the joint's own axes, which never wraps."""
        rows = []
        for joint in joints:
            turns = self.turns(joint)
            steps = np.degrees(quaternions.steps(turns))
            rows += [np.cumsum(np.pad(steps, ((0, 0), (1, 0))), axis=1), self.sway(joint)]
        return np.vstack(rows)

    def written(self, centres: Mapping[int, Array], rows: Array, start: int, sway_added: bool = False) -> Take:
        """The take with these rows, as `poses` gives them, from frame `start` of the signals."""
        take, frames, turned = self.take, slice(start, start + rows.shape[1]), {}
        for joint, centre in centres.items():
            turns, rows = quaternions.multiply(centre, quaternions.exp(np.radians(rows[:3]))), rows[3:]
            if joint not in self._hips:
                turned[joint] = turns
                continue
            sway, rows = rows[:3] + sway_added * self.sway(joint)[:, frames], rows[3:]
            heading, course = (values[:, frames] for values in self._courses[joint])
            places = course + quaternions.rotate(heading, sway) / take.space.cm_per_unit
            pose = Pose(places[:, None], quaternions.multiply(heading, turns)[:, None])
            take = with_world_pose(take, [joint], pose, start + self.first)
        return tracks.with_tracks(take, turned, start=start + self.first)


def mean_turn(turns: Array) -> Array:
    """(4, 1) of (4, frames)."""
    return np.linalg.eigh(turns @ turns.T)[1][:, -1:]

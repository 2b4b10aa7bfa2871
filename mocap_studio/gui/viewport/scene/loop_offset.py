"""While the preview of a loop plays, each lap starts where the last one ended."""

from __future__ import annotations

from functools import lru_cache

import numpy as np

from mocap_studio.algorithms.root_motion.root_joints import carriers
from mocap_studio.algorithms.root_motion.trajectory import RootTrajectory, hips_of
from mocap_studio.gui.core.session import Session
from mocap_studio.maths import Array
from mocap_studio.model.markers import marker_positions, with_markers
from mocap_studio.model.pose import spread_frames, world_pose
from mocap_studio.model.take import Take

_LEVEL_FRAMES = 25


def staged(session: Session) -> tuple[Take | None, Take | None]:
    """The take to draw, and its ghost, which stays behind after the first round."""
    if session.shown is None or session.trajectory is None or not session.walked:
        return session.shown, session.ghost
    return _further(session.shown, session.trajectory, session.walked), None


def anchor(session: Session) -> Array | None:
    """For a following camera: it keeps the loop's own pace, and so never jumps. None if no loop is shown."""
    take, trajectory = session.shown, session.trajectory
    if take is None or trajectory is None:
        return None
    place = trajectory.at(np.array([session.walked + session.playhead])).of_points(trajectory.start)
    return take.space.to_stage(place[:, 0] + take.space.up_vector * _level(take))


@lru_cache(maxsize=1)
def _further(take: Take, trajectory: RootTrajectory, frames: int) -> Take:
    carry, markers = trajectory.at(np.array([frames])), marker_positions(take)
    carried = carry.of_points(markers.reshape(3, -1)).reshape(markers.shape)
    return with_markers(carry.of_take(take, carriers(take)), take.markers, carried)


@lru_cache(maxsize=1)
def _level(take: Take) -> float:
    hips = world_pose(take, spread_frames(take, _LEVEL_FRAMES), [hips_of(take)])
    return float(np.median(hips.points[take.space.up_index, 0]))

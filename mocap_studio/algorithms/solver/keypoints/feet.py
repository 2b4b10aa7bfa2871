"""Feet from keypoints: where the sole is, and what is flat. Trackers do not agree on where a heel or a toe is."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from mocap_studio.algorithms.solver.calibrating import Calibration
from mocap_studio.algorithms.solver.keypoints.problem import Tracked, sideless_role
from mocap_studio.algorithms.solver.motion import SolvedMotion
from mocap_studio.algorithms.solver.soles import FEET, TOES
from mocap_studio.algorithms.solver.template_skeleton import in_world
from mocap_studio.maths import Array, quaternions, vectors

FRONT = ("ball", "toe", "big-toe", "small-toe")
_BALL_ABOVE_FLOOR_CM, _TOE_ABOVE_FLOOR_CM = 2.0, 0.5
_STILL_CM_A_SECOND, _LOW_CM, _LEAST_SECONDS = 20.0, 3.0, 0.2
_LARGEST_TILT = np.radians(30)
_UP = np.array([0.0, 1, 0])


def with_soles(tracked: Tracked, build: Calibration) -> Calibration:
    """With the soles as far below the ankles as the points of the toes are."""
    kinds = {tracked.figure.markers[row]: sideless_role(role) for row, role in zip(tracked.rows, tracked.roles)}
    if not (front := [build.markers[marker] for marker, kind in kinds.items() if kind in FRONT]):
        return build
    bones, (_, height, ahead), on_ball = build.bones.copy(), np.mean(front, axis=0), "ball" in kinds.values()
    above = _BALL_ABOVE_FLOOR_CM if on_ball else _TOE_ABOVE_FLOOR_CM
    bones[1, TOES] = height - above * tracked.figure.size - build.tips[1, TOES]
    if on_ball:
        bones[2, TOES] = ahead
    return replace(build, bones=bones)


def with_level_feet(tracked: Tracked, build: Calibration, motion: SolvedMotion) -> tuple[Calibration, SolvedMotion]:
    """Each foot is turned within its points, so that it is flat where it stands still."""
    (places, turns), fps = in_world(build.bones, motion.hips, motion.rotations), tracked.figure.fps
    rotations, markers = motion.rotations.copy(), dict(build.markers)
    for foot, toe in zip(FEET, TOES):
        planted = _planted(places[:, [foot, toe]], fps)
        if not tracked.driven[foot] or planted.sum() < _LEAST_SECONDS * fps:
            continue
        ups = quaternions.rotate(quaternions.inverse(turns[:, foot, planted]), _UP[:, None])
        if (up := vectors.unit(np.median(ups, axis=1)))[1] > np.cos(_LARGEST_TILT):
            turn = quaternions.shortest_arc(_UP, up)
            rotations[:, foot] = quaternions.multiply(rotations[:, foot], turn[:, None])
            for marker in np.array(tracked.figure.markers)[tracked.rows][tracked.carriers == foot].tolist():
                markers[marker] = quaternions.rotate(quaternions.inverse(turn), markers[marker])
    return replace(build, markers=markers), replace(motion, rotations=rotations)


def _planted(joints: Array, fps: float) -> Array:
    """A mask of the frames where ankle and ball (3, 2, frames) are still, and the ankle is about as low as it gets."""
    speeds = vectors.length(np.diff(joints, append=joints[..., -1:])).max(axis=0) * fps
    return np.asarray((speeds < _STILL_CM_A_SECOND) & (joints[1, 0] < np.percentile(joints[1, 0], 15) + _LOW_CM))

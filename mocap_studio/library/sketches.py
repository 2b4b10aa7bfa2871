"""A light stick-figure animation of a take, for previews."""

from __future__ import annotations

from dataclasses import dataclass
from math import ceil
from typing import Any

import numpy as np

from mocap_studio.algorithms.body import bodies
from mocap_studio.algorithms.markers.links import marker_links
from mocap_studio.maths import Array
from mocap_studio.model.markers import marker_positions
from mocap_studio.model.names import marker_sides, side_of
from mocap_studio.model.pose import world_pose
from mocap_studio.model.take import Take
from mocap_studio.review.pictures import helper_joints

_MOST_POINTS = 400


@dataclass(frozen=True, eq=False)
class Sketch:
    points: Array
    """(3, points, frames), float32, on the stage: centimetres, Y up. NaN where a marker is unseen."""
    bones: tuple[tuple[int, int], ...]
    """Pairs of points. A point in none is a dot."""
    sides: tuple[str, ...]
    """For each point: "left", "right" or "". A bone has the side of its second point."""
    fps: float
    frames: Array
    """The take's frame for each of the sketch's."""

    def as_json(self) -> dict[str, Any]:
        """`points` is by frame, then by point: [x, y, z], or null where unseen."""
        poses = self.points.T.astype(float).round(1).tolist()
        return {
            "fps": self.fps,
            "frames": self.frames.tolist(),
            "bones": [list(bone) for bone in self.bones],
            "sides": list(self.sides),
            "points": [[None if point[0] != point[0] else point for point in pose] for pose in poses],
        }


def sketch(take: Take, rate: float = 15.0, most_frames: int = 1800, span: tuple[int, int] | None = None) -> Sketch:
    """Of the skeleton without its fingers, or else of the markers. A long take gets a lower rate."""
    start, end = (min(max(frame, 0), take.frames - 1) for frame in span or (0, take.frames))
    step = max(1, round(take.fps / rate), ceil((end - start + 1) / most_frames))
    frames = np.arange(start, max(start, end) + 1, step)
    jointed = len(take.skeleton) > len(take.skeleton.roots)
    points, bones, sides = (_markers if take.markers and not jointed else _skeleton)(take, frames)
    bones = [bone for bone in bones if max(bone) < _MOST_POINTS]
    staged = take.space.to_stage(points[:, :_MOST_POINTS]).astype(np.float32)
    return Sketch(staged, tuple(bones), tuple(side or "" for side in sides[:_MOST_POINTS]), take.fps / step, frames)


def _skeleton(take: Take, frames: Array) -> tuple[Array, list[tuple[int, int]], list[Any]]:
    skeleton = take.skeleton
    sides = [side_of(name) for name in skeleton.names]
    left_out = {joint for root in skeleton.roots for joint in skeleton.trunk(root)[:-1]} | helper_joints(take)
    for body in bodies(take):
        left_out -= {body.hips}
        for joint, limb in body.members.items():
            sides[joint] = limb.side
        left_out.update(joint for arm in body.arms if len(arm.digits) > 3 for joint in arm.digits)
    owners, parents = skeleton.point_joints, (*skeleton.parents, *skeleton.point_joints[len(skeleton) :])
    rows = {point: row for row, point in enumerate(p for p, owner in enumerate(owners) if owner not in left_out)}
    bones = [(rows[parents[point]], row) for point, row in rows.items() if parents[point] in rows]
    return world_pose(take, frames).points[:, list(rows)], bones, [sides[owners[point]] for point in rows]


def _markers(take: Take, frames: Array) -> tuple[Array, list[tuple[int, int]], list[Any]]:
    bones = [(a, b) for a, b in marker_links(take).ends.T.tolist()]
    return marker_positions(take, frames), bones, marker_sides(take.markers)

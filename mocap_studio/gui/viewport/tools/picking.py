"""Which joints and markers lie under the pointer, or in a box."""

import numpy as np

from mocap_studio.gui.viewport.camera.camera import Camera
from mocap_studio.gui.viewport.scene.cloud import Markers
from mocap_studio.gui.viewport.scene.figure import Figure
from mocap_studio.maths import Array, vectors

SLACK_PIXELS = 6.0
_BALL_PIXELS = 4.0
"""A ball counts as at least this large, so that a finger's joints can be hit from afar."""


def joint_at(figure: Figure, camera: Camera, x: float, y: float) -> int | None:
    """A joint is hit by its ball, its bones or its head. A direct hit goes to the nearest, a miss to the closest."""
    anatomy, pointer = figure.anatomy, np.array([[x], [y]])
    seen = camera.project(figure.points)
    joints = seen[:, : len(anatomy.skeleton)]
    from_centres = vectors.length(joints[:2] - pointer)
    ball_gaps = from_centres - np.maximum(anatomy.joint_radii * joints[2], _BALL_PIXELS)
    if (ball_gaps <= 0).any():
        # Of joints in one place the first is the parent, and the others have bones to be picked by.
        return int(np.where(ball_gaps <= 0, from_centres.round(3), np.inf).argmin())

    starts, along = seen[:, anatomy.starts], seen[:2, anatomy.ends] - seen[:2, anatomy.starts]
    shares = np.clip(vectors.dot(pointer - starts[:2], along) / np.maximum(vectors.dot(along, along), 1e-9), 0, 1)
    widths = anatomy.bone_radii * starts[2] * (1 - 0.6 * shares)
    bone_gaps = vectors.length(starts[:2] + along * shares - pointer) - widths
    on_bones = figure.points[:, anatomy.starts] * (1 - shares) + figure.points[:, anatomy.ends] * shares

    heads = figure.heads()
    skulls = camera.project(heads[:, :, 3].T)
    head_gaps = vectors.length(skulls[:2] - pointer) - vectors.length(heads[:, :, 2].T) * skulls[2]

    owners = np.array([*range(len(ball_gaps)), *anatomy.starts, *(head.joint for head in anatomy.heads)])
    gaps = np.nan_to_num(np.concatenate([ball_gaps, bone_gaps, head_gaps]), nan=np.inf)
    if gaps.min() > 0:
        return int(owners[gaps.argmin()]) if gaps.min() <= SLACK_PIXELS else None
    nearness = camera.nearness(np.hstack([figure.joints, on_bones, heads[:, :, 3].T]))
    return int(owners[np.where(gaps <= 0, nearness, -np.inf).argmax()])


def marker_at(markers: Markers, camera: Camera, x: float, y: float, slack: float) -> int | None:
    seen = camera.project(markers.points)
    gaps = np.hypot(seen[0] - x, seen[1] - y) - np.maximum(markers.radius * seen[2], _BALL_PIXELS)
    gaps = np.nan_to_num(gaps, nan=np.inf)
    return int(gaps.argmin()) if gaps.min() <= slack else None


def points_in(points: Array, camera: Camera, left: float, top: float, right: float, bottom: float) -> Array:
    x, y, _ = camera.project(points)
    return np.flatnonzero((x >= left) & (x <= right) & (y >= top) & (y <= bottom))

"""Stick figures for a report, as SVG path data in a square of 100."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mocap_studio.algorithms.body import bodies
from mocap_studio.maths import Array
from mocap_studio.model.markers import marker_positions
from mocap_studio.model.pose import pose_at, spread_frames
from mocap_studio.model.take import Take

_YAW = np.radians(35)
_VIEW = np.array([[np.cos(_YAW), 0, -np.sin(_YAW)], [0, -1, 0]])
_FILLED, _CANDIDATES, _WELL_SEEN = 88, 200, 0.7


@dataclass(frozen=True)
class Picture:
    caption: str
    figure: str
    spot: tuple[float, float] | None = None
    """Where the joint or marker in question is."""
    ghost: str = ""


def pictures(take: Take, shots: Sequence[tuple[int, str, str]], ghost: Take | None = None) -> tuple[Picture, ...]:
    """All to one scale. shots: a frame, a caption, and a joint or marker to point at. ghost: drawn behind."""
    drawn = [(one, helper_joints(one)) for one in filter(None, (take, ghost))]
    figures = [[_flat(one, frame, hidden) for one, hidden in drawn] for frame, _, _ in shots]
    seen = [points[:, np.isfinite(points[0])] for points in map(np.hstack, figures)]
    scale = _FILLED / max([1e-6, *(np.ptp(points, axis=1).max() for points in seen if points.size)])
    rows = {name: row for row, name in enumerate(take.markers, len(take.skeleton.point_joints))} | take.skeleton.indices
    made = []
    for (_, caption, target), flats, points in zip(shots, figures, seen):
        if points.size:
            middle = (points.min(axis=1) + points.max(axis=1))[:, None] / 2
            own, *others = (((flat - middle) * scale + 50).round(1) for flat in flats)
            x, y = own[:, rows[target]].tolist() if target in rows else (np.nan, np.nan)
            behind = _path(ghost, others[0]) if ghost else ""
            made.append(Picture(caption, _path(take, own), None if np.isnan(x) else (x, y), behind))
    return tuple(made)


def telling_frames(take: Take, count: int) -> list[int]:
    """Spread over the take; without a skeleton, over where most of its markers are seen."""
    if len(take.skeleton) or not take.markers:
        return spread_frames(take, count).tolist()
    frames = spread_frames(take, _CANDIDATES)
    seen = np.isfinite(marker_positions(take, frames)[0]).sum(axis=0)
    frames = frames[seen >= _WELL_SEEN * seen.max()]
    return np.unique(frames[np.linspace(0, len(frames) - 1, count).round().astype(int)]).tolist()


def helper_joints(take: Take) -> set[int]:
    """Those above a body's hips, such as a root on the floor, and the IK goals that branch off at the same place."""
    skeleton, hips = take.skeleton, [body.hips for body in bodies(take)]
    helpers = {joint for one in hips for joint in skeleton.lineage(one)[:-1]}.difference(hips)
    places = pose_at(take, 0).positions[..., 0]
    for joint, parent in enumerate(skeleton.parents):
        if parent in helpers and joint not in hips and np.allclose(places[:, joint], places[:, parent]):
            helpers.update(() if set(hips) & set(skeleton.branch(joint)) else skeleton.branch(joint))
    return helpers


def _flat(take: Take, frame: int, hidden: set[int]) -> Array:
    points = np.hstack([pose_at(take, frame).points[..., 0], marker_positions(take, np.array([frame]))[..., 0]])
    points[:, [row for row, joint in enumerate(take.skeleton.point_joints) if joint in hidden]] = np.nan
    return _VIEW @ take.space.to_stage(points)


def _path(take: Take, points: Array) -> str:
    """A line from each point to its parent's. What has no parent, such as a marker, is a dot."""
    skeleton = take.skeleton
    parents = (*skeleton.parents, *skeleton.point_joints[len(skeleton) :], *[-1] * len(take.markers))
    bones = (points[:, [row if parent < 0 else parent, row]].T.ravel() for row, parent in enumerate(parents))
    return "".join("M{:g} {:g}L{:g} {:g}".format(*bone) for bone in bones if np.isfinite(bone).all())

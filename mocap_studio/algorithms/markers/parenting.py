"""Markers as children of the bones that they sit on, so that they follow an edit that moves, loops or blends the body.

Between `parent_markers` and `unparent_markers`, a take's markers are in their parents' axes and not in the world.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping

import numpy as np

from mocap_studio.algorithms.markers.residuals import ATTACHED_CM, marker_offsets
from mocap_studio.algorithms.root_motion.root_joints import hips_joints
from mocap_studio.maths import Array, quaternions
from mocap_studio.model.caching import per_take
from mocap_studio.model.markers import marker_positions, with_markers
from mocap_studio.model.pose import world_pose
from mocap_studio.model.take import Take

Parents = Mapping[str, str]
"""A joint for each marker; "" for the world."""
"""A sequence is rendered again on every drag."""


def find_parents(*takes: Take) -> Parents:
    """For takes of the same joints. Of those that have a marker, the first decides."""
    return {marker: joint for take in reversed(takes) for marker, joint in _find_parents(take).items()}


@per_take
def _find_parents(take: Take) -> Parents:
    """A marker on no bone travels with the first actor's hips, unless it stands still as part of the set."""
    if not (take.markers and len(take.skeleton)):
        return {}
    names, parents = take.skeleton.names, {}
    hips = names[hips_joints(take)[0]]
    for marker, joint in zip(take.markers, marker_offsets(take).joints):
        if marker in take.stabilized_markers:
            parents[marker] = ""
        elif joint >= 0:
            parents[marker] = names[joint]
        elif np.isfinite(path := marker_positions(take, names=[marker])[:, 0]).any():
            reach = (np.nanmax(path, axis=1) - np.nanmin(path, axis=1)).max() * take.space.cm_per_unit
            parents[marker] = hips if reach > ATTACHED_CM else ""
    return parents


def parent_poses(take: Take, parents: Parents, markers: list[str]) -> tuple[Array, Array]:
    """Positions (3, markers, frames) and rotations (4, markers, frames) of the markers' parents."""
    joints, rows = np.unique([take.skeleton.index(parents[marker]) for marker in markers], return_inverse=True)
    pose = world_pose(take, joints=joints.tolist())
    return pose.positions[:, rows], pose.rotations[:, rows]


def children(take: Take, parents: Parents) -> list[str]:
    return [marker for marker in take.markers if parents.get(marker)]


def _convert(take: Take, parents: Parents, convert: Callable[[Array, Array, Array], Array]) -> Take:
    if not (names := children(take, parents)):
        return take
    return with_markers(take, names, convert(marker_positions(take, names=names), *parent_poses(take, parents, names)))


def _to_local(points: Array, places: Array, turns: Array) -> Array:
    return quaternions.rotate(quaternions.inverse(turns), points - places)


def _to_world(points: Array, places: Array, turns: Array) -> Array:
    return places + quaternions.rotate(turns, points)


def parent_markers(take: Take, parents: Parents) -> Take:
    return _convert(take, parents, _to_local)


def unparent_markers(take: Take, parents: Parents) -> Take:
    return _convert(take, parents, _to_world)


def carry_markers(before: Take, after: Take, parents: Parents) -> Take:
    """For an edit of the joints alone, frame for frame. A marker stays exact wherever its parent has not moved."""
    if not (names := children(after, parents)):
        return after
    points, old, new = (
        marker_positions(before, names=names),
        *(parent_poses(t, parents, names) for t in (before, after)),
    )
    local = _to_local(points, *old)
    return with_markers(after, names, points + (_to_world(local, *new) - _to_world(local, *old)))

"""A take's markers as arrays, and the way back."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np

from mocap_studio.maths import Array
from mocap_studio.model.pose import frame_numbers, world_pose
from mocap_studio.model.recordings import POSITIONS, SEEN
from mocap_studio.model.skeleton import Channel
from mocap_studio.model.take import Take
from mocap_studio.model.tracks import ALL, Frames


def marker_positions(take: Take, frames: Frames = ALL, names: Sequence[str] | None = None) -> Array:
    """(3, markers, frames) in the take's units, NaN where unseen; by default of `take.markers`."""
    names = take.markers if names is None else names
    positions = np.empty((3, len(names), len(frame_numbers(take, frames))))
    for row, name in enumerate(names):
        for axis, kind in enumerate(POSITIONS):
            positions[axis, row] = take.curves[Channel(name, kind)][frames]
    return positions


def marker_curves(names: Iterable[str], positions: Array) -> dict[Channel, Array]:
    """Curves for positions (3, markers, frames). A marker that lacks one coordinate on a frame is unseen there."""
    table = np.array(positions, float, order="C")
    table[:, ~np.isfinite(table).all(axis=0)] = np.nan
    return {Channel(name, kind): table[a, row] for row, name in enumerate(names) for a, kind in enumerate(POSITIONS)}


def joint_seen(take: Take, name: str, frames: Frames = ALL) -> Array:
    """A mask of the frames on which a joint or rigid body was measured."""
    seen = take.curves.get(Channel(name, SEEN))
    return np.ones(len(frame_numbers(take, frames)), bool) if seen is None else seen[frames] > 0.5


def points_for_export(take: Take) -> tuple[tuple[str, ...], Array]:
    """Names and positions (3, points, frames) for a marker format: the markers, or with none the joints."""
    if take.markers or not len(take.skeleton):
        return take.markers, marker_positions(take)
    seen = np.array([joint_seen(take, name) for name in take.skeleton.names])
    return take.skeleton.names, np.where(seen, world_pose(take).positions, np.nan)

"""A take's markers on the stage, and the balls that draw them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from mocap_studio.algorithms.markers.links import Links
from mocap_studio.maths import Array, vectors
from mocap_studio.model.channels import FILLED, POSITIONS
from mocap_studio.model.markers import joint_seen
from mocap_studio.model.names import marker_sides
from mocap_studio.model.pose import spread_frames, world_pose
from mocap_studio.model.skeleton import Channel
from mocap_studio.model.take import Take

_SIZE_FRAMES, _MOST_SAMPLED = 9, 64
_USUAL_SIZE, _LEAST_SIZE = 170.0, 15.0
_RADIUS_PER_SIZE, _LARGEST_RADIUS = 0.009, 1.6
_STRAY = 4.0
"""Times the usual distance from the middle: a point beyond that is no part of what the camera should show."""
_FEW = 8


@dataclass(frozen=True, eq=False)
class Roster:
    """What the names of a set of markers say."""

    names: tuple[str, ...]
    indices: dict[str, int]
    sides: Array
    """0 in the centre, 1 on the left and 2 on the right."""
    subjects: Array
    """Each marker's number of its prefix, as in `Anna:LASI`."""


@lru_cache(maxsize=4)
def _roster(names: tuple[str, ...]) -> Roster:
    numbers: dict[str, int] = {}
    subjects = [numbers.setdefault(name.rpartition(":")[0], len(numbers)) for name in names]
    sides = [(None, "left", "right").index(side) for side in marker_sides(names)]
    return Roster(names, {name: n for n, name in enumerate(names)}, np.array(sides, int), np.array(subjects, int))


class Cloud:
    """Positions are in centimetres, and NaN where a marker is unseen."""

    def __init__(self, take: Take) -> None:
        self.take, self.roster = take, _roster(take.markers)
        self._curves = [[take.curves[Channel(name, kind)] for name in take.markers] for kind in POSITIONS]
        masks = enumerate(take.curves.get(Channel(name, FILLED)) for name in take.markers)
        self._masks = {marker: mask for marker, mask in masks if mask is not None}
        count = len(take.markers)
        self._sampled = range(0, count, count // _MOST_SAMPLED + 1)

    def at(self, frame: int) -> Array:
        """(3, markers)."""
        return self.take.space.to_stage(np.array([[curve.item(frame) for curve in axis] for axis in self._curves]))

    def filled_at(self, frame: int) -> list[int]:
        return [marker for marker, mask in self._masks.items() if mask.item(frame) > 0.5]

    def filled(self, marker: int, frames: Array) -> Array | None:
        return self._masks[marker][frames] > 0.5 if marker in self._masks else None

    def paths(self, markers: Sequence[int], frames: Array) -> Array:
        """(3, markers, frames)."""
        rows = np.array([[axis[marker][frames] for marker in markers] for axis in self._curves])
        return self.take.space.to_stage(rows.reshape(3, len(markers), len(frames)))

    def spots(self, frames: Array) -> Array:
        """(3, n, frames): a sample of the markers, and the joints, for a camera that has no body to go by."""
        take, markers = self.take, self.paths(self._sampled, frames)
        if not len(take.skeleton):
            return markers
        seen = np.array([joint_seen(take, name, frames) for name in take.skeleton.names])
        return np.hstack([markers, np.where(seen, take.space.to_stage(world_pose(take, frames).positions), np.nan)])

    def size(self) -> float:
        """How far the spots usually spread, which stands in for a body's height."""
        shapes = [gathered(spots) for spots in np.moveaxis(self.spots(spread_frames(self.take, _SIZE_FRAMES)), 2, 0)]
        sizes = [np.ptp(shape, axis=1).max() for shape in shapes if shape.shape[1] > 1]
        return max(float(np.median(sizes)), _LEAST_SIZE) if sizes else _USUAL_SIZE

    def nearest_seen(self, frame: int) -> int | None:
        """This frame, or failing that one on which something is seen."""
        frames = np.r_[frame, spread_frames(self.take, 200)]
        counts = np.isfinite(self.spots(frames)[0]).sum(axis=0)
        frames = frames[counts > counts.max() / 2]
        return int(frames[np.abs(frames - frame).argmin()]) if len(frames) else None


cloud_of = lru_cache(maxsize=2)(Cloud)


def has_body(take: Take) -> bool:
    """Whether it has bones, and not just rigid bodies, markers or channels."""
    return len(take.skeleton.point_joints) > len(take.skeleton.roots)


def ball_radius(size: float) -> float:
    return min(size * _RADIUS_PER_SIZE, _LARGEST_RADIUS)


def gathered(points: Array) -> Array:
    """Of points (3, n), those that are seen and do not lie far from the rest."""
    points = points[:, np.isfinite(points[0])]
    if points.shape[1] < _FEW:
        return points
    distances = vectors.length(points - np.median(points, axis=1, keepdims=True))
    return points[:, distances <= _STRAY * np.median(distances)] if np.median(distances) else points


@dataclass(frozen=True, eq=False)
class Markers:
    """On one frame."""

    roster: Roster
    points: Array
    """(3, markers)."""
    radius: float
    selected: Sequence[int] = ()
    hovered: int | None = None
    filled: list[int] = field(default_factory=list)
    links: Links | None = None
    expected: Array | None = None
    """(3, markers): where the skeleton puts them."""
    before: Array | None = None
    """(3, markers): where the ghost has them."""

    def balls(self, colours: Array, swell: Array | float = 1.0) -> Array:
        """Rows of `Solids.balls`, from colours (markers, 4) or one colour."""
        rows = np.empty((self.points.shape[1], 8))
        rows[:, :3], rows[:, 3], rows[:, 4:] = self.points.T, self.radius * swell, colours
        return rows[np.isfinite(rows[:, 0])]

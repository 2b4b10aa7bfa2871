"""A performer's bones, and where each marker sits on them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from mocap_studio.algorithms.solver.linkage.bundle_adjustment import Shapes, adjust_bundle
from mocap_studio.algorithms.solver.linkage.pose_solver import Problem, search_poses
from mocap_studio.algorithms.solver.proportions import CLUSTER_CM, likely_builds, marker_ways
from mocap_studio.algorithms.solver.soles import level_soles
from mocap_studio.algorithms.solver.subject import Performer
from mocap_studio.algorithms.solver.template_skeleton import LIMBS, NAMES, OFFSETS, TIPS, starts_of
from mocap_studio.maths import Array
from mocap_studio.progress import Progress

_UNFITTED_CM = 2.0
_CANDIDATES = 1500


@dataclass(frozen=True, eq=False)
class Calibration:
    bones: Array
    """(3, joints): each joint's offset from its parent."""
    tips: Array
    """(3, joints)"""
    markers: Mapping[str, Array]
    """Each marker's offset from its joint."""
    noise: float = 0.0
    """How closely markers follow it: centimetres on each axis."""
    ranges: Mapping[str, float] = field(default_factory=dict)
    """For each joint that moves markers: the radians through which it was seen to turn."""

    def shape_for(self, performer: Performer) -> Array:
        nominal = performer.nominal.T * performer.size
        return np.column_stack([self.bones, *(self.markers.get(n, at) for n, at in zip(performer.markers, nominal))])


def calibrate(performer: Performer, frames: int, progress: Progress, known: Calibration | None = None) -> Calibration:
    """From about this many frames. What is `known` stays: the bones, and the markers that it has."""
    problem = performer.problem.on(varied_frames(performer.problem, frames))
    loose = np.array([not known or name not in known.markers for name in performer.markers])
    if known:
        shapes = Shapes(known.shape_for(performer), marker_ways(performer, _UNFITTED_CM, loose))
    else:
        shapes = likely_builds(performer)
    doubt = np.where(loose & ~performer.on_landmark, CLUSTER_CM, _UNFITTED_CM)[:, None]
    rough = replace(problem, shape=shapes.usual, weights=problem.weights / doubt**2, stray=8.0)
    shape, poses, noise = adjust_bundle(problem, shapes, search_poses(rough, starts_of(problem.tree), LIMBS), progress)
    tips = known.tips if known else TIPS * np.abs(shape[:, : len(NAMES)]).sum() / np.abs(OFFSETS).sum()
    if not known:
        shape, tips = level_soles(performer, shape, tips)
    elif not known.markers:
        shape = level_soles(performer, shape, tips, floor=False)[0]
    bones, offsets = np.split(shape, [len(NAMES)], axis=1)
    turned, owners = np.ptp(poses[3:], axis=1), problem.tree.owners[3:]
    ranges = {NAMES[joint]: float(turned[owners == joint].max()) for joint in np.unique(owners)}
    return Calibration(bones, tips, dict(zip(performer.markers, offsets.T)), noise, ranges)


def varied_frames(problem: Problem, count: int) -> Array:
    """Well seen frames: half evenly spread, half as unlike the others as can be, and a few for any marker left out."""
    seen = problem.weights > 0
    shown = seen.sum(axis=0)
    good = np.flatnonzero(shown >= 0.8 * np.percentile(shown[shown > 0], 75))
    good = _spread(good, _CANDIDATES)
    points, usable = problem.points[..., good], seen[:, good]
    chosen, nearest = list(_spread(np.arange(len(good)), count // 2)), np.full(len(good), np.inf)
    for index in range(min(count, len(good))):
        if index == len(chosen):
            chosen.append(nearest.argmax())
        apart = ((points - points[..., [chosen[index]]]) ** 2).sum(axis=0) * usable * usable[:, [chosen[index]]]
        nearest = np.minimum(nearest, np.sqrt(apart).sum(axis=0))
    frames = good[chosen]
    for row in seen:
        if row[frames].sum() < 3:
            frames = np.append(frames, _spread(np.flatnonzero(row), 3))
    return np.unique(frames)


def _spread(items: Array, count: int) -> Array:
    return items[np.linspace(0, len(items) - 1, min(count, len(items))).round().astype(int)]

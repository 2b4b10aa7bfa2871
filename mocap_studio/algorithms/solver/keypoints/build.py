"""A performer's bones, from keypoints. Both sides are pooled, so the build is symmetric."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from mocap_studio.algorithms.solver.calibrating import Calibration, varied_frames
from mocap_studio.algorithms.solver.keypoints.feet import FRONT
from mocap_studio.algorithms.solver.keypoints.problem import Tracked, sideless_role
from mocap_studio.algorithms.solver.linkage.bundle_adjustment import Shapes, adjust_bundle
from mocap_studio.algorithms.solver.linkage.pose_solver import search_poses
from mocap_studio.algorithms.solver.template_skeleton import LIMBS, NAMES, OFFSETS, TIPS, sideless, starts_of
from mocap_studio.maths import Array
from mocap_studio.progress import Progress

_FRAMES = 60
_SHARES = {
    ("Spine", "Spine1", "Spine2", "Neck", "Shoulder"): (0, 0.2, 0),
    ("Shoulder", "Arm"): (0.25, 0, 0),
    ("Head",): (0, 0.2, 0),
    ("UpLeg",): (0.4, 0, 0),
    ("ForeArm",): (0.3, 0, 0),
    ("Hand",): (0.3, 0, 0),
    ("Leg",): (0, 0.3, 0),
    ("Foot",): (0, 0.3, 0),
}
"""The joints whose offsets grow together, with the deviation along each axis. Trackers differ more than bodies do."""
_SOLE = ("heel", *FRONT)
_SOLE_DEPTH = 0.35
"""The deviation of how far all of those are below the ankle, as a share."""
_OWN_SHARE = 0.3
"""Of a site's spread: how far one side's differs from the other's."""


def measure_build(tracked: Tracked, known: Calibration | None, progress: Progress) -> Calibration:
    """Bones that are `known` stay, and only the places of the points on them are found."""
    problem, usual = tracked.problem.on(varied_frames(tracked.problem, _FRAMES)), tracked.usual_shape.copy()
    if known:
        usual[:, : len(NAMES)] = known.bones
    ways = [np.zeros(usual.shape), *(() if known else _bone_ways(usual)), *_site_ways(tracked, usual)]
    rough = replace(problem, shape=usual, weights=problem.weights / 4, stray=8.0)
    poses = search_poses(rough, starts_of(problem.tree), LIMBS)
    shape, _, noise = adjust_bundle(problem, Shapes(usual, np.stack(ways, axis=-1)), poses, progress)
    bones, offsets = np.split(shape, [len(NAMES)], axis=1)
    tips = known.tips if known else TIPS * tracked.figure.size
    return Calibration(bones, tips, dict(zip((tracked.figure.markers[r] for r in tracked.rows), offsets.T)), noise)


def _bone_ways(usual: Array) -> Iterator[Array]:
    for joints, shares in _SHARES.items():
        way = np.zeros(usual.shape)
        rows = [row for row, name in enumerate(NAMES) if sideless(name) in joints]
        way[:, rows] = usual[:, rows] * np.array(shares)[:, None]
        yield way


def _site_ways(tracked: Tracked, usual: Array) -> Iterator[Array]:
    kinds = np.array([""] * len(NAMES) + [sideless_role(role) for role in tracked.roles])
    mirror = np.array([1] * len(NAMES) + [-1 if role.startswith("right-") else 1 for role in tracked.roles])
    spreads = np.column_stack([np.zeros(OFFSETS.shape), *(site.spread for site in tracked.sites)]) * tracked.figure.size
    spreads[0] *= mirror
    groups = [kinds == kind for kind in dict.fromkeys(kinds)] + list(_OWN_SHARE * np.eye(len(kinds)))
    for axis in np.eye(3)[..., None]:
        yield from (way for group in groups if (way := spreads * axis * group).any())
    yield usual * np.isin(kinds, _SOLE) * np.array([[0], [_SOLE_DEPTH], [0]])

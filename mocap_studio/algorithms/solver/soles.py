"""What the floor tells about a foot, and its few markers do not."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from mocap_studio.algorithms.solver.attachment import usual_carriers
from mocap_studio.algorithms.solver.linkage.pose_solver import search_poses
from mocap_studio.algorithms.solver.subject import Performer
from mocap_studio.algorithms.solver.template_skeleton import LIMBS, NAMES, in_world, starts_of
from mocap_studio.maths import Array, gaps, quaternions, vectors
from mocap_studio.maths.signals import filters
from mocap_studio.maths.spans import ease

FEET = [NAMES.index(side + "Foot") for side in ("Left", "Right")]
TOES = [NAMES.index(side + "ToeBase") for side in ("Left", "Right")]
_UP = np.array([0.0, 1.0, 0.0])
_STILL_CM_A_SECOND = 15.0
_STILL_SECONDS = 0.03
_LOW_CM = 2.0
_FRAMES = 12
_LARGEST_TILT = np.radians(20)
_ANKLE_CM = (4.0, 13.0)
"""Outside these heights, the feet stand on something else than the floor at zero."""
_BALL_CM = (-3.0, 6.0)
"""Likewise, for the lowest that the ball of a foot gets."""
_TOE_BEND = np.radians(60)
_TOE_SECONDS = 0.02


def level_soles(performer: Performer, shape: Array, tips: Array, floor: bool = True) -> tuple[Array, Array]:
    """The shape and the tips. Markers turn about their ankle or ball, so they fit as well as before.

    floor: the toes' bones change too, so that their ends touch the floor.
    """
    shape, tips, heights = shape.copy(), tips.copy(), []
    problem, (turns, places) = replace(performer.problem, shape=shape.copy()), performer.heading
    offsets, toes_before = shape[:, len(NAMES) :], shape[:, TOES]
    for foot, toe in zip(FEET, TOES):
        frames = _planted(performer, problem.tree.moves[foot])
        if not len(frames):
            continue
        standing = replace(problem.on(frames), weights=problem.weights[:, frames] * 4)
        placed = problem.tree.placed(problem.shape, search_poses(standing, starts_of(problem.tree), LIMBS))
        up = quaternions.rotate(quaternions.inverse(turns[:, frames]), _UP[:, None])
        own_up, toes_up = (
            vectors.unit(np.median(np.einsum("abf,af->bf", placed.turns[:, :, joint], up), axis=1))
            for joint in (foot, toe)
        )
        if own_up[1] > np.cos(_LARGEST_TILT):
            turn, ball = quaternions.shortest_arc(own_up, _UP)[:, None], shape[:, [toe]]
            on_foot, on_toes = performer.carriers == foot, performer.carriers == toe
            offsets[:, on_foot] = quaternions.rotate(turn, offsets[:, on_foot])
            flat = quaternions.rotate(quaternions.shortest_arc(toes_up, _UP)[:, None], offsets[:, on_toes])
            offsets[:, on_toes] = flat + quaternions.rotate(turn, ball) - ball
            heights.append(np.median(places[1, frames] + vectors.dot(placed.joints[:, foot], up)))
    if floor and heights and _ANKLE_CM[0] < (height := np.mean(heights)) / performer.size < _ANKLE_CM[1]:
        factor = -height / (shape[1, TOES[0]] + tips[1, TOES[0]])
        shape[1, TOES] *= factor
        tips[1, TOES] *= factor
        offsets[1, np.isin(performer.carriers, TOES)] += toes_before[1, 0] - shape[1, TOES[0]]
    return shape, tips


def bare_toes(performer: Performer) -> list[int]:
    """Those of marked feet that have no marker of their own, which would have the last word."""
    marked, tipped = performer.problem.tree.moves.sum(axis=1) > 0, usual_carriers(performer.roles)
    return [toe for foot, toe in zip(FEET, TOES) if marked[foot] and toe not in tipped]


def with_bent_toes(toes: list[int], fps: float, bones: Array, tips: Array, hips: Array, rotations: Array) -> Array:
    """Local rotations (4, joints, frames) in which these toes bend rather than go through the floor."""
    (places, turns), rotations = in_world(bones, hips, rotations), rotations.copy()
    for toe in toes:
        height, (_, y, z) = places[1, toe], tips[:, toe]
        if _BALL_CM[0] < np.percentile(height, 5) < _BALL_CM[1]:
            # Bent by an angle, the tip is at height + reach * cos(angle - highest).
            flat, raised = (
                quaternions.rotate(turns[:, toe], np.array([[0], [a], [b]]))[1] for a, b in ((y, z), (z, -y))
            )
            reach, highest = np.maximum(np.hypot(flat, raised), 1e-6), np.pi / 2 - np.arctan2(flat, raised)
            needed = highest - np.arccos(np.clip(-height / reach, -1, 1))
            bend = np.clip(needed, 0, _TOE_BEND * ease(2 * (1 - height / reach)))
            bend = filters.gaussian(bend, _TOE_SECONDS * fps) if len(bend) > 4 else bend
            rotations[:, toe] = quaternions.multiply(rotations[:, toe], quaternions.exp(np.outer((-1, 0, 0), bend)))
    return rotations


def _planted(performer: Performer, markers: Array) -> Array:
    """Some frames on which these markers are all still, and about as low as they get."""
    points = performer.points[:, markers]
    seen = gaps.seen(points) if markers.sum() > 1 else np.zeros(1, bool)
    if seen.sum() < 5:
        return np.zeros(0, int)
    points = filters.gaussian(gaps.bridged(points), _STILL_SECONDS * performer.fps)
    speed, height = vectors.length(np.gradient(points, axis=2)).max(axis=0) * performer.fps, points[1].mean(axis=0)
    low = height < np.percentile(height[seen], 10) + _LOW_CM
    frames = np.flatnonzero(seen & low & (speed < _STILL_CM_A_SECOND))
    return frames[:: len(frames) // _FRAMES + 1]

"""Poses for every frame of a take, continuous also where markers come and go."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from mocap_studio.algorithms.solver.linkage.pose_solver import Problem, fit_poses, search_poses
from mocap_studio.algorithms.solver.linkage.smoothing import Smoothness, smooth_poses
from mocap_studio.maths import Array, gaps, vectors
from mocap_studio.maths.signals import filters
from mocap_studio.maths.spans import closed, ease
from mocap_studio.progress import Progress, counted, part

_KEYS_A_SECOND = 15
_KEYS_AN_ANCHOR = 8
_CHUNK = 1536
_STEPS = 2
_FADE_SECONDS = 0.1
_GUIDE_HZ = 10.0
_GUIDE_RADIANS = np.radians(6)
_GUIDE_CM = 5.0
_HIDDEN = 4.0
"""A freedom is hidden where its variance is this many times what it is with all markers seen."""
_UNSURE_RADIANS = np.radians(5)


def track_poses(problem: Problem, starts: Array, limbs: Array, fps: float, progress: Progress) -> Array:
    """Key frames are solved from nothing. Their curves then guide all frames, and carry what the markers leave open."""
    frames = problem.points.shape[2]
    keys = _key_frames(problem.weights, max(1, round(fps / _KEYS_A_SECOND)))
    sparse = problem.on(keys)
    poses = _marched(sparse, starts, limbs, part(progress, 0, 0.45))
    poses, strays = _freed(sparse, poses)
    hidden = np.concatenate([_hidden(sparse, chunk, poses[:, chunk]) for chunk in _chunks(len(keys))], axis=1)
    hidden[hidden.all(axis=1)] = False
    firmness = problem.tree.of_freedoms(np.full(problem.tree.free.shape, _GUIDE_RADIANS**-2), _GUIDE_CM**-2)
    habits = replace(problem.habits, stiffness=problem.habits.stiffness + np.diag(firmness))
    if len(partly := np.flatnonzero(hidden.any(axis=0))):
        # What is seen of these keys must agree with the bridged rest. They start from the whole keys around them.
        lost = np.broadcast_to(hidden.any(axis=0), hidden.shape) if len(partly) < len(keys) / 2 else hidden
        start, poses = (
            np.array([np.interp(keys, keys[~gone], row[~gone]) for row, gone in zip(poses, mask)])
            for mask in (lost, hidden)
        )
        agreeing = replace(sparse, habits=replace(habits, usual=poses), weights=sparse.weights * ~strays).on(partly)
        poses[:, partly] = fit_poses(agreeing, start[:, partly], 8)[0]
    poses = np.array([np.interp(np.arange(frames), keys, row) for row in poses])
    problem = replace(problem, weights=problem.weights * faded(problem.weights > 0, _FADE_SECONDS * fps))
    near_stray = np.array([np.interp(np.arange(frames), keys, row) > 0 for row in strays])
    stages = replace(problem, weights=problem.weights * ~near_stray), replace(problem, forgiving=True)
    smoothness = Smoothness.of(problem, fps)
    for stage, problem in enumerate(stages):
        guide = filters.low_pass(poses, fps, _GUIDE_HZ, "gaussian") if frames > 4 else poses.copy()
        guided = replace(problem, habits=replace(habits, usual=guide))
        poses = smooth_poses(guided, smoothness, poses, _STEPS, part(progress, 0.5 + stage / 4, 0.75 + stage / 4))
    return poses


def _chunks(count: int) -> list[slice]:
    return [slice(first, first + _CHUNK) for first in range(0, count, _CHUNK)]


def _key_frames(weights: Array, stride: int) -> Array:
    """Evenly spaced among the frames that show anything, with the first and last of each such stretch."""
    shown = np.pad(weights.any(axis=0), 1)
    return np.flatnonzero(shown[1:-1] & ((np.arange(weights.shape[1]) % stride == 0) | ~shown[:-2] | ~shown[2:]))


def _marched(problem: Problem, starts: Array, limbs: Array, progress: Progress) -> Array:
    """Anchors are searched. Each key between is reached from the anchors on both sides, and keeps the better pose."""
    count = problem.points.shape[2]
    anchors = np.unique([*range(0, count, _KEYS_AN_ANCHOR), count - 1])
    poses, costs = np.zeros((len(starts), count)), np.full(count, np.inf)
    for chunk in counted(np.array_split(anchors, len(anchors) // 192 + 1), part(progress, 0, 0.4)):
        poses[:, chunk], costs[chunk] = fit_poses(problem.on(chunk), search_poses(problem.on(chunk), starts, limbs), 1)
    moves = [(way, step) for way in (1, -1) for step in range(1, _KEYS_AN_ANCHOR + 1)]
    for way, step in counted(moves, part(progress, 0.4, 1)):
        keys = anchors + way * step
        keys = keys[(keys >= 0) & (keys < count)]
        if len(keys):
            tried, new = fit_poses(problem.on(keys), poses[:, keys - way], 5)
            better = new < costs[keys]
            poses[:, keys[better]], costs[keys[better]] = tried[:, better], new[better]
    return poses


def _freed(problem: Problem, poses: Array) -> tuple[Array, Array]:
    """The poses without the pull of markers that are far off, and a mask of those. Neighbours offer a second start."""
    suspects = np.flatnonzero(_strays(problem, poses).any(axis=0))
    if len(suspects):
        problem, poses = replace(problem, forgiving=True), poses.copy()
        poses[:, suspects], costs = fit_poses(problem.on(suspects), poses[:, suspects], 6)
        for way in (1, -1):
            due = np.arange(len(suspects))
            for _ in range(2 * _KEYS_AN_ANCHOR):
                keys = suspects[due]
                tried, new = fit_poses(problem.on(keys), poses[:, np.clip(keys - way, 0, poses.shape[1] - 1)], 6)
                better = new < costs[due] - 1
                poses[:, keys[better]], costs[due[better]] = tried[:, better], new[better]
                if not len(due := np.flatnonzero(np.isin(suspects, keys[better] + way))):
                    break
    return poses, _strays(problem, poses)


def _strays(problem: Problem, poses: Array) -> Array:
    errors = vectors.length(problem.points - problem.tree.placed(problem.shape, poses).markers)
    return (errors > 2 * problem.stray) & (problem.weights > 0)


def _hidden(problem: Problem, frames: slice, poses: Array) -> Array:
    """A mask (freedoms, frames) of what missing markers leave open."""
    usual = problem.weights.max(axis=1, keepdims=True)
    problem, hidden = problem.on(frames), np.zeros(poses.shape, bool)
    lacking = np.flatnonzero(((problem.weights == 0) & (usual > 0)).any(axis=0))
    if len(lacking):
        problem, poses = problem.on(lacking), poses[:, lacking]
        placed = problem.tree.placed(problem.shape, poses)
        points = np.where(problem.weights > 0, problem.points, placed.markers)
        whole = replace(problem, points=points, weights=np.broadcast_to(usual, problem.weights.shape))
        now, best = (
            np.einsum("fdd->df", np.linalg.inv(p.normal_equations(poses, placed)[0])) for p in (problem, whole)
        )
        hidden[:, lacking] = (now > _HIDDEN * best) & (now > _UNSURE_RADIANS**2)
    return hidden


def faded(seen: Array, reach: float) -> Array:
    """Weights that ease out towards each gap, so that a marker's pull does not end with a pop."""
    frames = np.arange(seen.shape[1], dtype=float)
    since = frames - np.maximum.accumulate(np.where(seen, -np.inf, frames), axis=1)
    until = np.minimum.accumulate(np.where(seen, np.inf, frames)[:, ::-1], axis=1)[:, ::-1] - frames
    return ease(np.minimum(since, until) / max(reach, 1)) ** 2


def without_flicker(points: Array, longest: float) -> Array:
    """Points (3, markers, frames) with straight lines across the inner gaps of at most this many frames."""
    points = points.copy()
    for row in range(points.shape[1]):
        seen = gaps.seen(points[:, row])
        short = closed(seen, longest + 1) & ~seen
        if short.any():
            points[:, row, short] = gaps.bridged(points[:, row])[:, short]
    return points

"""The space-time solver's pass over a tracked motion.

Tracking leans on a body's habits, and drops the points that disagree with them, which makes it hop where they do so
by turns. So its result is steadied, and then given the smallest smooth correction that brings it back to the paths.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from mocap_studio.algorithms.motion.actor import Actor
from mocap_studio.algorithms.motion.motion import Motion
from mocap_studio.algorithms.motion.region import Region
from mocap_studio.algorithms.solver.calibrating import Calibration
from mocap_studio.algorithms.solver.keypoints.problem import Tracked
from mocap_studio.algorithms.solver.motion import SolvedMotion
from mocap_studio.algorithms.solver.takes import skeleton_take
from mocap_studio.algorithms.solver.template_skeleton import BONES
from mocap_studio.algorithms.spacetime.solver import Term, solve
from mocap_studio.algorithms.spacetime.terms import HingeLimit, PointTarget
from mocap_studio.algorithms.spacetime.unknowns import Unknowns
from mocap_studio.maths import Array, quaternions, vectors
from mocap_studio.maths.signals import filters
from mocap_studio.maths.spans import ease
from mocap_studio.model.skeleton import Skeleton
from mocap_studio.model.take import Take
from mocap_studio.model.timebase import Timebase, exact_rate
from mocap_studio.progress import Progress, counted

_WINDOW, _OVERLAP = 480, 40
"""Frames. Windows bound the memory."""
_STEADY_SECONDS, _CORRECTION_HZ, _STEPS = 0.04, 6.0, 5
_TOLERANCE_SHARE = 0.7
"""Of the noise that the build was measured with, since the paths have lost some of it."""
_LEAST_TOLERANCE_CM = 0.15
_OVERSTRETCH, _HINGE_DEGREES = np.radians(-4), 1.0


def refined(
    tracked: Tracked, build: Calibration, start: SolvedMotion, limits: bool, progress: Progress
) -> tuple[Array, Array]:
    """The hips' places (3, frames) and the local rotations (4, joints, frames)."""
    fps, frames = tracked.figure.fps, start.hips.shape[1]
    take = skeleton_take(Take("", frames, Timebase(exact_rate(fps)), Skeleton(()), {}), "", build, start)
    moves = np.repeat(build.bones[..., None], frames, axis=2)
    moves[:, 0] = _steadied(start.hips, fps)
    turns = vectors.unit(_steadied(quaternions.continuous(start.rotations), fps))
    motion = Motion(Actor(take, 0), fps, 0, turns, moves)
    driven = np.flatnonzero(tracked.driven).tolist()
    unknowns = Unknowns(motion, Region.of(take, motion, still=True), driven, shift=True)
    hips, rotations = moves[:, 0].copy(), turns.copy()
    for first in counted(range(0, max(frames - _OVERLAP, 1), _WINDOW - _OVERLAP), progress):
        part = motion.part(window := slice(first, first + _WINDOW))
        terms = [*_targets(tracked, build, window), *(_hinges(part) if limits else ())]
        solved = solve(part, unknowns, np.ones(part.frames, bool), terms, _CORRECTION_HZ, _STEPS)
        share = ease(2 * np.arange(part.frames) / _OVERLAP - 0.5) if first else 1.0
        hips[:, window] += share * (solved.translations[:, 0] - hips[:, window])
        rotations[..., window] += share * (solved.rotations - rotations[..., window])
    return hips, vectors.unit(rotations)


def _steadied(signal: Array, fps: float) -> Array:
    return filters.gaussian(signal, _STEADY_SECONDS * fps) if signal.shape[-1] > 4 else signal


def _targets(tracked: Tracked, build: Calibration, window: slice) -> Iterator[Term]:
    tolerance = max(_TOLERANCE_SHARE * build.noise, _LEAST_TOLERANCE_CM)
    for row, joint, weights in zip(tracked.rows, tracked.carriers.tolist(), tracked.problem.weights[:, window]):
        path, offset = np.nan_to_num(tracked.paths.points[:, row, window]), build.markers[tracked.figure.markers[row]]
        yield PointTarget(joint, path, np.sqrt(weights), offset, tolerance)


def _hinges(motion: Motion) -> Iterator[Term]:
    for limb in motion.actor.limbs:
        bone = BONES[limb.lower]
        hinge = vectors.unit(np.array(bone.usual, float))  # it is usually bent, and about nothing else
        yield HingeLimit(limb, hinge, np.full(motion.frames, _OVERSTRETCH), _HINGE_DEGREES)

"""The phase of a walk or a run: how far through its stride the body is."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from mocap_studio.algorithms.body import bodies
from mocap_studio.algorithms.body.t_pose import opens_on_a_pose
from mocap_studio.algorithms.contacts.points import sole_of
from mocap_studio.maths import Array
from mocap_studio.maths.signals import filters
from mocap_studio.maths.spans import runs
from mocap_studio.model.caching import per_take
from mocap_studio.model.pose import world_pose
from mocap_studio.model.take import Take

IN_STEP = 0.04
"""Strides by which two takes may differ unseen."""
_STEP_SECONDS = (0.18, 1.1)
_SHORTEST_STEP_CM, _SMOOTHING, _BEYOND_STEPS = 12.0, 0.03, 1.25


class Gait(NamedTuple):
    """An unbroken run of steps."""

    frames: Array
    phases: Array
    """In strides, rising. They are whole as the left foot swings past the right."""

    def phase(self, frames: Array | float) -> Array:
        return _extended(frames, self.frames, self.phases)

    def frame(self, phases: Array | float) -> Array:
        return _extended(phases, self.phases, self.frames)


def gait_at(take: Take, frame: float) -> Gait | None:
    """Of the first body, if it is stepping on that frame."""
    around = [gait for gait in _gaits(take) if gait.frames[0] <= frame <= gait.frames[-1]]
    return max(around, key=lambda gait: min(frame - gait.frames[0], gait.frames[-1] - frame), default=None)


def _extended(x: Array | float, xs: Array, ys: Array) -> Array:
    slope = (ys[-1] - ys[0]) / (xs[-1] - xs[0])
    return np.interp(x, xs, ys) + slope * (x - np.clip(x, xs[0], xs[-1]))


@per_take
def _gaits(take: Take) -> list[Gait]:
    """From the moments at which the ankles pass each other, which a walk and a run both have in mid-stance."""
    legs = [leg for body in bodies(take)[:1] for leg in body.legs[:2]]
    if len(legs) != 2 or take.frames < 4:
        return []
    first = int(opens_on_a_pose(take))
    joints = [joint for leg in legs for joint in (leg.upper, leg.end)]
    places = take.space.to_stage(world_pose(take, slice(first, None), joints).positions)
    hips, ankles = (places[:, row] - places[:, row + 2] for row in (0, 1))
    hips = filters.gaussian(hips, 0.1 * take.fps)
    size = sole_of(take, legs[0]).usual_cm * take.space.cm_per_unit
    lead = (hips[0] * ankles[2] - hips[2] * ankles[0]) / np.maximum(np.hypot(hips[0], hips[2]), 1e-9) / size
    lead = filters.gaussian(lead, _SMOOTHING * take.fps)
    before = np.flatnonzero(np.diff(lead > 0))
    if len(before) < 2:
        return []
    passes = first + before + lead[before] / (lead[before] - lead[before + 1])
    left, seconds = ankles[1, before] > 0, np.diff(passes) / take.fps
    steps = (np.maximum.reduceat(np.abs(lead), before)[:-1] > _SHORTEST_STEP_CM) & (left[1:] != left[:-1])
    steps &= (seconds > _STEP_SECONDS[0]) & (seconds < _STEP_SECONDS[1])
    return [_gait(passes[a : b + 2], bool(left[a]), first, take.frames - 1) for a, b in runs(steps)]


def _gait(passes: Array, left: bool, first: int, last: int) -> Gait:
    step = np.diff(passes).mean()
    reach = _BEYOND_STEPS * step
    frames = np.arange(max(round(passes[0] - reach), first), min(round(passes[-1] + reach), last) + 1)
    phases = _extended(frames, passes, (np.arange(len(passes)) + (not left)) / 2)
    return Gait(frames, filters.gaussian(phases, step / 3))

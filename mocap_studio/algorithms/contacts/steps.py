"""Stairs, ladders and boxes, known from where the feet rest. Lengths are centimetres on an adult, with Y up."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from mocap_studio.algorithms.body import Body, bodies
from mocap_studio.algorithms.contacts.detection import contacts_of
from mocap_studio.algorithms.contacts.points import Scenery, adult_scale, foot_of, mask
from mocap_studio.maths import Array
from mocap_studio.maths.spans import around, closed, runs, widened
from mocap_studio.model.caching import per_take
from mocap_studio.model.pose import world_pose
from mocap_studio.model.take import Take

STEP_CM = 9.0
"""A smaller rise is drift, or an uneven floor."""
_LEAP_CM, _FLUSH_CM, _ON_IT_CM, _SEATED_CM = 15.0, 2.0, 8.0, 25.0
_STRIDE_SECONDS, _LEAP_SECONDS, _STANDING_SECONDS, _RUNNING_SECONDS = 0.8, 1.2, 1.5, 0.2
_FALLING = 350.0
"""cm/s²."""


class OffFloor(NamedTuple):
    """Masks of the frames on which something else than the floor carries a body."""

    above: Array
    below: Array

    @property
    def either(self) -> Array:
        return np.asarray(self.above | self.below)


class _Levels(NamedTuple):
    """Those that are stood on, in turn."""

    firsts: Array
    lasts: Array
    heights: Array


@per_take
def on_steps(take: Take, body: Body) -> OffFloor:
    """A body that rises or sinks while it stands has taken no step.

    Where no level is the floor's, the lowest is, unless the take only passes it, as one cut from a flight of stairs.
    """
    above, below = np.zeros((2, take.frames), bool)
    firsts, lasts, heights = _levels(take, body)
    if len(heights) < 2:
        return OffFloor(above, below)
    lowest = int(heights.argmin())
    if np.abs(heights).min() > STEP_CM and lasts[lowest] - firsts[lowest] > _STANDING_SECONDS * take.fps:
        heights = heights - heights[lowest]
    for first, last, height in zip([0, *lasts[:-1] + 1], [*firsts[1:], take.frames], heights):
        (above if height > 0 else below)[first:last] |= abs(height) > STEP_CM
    highest = _soles(take, body)[1].max(axis=0)
    for span in runs(below):
        # One foot alone has gone through the floor.
        below[around(span)] = highest[around(span)].min() < -STEP_CM / 2
    return OffFloor(above, widened(below, round(_STRIDE_SECONDS * take.fps)))


def on_set(take: Take, body: Body, scenery: Scenery) -> OffFloor:
    """Where the body stands or sits on a part of the set that is not level with the floor, or leaps between such."""
    scale = adult_scale(take, body)
    points = np.concatenate([_soles(take, body), _hips(take, body)[:, None]], axis=1) / scale
    beneath = scenery.height_beneath(points, _ON_IT_CM / scale) * scale
    on_it = points[1] * scale - beneath < np.array([[_ON_IT_CM]] * len(body.legs) + [[_SEATED_CM]])
    above, below = ((on_it & (side * beneath > _FLUSH_CM)).any(axis=0) for side in (1, -1))
    return OffFloor(closed(above, _LEAP_SECONDS * take.fps), widened(below, round(_STRIDE_SECONDS * take.fps)))


def climbs(take: Take) -> bool:
    """Whether the first body steps from one level to another."""
    return any(len(_levels(take, body).heights) > 1 for body in bodies(take)[:1])


def stood_heights(take: Take) -> Array:
    """(frames) on the stage: of the level that the first body stands on, and a slope from each to the next."""
    if not climbs(take):
        return np.zeros(take.frames)
    firsts, lasts, heights = _levels(take, body := bodies(take)[0])
    heights = np.where(np.abs(heights) > STEP_CM, heights, 0) / adult_scale(take, body)
    return np.interp(np.arange(take.frames), np.c_[firsts, lasts].ravel(), heights.repeat(2))


def climb_in(take: Take, rise_cm: float) -> float:
    """The rise from one pose to its like, if steps explain it; else 0."""
    is_a_step = any(abs(rise_cm) * adult_scale(take, body) > STEP_CM for body in bodies(take)[:1])
    return rise_cm if is_a_step and climbs(take) else 0.0


def _hips(take: Take, body: Body) -> Array:
    return take.space.to_stage(world_pose(take, joints=[body.hips]).points[:, 0]) * adult_scale(take, body)


def _soles(take: Take, body: Body) -> Array:
    """(3, feet, frames): at the toe, and as low as it or the heel."""
    feet = [foot_of(take, leg) for leg in body.legs]
    heels, toes = (take.space.to_stage(np.stack(own, axis=1)) for own in zip(*((f.heel, f.toe) for f in feet)))
    return np.array([toes[0], np.minimum(heels[1], toes[1]), toes[2]]) * adult_scale(take, body)


def _flies(heights: Array, fps: float) -> bool:
    """Whether the hips fall freely for much of the time between two stances, as those of a floating body do not."""
    seconds, speeds = (len(heights) - 1) / fps, np.diff(heights) * fps
    lost = (np.maximum.accumulate(speeds) - speeds).max()
    return bool(seconds < _RUNNING_SECONDS or (seconds < _LEAP_SECONDS and lost > _FALLING * seconds))


@per_take
def _levels(take: Take, body: Body) -> _Levels:
    ankles, rests = [take.skeleton.names[leg.end] for leg in body.legs], np.zeros((len(body.legs), take.frames), bool)
    for (joint, _), resting in mask(take, (one for one in contacts_of(take) if one.joint in ankles)).items():
        rests[ankles.index(joint)] |= resting
    if not len(frames := np.flatnonzero(rests.any(axis=0))):
        return _Levels(frames, frames, np.zeros(0))
    soles = _soles(take, body)
    feet = np.where(rests, soles[1], np.inf).argmin(axis=0)[frames]
    heights, before, after = soles[1, feet, frames], frames[:-1], frames[1:]
    moves = soles[..., after] - soles[..., before]
    # A step is taken while the other foot stays, or by a leap to another place.
    stays = ((rests[:, before] | rests[:, after]) & (np.abs(moves[1]) < STEP_CM / 2)).any(axis=0)
    stays &= after - before < _RUNNING_SECONDS * take.fps
    leaps = np.hypot(*moves[::2, feet[1:], np.arange(len(after))]) > _LEAP_CM
    edges = np.flatnonzero((np.abs(np.diff(heights)) > STEP_CM) & (stays | leaps))
    if len(edges):
        hips = _hips(take, body)[1]
        taken = np.array([stays[n] or _flies(hips[before[n] : after[n] + 1], take.fps) for n in edges])
        # A tracker that knows no height draws the feet up, where the body should crouch.
        edges = edges[taken & (np.ptp(hips) > STEP_CM / 2)] + 1
    levels = np.array([np.median(level) for level in np.split(heights, edges)])
    return _Levels(frames[np.r_[0, edges]], frames[np.r_[edges - 1, -1]], levels)

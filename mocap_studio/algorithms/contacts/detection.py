"""Finding when heels and toes rest. Lengths are centimetres on an adult, with Y up, whatever the rig's size."""

from __future__ import annotations

import numpy as np

from mocap_studio.algorithms.body import Body, bodies
from mocap_studio.algorithms.contacts.points import Scenery, adult_scale, foot_of
from mocap_studio.maths import Array
from mocap_studio.maths.medians import median
from mocap_studio.maths.signals import filters
from mocap_studio.maths.spans import Span, closed, running_max, runs
from mocap_studio.maths.vectors import length
from mocap_studio.model.caching import per_take
from mocap_studio.model.contact import PARTS, Contact
from mocap_studio.model.pose import world_pose
from mocap_studio.model.take import Take

_SLOW, _MOST_SLOW, _HYSTERESIS, _STILL, _HELD = 15.0, 45.0, 9.0, 4.0, 0.3
"""cm/s."""
_SHARE_OF_PACE = 0.25
_LIFTED, _TILTED, _OFF_THE_FLOOR = 2.0, 5.0, 6.0
"""cm: above the point's own rest, above the foot's other point, and above the lowest of the feet."""
_HOLE, _JITTER, _BRIEFEST, _BEARS_WEIGHT, _FLOOR_REACH = 0.05, 0.25, 0.06, 0.2, 0.5
"""Seconds."""
_LEAST_BELT, _LEAP = 15.0, 80.0
"""cm/s."""


def contacts_of(take: Take) -> tuple[Contact, ...]:
    """The stored ones, or else those that are detected."""
    return detect(take) if take.contacts is None else take.contacts


@per_take
def detect(take: Take, scenery: Scenery | None = None) -> tuple[Contact, ...]:
    """The heel and toe contacts of every humanoid, as the take plays."""
    found = (contact for body in bodies(take) for contact in _contacts(take, body, scenery)) if take.frames > 2 else ()
    return tuple(sorted(found))


@per_take
def belt_velocity(take: Take, body: Body) -> Array:
    """(3) in the take's units a frame: how the ground moves under a body that walks in place. Otherwise zero."""
    if take.frames < 3:
        return np.zeros(3)
    points, hips, scale = _tracks(take, body)
    return take.space.from_stage(_belt(points, hips, take.fps)) / scale / take.fps


def _tracks(take: Take, body: Body) -> tuple[Array, Array, float]:
    """Points (3, legs, heel and toe, frames), the hips, and the factor from the stage to these."""
    scale = adult_scale(take, body)
    feet = [foot_of(take, leg) for leg in body.legs]
    points = np.moveaxis(np.array([[foot.heel, foot.toe] for foot in feet]), 2, 0)
    hips = world_pose(take, joints=[body.hips]).points[:, 0]
    return take.space.to_stage(points) * scale, take.space.to_stage(hips) * scale, scale


def _drift(points: Array, fps: float) -> Array:
    """(3): the usual velocity, along the ground, of whatever is lowest."""
    return np.median(_ground_velocities(points, fps), axis=1)


def _ground_velocities(points: Array, fps: float) -> Array:
    flat = points.reshape(3, -1, points.shape[-1])
    lowest, frames = flat[1, :, 1:].argmin(axis=0), np.arange(flat.shape[-1] - 1)
    steps, heights = np.diff(flat)[:, lowest, frames], flat[1, lowest, frames]
    level = np.abs(steps[1]) <= np.median(np.abs(steps[1])) + 1e-6
    return steps[:, level & (heights <= np.percentile(heights[level], 70))] * [[fps], [0], [fps]]


def _belt(points: Array, hips: Array, fps: float) -> Array:
    velocities = _ground_velocities(points, fps)
    drift = np.median(velocities, axis=1)
    speed, travel = length(drift), length(np.median(np.diff(hips), axis=1) * [fps, 0, fps])
    # A belt carries the feet one way. A dance on the spot sends them every way.
    steady = np.median(length(velocities - drift[:, None])) < speed
    return drift if steady and speed > _LEAST_BELT and travel < speed / 2 else np.zeros(3)


def _contacts(take: Take, body: Body, scenery: Scenery | None) -> list[Contact]:
    fps, seconds = take.fps, np.arange(take.frames) / take.fps
    points, hips, scale = _tracks(take, body)
    belt, drift = _belt(points, hips, fps)[:, None], _drift(points, fps)[:, None, None, None]
    pace = length(np.gradient(filters.gaussian(hips, 0.1 * fps), axis=-1) * fps - belt)
    slow = np.clip(_SHARE_OF_PACE * pace, _SLOW, _MOST_SLOW)
    velocities = np.gradient(filters.gaussian(points, 0.015 * fps), axis=-1) * fps
    speeds = length(velocities - drift)
    if not belt.any():
        speeds = np.minimum(speeds, length(velocities))
    places = points - (belt * seconds)[:, None, None]
    creep = np.hypot(*np.diff(places)[::2]) * fps
    heights = points[1]
    lowest = heights.min(axis=(0, 1))
    floor = -running_max(-lowest, round(_FLOOR_REACH * fps))
    treads = (
        np.full(heights.shape, -np.inf)
        if scenery is None
        else scenery.height_beneath(points / scale, _OFF_THE_FLOOR / scale) * scale
    )
    found = []
    for side, leg in enumerate(body.legs):
        for own, part in enumerate(PARTS[:2]):
            speed, height = speeds[side, own], heights[side, own]
            # In a roll or a pivot, only the point that the foot turns about rests.
            resting = (speed < slow + _HYSTERESIS) & (speed < speeds[side, 1 - own] + _SLOW)
            resting &= height < heights[side, 1 - own] + _TILTED
            for span in _rests(_through_jitter(resting, places[:, side, own], fps), height, creep[side, own], fps):
                inside = slice(span[0], span[1] + 1)
                if (speed[inside] < slow[inside]).any() and _supported(
                    height[inside], speed[inside], lowest[inside], np.maximum(floor, treads[side, own])[inside], fps
                ):
                    found.append(Contact(take.skeleton.names[leg.end], *_held_part(span, creep[side], own), part))
    return found


def _through_jitter(resting: Array, places: Array, fps: float) -> Array:
    """Without the holes that are brief, or in which the point shakes but goes nowhere."""
    resting = closed(resting, _HOLE * fps)
    for first, last in runs(closed(resting, _JITTER * fps) & ~resting):
        hole = places[:, first - 1 : last + 2]
        resting[first : last + 1] = (
            length(hole[:, -1] - hole[:, 0]) < _LIFTED and np.ptp(hole, axis=1).max() < 2 * _LIFTED
        )
    return resting


def _rests(resting: Array, height: Array, creep: Array, fps: float) -> list[Span]:
    """Without brief touches, or the ends at which the point has lifted or leaps."""
    calm = np.minimum(np.r_[creep, np.inf], np.r_[np.inf, creep]) < _LEAP
    spans = []
    for first, last in runs(resting):
        own = height[first : last + 1]
        down = first + np.flatnonzero((own < median(own) + _LIFTED) & calm[first : last + 1])
        at_an_end = first == 0 or last == len(resting) - 1
        if len(down) >= max(2, _BRIEFEST * fps / (3 if at_an_end else 1)):
            spans.append((int(down[0]), int(down[-1])))
    return spans


def _supported(height: Array, speed: Array, lowest: Array, floor: Array, fps: float) -> bool:
    """On the floor, or on a step: not the top of a kick or a jump, nor a foot that is held in the air."""
    if (height - floor).min() < _OFF_THE_FLOOR:
        return True
    carries = (height - lowest).min() < _LIFTED
    return len(height) >= _BEARS_WEIGHT * fps and bool(carries or np.median(speed) < _STILL)


def _held_part(span: Span, creep: Array, own: int) -> Span:
    """A contact that was locked before is found as it was, rather than a little longer every time."""
    creep = creep[:, span[0] : span[1]]
    still = np.flatnonzero(creep[own] < _STILL)
    if (creep.min(axis=0) < _HELD).mean() < 0.4 or len(still) < 2:
        return span
    return span[0] + int(still[0]), span[0] + int(still[-1]) + 1

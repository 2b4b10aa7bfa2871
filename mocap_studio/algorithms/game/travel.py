"""How fast and how far a body goes over the ground, also where it walks in place. Lengths are the stage's."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from mocap_studio.algorithms.body import Body
from mocap_studio.algorithms.contacts import Contact, contact_points, contacts_of, detect, mask
from mocap_studio.algorithms.contacts.detection import belt_velocity
from mocap_studio.algorithms.contacts.points import sole_of
from mocap_studio.algorithms.root_motion.root_joints import root_bone
from mocap_studio.algorithms.root_motion.trajectory import GroundTransform
from mocap_studio.maths import Array, quaternions
from mocap_studio.maths.signals import filters
from mocap_studio.maths.vectors import length
from mocap_studio.model.caching import per_take
from mocap_studio.model.contact import PARTS, Point
from mocap_studio.model.layer_evaluation import flatten
from mocap_studio.model.pose import world_pose
from mocap_studio.model.take import Take

_LEVEL = np.array([[1.0], [0.0], [1.0]])
_SWAY, _STUMBLE = 0.2, 0.12
"""Seconds: what is smoothed out of the hips' path, and out of the ground's as the feet tell it."""
_NEAR_THE_FLOOR, _LEAST_TRAVEL = 3.0, 25.0
"""cm on an adult."""
_STANDING = 0.2
"""Of the clip's top speed."""


def ground_contacts(take: Take, body: Body) -> tuple[Contact, ...]:
    """As `contacts_of`, but the ground under a clip in place may change its speed, as in a start or a stop."""
    if take.contacts is not None or take.frames < 3 or (take.loop and belt_velocity(take, body).any()):
        return contacts_of(take)
    steps = _ground_steps(take, body, _lowest(take, body))
    if not _is_in_place(take, body, steps):
        return contacts_of(take)
    shift = take.space.from_stage(np.pad(steps.cumsum(axis=1), ((0, 0), (1, 0))))
    travelling = GroundTransform(quaternions.identity(1), shift).of_take(flatten(take), [body.root])
    return detect(replace(travelling, contacts=None))


@per_take
def step_lengths(take: Take, body: Body) -> Array:
    """(frames - 1): the centimetres from each frame to the next. A root bone that travels has the last word."""
    root = root_bone(take, body.hips)
    if root is not None and (carried := length(_steps_of(take, root))).sum() > 1:
        return carried
    resting = mask(take, ground_contacts(take, body))
    nowhere = np.zeros(take.frames, bool)
    ground = _ground_steps(take, body, np.array([resting.get(point, nowhere) for point in _points(take, body)]))
    hips = _steps_of(take, body.hips)
    if take.loop and _is_in_place(take, body, ground):
        return np.full(take.frames - 1, np.median(length(ground)))
    steps = ground + hips if _is_in_place(take, body, ground) else hips
    if not take.loop:
        return length(_smoothed(steps, _SWAY * take.fps))
    # Sway cancels over a lap, so that an idle stands.
    return np.full(take.frames - 1, length(steps.mean(axis=1)) if _is_straight(steps) else length(steps).mean())


def speeds(take: Take, body: Body) -> Array:
    """(frames) in cm/s."""
    steps = step_lengths(take, body)
    padded = np.pad(steps, 1, "wrap" if take.loop == "closed" else "edge")
    return (padded[:-1] + padded[1:]) / 2 * take.fps


def distances(take: Take, body: Body, origin: int) -> Array:
    """(frames) in cm along the path: negative before the frame `origin`, positive after it."""
    travelled = np.r_[0, step_lengths(take, body).cumsum()]
    return travelled - travelled[origin]


def standstill(take: Take, body: Body) -> int:
    """The frame that distance counts from: the end of a stop, the turning point of a pivot, or else the first."""
    speed = speeds(take, body)
    standing = speed < _STANDING * speed.max()
    if take.loop or not standing.any():
        return 0
    return take.frames - 1 if standing[-1] else 0 if standing[0] else int(speed.argmin())


def _points(take: Take, body: Body) -> list[Point]:
    return [(take.skeleton.names[leg.end], part) for leg in body.legs for part in PARTS[:2]]


def _places(take: Take, body: Body) -> Array:
    """(3, points, frames)."""
    return np.stack([take.space.to_stage(contact_points(take, point)) for point in _points(take, body)], axis=1)


def _size(take: Take, body: Body) -> float:
    """Against an adult."""
    return sole_of(take, body.legs[0]).usual_cm * take.space.cm_per_unit


def _steps_of(take: Take, joint: int) -> Array:
    return np.diff(take.space.to_stage(world_pose(take, joints=[joint]).points[:, 0])) * _LEVEL


def _lowest(take: Take, body: Body) -> Array:
    """(points, frames): a first guess at what rests, from heights alone. A swinging foot skims the floor too."""
    places = _places(take, body)
    heights = places[1] - np.percentile(places[1], 10, axis=1, keepdims=True)
    of_feet = heights.reshape(len(body.legs), 2, -1).sum(axis=1)
    lower_foot = np.repeat(of_feet == of_feet.min(axis=0), 2, axis=0)
    return lower_foot & (heights < _NEAR_THE_FLOOR * _size(take, body))


def _ground_steps(take: Take, body: Body, resting: Array) -> Array:
    """(3, frames - 1): the travel that would keep these points still, carried on through each flight."""
    from scipy.ndimage import median_filter

    resting = resting[:, :-1] & resting[:, 1:]
    known = np.flatnonzero(resting.any(axis=0))
    if not len(known):
        return np.zeros((3, take.frames - 1))
    slips = (np.diff(_places(take, body)) * resting).sum(axis=1)[:, known] / resting.sum(axis=0)[known] * _LEVEL
    steady = median_filter(slips, (1, 2 * round(_STUMBLE * take.fps) + 1), mode="mirror")
    return -np.array([np.interp(np.arange(take.frames - 1), known, row) for row in steady])


def _is_in_place(take: Take, body: Body, ground: Array) -> bool:
    beneath, hips = (length(np.ptp(steps.cumsum(axis=1), axis=1)) for steps in (ground, _steps_of(take, body.hips)))
    return bool(beneath > max(hips, _LEAST_TRAVEL * _size(take, body)))


def _is_straight(steps: Array) -> bool:
    """Or going nowhere; but not along an arc, which is longer than its chord."""
    reach = length(np.ptp(steps.cumsum(axis=1), axis=1))
    return bool(reach < _LEAST_TRAVEL or length(steps.sum(axis=1)) > 0.95 * length(steps).sum())


def _smoothed(steps: Array, sigma: float) -> Array:
    reach = int(4 * sigma) + 1
    return filters.gaussian(np.pad(steps, ((0, 0), (reach, reach)), "symmetric"), sigma)[:, reach:-reach]

"""How far feet slide while they bear weight."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mocap_studio.algorithms.body import Body, Limb
from mocap_studio.algorithms.contacts import PARTS, Contact, contact_points, contacts_of, mask
from mocap_studio.algorithms.contacts.detection import belt_velocity
from mocap_studio.algorithms.contacts.points import sole_of
from mocap_studio.maths import Array, vectors
from mocap_studio.maths.medians import median
from mocap_studio.maths.spans import Span, closed, runs
from mocap_studio.model.take import Take

LEAST_SLIDE_CM, VISIBLE_SLIDE_CM = 1.0, 3.5
"""For an adult. Any captured foot drifts by up to the second of these."""
_SEEN_SECONDS = 1.0
"""A creep that takes longer shows only by how far it gets in this time."""
_SAME_STEP_SECONDS, _LONGEST_SKID_SECONDS = 0.15, 0.4
_LIFT_CM = 0.7


class Slide(NamedTuple):
    joint: str
    span: Span
    """The whole step or stand."""
    worst: Span
    """Where to look."""
    size: float
    """Centimetres."""
    shown: float
    """How much of it a viewer notices, in an adult's centimetres."""
    skids: bool
    """Part of it lies between two contacts."""


class _Foot(NamedTuple):
    name: str
    places: Array
    """(3, heel and toe, frames) in centimetres, with Y up."""
    resting: Array
    stature: float


def slides(take: Take, body: Body, leg: Limb, sound: Array | bool = True) -> Iterator[Slide]:
    """sound: a mask of the frames that count."""
    foot = _foot(take, body, leg)
    skidding = _skidding(foot, take.fps)
    steps = _slip(foot.places, (foot.resting | skidding) & sound)
    for span in runs(closed(foot.resting.any(axis=0) | skidding, _SAME_STEP_SECONDS * take.fps)):
        path = _path(steps[:, span[0] : span[1]])
        if (size := float(vectors.length(path).max())) >= LEAST_SLIDE_CM * foot.stature:
            shown, worst = _worst_moment(path, span, round(_SEEN_SECONDS * take.fps))
            skids = bool(skidding[span[0] : span[1]].any())
            yield Slide(foot.name, span, worst, size, min(size, shown) / foot.stature, skids)


def skids(take: Take, body: Body, leg: Limb) -> Iterator[Contact]:
    """A contact of heel or toe, whichever moves less, over each skid and the frame on either side."""
    foot = _foot(take, body, leg)
    for first, last in runs(_skidding(foot, take.fps)):
        travel = vectors.length(np.diff(foot.places[..., first - 1 : last + 2])).sum(axis=1)
        rests = foot.resting[:, [first - 1, last + 1]].sum(axis=1)
        yield Contact(foot.name, first - 1, last + 1, PARTS[np.lexsort([travel, -rests])[0]])


def _foot(take: Take, body: Body, leg: Limb) -> _Foot:
    name, masks = take.skeleton.names[leg.end], mask(take, contacts_of(take))
    resting = np.array([masks.get((name, part), np.zeros(take.frames, bool)) for part in PARTS[:2]])
    places = np.stack([contact_points(take, (name, part)) for part in PARTS[:2]], axis=1)
    places = take.space.to_stage(places - belt_velocity(take, body)[:, None, None] * np.arange(take.frames))
    return _Foot(name, places, resting, sole_of(take, body.legs[0]).usual_cm * take.space.cm_per_unit)


def _skidding(foot: _Foot, fps: float) -> Array:
    """A mask of the frames between two contacts on which the foot, too fast for a contact, never lifts."""
    touching, height = np.asarray(foot.resting.any(axis=0)), foot.places[1].min(axis=0) / foot.stature
    skidding = np.zeros_like(touching)
    for first, last in runs(closed(touching, _LONGEST_SKID_SECONDS * fps) & ~touching):
        skidding[first : last + 1] = height[first : last + 1].max() < height[[first - 1, last + 1]].min() + _LIFT_CM
    return skidding


def _slip(places: Array, resting: Array) -> Array:
    """(3, frames - 1): the travel along the ground of heel or toe, whichever rests and moves less. A pivot has none."""
    steps, counted = np.diff(places), resting[:, :-1] & resting[:, 1:]
    steps[1] = 0
    slower = np.where(counted, vectors.length(steps), np.inf).argmin(axis=0)
    return steps[:, slower, np.arange(len(slower))] * counted.any(axis=0)


def _path(steps: Array) -> Array:
    """From where the foot has settled until it sets off: landing and leaving are no slide."""
    speeds = vectors.length(steps)
    if not speeds.any():
        return np.zeros((3, 1))
    calm = np.flatnonzero((speeds > 0) & (speeds <= median(speeds[speeds > 0])))
    path = np.zeros((3, calm[-1] + 2))
    np.cumsum(steps[:, calm[0] : calm[-1] + 1], axis=1, out=path[:, calm[0] + 1 :])
    return path


def _worst_moment(path: Array, span: Span, frames: int) -> tuple[float, Span]:
    """The furthest that a foot gets in so many frames, and where to look: all of a step, or that part of a stand."""
    earlier = np.maximum(np.arange(path.shape[1]) - frames, 0)
    travel = vectors.length(path - path[:, earlier])
    last = int(travel.argmax())
    brief = span[1] - span[0] <= 2 * frames
    return float(travel[last]), span if brief else (span[0] + int(earlier[last]), span[0] + last)

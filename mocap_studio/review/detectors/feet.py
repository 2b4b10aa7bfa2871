"""Feet that slide while they bear weight."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from mocap_studio.maths import Array, vectors
from mocap_studio.maths.spans import Span, closed, runs
from mocap_studio.model.body import Body, Limb, bodies
from mocap_studio.model.contacts import PARTS, contact_points, contacts_of, mask
from mocap_studio.model.contacts.detection import belt_velocity
from mocap_studio.model.movement import centimetres
from mocap_studio.operations.contacts.foot_lock import FootLock
from mocap_studio.review.detectors.survey import Survey
from mocap_studio.review.findings import Finding

_NOTE_CM, _WARNING_CM, _ERROR_CM = 1.0, 3.5, 10.0
"""Any captured foot drifts by up to the second of these."""
_SEEN_SECONDS = 1.0
"""A creep that takes longer shows only by how far it gets in this time."""
_SAME_STEP_SECONDS, _LONGEST_SKID_SECONDS, _EASE_SECONDS = 0.15, 0.4, 0.25
_LIFT_CM = 0.7


def slides(survey: Survey) -> Iterator[Finding]:
    for body in bodies(survey.take):
        for leg in body.legs:
            survey.progress(0)
            yield from _slides(survey, body, leg)


def _slides(survey: Survey, body: Body, leg: Limb) -> Iterator[Finding]:
    take, name = survey.take, survey.names[leg.end]
    masks = mask(take, contacts_of(take))
    resting = np.array([masks.get((name, part), np.zeros(take.frames, bool)) for part in PARTS[:2]])
    places = np.stack([contact_points(take, (name, part)) for part in PARTS[:2]], axis=1)
    places = take.space.to_stage(places - belt_velocity(take, body)[:, None, None] * np.arange(take.frames))
    touching = np.asarray(resting.any(axis=0))
    skidding = _skidding(touching, places[1].min(axis=0) / survey.stature(leg.end), take.fps)
    steps = _slip(places, (resting | skidding) & survey.sound(leg.end))
    for span in runs(closed(touching | skidding, _SAME_STEP_SECONDS * take.fps)):
        path = _path(steps[:, span[0] : span[1]])
        if (size := float(vectors.length(path).max())) < _NOTE_CM * survey.stature(leg.end):
            continue
        shown, worst = _worst_moment(path, span, round(_SEEN_SECONDS * take.fps))
        severity = survey.severity(leg.end, min(size, shown), _WARNING_CM, _ERROR_CM)
        message = f"{name} slides {centimetres(size)} while it is planted."
        repair = FootLock(max_slide=2 * round(size) + 15), survey.selection([name], span, _EASE_SECONDS)
        unheld = vectors.length(steps[:, span[0] : span[1]] @ skidding[span[0] : span[1]]) > size / 2
        message += " Add a contact over these frames, then lock the feet." * bool(unheld)
        yield Finding("foot-slide", name, *worst, size, "cm", severity, message, None if unheld else repair)


def _skidding(touching: Array, height: Array, fps: float) -> Array:
    """A mask of the frames between two contacts on which the foot, too fast for a contact, never lifts."""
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
    calm = np.flatnonzero((speeds > 0) & (speeds <= np.median(speeds[speeds > 0])))
    return np.cumsum(np.pad(steps[:, calm[0] : calm[-1] + 1], ((0, 0), (calm[0] + 1, 0))), axis=1)


def _worst_moment(path: Array, span: Span, frames: int) -> tuple[float, Span]:
    """The furthest that a foot gets in so many frames, and where to look: all of a step, or that part of a stand."""
    earlier = np.maximum(np.arange(path.shape[1]) - frames, 0)
    travel = vectors.length(path - path[:, earlier])
    last = int(travel.argmax())
    brief = span[1] - span[0] <= 2 * frames
    return float(travel[last]), span if brief else (span[0] + int(earlier[last]), span[0] + last)

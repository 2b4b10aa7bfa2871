"""Feet that slide while they bear weight."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from mocap_studio.maths import Array, vectors
from mocap_studio.maths.spans import closed, runs
from mocap_studio.model.body import Body, Limb, bodies
from mocap_studio.model.contacts import PARTS, contact_points, contacts_of, mask
from mocap_studio.model.contacts.detection import belt_velocity
from mocap_studio.model.movement import centimetres
from mocap_studio.operations.contacts.foot_lock import FootLock
from mocap_studio.review.detectors.survey import Survey, inside
from mocap_studio.review.findings import Finding

_NOTE_CM, _WARNING_CM, _ERROR_CM = 1.0, 3.5, 10.0
"""Any captured foot drifts by up to the second of these."""
_SEEN_SECONDS = 1.0
"""A creep that takes longer shows only by how far it gets in this time."""
_SAME_STEP_SECONDS, _EASE_SECONDS = 0.15, 0.25


def slides(survey: Survey) -> Iterator[Finding]:
    for body in bodies(survey.take):
        for leg in body.legs:
            survey.progress(0)
            yield from _slides(survey, body, leg)


def _slides(survey: Survey, body: Body, leg: Limb) -> Iterator[Finding]:
    take, name = survey.take, survey.names[leg.end]
    masks = mask(take, contacts_of(take))
    resting = np.array([masks.get((name, part), np.zeros(take.frames, bool)) for part in PARTS[:2]])
    path = _slip(survey, body, leg, resting)
    for span in runs(closed(resting.any(axis=0), _SAME_STEP_SECONDS * take.fps)):
        own = path[:, inside(span)]
        size = float(vectors.length(own - own[:, :1]).max())
        if size >= _NOTE_CM * survey.stature(leg.end):
            earlier = np.maximum(np.arange(own.shape[1]) - round(_SEEN_SECONDS * take.fps), 0)
            shown = min(size, float(vectors.length(own - own[:, earlier]).max()))
            severity = survey.severity(leg.end, shown, _WARNING_CM, _ERROR_CM)
            repair = FootLock(max_slide=2 * round(size) + 15), survey.selection([name], span, _EASE_SECONDS)
            message = f"{name} slides {centimetres(size)} while it is planted."
            yield Finding("foot-slide", name, *span, size, "cm", severity, message, repair)


def _slip(survey: Survey, body: Body, leg: Limb, resting: Array) -> Array:
    """(3, frames): the summed travel along the ground of whichever resting point moves less. A pivot has none."""
    take = survey.take
    places = np.stack([contact_points(take, (survey.names[leg.end], part)) for part in PARTS[:2]], axis=1)
    steps = take.space.to_stage(np.diff(places) - belt_velocity(take, body)[:, None, None])
    steps[1] = 0
    held = resting & survey.sound(leg.end)
    counted = held[:, :-1] & held[:, 1:]
    slower = np.where(counted, vectors.length(steps), np.inf).argmin(axis=0)
    chosen = steps[:, slower, np.arange(take.frames - 1)] * counted.any(axis=0)
    return np.cumsum(np.pad(chosen, ((0, 0), (1, 0))), axis=1)

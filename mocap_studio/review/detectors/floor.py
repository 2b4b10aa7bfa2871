"""A body that goes through the floor, or floats above it."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from mocap_studio.maths import Array
from mocap_studio.maths.spans import closed, runs
from mocap_studio.model.body import Body, bodies
from mocap_studio.model.movement import centimetres
from mocap_studio.model.placement import standing_level
from mocap_studio.model.selection import Selection
from mocap_studio.operations.contacts.foot_lock import FootLock
from mocap_studio.operations.spatial.transform import Transform
from mocap_studio.review.detectors.survey import Survey, inside
from mocap_studio.review.findings import Finding

_NOTE_CM, _WARNING_CM, _ERROR_CM = 1.0, 3.0, 10.0
_SOLE_CM, _ANKLE_CM = 6.0, 12.0
"""How high the lowest joint may be in a foot that stands: a toe's, or on a rig without toes the ankle."""
_LONGEST_FLIGHT, _SAME_DIP, _EASE = 1.2, 0.25, 0.25
"""Seconds."""


def floor(survey: Survey) -> Iterator[Finding]:
    for body in bodies(survey.take):
        rows = survey.carried(body.hips)
        joints = np.array(survey.take.skeleton.point_joints)[rows]
        sound = np.array([survey.sound(joint) for joint in joints])
        heights = np.where(sound, survey.points[1, rows], np.inf)
        lowest, owners = heights.min(axis=0), joints[heights.argmin(axis=0)]
        # Where a fault hides the feet, the next lowest point says nothing of floating.
        known = np.all([survey.sound(leg.end) for leg in body.legs], axis=0)
        if known.any():
            yield from _faults(survey, body, lowest, owners, known)


def _faults(survey: Survey, body: Body, lowest: Array, owners: Array, known: Array) -> Iterator[Finding]:
    take, stature, name = survey.take, survey.stature(body.hips), survey.names[body.hips]
    sole = (_ANKLE_CM if body.legs[0].toe is None else _SOLE_CM) * stature
    level, least = standing_level(lowest[known]), float(lowest[known].min())
    sunk, raised = level < -_NOTE_CM * stature, least > sole + _NOTE_CM * stature
    if sunk or raised:
        size = -level if sunk else least
        severity = survey.severity(body.hips, size - sole * raised, _WARNING_CM, _ERROR_CM)
        message = f"The body stands {centimetres(size)} {'below' if sunk else 'above'} the floor."
        repair = Transform(onto_floor=True), Selection()
        yield Finding("floor", name, 0, take.frames - 1, size, "cm", severity, message, repair)
    ground = level if sunk else 0.0
    yield from _dips(survey, body, ground - lowest, owners, ground)
    aloft = lowest > max(level, ground) + sole
    for span in runs(closed(aloft & known, _SAME_DIP * take.fps / 2)):
        if (seconds := (span[1] - span[0]) / take.fps) > _LONGEST_FLIGHT:
            size = float(np.median(lowest[inside(span)][known[inside(span)]]))
            message = f"The body is {size:.0f} cm off the floor for {seconds:.1f} s. It floats, unless it is on a prop."
            yield Finding("floor", name, *span, size, "cm", "note", message)


def _dips(survey: Survey, body: Body, depth: Array, owners: Array, ground: float) -> Iterator[Finding]:
    for span in runs(closed(depth > _NOTE_CM * survey.stature(body.hips), _SAME_DIP * survey.take.fps)):
        deepest = span[0] + int(depth[inside(span)].argmax())
        joint, size = int(owners[deepest]), float(depth[deepest])
        limb, repair = body.limb_of(joint), None
        if limb and limb.end in survey.take.skeleton.lineage(joint):
            joint = limb.end
            if limb.kind == "leg":
                feet = [survey.names[leg.end] for leg in body.legs]
                repair = FootLock(floor=round(ground, 2)), survey.selection(feet, span, _EASE)
        name, severity = survey.names[joint], survey.severity(joint, size, _WARNING_CM, _ERROR_CM)
        message = f"{name} goes {centimetres(size)} {'lower than the body stands' if ground else 'through the floor'}."
        yield Finding("floor", name, *span, size, "cm", severity, message, repair)

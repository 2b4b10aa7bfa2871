"""What no body does: knees and elbows that bend backwards, and bones that change length."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from mocap_studio.maths import Array, ik, quaternions, vectors
from mocap_studio.maths.spans import Span, closed, runs
from mocap_studio.model.body import Body, Limb, bodies
from mocap_studio.model.movement import centimetres
from mocap_studio.review.detectors.survey import Survey, inside
from mocap_studio.review.findings import Finding

_BACKWARDS_DEGREES = 10.0
_BEND_WARNING_CM, _BEND_ERROR_CM = 7.0, 18.0
_STRETCH_NOTE_CM, _STRETCH_WARNING_CM, _STRETCH_ERROR_CM = 0.5, 2.0, 6.0
_SAME_FAULT_SECONDS = 0.5


def joint_limits(survey: Survey) -> Iterator[Finding]:
    for limb in (limb for body in bodies(survey.take) for limb in body.limbs):
        name = survey.names[limb.lower]
        backwards, forearm = _backward_bend(survey, limb)
        backwards[survey.claimed[name] | survey.claimed[survey.names[limb.upper]]] = 0
        for span, size in _excesses(survey, backwards, _BACKWARDS_DEGREES):
            shown = forearm * np.sin(np.radians(size))
            severity = survey.severity(limb.lower, shown, _BEND_WARNING_CM, _BEND_ERROR_CM)
            message = f"The {limb.side} {'knee' if limb.kind == 'leg' else 'elbow'} bends {size:.0f}° backwards."
            yield Finding("joint-limit", name, *span, size, "°", severity, message)
            survey.claim([name], span)


def stretches(survey: Survey) -> Iterator[Finding]:
    skeleton = survey.take.skeleton
    for joint in (joint for body in bodies(survey.take) for joint in _bones(survey, body)):
        name, parent = survey.names[joint], skeleton.parents[joint]
        lengths = vectors.length(survey.points[:, joint] - survey.points[:, parent])
        usual = float(np.median(lengths))
        off = np.abs(lengths - usual) * ~survey.claimed[name]
        for span, size in _excesses(survey, off, _STRETCH_NOTE_CM * survey.stature(joint)):
            severity = survey.severity(joint, size, _STRETCH_WARNING_CM, _STRETCH_ERROR_CM)
            bone = f"The bone from {survey.names[parent]} to {name}"
            message = f"{bone} is {centimetres(size)} off its usual length of {centimetres(usual)}."
            yield Finding("stretch", name, *span, size, "cm", severity, message)


def _excesses(survey: Survey, amounts: Array, limit: float) -> Iterator[tuple[Span, float]]:
    for span in runs(closed(amounts > limit, _SAME_FAULT_SECONDS * survey.take.fps)):
        yield span, float(amounts[inside(span)].max())


def _bones(survey: Survey, body: Body) -> list[int]:
    """The joints that end a bone. Those of a face or a held prop may move as they like."""
    skeleton = survey.take.skeleton
    ends = [*body.roles.values(), *(digit for limb in body.limbs for digit in limb.digits)]
    return sorted({joint for end in ends for joint in skeleton.lineage(end)} & {*skeleton.branch(body.hips)[1:]})


def _backward_bend(survey: Survey, limb: Limb) -> tuple[Array, float]:
    """Degrees on each frame, against the way that the limb usually bends; and the lower bone's centimetres."""
    pose, take = survey.pose, survey.take
    to_own = quaternions.inverse(pose.rotations[:, take.skeleton.parents[limb.lower]])
    root, middle, end = (pose.points[:, joint] for joint in (limb.upper, limb.lower, limb.end))
    upper, lower = quaternions.rotate(to_own, middle - root), quaternions.rotate(to_own, end - middle)
    hinge = ik.usual_hinge(upper, lower)
    if hinge is None:
        return np.zeros(take.frames), 0.0
    if limb.toe is not None:  # a knee bends away from its toes, even in a take where it mostly does not
        ahead = quaternions.rotate(to_own, pose.points[:, limb.toe] - end)
        hinge = -hinge if np.median(hinge @ vectors.cross(lower, ahead)) > 0 else hinge
    sines = -hinge @ vectors.cross(vectors.unit(upper), vectors.unit(lower))
    return np.degrees(np.arcsin(np.clip(sines, -1, 1))), float(
        np.median(vectors.length(lower))
    ) * take.space.cm_per_unit

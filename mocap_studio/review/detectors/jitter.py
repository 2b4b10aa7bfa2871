"""Trembling, as Mend jitter finds it once the pops are out, sized by how far the body shakes."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import numpy as np

from mocap_studio.algorithms.cleanup.faults import Fault
from mocap_studio.algorithms.cleanup.jitter import DEGREES_PER_CM, find_jitter
from mocap_studio.algorithms.keypoints.recognition import keypoint_names
from mocap_studio.algorithms.measure.movement import centimetres
from mocap_studio.algorithms.measure.shake import filter_reach, shake
from mocap_studio.algorithms.motion.motion import Motion
from mocap_studio.maths.spans import Span, around
from mocap_studio.operations.cleanup.jitter import MendJitter, find_marker_jitter
from mocap_studio.review.detectors.base import detector
from mocap_studio.review.detectors.causes import by_cause, so_do_others
from mocap_studio.review.detectors.context import DetectionContext, graded, in_take, severity_on
from mocap_studio.review.findings import Finding

_WARNING_CM, _ERROR_CM, _MARKER_WARNING_CM = 0.2, 2.0, 0.3
_RINGING_SECONDS, _SAME_FAULT_SECONDS = 0.05, 0.2
_KEENER = MendJitter(least_angle=0.4)
"""So that a fault which only just counts in the whole take is found again in a part of it."""


@detector("jitter")
def jitter(context: DetectionContext) -> Iterator[Finding]:
    for passage, roughness in enumerate(context.roughness):
        motion = roughness.motion
        found = [spot.fault for spot in find_jitter(roughness)]
        found = [fault for fault in found if not context.is_explained(motion, fault.joint, fault.span)]
        if noise := [fault for fault in found if fault.kind == "noise"]:
            yield _of_body(context, passage, noise)
        found = [fault for fault in found if not any(_holds(motion, one, fault) for one in noise)]
        for group in by_cause(context, found, partial(_place, motion), _SAME_FAULT_SECONDS):
            yield _of_body(context, passage, group)
    yield from _of_markers(context)


def _place(motion: Motion, fault: Fault) -> tuple[str, Span]:
    return motion.actor.names[fault.joint], fault.span


def _holds(motion: Motion, noise: Fault, fault: Fault) -> bool:
    within = noise.span[0] <= fault.span[0] and fault.span[1] <= noise.span[1]
    return within and motion.actor.carries[noise.joint, fault.joint]


def _shake(motion: Motion, fault: Fault) -> float:
    """Centimetres, RMS, of the point that shakes most. Those of fingers count only for their own faults."""
    actor, wide = motion.actor, around(fault.span, filter_reach(motion.fps))
    rows = actor.carries[fault.joint, actor.skin.joints] & (actor.skin.weights >= actor.weights[fault.joint])
    shakes = shake(motion.skin[:, rows, wide], motion.fps)[
        :, fault.span[0] - wide.start : fault.span[1] + 1 - wide.start
    ]
    return float(np.sqrt(np.square(shakes).mean(axis=1)).max(initial=0))


def _blame(motion: Motion, fault: Fault) -> tuple[bool, float]:
    """A joint whose own curves tremble is named before one that only the skin points to."""
    actor = motion.actor
    if fault.unit == "°" and actor.weights[fault.joint] == 1:
        return True, fault.size * actor.reaches[fault.joint]
    return False, _shake(motion, fault) * actor.weights[fault.joint] - 1e-6 * fault.joint


def _of_body(context: DetectionContext, passage: int, group: list[Fault]) -> Finding:
    motion = context.roughness[passage].motion
    actor = motion.actor
    worst = max(group, key=partial(_blame, motion))
    span = in_take(motion, (min(fault.span[0] for fault in group), max(fault.span[1] for fault in group)))
    name, size = actor.names[worst.joint], _shake(motion, worst)
    if worst.kind == "noise":
        message = f"Steady noise shakes the body by {centimetres(size)}, most below {name}."
    else:
        angle = f" by {worst.size:.1f}°" if worst.unit == "°" else ""
        message = f"{name} trembles{angle}, which shakes the body {centimetres(size)}."
        message += so_do_others(dict.fromkeys(actor.names[fault.joint] for fault in group), name)
    ringing = round(_RINGING_SECONDS * motion.fps)
    for fault in group:
        first, last = in_take(motion, fault.span)
        context.shaken(context.branch(actor.joints[fault.joint]), (first - ringing, last + ringing), size)
    repair = context.repair_of(passage, _KEENER, group)
    severity = severity_on(actor, worst.joint, size, _WARNING_CM, _ERROR_CM)
    return Finding("jitter", name, *span, size, "cm", severity, message, repair)


def _of_markers(context: DetectionContext) -> Iterator[Finding]:
    worn = set(context.take.markers) - keypoint_names(context.take)  # all keypoints tremble, until they are solved
    found = [one for one in find_marker_jitter(context.take) if one.joint in worn]
    ringing = round(_RINGING_SECONDS * context.take.fps)
    for name, span, degrees in [one for one in found if context.claimed[one.joint][around(one.span)].mean() < 0.5]:
        size, repair = degrees / DEGREES_PER_CM, (MendJitter(), context.selection([name], span, 2 * _RINGING_SECONDS))
        severity, message = graded(size, _MARKER_WARNING_CM, _ERROR_CM), f"{name} trembles by {centimetres(size)}."
        yield Finding("jitter", name, *span, size, "cm", severity, message, repair)
        context.claim([name], (span[0] - ringing, span[1] + ringing))

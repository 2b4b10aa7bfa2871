"""What no body does: knees and elbows that bend backwards, and bones that change length."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from mocap_studio.algorithms.cleanup import bone_lengths
from mocap_studio.algorithms.cleanup.joint_limits import backward_bends
from mocap_studio.algorithms.measure.movement import centimetres
from mocap_studio.operations.cleanup.anatomy import FixBoneLengths, LimitJoints
from mocap_studio.review.detectors.base import detector
from mocap_studio.review.detectors.context import DetectionContext, severity_on
from mocap_studio.review.findings import Finding

_BEND_WARNING_CM, _BEND_ERROR_CM = 7.0, 18.0
_STRETCH_WARNING_CM, _STRETCH_ERROR_CM = 2.0, 6.0


@detector("joint-limit")
def joint_limits(context: DetectionContext) -> Iterator[Finding]:
    for motion, limb in ((one, limb) for one in context.bodies for limb in one.actor.limbs):
        actor, name = motion.actor, motion.actor.names[limb.lower]
        for fault in backward_bends(motion, limb, ~(context.claimed[name] | context.claimed[actor.names[limb.upper]])):
            shown = actor.lengths[limb.end] * np.sin(np.radians(min(fault.size, 90)))
            severity = severity_on(actor, limb.lower, shown, _BEND_WARNING_CM, _BEND_ERROR_CM)
            message = f"The {limb.side} {'knee' if limb.kind == 'leg' else 'elbow'} bends {fault.size:.0f}° backwards."
            repair = LimitJoints(), context.selection([actor.names[limb.upper]], fault.changed)
            yield Finding("joint-limit", name, *fault.span, fault.size, "°", severity, message, repair)
            context.claim([name], fault.span)


@detector("stretch")
def stretches(context: DetectionContext) -> Iterator[Finding]:
    for motion in context.bodies:
        actor = motion.actor
        for fault in bone_lengths.stretches(motion, ~np.array([context.claimed[name] for name in actor.names])):
            name, usual = actor.names[fault.joint], actor.lengths[fault.joint]
            severity = severity_on(actor, fault.joint, fault.size, _STRETCH_WARNING_CM, _STRETCH_ERROR_CM)
            bone = f"The bone from {actor.names[actor.parents[fault.joint]]} to {name}"
            message = f"{bone} is {centimetres(fault.size)} off its usual length of {centimetres(usual)}."
            repair = FixBoneLengths(), context.selection([name], fault.changed)
            yield Finding("stretch", name, *fault.span, fault.size, "cm", severity, message, repair)

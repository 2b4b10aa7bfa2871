"""A limb inside the trunk, the head, another limb, another actor or the set."""

from __future__ import annotations

from collections.abc import Iterator

from mocap_studio.algorithms.cleanup.penetration import as_fault
from mocap_studio.algorithms.measure.penetration import penetrations
from mocap_studio.maths.spans import around
from mocap_studio.operations.cleanup.penetration import FixPenetration, collider
from mocap_studio.review.detectors.base import detector
from mocap_studio.review.detectors.context import DetectionContext, graded
from mocap_studio.review.findings import Finding

_ERROR_SHARE = 2.5
"""Of the depth from which it is a warning."""


@detector("penetration")
def penetration(context: DetectionContext) -> Iterator[Finding]:
    for motion in context.bodies:
        actor, body = motion.actor, collider(context.take, motion)
        for found in penetrations(motion, body):
            fault, limb = as_fault(motion, found), found.pair.limb
            if context.sound(actor.joints[limb.end])[around(fault.span)].mean() < 0.5:
                continue
            message = f"The {found.pair.mover.segment.replace('-', ' ')} is {fault.text}."
            severity = graded(fault.size, 0, _ERROR_SHARE * body.least)
            repair = FixPenetration(), context.selection([actor.names[limb.upper]], fault.changed)
            yield Finding(
                "penetration", actor.names[fault.joint], *fault.span, fault.size, "cm", severity, message, repair
            )

"""Feet that slide while they bear weight."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from mocap_studio.algorithms.body import bodies
from mocap_studio.algorithms.contacts import detect
from mocap_studio.algorithms.measure import slides as measure
from mocap_studio.algorithms.measure.movement import centimetres
from mocap_studio.operations.contacts.foot_lock import lock_for
from mocap_studio.operations.core.scenery import surface_of
from mocap_studio.review.detectors.base import detector
from mocap_studio.review.detectors.context import DetectionContext, graded
from mocap_studio.review.findings import Finding

_ERROR_CM = 10.0


@detector("foot-slide")
def slides(context: DetectionContext) -> Iterator[Finding]:
    take = context.take
    if take.contacts is None and (surface := surface_of(take)):
        take = replace(take, contacts=detect(take, surface))
    for body, leg in ((one, leg) for one in bodies(take) for leg in one.legs):
        context.progress(0)
        for slide in measure.slides(take, body, leg, context.sound(leg.end)):
            severity = graded(slide.shown, measure.VISIBLE_SLIDE_CM, _ERROR_CM)
            message = f"{slide.joint} slides {centimetres(slide.size)} while it is planted."
            repair = lock_for(take, slide)
            yield Finding("foot-slide", slide.joint, *slide.worst, slide.size, "cm", severity, message, repair)

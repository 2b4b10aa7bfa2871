"""What suits and video trackers get wrong slowly."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from mocap_studio.algorithms.drift.correction import KINDS, Kind, correction
from mocap_studio.algorithms.drift.dead_limbs import dead_limbs
from mocap_studio.algorithms.drift.footing import Footing
from mocap_studio.algorithms.drift.sensors import drift_rates, sensor_drifts
from mocap_studio.algorithms.motion.motion import Motion
from mocap_studio.algorithms.motion.passages import passages
from mocap_studio.model.selection import Selection
from mocap_studio.operations.cleanup.drift import FixDrift, described
from mocap_studio.operations.cleanup.sensors import FixSensors, longest_passage
from mocap_studio.review.detectors.base import detector
from mocap_studio.review.detectors.context import DetectionContext, in_take
from mocap_studio.review.findings import Finding, Severity

_SHAKEN_CM = 2.0
_ADVICE: dict[Kind, str] = {"tilt": " It may be a ramp.", "in place": " That is right on a treadmill."}


def _actor(context: DetectionContext, motion: Motion) -> Selection:
    return Selection((motion.actor.names[motion.actor.hips],) if len(context.captured) > 1 else ())


@detector("drift")
def drift(context: DetectionContext) -> Iterator[Finding]:
    take = context.take
    kinds = set(KINDS) - ({"no travel", "in place"} if take.loop else set())
    for motion in context.bodies:
        hips = motion.actor.names[motion.actor.hips]
        # Feet that shake so much never seem to rest. The jitter is the finding.
        feet = [context.shakes[motion.actor.names[leg.end]] for leg in motion.actor.limbs if leg.kind == "leg"]
        if feet and np.median(feet) > _SHAKEN_CM * motion.actor.stature:
            continue
        for piece, *_ in passages(take, motion):
            span = in_take(piece, (0, piece.frames - 1))
            for one in correction(Footing.of(take, piece), kinds).drifts:
                severity: Severity = "note" if one.kind == "in place" else "warning"
                message = f"The take has {described(one)}.{_ADVICE.get(one.kind, '')}"
                repair = FixDrift(in_place=one.kind == "in place"), _actor(context, motion)
                yield Finding("drift", hips, *span, one.size, "°" if one.is_angle else "cm", severity, message, repair)


@detector("sensor-drift", "dead-limb")
def sensors(context: DetectionContext) -> Iterator[Finding]:
    for whole in (motion for motion in context.captured if motion.actor.body):
        motion, chosen = longest_passage(context.take, whole), _actor(context, whole)
        names, span = motion.actor.names, in_take(motion, (0, motion.frames - 1))
        drifts = {} if context.take.solves else drift_rates(motion)  # a body that cameras saw has no sensors
        for joint, degrees in sensor_drifts(motion, drifts):
            message = f"The heading of {names[joint]} drifts {degrees:.0f}° against its neighbours'."
            repair = FixSensors(dead_limbs=False), chosen
            yield Finding("sensor-drift", names[joint], *span, degrees, "°", "warning", message, repair)
        for limb in dead_limbs(motion):
            message = f"The {limb.side} {limb.kind} never moves."
            yield Finding(
                "dead-limb", names[limb.upper], *span, 0, "°", "warning", message, (FixSensors(drift=False), chosen)
            )

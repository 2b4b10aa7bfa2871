"""A body that goes through the floor, or floats above it."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from mocap_studio.algorithms.cleanup.floor import dips, floats, sole_height
from mocap_studio.algorithms.cleanup.skin_floor import skin_dips, skin_size
from mocap_studio.algorithms.measure.movement import centimetres
from mocap_studio.algorithms.motion.motion import Motion
from mocap_studio.algorithms.volume.skin import Flesh
from mocap_studio.maths import Array
from mocap_studio.model.selection import Selection
from mocap_studio.operations.cleanup.floor import ClearFloor, standing_offset
from mocap_studio.operations.core.supports import off_floor
from mocap_studio.operations.core.volumes import flesh_on
from mocap_studio.review.detectors.base import detector
from mocap_studio.review.detectors.context import DetectionContext, severity_on
from mocap_studio.review.findings import Finding, Severity

_WARNING_CM, _ERROR_CM = 3.0, 10.0


@detector("floor")
def floor(context: DetectionContext) -> Iterator[Finding]:
    for motion in context.bodies:
        actor = motion.actor
        assert actor.body
        off = off_floor(context.take, actor.body)
        sound = np.array([context.sound(joint) for joint in actor.joints])
        # Where a fault hides the feet, the next lowest point says nothing of floating.
        if (known := np.all([sound[limb.end] for limb in actor.limbs if limb.kind == "leg"], axis=0)).any():
            level, flesh = standing_offset(context.take, motion, ~off.either), flesh_on(context.take, actor)
            known, sound = known & ~off.either, sound & ~off.below
            yield from _off_the_floor(context, motion, flesh, level, known)
            yield from _dips(context, motion, flesh, min(level, 0), sound)


def _severity(motion: Motion, flesh: Flesh | None, joint: int, cm: float) -> Severity:
    scale = motion.actor.stature / skin_size(motion, flesh) if flesh else 1
    return severity_on(motion.actor, joint, cm * scale, _WARNING_CM, _ERROR_CM)


def _off_the_floor(
    context: DetectionContext, motion: Motion, flesh: Flesh | None, level: float, known: Array
) -> Iterator[Finding]:
    actor, name = motion.actor, motion.actor.names[motion.actor.hips]
    if level:
        shown = abs(level) if level < 0 or flesh else level - sole_height(motion)
        severity = _severity(motion, flesh, actor.hips, shown)
        message = f"The body stands {centimetres(abs(level))} {'below' if level < 0 else 'above'} the floor."
        repair = ClearFloor(lift=False), Selection((name,) if len(context.captured) > 1 else ())
        yield Finding("floor", name, 0, motion.frames - 1, abs(level), "cm", severity, message, repair)
    for fault in floats(motion, level, known, flesh):
        seconds = (fault.span[1] - fault.span[0]) / motion.fps
        message = (
            f"The body is {fault.size:.0f} cm off the floor for {seconds:.1f} s. It floats, unless it is on a prop."
        )
        repair = ClearFloor(stand=False, lift=False, floating=True), context.selection(actor.names, fault.changed)
        yield Finding("floor", name, *fault.span, fault.size, "cm", "note", message, repair)


def _dips(
    context: DetectionContext, motion: Motion, flesh: Flesh | None, level: float, sound: Array
) -> Iterator[Finding]:
    actor, where = motion.actor, "lower than the body stands" if level else "through the floor"
    for fault in skin_dips(motion, flesh, level, sound) if flesh else dips(motion, level, sound):
        limb = actor.limb_of(fault.joint)
        joint = limb.end if limb and actor.carries[limb.end, fault.joint] else fault.joint
        name, severity = actor.names[joint], _severity(motion, flesh, joint, fault.size)
        message = f"{name} goes {centimetres(fault.size)} {where}."
        repair = (
            ClearFloor(stand=False),
            context.selection(actor.names if len(context.captured) > 1 else (), fault.changed),
        )
        yield Finding("floor", name, *fault.span, fault.size, "cm", severity, message, repair)

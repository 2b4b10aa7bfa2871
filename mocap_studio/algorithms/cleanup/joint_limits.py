"""Knees and elbows that bend backwards."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from mocap_studio.algorithms.body import Limb
from mocap_studio.algorithms.cleanup.faults import Fault, Repair
from mocap_studio.algorithms.measure.anatomy import bends, hinge_of
from mocap_studio.algorithms.motion.motion import Motion
from mocap_studio.algorithms.motion.region import Region
from mocap_studio.algorithms.spacetime import HingeLimit, PointTarget, RotationTarget, Term, Unknowns, solve
from mocap_studio.maths import Array
from mocap_studio.maths.signals import corrections
from mocap_studio.maths.spans import around, closed, extended, runs, widened

BACKWARDS_DEGREES = 10.0
_MENDED_DEGREES = 8.0
"""Less than what is found, since the hinge of a part of a take differs a little from that of the whole."""
_ALLOWED_DEGREES = 5.0
"""What a mended limb may keep of it."""
SAME_FAULT_SECONDS = 0.5
_EASE_SECONDS, _COVER_SECONDS, _CUTOFF_HZ = 0.25, 0.06, 4.0
_END_CM, _END_DEGREES, _LIMIT_DEGREES = 0.3, 0.5, 0.05


def backward_bends(
    motion: Motion, limb: Limb, known: Array | bool = True, least: float = BACKWARDS_DEGREES
) -> Iterator[Fault]:
    """known: a mask of the frames that count."""
    if (hinge := hinge_of(motion, limb)) is not None:
        backwards, margin = -np.degrees(bends(motion, limb, hinge)) * known, round(_EASE_SECONDS * motion.fps)
        for span in runs(closed(backwards > least, SAME_FAULT_SECONDS * motion.fps)):
            changed = extended(span, margin, motion.frames)
            yield Fault("backward bend", limb.lower, span, changed, float(backwards[around(span)].max()), "°")


def limit_joints(motion: Motion, region: Region, within: Array | None = None) -> Repair:
    """The hand or foot keeps its place, as far as a straighter limb can. within: a mask of the frames to heed."""
    mended = []
    for limb in (limb for limb in motion.actor.limbs if region.chosen[[limb.upper, limb.lower, limb.end]].any()):
        faults = [fault for fault in backward_bends(motion, limb, least=_MENDED_DEGREES) if region.touches(fault.span)]
        faults = [fault for fault in faults if within is None or within[around(fault.span)].any()]
        if faults and (hinge := hinge_of(motion, limb)) is not None:
            faulty, present = np.zeros(motion.frames, bool), bends(motion, limb, hinge)
            for fault in faults:
                faulty[around(fault.span)] = True
            free = widened(faulty, round(_EASE_SECONDS * motion.fps)) & region.mask(motion.frames)
            lack = np.maximum(-np.radians(_ALLOWED_DEGREES) - present, 0) * widened(faulty, 2)
            least = present + corrections.covering(lack, _COVER_SECONDS * motion.fps)
            terms: list[Term] = [
                HingeLimit(limb, hinge, least, _LIMIT_DEGREES),
                PointTarget(limb.end, motion.positions[:, limb.end], free, tolerance_cm=_END_CM),
                RotationTarget(limb.end, motion.orientations[:, limb.end], free, _END_DEGREES),
            ]
            motion = solve(
                motion, Unknowns(motion, region, [limb.upper, limb.lower, limb.end]), free, terms, _CUTOFF_HZ
            )
            mended += faults
    return Repair(motion, mended)

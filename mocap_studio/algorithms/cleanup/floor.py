"""Lifts what goes through the floor, while whatever stands on it stays."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from mocap_studio.algorithms.cleanup.faults import Fault, Repair
from mocap_studio.algorithms.cleanup.holding import hinge_limits
from mocap_studio.algorithms.measure.anatomy import heights
from mocap_studio.algorithms.motion.motion import Motion
from mocap_studio.algorithms.motion.region import Region
from mocap_studio.algorithms.spacetime import Floor, PointTarget, RotationTarget, Term, Unknowns, solve
from mocap_studio.maths import Array, corrections
from mocap_studio.maths.spans import Span, around, closed, ease, runs, widened
from mocap_studio.model.body import Limb

LEAST_DEPTH_CM = 1.0
SAME_DIP_SECONDS = 0.25
_EASE_SECONDS, _COVER_SECONDS, _CUTOFF_HZ = 0.25, 0.05, 3.0
_STANDING_CM = 15.0
"""An ankle or wrist that is lower may be bearing weight."""
_RISE_CM, _TURN_DEGREES = 1.5, 4.0
"""Tolerances for a hand or foot that is being lifted."""


def clear_floor(motion: Motion, region: Region, level: Array | float = 0.0) -> Repair:
    """level: the height of the floor, or (frames) of a floor that changes."""
    actor, levels = motion.actor, np.broadcast_to(level, motion.frames)
    joints = actor.skin.joints[: actor.skin.on_bones]
    depths = np.where(region.chosen[joints, None], levels - heights(motion), -np.inf)
    deep = depths.max(axis=0) > LEAST_DEPTH_CM * actor.stature
    mended, margin = [], round(_EASE_SECONDS * motion.fps)
    dips = [span for span in runs(closed(deep, SAME_DIP_SECONDS * motion.fps)) if region.touches(span)]
    rotations, translations, dipping = motion.rotations.copy(), motion.translations.copy(), np.zeros_like(deep)
    for span in dips:
        point = np.unravel_index(depths[:, around(span)].argmax(), depths[:, around(span)].shape)[0]
        changed = max(span[0] - margin, 0), min(span[1] + margin, motion.frames - 1)
        mended.append(Fault("dip", int(joints[point]), span, changed, float(depths[point, around(span)].max()), "cm"))
        dipping[around(span)] = True
    for span in runs(widened(dipping, margin) & region.mask(motion.frames)):
        lifted = _lifted(motion, region, span, depths, levels)
        rotations[..., around(span)] = lifted.rotations[..., around(span)]
        translations[..., around(span)] = lifted.translations[..., around(span)]
    return Repair(motion.posed(rotations, translations), mended)


def _lifted(motion: Motion, region: Region, span: Span, depths: Array, levels: Array) -> Motion:
    actor, free = motion.actor, np.zeros(motion.frames, bool)
    free[around(span)] = True
    depths, above = np.maximum(depths, 0) * free, heights(motion)
    sunk = np.flatnonzero(depths.max(axis=1) > 0.1 * LEAST_DEPTH_CM * actor.stature)
    terms, joints = list[Term](), set[int]()
    for point in np.flatnonzero((above - levels)[:, around(span)].min(axis=1) < _STANDING_CM * actor.stature / 3):
        joint, offset = int(actor.skin.joints[point]), actor.skin.offsets[:, point]
        lift = corrections.covering(depths[point], _COVER_SECONDS * motion.fps)
        terms.append(Floor(joint, offset, np.where(lift > 0, above[point] + lift, np.minimum(above[point], levels))))
        if point in sunk:
            line = actor.lineage(joint)[: None if offset.any() else -1]
            joints |= {one for one in line if actor.parts[one] == actor.parts[joint] and one > actor.hips}
    for limb in actor.limbs:
        low = ease(2 - (above[limb.end] - levels) / (_STANDING_CM * actor.stature)) * free
        lifts = actor.carries[limb.upper, actor.skin.joints[sunk]].any()
        if low.any() or lifts:
            joints |= {limb.upper, limb.lower, limb.end}
            terms += _kept(motion, limb, free * 1.0 if lifts else low, bool(lifts)) + hinge_limits(motion, limb)
    return solve(motion, Unknowns(motion, region, joints, shift=True), free, terms, _CUTOFF_HZ)


def _kept(motion: Motion, limb: Limb, weights: Array, lifts: bool) -> list[Term]:
    """A hand or foot keeps its place and its turn; one that is lifted, only its place over the floor."""
    place = PointTarget(limb.end, motion.positions[:, limb.end], weights)
    turn = RotationTarget(limb.end, motion.orientations[:, limb.end], weights)
    if not lifts:
        return [place, turn]
    along_floor = replace(place, axes=np.linalg.svd(motion.actor.up[None])[2][1:])
    return [along_floor, replace(place, tolerance_cm=_RISE_CM), replace(turn, tolerance_degrees=_TURN_DEGREES)]

"""Holding a knee that rests. Two-bone IK cannot: with hip and ankle given, it leaves the knee only a circle."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from mocap_studio.algorithms.cleanup.faults import Repair
from mocap_studio.algorithms.contacts import Contact
from mocap_studio.algorithms.motion.motion import Motion
from mocap_studio.algorithms.motion.region import Region
from mocap_studio.algorithms.spacetime import PointTarget, RotationTarget, Term, Unknowns, solve
from mocap_studio.maths import Array
from mocap_studio.maths.spans import around, falloff, runs, widened

_EASE_SECONDS, _CUTOFF_HZ, _STILL_CM = 0.25, 4.0, 0.2
_FIRM_CM, _ROLL_DEGREES = 0.01, 2.0


def hold_knees(
    motion: Motion, region: Region, knees: Sequence[Contact], others: Sequence[Contact], shift: bool
) -> Repair:
    """The foot of that leg rolls on its toes. others: these keep their paths. shift: the hips may give way."""
    actor, inside, reach = motion.actor, region.mask(motion.frames), round(_EASE_SECONDS * motion.fps)
    terms, free = list[Term](), np.zeros(motion.frames, bool)
    kneeling = {leg: _resting(motion, knees, [leg.lower]) & inside for leg in actor.limbs}
    for leg, rests in kneeling.items():
        for span in runs(rests):
            path = motion.positions[:, leg.lower]
            if np.ptp(path[:, around(span)], axis=1).max() > _STILL_CM * actor.stature:
                anchor = np.broadcast_to(path[:, around(span)].mean(axis=1, keepdims=True), path.shape)
                terms.append(PointTarget(leg.lower, anchor, falloff(motion.frames, span, 0), tolerance_cm=_FIRM_CM))
                free[around(span)] = True
    free, joints = widened(free, reach) & inside, set[int]()
    for limb in actor.limbs:
        rests = _resting(motion, others, np.flatnonzero(actor.carries[limb.end]).tolist())
        if not ((rests | kneeling[limb]) & free).any():
            continue
        joints |= {limb.upper, limb.lower, limb.end}
        point = limb.end if limb.toe is None else limb.toe
        firm = rests & ~widened(kneeling[limb], reach)
        terms.append(PointTarget(point, motion.positions[:, point], rests * 1.0, tolerance_cm=_FIRM_CM))
        turns = motion.orientations[:, limb.end]
        terms += [
            RotationTarget(limb.end, turns, firm * 1.0),
            RotationTarget(limb.end, turns, free * 1.0, _ROLL_DEGREES),
        ]
    return Repair(solve(motion, Unknowns(motion, region, joints, shift), free, terms, _CUTOFF_HZ))


def _resting(motion: Motion, contacts: Sequence[Contact], joints: Sequence[int]) -> Array:
    names, frames = {motion.actor.names[joint] for joint in joints}, motion.start + np.arange(motion.frames)
    own = [(frames >= one.start) & (frames <= one.end) for one in contacts if one.joint in names]
    return np.any(own, axis=0) if own else np.zeros(motion.frames, bool)

"""Bones that change their length."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from mocap_studio.algorithms.cleanup.faults import Fault, Repair
from mocap_studio.algorithms.cleanup.sound_paths import hinge_limits
from mocap_studio.algorithms.motion.actor import Actor
from mocap_studio.algorithms.motion.motion import Motion
from mocap_studio.algorithms.motion.region import Region
from mocap_studio.algorithms.spacetime import PointTarget, RotationTarget, Term, Unknowns, solve
from mocap_studio.maths import Array, vectors
from mocap_studio.maths.spans import around, closed, extended, falloff, runs

LEAST_STRETCH_CM = 0.5
_SAME_FAULT_SECONDS, _EASE_SECONDS, _CUTOFF_HZ = 0.5, 0.1, 4.0
_END_CM, _END_DEGREES = 0.5, 0.5


def stretches(motion: Motion, known: Array | None = None) -> Iterator[Fault]:
    """known: a mask (joints, frames) of what counts."""
    actor, margin = motion.actor, round(_EASE_SECONDS * motion.fps)
    for joint in _bones(actor):
        off = np.abs(vectors.length(motion.translations[:, joint]) - actor.lengths[joint])
        off *= True if known is None else known[joint]
        for span in runs(closed(off > LEAST_STRETCH_CM * actor.stature, _SAME_FAULT_SECONDS * motion.fps)):
            changed = extended(span, margin, motion.frames)
            yield Fault("wrong bone length", joint, span, changed, float(off[around(span)].max()), "cm")


def fix_bone_lengths(motion: Motion, region: Region) -> Repair:
    """Each gets its usual length where it is off. The limbs then bend to bring hands and feet back to their places."""
    actor, weights = motion.actor, np.zeros(motion.rotations.shape[1:])
    faults = [one for one in stretches(motion) if region.touches(one.span) and region.moves[:, one.joint].any()]
    faults = [fault for fault in faults if region.chosen[fault.joint]]
    for fault in faults:
        own = falloff(motion.frames, fault.span, round(_EASE_SECONDS * motion.fps)) * region.mask(motion.frames)
        weights[fault.joint] = np.maximum(weights[fault.joint], own)
    change = (vectors.unit(motion.translations) * actor.lengths[:, None] - motion.translations) * weights
    fixed = motion.posed(translations=motion.translations + change * region.moves[..., None])
    for limb in actor.limbs:
        free = np.any(weights[actor.lineage(limb.end)], axis=0)
        terms: list[Term] = [
            PointTarget(limb.end, motion.positions[:, limb.end], free, tolerance_cm=_END_CM),
            RotationTarget(limb.end, motion.orientations[:, limb.end], free, _END_DEGREES),
            *hinge_limits(fixed, limb),
        ]
        fixed = solve(fixed, Unknowns(fixed, region, [limb.upper, limb.lower, limb.end]), free, terms, _CUTOFF_HZ)
    return Repair(fixed, faults)


def _bones(actor: Actor) -> list[int]:
    """The joints that end a bone, and can stretch it. Those of a face or a held prop may move as they like."""
    if not actor.body:
        return []
    ends = [
        *(actor.rows[joint] for joint in actor.body.roles.values()),
        *(d for limb in actor.limbs for d in limb.digits),
    ]
    ends_a_bone = actor.carries[:, ends].any(axis=1) & actor.carries[actor.hips]
    return [joint for joint in np.flatnonzero(ends_a_bone).tolist() if joint != actor.hips]

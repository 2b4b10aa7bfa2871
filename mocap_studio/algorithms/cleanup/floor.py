"""A body that is off the floor or through it. What is lifted out of it leaves whatever stands on it in place."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from mocap_studio.algorithms.body import Limb
from mocap_studio.algorithms.cleanup.faults import Fault, Repair
from mocap_studio.algorithms.cleanup.sound_paths import hinge_limits
from mocap_studio.algorithms.measure.anatomy import heights
from mocap_studio.algorithms.motion.motion import Motion
from mocap_studio.algorithms.motion.region import Region
from mocap_studio.algorithms.root_motion.placement import standing_level
from mocap_studio.algorithms.spacetime import Floor, PointTarget, RotationTarget, Term, Unknowns, solve
from mocap_studio.algorithms.volume.skin import Flesh
from mocap_studio.maths import Array, vectors
from mocap_studio.maths.signals import corrections, whittaker
from mocap_studio.maths.spans import Span, around, closed, ease, extended, running_max, runs

LEAST_DEPTH_CM, NO_FLOOR_CM = 1.0, -1e6
SAME_DIP_SECONDS = 0.25
_EASE_SECONDS, _COVER_SECONDS, _CUTOFF_HZ = 0.25, 0.05, 3.0
_SOLE_CM, _ANKLE_CM = 6.0, 12.0
_LONGEST_FLIGHT_SECONDS, _LOWERING_HZ = 1.2, 1.5
_RESTING_SPEED, _RAISE_SECONDS = 30.0, 0.1
_STANDING_CM = 15.0
"""An ankle or wrist that is lower may be bearing weight."""
_RISE_CM, _TURN_DEGREES = 1.5, 4.0
"""Tolerances for a hand or foot that is being lifted."""


def offset(motion: Motion, on_floor: Array | bool = True) -> float:
    """The height that a body stands at, if it is below the floor or all but never comes near it; else 0.

    on_floor: a mask of the frames on which no step or box carries it.
    """
    if not len(counted := np.flatnonzero(np.broadcast_to(on_floor, motion.frames))):
        return 0.0
    above, stature = heights(motion)[:, counted], motion.actor.stature
    lowest, least = above.min(axis=0), LEAST_DEPTH_CM * stature
    level = standing_level(lowest)
    if np.percentile(lowest, 2) > sole_height(motion) + least:
        return level
    # Pointed toes often sink deeper than the foot that stands, and lifting the body by that would leave it floating.
    points, frames = above.argmin(axis=0)[1:], counted[1:]
    speeds = vectors.length(motion.skin[:, points, frames] - motion.skin[:, points, frames - 1]) * motion.fps
    stands = (speeds < _RESTING_SPEED * stature) & (lowest[1:] < level + _STANDING_CM * stature)
    level = max(level, float(np.median(lowest[1:][stands]))) if stands.any() else level
    return level if level < -least else 0.0


def sole_height(motion: Motion) -> float:
    """How high the lowest joint may be in a foot that stands: a toe's, or on a rig without toes the ankle."""
    toes = any(limb.toe is not None for limb in motion.actor.limbs)
    return (_SOLE_CM if toes else _ANKLE_CM) * motion.actor.stature


def _lowest(motion: Motion, flesh: Flesh | None) -> Array:
    return flesh.lowest(motion) if flesh else heights(motion).min(axis=0)


def floats(motion: Motion, level: float, known: Array | bool = True, flesh: Flesh | None = None) -> Iterator[Fault]:
    """Where a body is above the level that it stands on for longer than any jump."""
    lowest, margin = _lowest(motion, flesh), round(_LONGEST_FLIGHT_SECONDS * motion.fps)
    aloft = (lowest > level + sole_height(motion)) & known
    for span in runs(closed(aloft, SAME_DIP_SECONDS * motion.fps / 2)):
        if span[1] - span[0] > margin:
            changed = extended(span, margin, motion.frames)
            yield Fault("float", motion.actor.hips, span, changed, float(np.median(lowest[around(span)])), "cm")


def lower_floating(
    motion: Motion, region: Region, level: float, on_floor: Array | bool = True, flesh: Flesh | None = None
) -> Repair:
    """The whole body comes down by the height that it keeps for longer than a jump, so jumps stay."""
    found = [
        fault
        for fault in floats(motion, level, on_floor, flesh)
        if region.touches(fault.span) and region.chosen[fault.joint]
    ]
    lowest, reach = _lowest(motion, flesh) - level, round(_LONGEST_FLIGHT_SECONDS * motion.fps / 2)
    free = np.zeros(motion.frames, bool)
    for fault in found:
        free[around(fault.changed)] = True
    if not (free := free & region.mask(motion.frames) & on_floor).any():
        return Repair(motion)
    kept = np.maximum(running_max(-running_max(-lowest, reach), reach), 0) * free
    weight = whittaker.weight_for(_LOWERING_HZ, motion.fps)
    drop = whittaker.smooth(kept[None], np.where(free, weight, np.inf))
    translations = motion.translations.copy()
    translations[:, 0] -= motion.actor.up[:, None] * drop * region.moves[:, [0]]
    return Repair(motion.posed(translations=translations), found)


def dips(motion: Motion, level: Array | float, known: Array, least: float = LEAST_DEPTH_CM) -> Iterator[Fault]:
    """known: a mask (joints, frames or 1) of what counts. least: the depth that counts, on an adult."""
    depths, margin = _depths(motion, level, known), round(_EASE_SECONDS * motion.fps)
    for span in runs(closed(depths.max(axis=0) > least * motion.actor.stature, SAME_DIP_SECONDS * motion.fps)):
        deepest = depths[:, around(span)].max(axis=1)
        changed = extended(span, margin, motion.frames)
        yield Fault("dip", int(motion.actor.skin.joints[deepest.argmax()]), span, changed, float(deepest.max()), "cm")


def _depths(motion: Motion, level: Array | float, known: Array) -> Array:
    skin = motion.actor.skin
    return np.where(known[skin.joints[: skin.on_bones]], level - heights(motion), -np.inf)


def clear_floor(motion: Motion, region: Region, level: Array | float = 0.0, least: float = LEAST_DEPTH_CM) -> Repair:
    """level: the height of the floor, or (frames) of a floor that changes."""
    mended = [fault for fault in dips(motion, level, region.chosen[:, None], least) if region.touches(fault.span)]
    if not mended:
        return Repair(motion)
    levels, free = np.broadcast_to(level, motion.frames), np.zeros(motion.frames, bool)
    for fault in mended:
        free[around(fault.changed)] = True
    motion = _raised(motion, region, levels, free & region.mask(motion.frames))
    rotations, translations = motion.rotations.copy(), motion.translations.copy()
    depths = _depths(motion, level, region.chosen[:, None])
    for span in runs(free & region.mask(motion.frames)):
        lifted = _lifted(motion, region, span, depths, levels)
        rotations[..., around(span)] = lifted.rotations[..., around(span)]
        translations[..., around(span)] = lifted.translations[..., around(span)]
    return Repair(motion.posed(rotations, translations), mended)


def _raised(motion: Motion, region: Region, levels: Array, free: Array) -> Motion:
    """As far as every foot that is down is sunk, it is the body that is too low. No pose changes for that."""
    actor, above = motion.actor, heights(motion) - levels
    if not actor.limbs or not region.chosen[actor.hips] or not (region.moves[:, 0] @ np.abs(actor.up)):
        return motion
    joints = actor.skin.joints[: actor.skin.on_bones]
    feet = np.array([above[actor.carries[limb.end, joints]].min(axis=0) for limb in actor.limbs if limb.kind == "leg"])
    highest = np.where(feet < sole_height(motion), feet, feet.min(axis=0)).max(axis=0)
    reach = round(_RAISE_SECONDS * motion.fps)
    lasting = running_max(-running_max(np.minimum(highest, 0) * free, reach // 2), reach // 2)
    rise = corrections.covering(lasting, reach) * ease(corrections.distance_to(~free).clip(max=reach) / reach)
    translations = motion.translations.copy()
    translations[:, 0] += actor.up[:, None] * rise
    return motion.posed(translations=translations)


def _lifted(motion: Motion, region: Region, span: Span, depths: Array, levels: Array) -> Motion:
    actor, free = motion.actor, np.zeros(motion.frames, bool)
    free[around(span)] = True
    depths, above = np.maximum(depths, 0) * free, heights(motion)
    sunk = np.flatnonzero(depths.max(axis=1) > 0.1 * LEAST_DEPTH_CM * actor.stature)
    terms, joints, props = list[Term](), set[int](), _props(motion, above - levels, sunk, depths)
    for point in np.flatnonzero((above - levels)[:, around(span)].min(axis=1) < _STANDING_CM * actor.stature / 3):
        joint, offset = int(actor.skin.joints[point]), actor.skin.offsets[:, point]
        lift = corrections.covering(depths[point], _COVER_SECONDS * motion.fps)
        terms.append(Floor(joint, offset, np.where(lift > 0, above[point] + lift, np.minimum(above[point], levels))))
        if point in sunk:
            line = actor.lineage(joint)[: None if offset.any() else -1]
            joints |= {one for one in line if actor.parts[one] == actor.parts[joint] and one > actor.hips}
    joints -= {joint for limb in props for joint in np.flatnonzero(actor.carries[limb.upper]).tolist()}
    joints |= {actor.hips} if props else set()
    for limb in (limb for limb in actor.limbs if limb not in props):
        low = ease(2 - (above[limb.end] - levels) / (_STANDING_CM * actor.stature)) * free
        lifts = actor.carries[limb.upper, actor.skin.joints[sunk]].any()
        if low.any() or lifts:
            joints |= {limb.upper, limb.lower, limb.end}
            terms += _kept(motion, limb, free * 1.0 if lifts else low, bool(lifts)) + hinge_limits(motion, limb)
    return solve(motion, Unknowns(motion, region, joints, shift=True), free, terms, _CUTOFF_HZ)


def _props(motion: Motion, above: Array, sunk: Array, depths: Array) -> list[Limb]:
    """The arms, if they sink while the feet are in the air or the body leans on them. They then keep their pose."""
    actor = motion.actor
    arms, ankles = (
        [one for one in actor.limbs if one.kind == "arm"],
        [one.end for one in actor.limbs if one.kind == "leg"],
    )
    rows = [point for point in sunk if actor.limb_of(actor.skin.joints[point]) in arms]
    aloft = above[ankles].min(axis=0) > _STANDING_CM * actor.stature
    aloft |= above[[arm.upper for arm in arms]].max(axis=0, initial=-np.inf) < above[actor.hips]
    return arms if (depths[rows][:, aloft] > 0).any() else []


def _kept(motion: Motion, limb: Limb, weights: Array, lifts: bool) -> list[Term]:
    """A hand or foot keeps its place and its turn; one that is lifted, only its place over the floor."""
    place = PointTarget(limb.end, motion.positions[:, limb.end], weights)
    turn = RotationTarget(limb.end, motion.orientations[:, limb.end], weights)
    if not lifts:
        return [place, turn]
    along_floor = replace(place, axes=np.linalg.svd(motion.actor.up[None])[2][1:])
    return [along_floor, replace(place, tolerance_cm=_RISE_CM), replace(turn, tolerance_degrees=_TURN_DEGREES)]

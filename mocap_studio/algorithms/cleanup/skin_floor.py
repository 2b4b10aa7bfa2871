"""A character's skin in the floor. What is lifted out of it leaves whatever stands on it in place."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

import numpy as np

from mocap_studio.algorithms.body import Limb
from mocap_studio.algorithms.cleanup import floor
from mocap_studio.algorithms.cleanup.faults import Fault, Left, Repair
from mocap_studio.algorithms.cleanup.sound_paths import hinge_limits
from mocap_studio.algorithms.motion.motion import Motion
from mocap_studio.algorithms.motion.region import Region
from mocap_studio.algorithms.spacetime import PointTarget, RotationTarget, Term, Unknowns, solve
from mocap_studio.algorithms.spacetime.looks import Looks
from mocap_studio.algorithms.spacetime.skin_term import SkinAbove
from mocap_studio.algorithms.volume.skin import Flesh
from mocap_studio.maths import Array, quaternions, vectors
from mocap_studio.maths.signals import corrections
from mocap_studio.maths.spans import around, closed, ease, extended, runs, widened

_ADULT_CM, _OFFSET_LOOKS = 175.0, 10.0
_EASE_SECONDS, _RISE_SECONDS, _HOLD_SECONDS, _CUTOFF_HZ = 0.35, 0.15, 0.12, 3.0
_CLEAR_CM, _NEAR_CM, _RESTING_CM = 0.3, 12.0, 1.5
_PLACE_CM, _HEIGHT_CM, _TURN_DEGREES = 0.05, 1.5, 3.0
"""Tolerances for a hand or foot on the floor. Its height and turn give way to its skin."""
_TRUNK_DEGREES = 2.0
_SEATED_THIGH = 0.5
"""The sine of its slope. Short legs dangle from a chair."""
_ROUNDS = (30.0, 30.0, 120.0)
"""Looks a second. Each round is measured on the skin anew, and the last is left little to do."""


def skin_size(motion: Motion, flesh: Flesh) -> float:
    """Its height over an adult's. Limits grow with that: a stylised character's legs say little of its size."""
    actor, top = motion.actor, motion.actor.hips
    if actor.body and actor.body.head is not None and (head := actor.rows[actor.body.head]) in flesh.outline:
        trunk = sum(actor.lengths[joint] for joint in actor.lineage(head) if joint > top)
        skull = np.linalg.norm(flesh.offsets[:, flesh.outline[head], 0], axis=0).max()
        return max(actor.stature, float(actor.stature + 2 * (trunk + skull) / _ADULT_CM) / 2)
    return actor.stature


def skin_offset(motion: Motion, flesh: Flesh, counted: Array | bool = True) -> float:
    """As `floor.offset`. A body that lies or sits in the floor dips; only its soles say where it stands."""
    actor, looks = motion.actor, Looks(motion, _OFFSET_LOOKS)
    if not (counted := np.broadcast_to(counted, motion.frames)[looks.frames]).any():
        return 0.0
    heights = flesh.heights(looks.of(motion))[:, counted]
    least, lowest = floor.LEAST_DEPTH_CM * skin_size(motion, flesh), heights.min(axis=0)
    legs, few = [limb for limb in actor.limbs if limb.kind == "leg"], looks.of(motion)
    stands = heights[actor.carries[[leg.end for leg in legs]].any(axis=0)].min(axis=0) <= lowest
    if stands.mean() < 0.5:
        return 0.0
    # A rolling foot's tip sinks deeper than the sole that stands, and a jump is higher.
    level = float(np.median(lowest[stands & (lowest <= np.percentile(lowest[stands], 10) + 6 * least)]))
    if level < 0:
        on_it = np.abs(lowest) < least  # a body that starts on the floor, or is often there, only dips
        return level if np.percentile(lowest, 75) < -least and on_it.mean() < 0.1 and not on_it[0] else 0.0
    thighs = [vectors.unit(few.positions[:, leg.upper] - few.positions[:, leg.lower]) for leg in legs]
    sits = np.median(np.max([actor.up @ thigh for thigh in thighs], axis=0)) < _SEATED_THIGH
    return level if np.percentile(lowest, 2) > 2 * least and not sits else 0.0


def skin_dips(
    motion: Motion, flesh: Flesh, level: Array | float, known: Array, least: float = floor.LEAST_DEPTH_CM
) -> Iterator[Fault]:
    """As `floor.dips`."""
    depths, margin = np.where(known, level - flesh.heights(motion, level), -np.inf), round(_EASE_SECONDS * motion.fps)
    sunk = depths.max(axis=0) > least * skin_size(motion, flesh)
    for span in runs(closed(sunk, floor.SAME_DIP_SECONDS * motion.fps)):
        deepest, changed = depths[:, around(span)].max(axis=1), extended(span, margin, motion.frames)
        yield Fault("dip", int(deepest.argmax()), span, changed, float(deepest.max()), "cm")


def clear_skin(
    motion: Motion,
    region: Region,
    flesh: Flesh,
    planted: Mapping[int, Array],
    level: Array | float = 0.0,
    least: float = floor.LEAST_DEPTH_CM,
) -> Repair:
    """planted: by a limb's end, a mask of the frames on which it rests."""

    def dips(motion: Motion) -> list[Fault]:
        found = skin_dips(motion, flesh, level, region.chosen[:, None], least)
        return [fault for fault in found if region.touches(fault.span)]

    if not (found := dips(motion)):
        return Repair(motion)
    free, size = np.zeros(motion.frames, bool), skin_size(motion, flesh)
    for fault in found:
        free[around(fault.changed)] = True
    free &= region.mask(motion.frames)
    lifting = _Lifting(motion, region, flesh, planted, level, size)
    mended = lifting.raised(free)
    for number, rate in enumerate(_ROUNDS):
        sunk = (flesh.heights(mended, level)[region.chosen] < level - _CLEAR_CM * size).any(axis=0)
        if (frames := free & widened(sunk & free, round(_EASE_SECONDS * motion.fps)) if number else free).any():
            mended = lifting.solved(mended, Looks(motion, rate), frames, last=number == len(_ROUNDS) - 1)
    left = dips(mended)
    gone = [one for one in found if not any(o.span[0] <= one.span[1] and one.span[0] <= o.span[1] for o in left)]
    return Repair(mended, gone, [Left(fault, "that the body cannot get out of") for fault in left])


class _Lifting:
    def __init__(
        self,
        motion: Motion,
        region: Region,
        flesh: Flesh,
        planted: Mapping[int, Array],
        level: Array | float,
        size: float,
    ) -> None:
        self.motion, self.region, self.flesh, self.size = motion, region, flesh, size
        self.levels = np.broadcast_to(level, motion.frames)
        actor, above = motion.actor, flesh.heights(motion, level + _NEAR_CM * size) - level
        self.depths = np.where(region.chosen[:, None], np.maximum(-above, 0), 0)
        self.on_limbs = actor.carries[[limb.lower for limb in actor.limbs]].any(axis=0)
        self.held: dict[Limb, Array] = {}
        # To keep short arms on the floor beside a huge head, the neck would have to break.
        deep = self.depths[~self.on_limbs].max(axis=0) > _NEAR_CM * size
        for limb in actor.limbs:
            down = above[actor.carries[limb.end]].min(axis=0) < _RESTING_CM * size
            rests = planted.get(limb.end, np.zeros(motion.frames, bool)) | (down & (limb.kind == "arm"))
            for span in runs(rests) if limb.kind == "arm" else ():
                rests[around(span)] = not deep[around(span)].any()
            self.held[limb] = ease(1 - corrections.distance_to(rests) / max(_HOLD_SECONDS * motion.fps, 1)) ** 2

    @property
    def _trunk(self) -> list[int]:
        actor, body = self.motion.actor, self.motion.actor.body
        return [actor.rows[j] for j in (body.hips, *body.spine, *body.neck, body.head) if j is not None] if body else []

    def raised(self, free: Array) -> Motion:
        """The solver's start: a body that is off its feet, by as much as its trunk or head is sunk."""
        motion, actor = self.motion, self.motion.actor
        movers = [joint for joint in actor.lineage(actor.hips) if self.region.moves[:, joint].all()]
        if not movers or not (need := self.depths[~self.on_limbs].max(axis=0) * free).any():
            return motion
        reach = _RISE_SECONDS * motion.fps
        stays = np.any([~free, *(held == 1 for limb, held in self.held.items() if limb.kind == "leg")], axis=0)
        rise = corrections.covering(need, reach) * ease(
            corrections.distance_to(stays).clip(max=2 * reach) / (2 * reach)
        )
        translations, back = motion.translations.copy(), quaternions.inverse(motion.above(movers[-1]))
        translations[:, movers[-1]] += quaternions.rotate(back, actor.up[:, None] * rise)
        return motion.posed(translations=translations)

    def solved(self, motion: Motion, looks: Looks, free: Array, last: bool) -> Motion:
        """last: the hips may help, as a straight leg cannot lift its foot."""
        actor, few, frames = motion.actor, looks.of(motion), looks.frames
        above = self.flesh.heights(few, self.levels[frames] + _NEAR_CM * self.size) - self.levels[frames]
        sunk = self.depths[:, free].max(axis=1) > _CLEAR_CM * self.size
        # A limb can lift its own foot or forearm, but no knee that is knelt on.
        own = actor.carries[[limb.end if limb.kind == "leg" else limb.lower for limb in actor.limbs]]
        whole = last or bool(sunk[~own.any(axis=0)].any())
        limbs = [limb for limb, lifts in zip(actor.limbs, own) if whole or sunk[lifts].any()]
        joints = {j for limb in limbs for j in (limb.upper, limb.lower, limb.end, limb.toe) if j is not None}
        trunk = self._trunk if sunk[~self.on_limbs].any() else []
        joints |= set(trunk)
        near = above[:, free[frames]].min(axis=1, initial=np.inf) < _NEAR_CM * self.size
        near &= whole or actor.carries[sorted(joints)].any(axis=0)
        # What is not chosen may stay as deep as it is.
        rises = np.where(self.region.chosen[:, None], -above, np.minimum(-above, 0))
        terms: list[Term] = [SkinAbove.of(few, self.flesh, j, rises[j]) for j in np.flatnonzero(near).tolist()]
        terms += [term for limb in limbs for term in (*self._kept(limb, frames), *hinge_limits(few, limb))]
        # The body would rather rise than bend: a huge head is a long lever.
        stiff = np.full(few.frames, self.size / actor.stature)
        terms += [RotationTarget(j, few.orientations[:, j], stiff, _TRUNK_DEGREES) for j in trunk]
        solved = solve(few, Unknowns(few, self.region, joints, shift=whole), free[frames], terms, _CUTOFF_HZ)
        return looks.corrected(motion, few, solved, free)

    def _kept(self, limb: Limb, frames: Array) -> list[Term]:
        """A hand gives way before a foot does."""
        motion, up = self.motion, self.motion.actor.up
        weights, places = self.held[limb][frames], motion.positions[:, limb.end, frames]
        tolerance = _PLACE_CM if limb.kind == "leg" else _HEIGHT_CM * self.size / motion.actor.stature
        lift = corrections.covering(self.depths[motion.actor.carries[limb.end]].max(axis=0), 0.05 * motion.fps)[frames]
        along = np.linalg.svd(up[None])[2][1:]
        return [
            PointTarget(limb.end, places, weights, tolerance_cm=tolerance, axes=along),
            PointTarget(limb.end, places + up[:, None] * lift, weights, tolerance_cm=3 * tolerance, axes=up[None]),
            RotationTarget(limb.end, motion.orientations[:, limb.end, frames], weights, _TURN_DEGREES),
        ]

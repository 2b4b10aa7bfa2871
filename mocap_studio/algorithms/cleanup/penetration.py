"""Takes a limb round what it goes through, on the side that it came from."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from mocap_studio.algorithms.body import Limb
from mocap_studio.algorithms.cleanup.detours import detours
from mocap_studio.algorithms.cleanup.faults import Fault, Left, Repair
from mocap_studio.algorithms.cleanup.sound_paths import hinge_limits
from mocap_studio.algorithms.measure.movement import centimetres
from mocap_studio.algorithms.measure.penetration import (
    FLESH_CM,
    SHARES,
    Collider,
    Pair,
    Penetration,
    overlaps,
    penetrations,
)
from mocap_studio.algorithms.motion.motion import Motion
from mocap_studio.algorithms.motion.region import Region
from mocap_studio.algorithms.spacetime import Floor, PointTarget, RotationTarget, Term, Unknowns, solve
from mocap_studio.algorithms.spacetime.collision import Apart, Outside, Separation
from mocap_studio.algorithms.spacetime.looks import Looks
from mocap_studio.maths import Array, vectors
from mocap_studio.maths.signals import corrections
from mocap_studio.maths.spans import around, ease, extended, widened

EASE_SECONDS = 0.45
_CUTOFF_HZ, _TOLERANCE_CM, _NEAR_CM = 2.0, 0.25, 12.0
_TOUCH_CM, _HELD_CM = 2.0, 0.15
_STUCK = "that the limb cannot get out of"


def as_fault(motion: Motion, found: Penetration) -> Fault:
    text = f"{centimetres(found.depth)} inside {found.pair.against}"
    changed = extended(found.span, round(EASE_SECONDS * motion.fps), motion.frames)
    return Fault("penetration", found.pair.mover.joint, found.span, changed, found.depth, "cm", text)


def fix_penetration(
    motion: Motion, region: Region, collider: Collider, planted: Mapping[int, Array], least: float | None = None
) -> Repair:
    """planted: by a limb's end, a mask of the frames on which it rests. least: as in `penetrations`."""
    found = [one for one in penetrations(motion, collider, least) if region.touches(one.span)]
    found = [one for one in found if region.chosen[[one.pair.limb.upper, one.pair.limb.lower, one.pair.limb.end]].any()]
    if not found:
        return Repair(motion)
    # The correction is slow, so it is solved on fewer frames.
    looks, mended = Looks(motion), motion
    for limb in dict.fromkeys(one.pair.limb for one in found):
        faulty = np.zeros(motion.frames, bool)
        for one in (one for one in found if one.pair.limb is limb):
            faulty[around(one.span)] = True
        few = looks.of(mended)
        free = widened(faulty, round(EASE_SECONDS * motion.fps)) & region.mask(motion.frames)
        pairs = [replace(p, owner=p.owner and looks.of(p.owner)) for p in collider.pairs if _has(p, motion, limb)]
        problem = _Limb(few, limb, replace(collider, pairs=tuple(pairs)), faulty[looks.frames], free[looks.frames])
        solved = problem.solved(region, {end: mask[looks.frames] for end, mask in planted.items()})
        mended = looks.corrected(mended, few, solved, free)
    left = [one for one in penetrations(mended, collider, least) if region.touches(one.span)]

    def stays(one: Penetration) -> bool:
        return any(o.pair.limb is one.pair.limb and o.span[0] <= one.span[1] and one.span[0] <= o.span[1] for o in left)

    stuck = [Left(as_fault(motion, one), _STUCK) for one in left if any(o.pair.limb is one.pair.limb for o in found)]
    return Repair(mended, [as_fault(motion, one) for one in found if not stays(one)], stuck)


def _has(pair: Pair, motion: Motion, limb: Limb) -> bool:
    return pair.limb is limb or bool(
        pair.obstacle and not pair.owner and motion.actor.limb_of(pair.obstacle.joint) is limb
    )


class _Limb:
    def __init__(self, motion: Motion, limb: Limb, collider: Collider, faulty: Array, free: Array) -> None:
        self.motion, self.limb, self.collider, self.free = motion, limb, collider, free
        depths, touch = overlaps(motion, collider.pairs, scenery=collider.scenery), FLESH_CM * collider.size
        # What only touched before the fault or after it may go on doing so.
        spared = ease(corrections.distance_to(faulty) / (EASE_SECONDS * motion.fps) * 2 - 1)
        self.allowed = touch + np.maximum(depths - touch, 0) * spared
        self.depths, self.near = depths, depths[:, free].max(axis=1, initial=-np.inf) > -_NEAR_CM * collider.size

    def solved(self, region: Region, planted: Mapping[int, Array]) -> Motion:
        limb, motion = self.limb, self.motion
        rows = [
            (pair, allowed + pair.allowed)
            for pair, allowed, near in zip(self.collider.pairs, self.allowed, self.near)
            if near
        ]
        apart = [
            Apart(
                pair.mover,
                pair.obstacle,
                allowed,
                pair.obstacle.posed(pair.owner) if pair.owner else None,
            )
            for pair, allowed in rows
            if pair.obstacle
        ]
        kept = self._kept(planted) + [term for row in rows if row[0].obstacle is None for term in self._outside(*row)]
        joints = [limb.upper, limb.lower, limb.end, *([limb.base] if limb.kind == "arm" and limb.base else [])]
        unknowns, tolerance = Unknowns(motion, region, joints), _TOLERANCE_CM * self.collider.size
        if pushes := detours(motion, [pair for pair, _ in rows if pair.limb is limb], self.free, self.collider.size):
            motion = solve(motion, unknowns, self.free, [*pushes, *kept], _CUTOFF_HZ)
        nearest_way = [Separation(apart, tolerance)] if apart else []
        return solve(motion, unknowns, self.free, [*nearest_way, *kept], _CUTOFF_HZ)

    def _kept(self, planted: Mapping[int, Array]) -> list[Term]:
        """An end that rests, or that touches something and is no part of the fault, keeps its place."""
        motion, limb, size = self.motion, self.limb, self.collider.size
        own = [row for row, pair in enumerate(self.collider.pairs) if pair.mover.joint == limb.end]
        gap = -self.depths[own].max(axis=0, initial=-np.inf)
        touches = (np.abs(gap) < _TOUCH_CM * size) & (limb.kind == "arm")
        lasting = ~widened(~touches, round(motion.fps / 8)) & ~widened(
            gap < -self.collider.least, round(motion.fps / 2)
        )
        held = planted.get(limb.end, False) | lasting
        weights = ease(1 - corrections.distance_to(held) / max(motion.fps / 8, 1)) ** 2 if held.any() else held * 0.0
        terms: list[Term] = [*hinge_limits(motion, limb)]
        if held.any():
            terms += [PointTarget(limb.end, motion.positions[:, limb.end], weights, tolerance_cm=_HELD_CM)]
        if limb.kind == "leg":
            heights = vectors.dot(motion.actor.up, motion.positions[:, limb.end])
            terms += [Floor(limb.end, np.zeros(3), heights, _TOLERANCE_CM)]
        return [
            *terms,
            RotationTarget(limb.end, motion.orientations[:, limb.end], np.maximum(weights, 0.2 * (limb.kind == "leg"))),
        ]

    def _outside(self, pair: Pair, allowed: Array) -> Sequence[Term]:
        assert self.collider.scenery
        terms, ends = [], pair.mover.posed(self.motion)
        for share in SHARES:
            places = ends[:, 0] + share * (ends[:, 1] - ends[:, 0])
            distances, normals = self.collider.scenery(places)
            levels = vectors.dot(normals, places) - distances + pair.mover.radius(share) - allowed
            terms.append(Outside(pair.mover.joint, pair.mover.point(share)[:, 0], normals, levels, _TOLERANCE_CM))
        return terms

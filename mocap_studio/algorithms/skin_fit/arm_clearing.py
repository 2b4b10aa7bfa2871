"""Keeping a character's arms out of its own body over a whole take, with its hands on what they touch."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from mocap_studio.algorithms.body import Limb
from mocap_studio.algorithms.cleanup.sound_paths import hinge_limits
from mocap_studio.algorithms.measure.penetration import FLESH_CM, Collider, Pair, overlaps
from mocap_studio.algorithms.motion.motion import Motion
from mocap_studio.algorithms.motion.region import Region
from mocap_studio.algorithms.skin_fit.skin_touches import Landing, skin_gaps
from mocap_studio.algorithms.spacetime import PointTarget, Term, Unknowns, solve
from mocap_studio.algorithms.spacetime.collision import Apart, Separation, Touching
from mocap_studio.algorithms.spacetime.looks import Looks, turned_by, turns_between
from mocap_studio.algorithms.spacetime.skin_term import SkinAbove
from mocap_studio.algorithms.volume.capsules import TRUNK, Capsule, overlap
from mocap_studio.algorithms.volume.skin import Flesh
from mocap_studio.maths import Array
from mocap_studio.maths.signals import corrections, filters
from mocap_studio.maths.spans import ease, runs, widened

_LOOKS_PER_SECOND, _CUTOFF_HZ, _EASE_SECONDS = 20.0, 1.5, 0.5
_TOLERANCE_CM, _NEAR_CM, _PLACE_CM, _HELD_CM = 0.7, 6.0, 1.5, 0.3
_ROUNDS = ((0.8, 0.15), (1.0, 0.08), (1.0, 0.04))
"""The growth of the obstacles, and the seconds over which the correction is then smoothed."""
_MEASURINGS = 2
_SHOULDER_CM = 4.0
"""How deep an adult's shoulder is in the chest."""


def of_the_arms(collider: Collider, capsules: Sequence[Capsule], rest: Motion) -> Collider:
    """With the arms' pairs alone, and those that are no finding but still show: hand in hand, and elbow in trunk."""
    pairs = [pair for pair in collider.pairs if pair.limb.kind == "arm" and pair.obstacle and not pair.owner]
    if len(hands := {pair.mover: pair.limb for pair in pairs if pair.mover.part == "hand"}) == 2:
        (left, limb), (right, _) = hands.items()
        pairs.append(Pair(limb, left, right))
    trunk = [one for one in capsules if one.segment in TRUNK]
    for arm in (one for one in capsules if one.part == "upper-arm"):
        own = rest.actor.limb_of(arm.joint)
        assert own
        shoulder, elbow = (replace(arm, ends=arm.ends[:, [end, end]], radii=arm.radii[[end, end]]) for end in (0, 1))
        # From a shoulder that is set deep in the trunk, an elbow could only get clear by flying out.
        sunk = float(overlaps(rest, [Pair(own, shoulder, one) for one in trunk]).max()) - _SHOULDER_CM * collider.size
        pairs += [Pair(own, elbow, one, allowed=max(sunk, 0)) for one in trunk]
    return replace(collider, pairs=tuple(pairs))


class ArmClearing:
    def __init__(
        self,
        motion: Motion,
        region: Region,
        collider: Collider,
        flesh: Flesh,
        landings: Sequence[Landing],
        held: Mapping[int, Array],
    ) -> None:
        """collider: as from `of_the_arms`. held: by a wrist, a mask of the frames on which it rests off the body."""
        self.region, self.size, self.landings = region, collider.size, landings
        self.flesh = flesh
        self.arms = [limb for limb in motion.actor.limbs if limb.kind == "arm"]
        self.pairs = collider.pairs
        self.looks, self.whole = Looks(motion, _LOOKS_PER_SECOND), motion
        self.start = self.looks.of(motion)
        self.heights = flesh.heights(self.start, _NEAR_CM * self.size)
        self.held = {arm: self._holdable(arm, held[arm.end][self.looks.frames], collider.least) for arm in self.arms}
        self.weights = [one.weights(motion.fps)[self.looks.frames] for one in landings]
        self.sunk = [np.full(self.start.frames, FLESH_CM * self.size) for _ in landings]
        """For each landing, the overlap of its capsules at which the skins meet."""

    def cleared(self, samples: Flesh | None) -> Motion:
        """samples: of the skin, if hands land on it."""
        if not self.pairs:
            return self.whole
        start, reach = self.start, round(_EASE_SECONDS * self.start.fps)
        inside = overlaps(start, self.pairs).max(axis=0) > FLESH_CM * self.size
        landing = np.any([np.zeros(start.frames), *self.weights], axis=0)
        if not (free := widened(inside | landing, reach)).any():
            return self.whole
        solved = start
        for growth, seconds in _ROUNDS:
            solved = self._calmed(self._solved(solved, free, growth), seconds)
        for _ in range(_MEASURINGS if samples else 0):  # capsules miss the skin by centimetres, which shows in a touch
            assert samples
            whole = self._on_all_frames(solved)
            self.sunk = [
                np.interp(self.looks.frames, one.frames, _at_the_skin(whole, samples, one)) for one in self.landings
            ]
            solved = self._solved(solved, widened(landing, reach), 1.0)
        return self._on_all_frames(solved)

    def _holdable(self, arm: Limb, held: Array, deepest: float) -> Array:
        """A hand gives up a place that is inside the body."""
        pairs = [pair for pair in self.pairs if pair.limb is arm]
        for first, last in runs(held) if pairs else ():
            held[first : last + 1] = overlaps(self.start, pairs, slice(first, last + 1)).max() < deepest
        return held

    def _on_all_frames(self, solved: Motion) -> Motion:
        changed = np.interp(np.arange(self.whole.frames), self.looks.frames, self.start.differs(solved).any(axis=0)) > 0
        return self.looks.corrected(self.whole, self.start, solved, changed)

    def _calmed(self, solved: Motion, seconds: float) -> Motion:
        """Neighbouring frames may have gone out on different sides. Their mean lets the next round choose one."""
        start, rotations = self.start, solved.rotations.copy()
        for joint in np.flatnonzero(start.differs(solved).any(axis=1)).tolist():
            turns = filters.gaussian(turns_between(start, solved, joint), seconds * start.fps)
            rotations[:, joint] = turned_by(start, joint, turns)
        return solved.posed(rotations)

    def _solved(self, motion: Motion, free: Array, growth: float) -> Motion:
        """growth: the share of their thickness that the obstacles have."""
        apart, flesh = [], FLESH_CM * self.size
        for pair, depths in zip(self.pairs, overlaps(motion, self.pairs)):
            assert pair.obstacle
            if depths[free].max() < -_NEAR_CM * self.size:
                continue
            allowed = np.full(motion.frames, pair.allowed + flesh)
            for one, weights, sunk in zip(self.landings, self.weights, self.sunk):
                if {one.hand, one.part} == {pair.mover, pair.obstacle}:
                    allowed += (sunk - allowed) * weights
                elif pair.mover.joint in motion.actor.lineage(one.hand.joint):  # the next capsule must not hold it off
                    allowed += np.maximum(sunk + flesh - allowed, 0) * weights
            allowed += (1 - growth) * (pair.mover.radii.mean() + pair.obstacle.radii.mean())
            path = None if motion.actor.limb_of(pair.obstacle.joint) in self.arms else pair.obstacle.posed(motion)
            apart.append(Apart(pair.mover, pair.obstacle, allowed, path))
        terms = [*([Separation(apart, _TOLERANCE_CM * self.size)] if apart else []), *self._kept(motion)]
        for landed in zip(self.landings, self.weights, self.sunk):
            terms += self._landed(*landed)
        joints = [joint for arm in self.arms for joint in (arm.upper, arm.lower)]
        return solve(motion, Unknowns(motion, self.region, joints), free, terms, _CUTOFF_HZ)

    def _landed(self, landing: Landing, weights: Array, sunk: Array) -> Iterator[Term]:
        """The surface comes before the place on it, which a short arm may not reach."""
        yield Touching(Apart(landing.hand, landing.part, sunk), weights, _HELD_CM * self.size)
        if landing.part.part != "hand":
            places, tolerance = landing.places(self.whole)[:, self.looks.frames], _PLACE_CM * self.size**2
            middle = landing.hand.ends.mean(axis=1)
            yield PointTarget(landing.hand.joint, places, weights, middle, tolerance / self.start.actor.stature)

    def _kept(self, motion: Motion) -> Iterator[Term]:
        near = _NEAR_CM * self.size
        for arm in self.arms:
            yield from hinge_limits(motion, arm)
            for joint in np.flatnonzero(motion.actor.carries[arm.lower] & (self.heights.min(axis=1) < near)).tolist():
                yield SkinAbove.of(self.start, self.flesh, joint, np.minimum(-self.heights[joint], 0))
            if (held := self.held[arm]).any():
                weights = ease(1 - corrections.distance_to(held) / (_EASE_SECONDS * motion.fps / 2)) ** 2
                places = self.start.positions[:, arm.end]
                yield PointTarget(arm.end, places, weights, tolerance_cm=_HELD_CM)


def _at_the_skin(motion: Motion, samples: Flesh, landing: Landing) -> Array:
    """On the landing's frames, the overlap of its capsules at which the skins would meet."""
    hand, part, frames = landing.hand, landing.part, landing.frames
    return overlap(hand, hand.posed(motion, frames), part, part.posed(motion, frames)) + skin_gaps(
        motion, samples, landing
    )

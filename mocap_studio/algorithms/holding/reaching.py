"""Bringing hands to what they hold, by the smallest smooth change of the arms."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from mocap_studio.algorithms.cleanup.faults import Repair
from mocap_studio.algorithms.cleanup.sound_paths import hinge_limits
from mocap_studio.algorithms.holding.grips import Clasp, Grip
from mocap_studio.algorithms.holding.paths import RigidPath
from mocap_studio.algorithms.motion.motion import Motion
from mocap_studio.algorithms.motion.region import Region
from mocap_studio.algorithms.spacetime import PointTarget, RotationTarget, Term, Unknowns, solve
from mocap_studio.maths import Array
from mocap_studio.maths.spans import Span, around, falloff, widened
from mocap_studio.model.take import Take

_THERE_CM, _EASE_SECONDS, _CUTOFF_HZ, _TURN_DEGREES = 0.1, 0.35, 3.0, 0.5


class Reach(NamedTuple):
    hand: int
    span: Span
    goal: RigidPath
    """On all frames of the take."""

    def lack(self, take: Take) -> Array:
        """(frames) in centimetres; zero outside the span."""
        return RigidPath.of(take, self.hand).apart(self.goal) * falloff(take.frames, self.span, 0)


def to_props(take: Take, grips: Iterable[Grip]) -> list[Reach]:
    return [Reach(grip.hand, grip.span, RigidPath.of(take, grip.prop).carrying(grip.hold)) for grip in grips]


def to_partners(take: Take, clasps: Iterable[Clasp]) -> Iterator[Reach]:
    """Each hand goes half the way, and keeps its turn."""
    for clasp in clasps:
        one, other = (RigidPath.of(take, hand) for hand in clasp.hands)
        half = (other.places - one.places - clasp.gap) / 2
        for hand, path, shift in zip(clasp.hands, (one, other), (half, -half)):
            yield Reach(hand, clasp.span, path._replace(places=path.places + shift))


def reach(motion: Motion, region: Region, reaches: Sequence[Reach], allowed: Array) -> Repair:
    """allowed: a mask of the take's frames on which a hand that is off its goal counts."""
    actor, frames = motion.actor, slice(motion.start, motion.start + motion.frames)
    for arm in actor.limbs:
        terms, off = list[Term](), np.zeros(motion.frames, bool)
        for one in (one for one in reaches if one.hand == actor.joints[arm.end]):
            holds = np.zeros(len(allowed))
            holds[around(one.span)] = 1
            holds, goal = holds[frames], RigidPath(*(rows[:, frames] for rows in one.goal))
            now = RigidPath(motion.positions[:, arm.end], motion.orientations[:, arm.end])
            off |= (now.apart(goal) * holds > _THERE_CM * actor.stature) & allowed[frames]
            terms += [
                PointTarget(arm.end, goal.places, holds),
                RotationTarget(arm.end, goal.turns, holds, _TURN_DEGREES),
            ]
        if off.any():
            joints = [joint for joint in (arm.base, arm.upper, arm.lower, arm.end) if joint is not None]
            free = widened(off, round(_EASE_SECONDS * motion.fps)) & region.mask(motion.frames)
            motion = solve(
                motion, Unknowns(motion, region, joints), free, terms + hinge_limits(motion, arm), _CUTOFF_HZ
            )
    return Repair(motion)

"""Puts the ends of limbs back on their captured paths, where those were sound and a repair above dragged them off."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from mocap_studio.algorithms.body import Limb
from mocap_studio.algorithms.measure.anatomy import bends, hinge_of
from mocap_studio.algorithms.motion.actor import Actor
from mocap_studio.algorithms.motion.motion import Motion
from mocap_studio.algorithms.motion.region import Region
from mocap_studio.algorithms.spacetime import HingeLimit, PointTarget, RotationTarget, Term, Unknowns, solve
from mocap_studio.maths import Array, vectors
from mocap_studio.maths.signals.windows import Windows

_DRAGGED_CM = 0.15
_EARNED = 0.5
"""The jerk that a repair must take out of a path, per squared centimetre that it moves it. Mending a step takes 6."""
_CUTOFF_HZ, _TURN_DEGREES = 12.0, 1.0
_LONGEST_CHAIN = 4


def hold_sound_paths(captured: Motion, guess: Motion, region: Region) -> Motion:
    changed = captured.differs(guess)
    for chain, ends in _chains(captured.actor) if changed.any() else ():
        moved = np.any(changed[captured.actor.lineage(ends[-1])], axis=0)
        dragged = {end: _dragged(captured, guess, end, moved) for end in ends}
        free = np.any(list(dragged.values()), axis=0) & region.mask(guess.frames)
        if free.any():
            targets = [PointTarget(end, captured.positions[:, end], mask) for end, mask in dragged.items()]
            guess = reach(guess, region, chain, targets, free)
    return guess


def reach(motion: Motion, region: Region, chain: list[int], targets: list[PointTarget], free: Array) -> Motion:
    """With a chain's ends on their targets, its last joint turned as it was, and its hinge not overstretched."""
    end = RotationTarget(chain[-1], motion.orientations[:, chain[-1]], free, _TURN_DEGREES)
    terms: list[Term] = [*targets, end, *hinge_limits(motion, motion.actor.limb_of(chain[-1]))]
    return solve(motion, Unknowns(motion, region, chain), free, terms, _CUTOFF_HZ)


def hinge_limits(motion: Motion, limb: Limb | None) -> list[Term]:
    """No further backwards than straight, or than the limb already is."""
    hinge = hinge_of(motion, limb) if limb else None
    return [] if limb is None or hinge is None else [HingeLimit(limb, hinge, np.minimum(bends(motion, limb, hinge), 0))]


def _chains(actor: Actor) -> Iterator[tuple[list[int], list[int]]]:
    """The joints that may turn, and those whose paths count."""
    for limb in actor.limbs:
        yield [limb.upper, limb.lower, limb.end], [joint for joint in (limb.end, limb.toe) if joint is not None]
    for leaf in () if actor.limbs else set(range(1, len(actor))) - set(actor.parents):
        chain = [joint for joint in actor.lineage(leaf)[1:] if actor.parts[joint] == actor.parts[leaf]]
        if len(chain) > 2:
            yield chain[-_LONGEST_CHAIN:], [leaf]


def _dragged(captured: Motion, guess: Motion, joint: int, moved: Array) -> Array:
    dragged = np.zeros(captured.frames, bool)
    if windows := Windows(moved, 3):
        before, after = (motion.positions[:, joint, windows.frames] for motion in (captured, guess))
        furthest, gain = windows.maxima(vectors.length(after - before)), windows.jerk(before) - windows.jerk(after)
        unearned = (furthest > _DRAGGED_CM * captured.actor.stature) & (gain < _EARNED * furthest**2)
        dragged[windows.frames] = unearned[windows.index]
    return dragged & moved

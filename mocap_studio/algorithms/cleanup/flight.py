"""Puts a body in the air on a ballistic path, between its own take-off and landing."""

from __future__ import annotations

import numpy as np

from mocap_studio.algorithms.cleanup.faults import OUTSIDE, Fault, Left, Repair
from mocap_studio.algorithms.cleanup.sound_paths import hinge_limits
from mocap_studio.algorithms.measure.flight import Flight, flights, shared_gravity
from mocap_studio.algorithms.measure.mass import centre_of_mass
from mocap_studio.algorithms.measure.movement import centimetres
from mocap_studio.algorithms.motion.motion import Motion
from mocap_studio.algorithms.motion.region import Region
from mocap_studio.algorithms.spacetime import PointTarget, RotationTarget, Term, Unknowns, solve
from mocap_studio.maths import Array, quaternions
from mocap_studio.maths.signals import filters
from mocap_studio.maths.spans import around, extended

OFF_CM, _OFF_SPEED = 2.0, 4.0
"""From which a flight is a fault: so much, and so much more for each second of it. A mass model is no better."""
LONGEST_SECONDS = 1.5
_OTHER_GRAVITY = "that all fall alike, as with a wrong unit or rate"
_STANCE_SECONDS, _SIGMA_SECONDS, _CUTOFF_HZ = 0.2, 0.015, 8.0


def faulty_flights(motion: Motion, found: list[Flight], least: float | None = None) -> list[Fault]:
    """least: centimetres, in place of the usual limit. What stays up for longer than any jump is floating."""
    faults = []
    for span, off, _ in found:
        seconds, size = (span[1] - span[0]) / motion.fps, max(motion.actor.stature, 0.5)
        if seconds <= LONGEST_SECONDS and off > ((OFF_CM + _OFF_SPEED * seconds) * size if least is None else least):
            changed = extended(span, round(_STANCE_SECONDS * motion.fps) + 1, motion.frames)
            text = f"{centimetres(off)} off a ballistic path"
            faults.append(Fault("flight", motion.actor.hips, span, changed, off, "cm", text))
    return faults


def fix_flight(motion: Motion, region: Region, gravities: tuple[float, float], least: float | None = None) -> Repair:
    actor, found = motion.actor, flights(motion, gravities)
    if least is None and shared_gravity(found, motion.fps, gravities):
        return Repair(motion, [], [Left(fault, _OTHER_GRAVITY) for fault in faulty_flights(motion, found)])
    faults = [fault for fault in faulty_flights(motion, found, least) if region.touches(fault.span)]
    movers = [joint for joint in actor.lineage(actor.hips) if region.moves[:, joint].all()]
    left = [Left(fault, OUTSIDE) for fault in faults if not region.holds(fault.span)]
    if not (faults := [fault for fault in faults if region.holds(fault.span)]) or not movers:
        return Repair(motion, [], left)
    centre, shift = centre_of_mass(motion), np.zeros((3, motion.frames))
    for fault in faults:
        gravity = np.clip(next(one.gravity for one in found if one.span == fault.span), *gravities)
        shift += _shift(centre, fault, actor.up * gravity, motion.fps)
    shift *= region.mask(motion.frames)
    translations = motion.translations.copy()
    translations[:, movers[-1]] += quaternions.rotate(quaternions.inverse(motion.above(movers[-1])), shift)
    shifted, standing = motion.posed(translations=translations), np.abs(shift).max(axis=0) > 0
    for one in found:
        standing[around(one.span)] = False
    for leg in (limb for limb in actor.limbs if limb.kind == "leg"):
        terms: list[Term] = [
            PointTarget(leg.end, motion.positions[:, leg.end], standing),
            RotationTarget(leg.end, motion.orientations[:, leg.end], standing),
            *hinge_limits(motion, leg),
        ]
        unknowns = Unknowns(shifted, region, [leg.upper, leg.lower, leg.end])
        shifted = solve(shifted, unknowns, np.abs(shift).max(axis=0) > 0, terms, _CUTOFF_HZ)
    return Repair(shifted, faults, left)


def _shift(centre: Array, fault: Fault, gravity: Array, fps: float) -> Array:
    """(3, frames). The change of velocity at each end is made up in the stance beside it."""
    (first, last), shift = fault.span, np.zeros_like(centre)
    shares, seconds = np.linspace(0, 1, last + 1 - first), (last - first) / fps
    thrown = centre[:, [first]] + np.outer(centre[:, last] - centre[:, first], shares)
    thrown += np.outer(gravity, seconds**2 / 2 * shares * (1 - shares))
    own = shift[:, first : last + 1] = filters.gaussian(thrown - centre[:, first : last + 1], _SIGMA_SECONDS * fps)
    for end, edge, step in (
        (first, fault.changed[0], own[:, 1] - own[:, 0]),
        (last, fault.changed[1], own[:, -1] - own[:, -2]),
    ):
        frames = np.arange(min(end, edge), max(end, edge) + 1)
        shift[:, frames] += np.outer(step, (frames - end) * (1 - np.abs(frames - end) / max(abs(edge - end), 1)) ** 3)
    return shift

"""A body's centre of mass, by de Leva's table of 1996 for men. A quadruped's is only a rough one."""

from __future__ import annotations

import numpy as np

from mocap_studio.algorithms.motion.motion import Motion
from mocap_studio.maths import Array

GRAVITY = 981.0
"""cm/s²."""
_TRUNK, _HEAD = (43.46, 0.569), 6.94
_LIMBS = {"arm": ((2.71, 0.577), (1.62, 0.457), 0.61), "leg": ((14.16, 0.41), (4.33, 0.44), 1.37)}
"""Percent of the mass, and the place along the bone: the upper and the lower one. Then the hand's or foot's mass."""


def mass_shares(motion: Motion) -> Array:
    """(joints): the centre of mass is this weighted mean of the joints. A limb that the body lacks weighs nothing."""
    actor, shares = motion.actor, np.zeros(len(motion.actor))
    assert actor.body
    legs, arms = ([limb.upper for limb in limbs] for limbs in (actor.limbs[:2], actor.limbs[2:]))
    top = arms or [actor.rows[joint] for joint in actor.body.spine[-1:]] or legs
    shares[legs] += _TRUNK[0] * (1 - _TRUNK[1]) / len(legs)
    shares[top] += _TRUNK[0] * _TRUNK[1] / len(top)
    heads = top if actor.body.head is None else [actor.rows[actor.body.head]]
    shares[heads] += _HEAD / len(heads)
    for limb in actor.limbs:
        upper, lower, end = _LIMBS[limb.kind]
        for (mass, along), start, stop in ((upper, limb.upper, limb.lower), (lower, limb.lower, limb.end)):
            shares[[start, stop]] += mass * (1 - along), mass * along
        shares[limb.end] += end / 2
        shares[limb.end if limb.toe is None else limb.toe] += end / 2
    return shares / shares.sum()


def centre_of_mass(motion: Motion) -> Array:
    """(3, frames) in the world."""
    return np.einsum("j,ajf->af", mass_shares(motion), motion.positions)

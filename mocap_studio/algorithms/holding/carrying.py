"""A prop goes with the hand that leads it."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from mocap_studio.algorithms.body.limb_ik import moved_in_world, turned_in_world
from mocap_studio.algorithms.holding.grips import Grip
from mocap_studio.algorithms.holding.paths import RigidPath, eased_inside
from mocap_studio.maths import Array, quaternions
from mocap_studio.maths.spans import around, runs
from mocap_studio.model import layer_evaluation
from mocap_studio.model.take import Take

HANDOVER_SECONDS = 0.25
_SAME_CM, _SHIFTED_CM = 0.01, 8.0


def firm(grip: Grip) -> Grip:
    """With one hold for all of it, unless the hand shifts along the prop on purpose."""
    usual = grip.hold.usual(grip.span)
    return grip._replace(hold=usual) if usual.apart(grip.hold)[around(grip.span)].max() < _SHIFTED_CM else grip


def carry(take: Take, prop: int, grips: Sequence[Grip], weights: Array) -> Take:
    """The first of the grips leads wherever it holds.

    Each takes over and lets go within its span, so a prop is picked up and put down where it was, and never jumps.
    """
    own = wanted = RigidPath.of(take, prop)
    for grip in reversed(grips):
        led = RigidPath.of(take, grip.hand).carrying(grip.hold.undone())
        wanted = wanted.towards(led, eased_inside(grip.span, take.frames, HANDOVER_SECONDS * take.fps))
    wanted = own.towards(wanted, weights)
    if not (moves := own.apart(wanted) > _SAME_CM).any():
        return take
    turn = quaternions.multiply(wanted.turns, quaternions.inverse(own.turns))
    turned = turned_in_world(take, prop, turn)
    moved = moved_in_world(take, prop, (wanted.places - own.places) / take.space.cm_per_unit)
    for span in runs(np.asarray(moves)):
        take = layer_evaluation.posed(take, {prop: turned[:, around(span)]}, {prop: moved[:, around(span)]}, span[0])
    return take

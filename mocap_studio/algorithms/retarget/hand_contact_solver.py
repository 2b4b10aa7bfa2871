"""Making the hands of a retargeted take touch what they touch in its source."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from mocap_studio.algorithms.body import Body, body_of, limb_ik
from mocap_studio.algorithms.retarget.displacement import Constraint, displacement
from mocap_studio.algorithms.retarget.figure import Figure
from mocap_studio.algorithms.retarget.floor_clearance import with_hand_on_floor
from mocap_studio.algorithms.retarget.hand_contact_detection import APART, TOUCHING, UP, HandContact, Pairing
from mocap_studio.algorithms.retarget.transfer import without_new_channels
from mocap_studio.maths import Array, ik
from mocap_studio.maths.signals.corrections import covering
from mocap_studio.maths.spans import ease
from mocap_studio.maths.vectors import length
from mocap_studio.model import layer_evaluation
from mocap_studio.model.pose import world_pose
from mocap_studio.model.take import Take

MISSED_CM = 1.0
_SETTLING, _BODY_SETTLING = 0.08, 0.15
"""Seconds."""
_NOTHING_CM = 1e-4
_HANDS_FIRST = 10.0
"""Clasped hands that lie on a knee stay clasped, if they cannot do both."""
_MOST_DROP = 0.4
"""Of an arm's length."""


@dataclass(frozen=True, order=True)
class Touch:
    start: int
    end: int
    joint: str
    """The wrist, on the new skeleton."""
    what: str
    before: float
    after: float
    """The most centimetres by which the hand was off, and still is."""

    @property
    def missed(self) -> bool:
        return self.after > MISSED_CM

    def __str__(self) -> str:
        if self.missed:
            return f"stays {self.after:.1f} cm from its place at {self.what}"
        return f"kept at {self.what}" + (f", from {self.before:.1f} cm off" if self.before >= 0.05 else "")


@dataclass(frozen=True, eq=False)
class Touched:
    take: Take
    touches: tuple[Touch, ...] = ()


def touching(source: Take, take: Take, theirs: Body | None = None, ours: Body | None = None) -> Touched:
    """take: the source on another skeleton, frame for frame. theirs, ours: their bodies; by default the first."""
    theirs, ours = theirs or body_of(source), ours or body_of(take)
    if not {arm.side for arm in theirs.arms} & {arm.side for arm in ours.arms}:
        return Touched(take)
    pairing = Pairing(Figure(source, theirs), Figure(take, ours))
    bonds = pairing.bonds()
    if any(np.abs(bond.lack * bond.weights).max() > _NOTHING_CM for bond in bonds):
        rise = _rise(pairing, bonds)
        moved = _reached(pairing, _moves(pairing, bonds, rise), rise)
        for bond in (bond for bond in bonds if bond.grounded):
            arm = pairing.arms[bond.factors.index(1)][1]
            moved = with_hand_on_floor(moved, ours, arm, pairing.floors[1], bond.weights)
        take = without_new_channels(moved, take.skeleton)
    return Touched(take, tuple(sorted(_measured(pairing, bonds, take))) if bonds else ())


def _rise(pairing: Pairing, bonds: Sequence[HandContact]) -> Array:
    """(frames): the body comes down for arms that are too short for the floor, and stands higher on long ones."""
    copy, grounded = pairing.copy, [bond for bond in bonds if bond.grounded]
    if not grounded:
        return np.zeros(copy.take.frames)
    weights = np.array([bond.weights for bond in grounded])
    lack = (weights * [bond.lack[1] for bond in grounded]).sum(axis=0) / np.maximum(weights.sum(axis=0), 1e-12)
    on_hands = weights.max(axis=0) * _lifted(pairing, copy.lowest_sole)
    rise = displacement([Constraint([1], lack[None], on_hands * 0.9)], _SETTLING * pairing.fps)[0, 0]
    drop = np.zeros_like(rise)
    for bond in grounded:
        shoulder, elbow, wrist = copy.chain(pairing.arms[bond.factors.index(1)][1])
        pins = (own for own in bonds if own.fixed and own is not bond and own.factors == bond.factors)
        goal = wrist + bond.lack + sum(pin.lack * pin.weights for pin in pins)
        away, reach = goal - shoulder - UP * rise, ik.easy_reach(shoulder, elbow, wrist)
        deepest = np.sqrt(np.maximum(reach**2 - away[0] ** 2 - away[2] ** 2, 0))
        drop = np.maximum(drop, np.clip(-away[1] - deepest, 0, _MOST_DROP * reach) * bond.weights)
    return rise - covering(drop, _BODY_SETTLING * pairing.fps)


def _lifted(pairing: Pairing, heights: Array) -> Array:
    """0 for a foot on the floor, and 1 for one that is well clear of it."""
    return ease(((heights - pairing.floors[1]) / pairing.copy.usual_cm - TOUCHING) / (2 * APART))


def _moves(pairing: Pairing, bonds: Sequence[HandContact], rise: Array) -> Array:
    """(hands, 3, frames), on top of the body's rise."""
    constraints = [(bond.axes, wanted) for bond in bonds for wanted in _constraints(pairing, bond, rise)]
    moves = np.zeros((len(pairing.arms), 3, len(rise)))
    for rows in ([0, 2], [1]):
        if held := [wanted._replace(values=wanted.values[rows]) for axes, wanted in constraints if axes[rows[0], 0]]:
            moves[:, rows] = displacement(held, _SETTLING * pairing.fps)
    return moves


def _constraints(pairing: Pairing, bond: HandContact, rise: Array) -> Iterator[Constraint]:
    if sum(bond.factors):
        lack = bond.lack - UP * rise * bond.fixed
        if bond.axes.all():
            # An arm that strained after a place beyond its reach would lock straight, and snap out of it.
            shoulder, elbow, wrist = pairing.copy.chain(pairing.arms[bond.factors.index(1)][1])
            lack = ik.into_balls(lack, [shoulder - wrist], [ik.easy_reach(shoulder, elbow, wrist)], rounds=1)
        yield Constraint(bond.factors, lack, bond.weights)
        return
    yield Constraint(bond.factors, bond.lack, bond.weights, _HANDS_FIRST)
    # Hands that cannot meet half way meet at the nearest place that both can reach.
    near, shift = bond.weights > 0, np.zeros_like(bond.lack)
    chains = [[places[:, near] for places in pairing.copy.chain(arm)] for _, arm in pairing.arms]
    centres = [chain[0] - chain[2] - side * bond.lack[:, near] / 2 for chain, side in zip(chains, bond.factors)]
    shift[:, near] = ik.into_balls(shift[:, near], centres, [ik.easy_reach(*chain) for chain in chains])
    yield Constraint((0.5, 0.5), shift, bond.weights * ease(length(shift) / MISSED_CM))


def _reached(pairing: Pairing, moves: Array, rise: Array) -> Take:
    """Only the frames that change are solved, and a foot on the floor stays there."""
    copy, take, space = pairing.copy, pairing.copy.take, pairing.copy.take.space
    shifts = {arm: move + UP * rise for (_, arm), move in zip(pairing.arms, moves)}
    if rise.any():
        shifts |= {leg: UP * rise * _lifted(pairing, copy.sole(leg)) for leg in copy.body.legs}
    shifts = {limb: shift for limb, shift in shifts.items() if (shift - UP * rise).any()}
    frames = np.flatnonzero(np.any([rise != 0, *(shift.any(axis=0) for shift in shifts.values())], axis=0))
    if not len(frames):
        return take
    goals = [limb_ik.Goal(own, space.from_stage((copy.places[own.end] + shifts[own])[:, frames])) for own in shifts]
    lift = space.from_stage(UP * rise[frames]) if rise.any() else None
    reached = limb_ik.reach(take, goals, frames, lift, hips=copy.body.hips)
    span = slice(frames[0], frames[-1] + 1)
    turned = {joint: layer_evaluation.local_rotations(take, joint, span) for joint in reached.turned}
    moved = {joint: layer_evaluation.local_translations(take, joint, span) for joint in reached.moved}
    for whole, solved in ((turned, reached.turned), (moved, reached.moved)):
        for joint, values in solved.items():
            whole[joint][:, frames - span.start] = values
    return layer_evaluation.posed(take, turned, moved, int(span.start))


def _measured(pairing: Pairing, bonds: Sequence[HandContact], take: Take) -> Iterator[Touch]:
    """On the finished take, so that what the arms could not reach shows."""
    body, wrists = pairing.copy.body, [arm.end for _, arm in pairing.arms]
    frames = np.flatnonzero(np.any([bond.weights > 0 for bond in bonds], axis=0))
    joints, moves = [*wrists, body.legs[0].upper], np.zeros((len(wrists) + 1, 3, take.frames))
    places = take.space.to_stage(world_pose(take, frames, joints).positions).swapaxes(0, 1)
    moves[..., frames] = places - [pairing.copy.places[joint][:, frames] for joint in joints]
    for bond in bonds:
        made = np.tensordot(bond.factors, moves[:-1] - moves[-1] * (not bond.fixed), 1)
        held, name = bond.weights > 0.99, take.skeleton.names[wrists[bond.factors.index(1)]]
        before, after = (length(off * bond.axes) * held for off in (bond.lack, bond.lack - made))
        for (start, end), what in bond.touches:
            if what:
                yield Touch(start, end, name, what, *(float(off[start : end + 1].max()) for off in (before, after)))

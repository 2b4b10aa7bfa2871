"""Taking a body's limbs to their goals over a whole take, with the hips lowered as far as the legs need."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from mocap_studio.algorithms.body import Body, Limb
from mocap_studio.algorithms.body.limb_ik import Goal, Reached, pole_directions, reach, turned_in_world
from mocap_studio.algorithms.contacts.foot_lock.hip_adjustment import sway
from mocap_studio.algorithms.contacts.foot_lock.knee_pop import steady_bend, vertical_give
from mocap_studio.algorithms.contacts.points import limb_pose, sole_of
from mocap_studio.maths import Array, quaternions, vectors
from mocap_studio.maths.signals import corrections, filters
from mocap_studio.maths.spans import ease, runs
from mocap_studio.model import layer_evaluation
from mocap_studio.model.pose import world_pose
from mocap_studio.model.take import Take

_MOST_DROP_CM = 12.0
_DROP_REACH, _DROP_LEAD, _TOE_REACH = 0.22, 0.1, 0.05
"""Seconds."""
_EASY_REACH = 0.99
"""Of a leg's length: a bend of 16°."""
_MISS_CM = 0.5


class Hold(NamedTuple):
    """For all frames of the take."""

    limb: Limb
    positions: Array
    rotations: Array
    firm: Array
    """The frames on which the place must be met exactly."""


class Miss(NamedTuple):
    joint: str
    start: int
    end: int
    cm: float


def solve_legs(
    take: Take, body: Body, holds: list[Hold], weights: Array, shift: Array | None = None, lower_hips: bool = True
) -> tuple[Reached, list[Miss]]:
    """shift: (3, frames) of the hips, before they are lowered. Legs without a hold keep their feet where they are."""
    shift = np.zeros((3, take.frames)) if shift is None else shift
    legs = [hold for hold in holds if hold.limb.kind == "leg"]
    if legs and lower_hips:
        need = np.max([_drop(take, hold, shift) for hold in legs], axis=0)
        drop = corrections.covering(need * (weights > 0), _DROP_REACH * take.fps) * weights
        shift = shift - take.space.up_vector[:, None] * drop
    others = [leg for leg in body.legs if shift.any() and leg not in {hold.limb for hold in holds}]
    goals, gaps = zip(*(_goal(take, hold, shift, weights) for hold in (*holds, *(_kept(take, leg) for leg in others))))
    reached = reach(take, goals, hips_shift=shift if shift.any() else None, hips=body.hips)
    misses = []
    for hold, gap in zip(holds, gaps):
        name, short = take.skeleton.names[hold.limb.end], gap * take.space.cm_per_unit
        missed = runs((short > _MISS_CM) & hold.firm & (weights > 0))
        misses += [Miss(name, first, last, float(short[first : last + 1].max())) for first, last in missed]
    return reached, misses


def adjust_hips(take: Take, body: Body, holds: list[Hold]) -> Array:
    """A shift of the hips for `solve_legs`, which lets knees that are near straight keep their bend."""
    goals = {hold.limb: hold.positions for hold in holds}
    joints = {leg: _joints(take, leg) for leg in body.legs}
    return sway([(own, goals.get(leg, own[2]) - own[2]) for leg, own in joints.items()], take.fps)


def written(take: Take, reached: Reached, weights: Array, layer: str | None, stem: str) -> Take:
    """Frames without weight stay bit for bit. Where layers play and none is named, one called `stem` goes on top."""
    if layer is None and take.playing:
        top = take.playing[-1]
        layer = top.name if top.name == stem and top.mask is None else take.free_layer_name(stem)
    if layer is not None:
        take, layer = layer_evaluation.posing_layer(take, layer)
    for first, last in runs(weights > 0):
        turned, moved = ({j: v[:, first : last + 1] for j, v in own.items()} for own in (reached.turned, reached.moved))
        take = layer_evaluation.posed(take, turned, moved, first, layer)
    return take


def toes_above(take: Take, hold: Hold, floor: float, weights: Array) -> dict[int, Array]:
    """The toe joint's rotations, bent up until its tip clears the floor; nothing if it does already."""
    leg, up = hold.limb, take.space.up_index
    if leg.toe is None:
        return {}
    pose = world_pose(take, joints=[leg.end, leg.toe, *take.skeleton.children[leg.toe][:1]])
    if pose.points.shape[1] < 3:
        return {}
    turn = quaternions.multiply(hold.rotations, quaternions.inverse(pose.rotations[:, 0]))
    ball = hold.positions + quaternions.rotate(turn, pose.points[:, 1] - pose.points[:, 0])
    toe = quaternions.rotate(turn, pose.points[:, -1] - pose.points[:, 1])
    size = np.maximum(vectors.length(toe), 1e-12)
    lack = np.arcsin(np.clip((floor - ball[up]) / size, -1, 0)) - np.arcsin(np.clip(toe[up] / size, -1, 1))
    if lack.max() < 1e-4:
        return {}
    # The axis flips where a pointed toe passes under the foot.
    axis = filters.gaussian(vectors.unit(vectors.cross(toe, take.space.up_vector[:, None])), _TOE_REACH * take.fps)
    bend = corrections.covering(np.maximum(lack, 0), _TOE_REACH * take.fps) * weights
    return {
        leg.toe: turned_in_world(
            take, leg.toe, quaternions.exp(quaternions.rotate(quaternions.inverse(turn), axis) * bend)
        )
    }


def _joints(take: Take, limb: Limb) -> Array:
    return limb_pose(take, limb).points[:, :3].swapaxes(0, 1)


def _kept(take: Take, limb: Limb) -> Hold:
    pose = limb_pose(take, limb)
    return Hold(limb, pose.points[:, 2], pose.rotations[:, 2], np.ones(take.frames, bool))


def _goal(take: Take, hold: Hold, shift: Array, weights: Array) -> tuple[Goal, Array]:
    """And how far the end stays from its place."""
    root, middle, end = _joints(take, hold.limb)
    aim, pole = hold.positions - root - shift, pole_directions(take, hold.limb)
    bend, span = steady_bend(middle - root, end - middle, pole, aim, hold.firm, weights, take.fps)
    give = vertical_give(aim, span, take.space.up_index) * (hold.limb.kind == "leg")
    goal = Goal(hold.limb, hold.positions + take.space.up_vector[:, None] * give, hold.rotations, bend=bend)
    return goal, np.abs(vectors.length(aim) - span)


def _drop(take: Take, hold: Hold, shift: Array) -> Array:
    """How far the hips must come down for this leg to reach without straightening more than it did."""
    leg, up = hold.limb, take.space.up_index
    hip, knee, ankle = _joints(take, leg)
    easy = np.maximum(
        _EASY_REACH * (vectors.length(knee - hip) + vectors.length(ankle - knee)), vectors.length(ankle - hip)
    )
    away = hip + shift - hold.positions
    room = easy**2 - (vectors.dot(away, away) - away[up] ** 2)
    need = np.clip(away[up] - np.sqrt(np.maximum(room, 0)), 0, _MOST_DROP_CM * sole_of(take, leg).usual_cm)
    # Lowering the hips does little for a leg that is held out level.
    need *= ease(away[up] / np.maximum(vectors.length(away), 1e-12) / 0.25 - 1)
    need *= ease(1 - corrections.distance_to(hold.firm) / (_DROP_LEAD * take.fps))
    return np.where(need > 1e-7 * vectors.length(away), need, 0)

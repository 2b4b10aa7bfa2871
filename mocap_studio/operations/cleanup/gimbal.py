"""Passes of a joint's curves near gimbal lock, and the rotation order that avoids them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, cast

import numpy as np

from mocap_studio.algorithms.motion.actor import actors_of
from mocap_studio.maths import Array, euler, quaternions
from mocap_studio.maths.spans import Span, around, closed, runs
from mocap_studio.model import tracks
from mocap_studio.model.annotations import Place
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.operations.cleanup.rotation_order import NEAR_DEGREES, RotationOrder, clearances, degrees_from_lock
from mocap_studio.operations.core.base import Operation, Result
from mocap_studio.progress import Progress, counted, silent
from mocap_studio.wording import listed

VISIBLE_CM = 1.0
_SAME_PASS_SECONDS, _RESTING_DEGREES = 0.5, 1.0


class LockPass(NamedTuple):
    span: Span
    gap: float
    """Degrees from lock, at the nearest."""
    shown: float
    """How far the body leaves its path between frames, in an adult's centimetres, and less for a finger or toe."""


@dataclass(frozen=True)
class AvoidGimbalLock(Operation):
    """A step of Auto clean. It changes a skeleton's rotation orders, so only where the lock shows."""

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        (first, last), places = selection.span(take), []
        for joint in counted(selection.joint_indices(take), progress):
            passes = [one for one in lock_passes(take, joint) if one.span[0] <= last and one.span[1] >= first]
            worst, bone = max(passes, key=lambda one: one.shown, default=None), take.skeleton[joint]
            if worst and worst.shown >= VISIBLE_CM and (order := calmest_order(take, joint)) != bone.order:
                take = reordering(order).apply(take, Selection((bone.name,)), silent).take
                places.append(Place(bone.name, *worst.span, f"gimbal lock in {bone.order}, now in {order}"))
        summary = (
            f"Changed the rotation order of {listed([place.joint for place in places], 4)}, away from gimbal lock."
        )
        return Result(take, summary, places=tuple(places))


def reordering(order: str) -> RotationOrder:
    return RotationOrder(cast(Any, order))


def lock_passes(take: Take, joint: int) -> list[LockPass]:
    bone = take.skeleton[joint]
    if bone.is_hinge or degrees_from_lock(take, joint).min() >= NEAR_DEGREES:
        return []
    return list(_passes(take, joint, tracks.angles(take, joint), bone.order))


def calmest_order(take: Take, joint: int) -> str:
    """The order whose curves leave the path least near lock; of those that never come near, the furthest from it."""
    turns, present = tracks.rotations(take, joint), take.skeleton[joint].order
    worst = [
        max((one.shown for one in _passes(take, joint, euler.from_quaternions(turns, order), order)), default=-1)
        for order in euler.ORDERS
    ]
    best = int(np.lexsort([-clearances(take, joint), np.array(worst)])[0])
    return euler.ORDERS[best] if worst[best] < worst[euler.ORDERS.index(present)] / 2 else present


def off_path(angles: Array, order: str) -> float:
    """How far a point at unit distance leaves its path, halfway between frames, where these curves are interpolated."""
    turns, halfway = (euler.to_quaternions(a, order) for a in (angles, (angles[:, :-1] + angles[:, 1:]) / 2))
    off = quaternions.angle(quaternions.slerp(turns[:, :-1], turns[:, 1:], 0.5), halfway).max(initial=0)
    return float(2 * np.sin(off / 2))


def _passes(take: Take, joint: int, angles: Array, order: str) -> Iterator[LockPass]:
    actor = next(actor for actor in actors_of(take) if joint in actor.rows)
    lever = actor.reaches[actor.rows[joint]] * actor.weights[actor.rows[joint]] / actor.stature
    gaps = np.abs(np.abs(euler.wrap(angles[1])) - 90)
    for span in runs(closed(gaps < NEAR_DEGREES, _SAME_PASS_SECONDS * take.fps)):
        near = euler.continuous(angles[:, around(span, 1)], order)
        if np.ptp(near, axis=1).max() >= _RESTING_DEGREES:
            yield LockPass(span, float(gaps[around(span)].min()), float(off_path(near, order) * lever))

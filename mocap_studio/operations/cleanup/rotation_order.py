"""Writes joints' rotations in another order."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from mocap_studio.maths import Array, euler, quaternions
from mocap_studio.model import tracks
from mocap_studio.model.annotations import Place
from mocap_studio.model.selection import Selection
from mocap_studio.model.skeleton import ROTATIONS, Channel, Joint, Skeleton, rotation_kinds
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Alternative, Operation, Result, Scope
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.progress import Progress, counted, part
from mocap_studio.wording import plural

_SAFE_DEGREES, NEAR_DEGREES = 30.0, 10.0
"""From gimbal lock: where a joint is safe to stay, and to pass."""


@dataclass(frozen=True)
class RotationOrder(Operation):
    """Change the joints' rotation order, without changing any pose.

    Orders are written as BVH lists its channels. Maya and FBX write them backwards: ZXY here is their YXZ.
    The best order is the one furthest from gimbal lock; a joint that stays 30° clear of it keeps its own.
    """

    name = "rotation-order"
    label = "Rotation order"
    group = "Clean"
    scope = Scope.JOINTS

    order: Literal["XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX"] | None = parameter(
        None, "As BVH lists it: ZXY is Maya's YXZ. Default: the furthest from gimbal lock.", unset="best"
    )
    shared: bool = parameter(
        False,
        "Choose one order for all the joints, as some importers need.",
        label="One for all",
        when=("order", (None,)),
    )

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        chosen = [joint for joint in selection.joint_indices(take) if take.skeleton[joint].rotates]
        orders = self._orders(take, chosen, part(progress, 0, 0.5))
        changed = [joint for joint, order in orders.items() if order != take.skeleton[joint].order]
        joints, curves = list(take.skeleton.joints), dict(take.curves)
        for joint in counted(changed, part(progress, 0.5, 1)):
            joints[joint], respelt = _reordered(take, joint, orders[joint])
            curves |= respelt
        edited = take.with_skeleton(Skeleton(tuple(joints)), curves) if changed else take
        near = tuple(place for joint in chosen if (place := _nearest_lock(edited, joint)))
        warning = f"Within {NEAR_DEGREES:g}° of gimbal lock: {', '.join(place.joint for place in near)}."
        offer = Alternative("Use each joint's best order", RotationOrder())
        return Result(
            edited,
            self._summary([orders[joint] for joint in changed]),
            warnings=(warning,) if near else (),
            places=near,
            alternatives=(offer,) if near and offer.operation != self else (),
        )

    def _orders(self, take: Take, joints: list[int], progress: Progress) -> dict[int, str]:
        if self.order:
            return dict.fromkeys(joints, self.order)
        if not self.shared:
            joints = [joint for joint in joints if not take.skeleton[joint].is_hinge]
        clear = {joint: clearances(take, joint) for joint in counted(joints, progress)}
        if not self.shared or not joints:
            return {joint: _best(clear[joint][None], take.skeleton[joint].order) for joint in joints}
        usual = Counter(take.skeleton[joint].order for joint in joints).most_common(1)[0][0]
        return dict.fromkeys(joints, _best(np.array(list(clear.values())), usual))

    def _summary(self, orders: list[str]) -> str:
        if not orders:
            return f"The joints are already in {self.order or 'a suitable'} order."
        groups = (
            f"{plural(count, 'joint')} to {order} (Maya's {order[::-1]})"
            for order, count in Counter(orders).most_common()
        )
        return f"Changed {', '.join(groups)}."


def clearances(take: Take, joint: int) -> Array:
    """For each order, the degrees that a joint keeps from lock. A brief approach counts for less than a stay."""
    matrix = quaternions.to_matrix(tracks.rotations(take, joint))
    sines = np.abs([matrix["XYZ".index(order[0]), "XYZ".index(order[2])] for order in euler.ORDERS])
    lasting, brief = np.degrees(np.arccos(np.minimum(np.percentile(sines, [99, 100], axis=1), 1)))
    return np.minimum(lasting, brief + _SAFE_DEGREES - NEAR_DEGREES)


def _best(clearances: Array, current: str) -> str:
    """From (joints, orders): the order that falls least short of autosave, and then the furthest from lock."""
    shortfalls = (np.maximum(_SAFE_DEGREES - clearances, 0) ** 2).sum(axis=0)
    if shortfalls[euler.ORDERS.index(current)] == shortfalls.min():
        return current
    return euler.ORDERS[np.lexsort([-clearances.min(axis=0), shortfalls])[0]]


def _reordered(take: Take, index: int, order: str) -> tuple[Joint, dict[Channel, Array]]:
    """A hinge keeps its curves where the new order has them in the same sequence, and else gains a third."""
    joint, kinds = take.skeleton[index], rotation_kinds(order)
    old, new = ([kind for kind in rotation_kinds(o) if kind in joint.channels] for o in (joint.order, order))
    if old == new:
        return replace(joint, order=order), {}
    listing = iter(kinds)
    channels = tuple(next(listing) if kind in ROTATIONS else kind for kind in joint.with_channels(kinds).channels)
    plain = euler.from_quaternions(tracks.rotations(take, index), order)
    angles = euler.nearest_solution(euler.continuous(plain, order), plain)
    curves = {Channel(joint.name, kind): row.copy() for kind, row in zip(kinds, angles)}
    return replace(joint, order=order, channels=channels), curves


def degrees_from_lock(take: Take, index: int) -> Array:
    joint = take.skeleton[index]
    return np.abs(np.abs(euler.wrap(take.samples(Channel(joint.name, rotation_kinds(joint.order)[1])))) - 90)


def _nearest_lock(take: Take, index: int) -> Place | None:
    joint, gaps = take.skeleton[index], degrees_from_lock(take, index)
    frame = int(gaps.argmin())
    if joint.is_hinge or gaps[frame] >= NEAR_DEGREES:
        return None
    return Place(joint.name, frame, frame, f"{gaps[frame]:.1f}° from gimbal lock in {joint.order}")

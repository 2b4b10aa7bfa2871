"""Holding a hand or foot to a place, or to something that moves."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from mocap_studio.algorithms.body import Limb, body_of
from mocap_studio.algorithms.contacts.foot_lock.leg_ik import Hold, Miss, solve_legs, written
from mocap_studio.errors import MocapError
from mocap_studio.maths import Array, quaternions, vectors
from mocap_studio.model.pose import world_pose
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.operations.contacts.foot_lock import HIPS_HELP, miss_places, miss_warnings
from mocap_studio.operations.core.base import Operation, Result, Scope
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.progress import Progress, counted

_PLACE_HELP = "The place to hold. Auto is as on that frame."


@dataclass(frozen=True)
class Pin(Operation):
    """Hold the selected hands or feet to a place, or to another joint or a prop, over a range.

    Each stays where it is on frame `at`; with `to`, it stays there as seen from that joint, and so moves with it.
    x, y and z replace that place: on the stage, where Y is up, or with `to` in that joint's own axes, so that 0, 0, 0
    is the joint itself. It eases in and out over the feather, inside the range.
    """

    name = "pin"
    label = "Pin hand or foot"
    group = "Contacts"
    scope = Scope.JOINTS | Scope.RANGE | Scope.FEATHER | Scope.LAYER
    moves_pose_off_markers = True
    shows_contacts = True
    remembered = False

    to: str = parameter(
        "", "The joint, or the root of a prop, to move with. Empty is the stage.", joint=True, unset="the stage"
    )
    at: int | None = parameter(
        None,
        "The frame whose place is held. Auto is the first that is fully pinned.",
        low=0,
        label="As on frame",
        frames=True,
    )
    x: float | None = parameter(None, _PLACE_HELP, unit="cm", slider=(-200, 200))
    y: float | None = parameter(None, _PLACE_HELP, unit="cm", slider=(-200, 200))
    z: float | None = parameter(None, _PLACE_HELP, unit="cm", slider=(-200, 200))
    orientation: bool = parameter(True, "Hold the way that it faces too.", label="Hold orientation")
    hips: bool = parameter(True, HIPS_HELP, label="Lower the hips")

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        limbs, weights = _limbs(take, selection), selection.weights(take)
        at = int(weights.argmax()) if self.at is None else self.at
        take.check_frame(at)
        pinned, misses, strayed, left = take, list[Miss](), 0.0, 0.0
        for limb in counted(limbs, progress):
            places, facings = self._targets(pinned, limb, at)
            end = world_pose(pinned, joints=[limb.end])
            now, facing = end.points[:, 0], end.rotations[:, 0]
            facing = quaternions.slerp(facing, facings, weights) if self.orientation else facing
            hold = Hold(limb, now + (places - now) * weights, facing, weights > 0)
            # Hips that moved would carry off a joint of the same body.
            lower = self.hips and not (self.to and _root(take, take.skeleton.index(self.to)) == _root(take, limb.end))
            reached, missed = solve_legs(pinned, body_of(take, limb.end), [hold], weights, lower_hips=lower)
            pinned, misses = written(pinned, reached, weights, selection.layer, "Pin"), misses + missed
            full = np.flatnonzero(weights == weights.max())
            after = world_pose(pinned, full, [limb.end]).points[:, 0]
            strayed = max(strayed, vectors.length(now - places)[full].max() * take.space.cm_per_unit)
            left = max(left, vectors.length(after - places[:, full]).max() * take.space.cm_per_unit)
        names, (start, last) = ", ".join(take.skeleton.names[limb.end] for limb in limbs), selection.span(take)
        summary = (
            f"Pinned {names}{f' to {self.to}' if self.to else ''} on frames {start}–{last}. "
            f"The furthest from the pin went from {strayed:.2f} to {left:.2f} cm."
        )
        return Result(pinned, summary, miss_warnings(misses), miss_places(misses))

    def _targets(self, take: Take, limb: Limb, at: int) -> tuple[Array, Array]:
        """The end's places and world rotations on every frame."""
        end = world_pose(take, np.array([at]), [limb.end])
        if not self.to:
            place = take.space.from_stage(self._given(take.space.to_stage(end.points[:, 0])))
            return np.repeat(place, take.frames, axis=1), np.repeat(end.rotations[:, 0], take.frames, axis=1)
        if limb.upper in take.skeleton.lineage(carrier := take.skeleton.index(self.to)):
            raise MocapError(f"{self.to} is part of the limb that is pinned. Choose a joint outside it.")
        pose, cm = world_pose(take, joints=[carrier]), take.space.cm_per_unit
        origins, axes = pose.points[:, 0], pose.rotations[:, 0]
        to_own = quaternions.inverse(axes[:, [at]])
        offset = self._given(quaternions.rotate(to_own, end.points[:, 0] - origins[:, [at]]) * cm) / cm
        facing = quaternions.multiply(to_own, end.rotations[:, 0])
        return origins + quaternions.rotate(axes, offset), quaternions.multiply(axes, facing)

    def _given(self, place: Array) -> Array:
        return np.array([own if given is None else [given] for own, given in zip(place, (self.x, self.y, self.z))])


def _root(take: Take, joint: int) -> int:
    return take.skeleton.lineage(joint)[0]


def _limbs(take: Take, selection: Selection) -> list[Limb]:
    joints = selection.joint_indices(take) if selection.joints else []
    limbs = dict.fromkeys(limb for joint in joints if (limb := body_of(take, joint).limb_of(joint)))
    if not limbs:
        raise MocapError("Select the hand or foot to pin.")
    return list(limbs)

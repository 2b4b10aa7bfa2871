"""Limbs that go through the body, another actor or the set."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from mocap_studio.algorithms.body import body_of
from mocap_studio.algorithms.cleanup.faults import Repair
from mocap_studio.algorithms.cleanup.penetration import fix_penetration
from mocap_studio.algorithms.contacts import contacts_of
from mocap_studio.algorithms.measure.penetration import Collider, Distances, collider_of
from mocap_studio.algorithms.motion.actor import actors_of
from mocap_studio.algorithms.motion.cache import motion_of
from mocap_studio.algorithms.motion.motion import Motion
from mocap_studio.algorithms.motion.region import Region
from mocap_studio.algorithms.retarget.flesh import at_rest
from mocap_studio.maths import Array
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Scope
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.operations.core.repairing import Mending, Outcome, repair_body
from mocap_studio.operations.core.scenery import surface_of
from mocap_studio.operations.core.volumes import volume_of
from mocap_studio.progress import Progress

_SET_REACH_CM = 40.0
"""What is further from the set's surface is outside it: a set is seldom closed."""


def collider(take: Take, motion: Motion) -> Collider:
    """motion: of an actor that has a body, as it plays."""
    actor, frames = motion.actor, slice(motion.start, motion.start + motion.frames)
    volume = volume_of(take, actor)
    others = [
        (motion_of(take, other.joints[0], frames, True), volume_of(take, other).capsules)
        for other in actors_of(take)
        if other.body and other.joints[0] != actor.joints[0]
    ]
    return collider_of(
        motion, volume.capsules, at_rest(take, actor) if volume.flesh else None, others, _distances(take)
    )


def _distances(take: Take) -> Distances | None:
    if (surface := surface_of(take)) is None:
        return None
    axes = take.space.stage_axes

    def outside(points: Array) -> tuple[Array, Array]:
        distances, normals = surface.nearest(axes @ points, _SET_REACH_CM)
        return np.minimum(distances, _SET_REACH_CM), axes.T @ normals

    return outside


def planted_ends(take: Take, motion: Motion) -> dict[int, Array]:
    """By the end of a limb, in the actor's count: a mask of the motion's frames on which it rests."""
    planted = {limb.end: np.zeros(take.frames, bool) for limb in motion.actor.limbs}
    for contact in contacts_of(take):
        row = motion.actor.rows.get(take.skeleton.index(contact.joint))
        if row is not None and (limb := motion.actor.limb_of(row)) and motion.actor.carries[limb.end, row]:
            planted[limb.end][contact.start : contact.end + 1] = True
    return {end: mask[motion.start : motion.start + motion.frames] for end, mask in planted.items()}


@dataclass(frozen=True)
class FixPenetration(Mending):
    """Take a limb round the trunk, the head, another limb, another actor or the set, on the side that it came from.

    Only that limb moves, smoothly. Planted feet and hands stay, and so does a hand that only touches. The body is the
    capsules of the character's skin, or an adult's. Where layers play, the change goes on a layer.
    """

    name = "fix-penetration"
    label = "Fix penetration"
    group = "Clean"
    scope = Scope.JOINTS | Scope.RANGE
    moves_pose_off_markers = True
    nothing = "No limb goes through anything."

    least_depth: float | None = parameter(
        None,
        "Shallower overlaps stay. By default, those that Check does not list.",
        unit="cm",
        low=1.5,
        slider=(1.5, 15),
    )

    def mend(self, take: Take, selection: Selection, progress: Progress) -> Outcome:
        body_of(take)

        def cleared(motion: Motion, region: Region) -> Repair:
            if not motion.actor.body:
                return Repair(motion)
            return fix_penetration(motion, region, collider(take, motion), planted_ends(take, motion), self.least_depth)

        return repair_body(take, selection, cleared, progress, layer="Penetration")

"""Keeping contacts while a sketch is filled out. All takes here are without layers."""

from __future__ import annotations

from collections.abc import Collection, Sequence

import numpy as np

from mocap_studio.algorithms.body import Limb, bodies
from mocap_studio.algorithms.contacts import Contact, Point, contacts_of, mask
from mocap_studio.algorithms.contacts.foot_lock import Miss, lock_feet
from mocap_studio.algorithms.contacts.foot_lock.leg_ik import Hold, solve_legs, written
from mocap_studio.maths import Array, quaternions
from mocap_studio.maths.spans import falloff, runs
from mocap_studio.model import tracks
from mocap_studio.model.pose import world_pose
from mocap_studio.model.take import Take

_EASING_SECONDS = 0.12


def resting(take: Take, points: Sequence[Point]) -> Array:
    """(points, frames): 1 where each is in contact."""
    masks = mask(take, contacts_of(take))
    return np.array([masks.get(point, np.zeros(take.frames)) for point in points], float).reshape(-1, take.frames)


def foot_points(take: Take, legs: Sequence[Limb]) -> list[Point]:
    return [(take.skeleton.names[leg.end], part) for leg in legs for part in ("heel", "toe")]


def held_as_sketched(
    sketch: Take, edited: Take, inside: Array, invented: Collection[int]
) -> tuple[Take, tuple[Miss, ...]]:
    """With hands and feet back where the sketch has them during its contacts, on the frames of the mask `inside`."""
    misses: list[Miss] = []
    for body in bodies(sketch):
        for limb in body.limbs:
            if {limb.upper, limb.lower, limb.end}.intersection(invented):
                continue
            firm = np.zeros(sketch.frames, bool)
            for contact in contacts_of(sketch):
                if body.limb_of(sketch.skeleton.index(contact.joint)) == limb:
                    firm[contact.start : contact.end + 1] = True
            was, now = (world_pose(take, joints=[limb.end]) for take in (sketch, edited))
            if not (firm & inside).any() or np.array_equal(was.rotations, now.rotations):
                continue
            reach = _EASING_SECONDS * sketch.fps
            shares = inside * np.max([falloff(sketch.frames, span, reach) for span in runs(firm)], axis=0)
            places = now.points[:, 0] + (was.points[:, 0] - now.points[:, 0]) * shares
            hold = Hold(limb, places, quaternions.slerp(now.rotations[:, 0], was.rotations[:, 0], shares), firm)
            reached, missed = solve_legs(edited, body, [hold], inside.astype(float), lower_hips=False)
            if limb.toe is not None and limb.toe not in invented:
                toes = (tracks.rotations(take, limb.toe) for take in (edited, sketch))
                reached.turned[limb.toe] = quaternions.slerp(next(toes), next(toes), shares)
            edited, misses = written(edited, reached, inside.astype(float), None, ""), misses + missed
    return edited, tuple(misses)


def plant_feet(edited: Take, points: Sequence[Point], rests: Array, weights: Array) -> tuple[Take, tuple[Miss, ...]]:
    """With invented feet held still where the mask (points, frames) says that they rest."""
    contacts = [Contact(joint, *span, part) for (joint, part), row in zip(points, rests) for span in runs(row)]
    lock = lock_feet(edited, contacts, weights, lower_hips=False)
    return lock.take, lock.unreached

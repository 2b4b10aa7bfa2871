"""What keeps an exaggerated body possible: knees and elbows that bend one way, and feet that stay on the floor."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from mocap_studio.algorithms.blend.feet import out_of_reach
from mocap_studio.algorithms.body import Limb, bodies
from mocap_studio.algorithms.contacts import contacts_of
from mocap_studio.algorithms.contacts.foot_lock.leg_ik import Hold, solve_legs, written
from mocap_studio.algorithms.contacts.points import foot_of, sole_of
from mocap_studio.maths import Array, ik, quaternions, vectors
from mocap_studio.maths.signals import filters
from mocap_studio.maths.spans import falloff
from mocap_studio.model import layer_evaluation
from mocap_studio.model.annotations import Place
from mocap_studio.model.pose import spread_frames, world_pose
from mocap_studio.model.take import Take

_MOST_BEND = np.radians(160)
_FREE_SHARE = 0.6
"""Of the room before a limit, how much a change may use before it is slowed."""
_LETTING_GO_SECONDS = 0.2
_HINGE_FRAMES = 120


def within(change: Array, less: Array | float, more: Array | float) -> Array:
    """A change that nears -less or +more ever more slowly, and passes neither."""
    room = np.maximum(np.where(change < 0, less, more), 1e-12)
    free, size = np.minimum(np.abs(change), _FREE_SHARE * room), (1 - _FREE_SHARE) * room
    return np.sign(change) * (free + size * np.tanh((np.abs(change) - free) / size))


def bent_forwards(take: Take, limb: Limb, before: Array, after: Array) -> Array:
    """The knee's or elbow's rotations `after`, bent no further back than straight, or than they were `before`.

    take: shows which way the limb bends.
    """
    joint = take.skeleton[limb.lower]
    joints = [limb.upper, limb.lower, limb.end, joint.parent]
    pose = world_pose(replace(take, layers=()), spread_frames(take, _HINGE_FRAMES), joints)
    upper, lower = (pose.points[:, n + 1] - pose.points[:, n] for n in (0, 1))
    to_parent, to_own = (quaternions.inverse(pose.rotations[:, n]) for n in (3, 1))
    upper = quaternions.rotate(to_parent, upper)
    hinge = ik.usual_hinge(upper, quaternions.rotate(to_parent, lower))
    if hinge is None:
        return after
    bone = quaternions.rotate(to_own, lower).mean(axis=1, keepdims=True)
    inwards = vectors.unit(vectors.cross(hinge, upper.mean(axis=1)))
    straight = vectors.cross(inwards, hinge)

    def bends(rotations: Array) -> Array:
        ways = quaternions.rotate(joint.oriented(rotations), bone)
        return (np.arctan2(inwards @ ways, straight @ ways) + np.pi / 2) % (2 * np.pi) - np.pi / 2

    was = bends(before)
    change = (bends(after) - was + np.pi) % (2 * np.pi) - np.pi
    back = quaternions.exp(np.outer(hinge, within(change, was, _MOST_BEND - was) - change))
    return joint.unoriented(quaternions.multiply(back, joint.oriented(after)))


def with_feet_kept(
    take: Take, edited: Take, changed: set[int], frames: Array, lower_hips: bool
) -> tuple[Take, tuple[Place, ...]]:
    """Planted feet are put back where they were in `take`; also, where they could not be.

    changed: the joints that were edited. frames: a mask of those that were.
    """
    places = list[Place]()
    for body in bodies(take):
        if not (legs := [leg for leg in body.legs if changed.intersection(take.skeleton.lineage(leg.toe or leg.end))]):
            continue
        holds, toes = [], {}
        for leg in legs:
            planted = _planted(take, leg)
            holds.append(_hold(take, edited, leg, planted))
            if leg.toe is not None and leg.toe in changed:
                old, new = (layer_evaluation.local_rotations(own, leg.toe) for own in (take, edited))
                toes[leg.toe] = quaternions.slerp(new, old, planted)
        reached, misses = solve_legs(edited, body, holds, frames.astype(float), lower_hips=lower_hips)
        reached.turned.update(toes)
        edited = written(edited, reached, frames, None, "Foot lock")
        places += out_of_reach(misses)
    return edited, tuple(places)


def _planted(take: Take, leg: Limb) -> Array:
    """1 while the foot is down, easing to 0 in the air."""
    free = np.ones(take.frames)
    for contact in contacts_of(take):
        if contact.joint == take.skeleton.names[leg.end]:
            free *= 1 - falloff(take.frames, (contact.start, contact.end), _LETTING_GO_SECONDS * take.fps)
    return 1 - free


def _hold(take: Take, edited: Take, leg: Limb, planted: Array) -> Hold:
    old, new, up = foot_of(take, leg), world_pose(edited, joints=[leg.end]), take.space.up_index
    ankle = old.ankle + (new.points[:, 0] - old.ankle) * (1 - planted)
    rotations = quaternions.slerp(new.rotations[:, 0], old.rotations, planted)
    firm = planted == 1
    if firm.any():
        turn = quaternions.multiply(rotations, quaternions.inverse(old.rotations))
        sole = [ankle[up] + quaternions.rotate(turn, point - old.ankle)[up] for point in (old.heel, old.toe)]
        was = np.minimum(old.heel[up], old.toe[up])
        change = np.min(sole, axis=0) - was
        room = np.maximum(was - np.median(was[firm]), sole_of(take, leg).usual_cm / 2)
        lift = filters.gaussian(within(change, room, 1e9) - change, 0.015 * take.fps)
        ankle[up] += lift * ~firm
    return Hold(leg, ankle, rotations, firm)

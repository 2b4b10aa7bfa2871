"""The feet of takes that are joined or mixed."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from mocap_studio.algorithms.body import bodies
from mocap_studio.algorithms.contacts import contact_points, contacts_of, mask
from mocap_studio.algorithms.contacts.detection import belt_velocity
from mocap_studio.algorithms.contacts.foot_lock import lock_feet
from mocap_studio.algorithms.contacts.foot_lock.leg_ik import Miss
from mocap_studio.algorithms.root_motion.root_joints import carriers, with_world_pose
from mocap_studio.maths import Array
from mocap_studio.maths.signals import filters
from mocap_studio.maths.spans import falloff, runs
from mocap_studio.model.annotations import Place
from mocap_studio.model.pose import Pose, world_pose
from mocap_studio.model.take import Take

WRONG_FOOT_CM = 2.0
"""What it adds to the distance of two moments when a foot is planted in only one."""
_EASING_SECONDS = 0.25
_PATH_SHARE, _PATH_SECONDS = 0.75, 0.15


def stances(take: Take, like: Take) -> Array:
    """(legs, frames): whether each foot is planted. like: the take whose legs these are."""
    ankles = [like.skeleton.names[leg.end] for body in bodies(like) for leg in body.legs]
    planted = np.zeros((len(ankles), take.frames), bool)
    for contact in contacts_of(take):
        if contact.joint in ankles:
            planted[ankles.index(contact.joint), contact.start : contact.end + 1] = True
    return planted


def paced_by_feet(take: Take, mixed: Array) -> Take:
    """A mixed path and mixed legs disagree about the stride. On the frames of this mask the path gives way in part.

    If the legs made it all up, locking would stretch each step.
    """
    if len(bodies(take)) != 1 or take.frames < 3:
        return take
    slips, counts = np.zeros((3, take.frames - 1)), np.zeros(take.frames - 1)
    belt = belt_velocity(take, bodies(take)[0])[:, None]
    for point, resting in mask(take, contacts_of(take)).items():
        held = resting[1:] & resting[:-1]
        slips, counts = slips + (np.diff(contact_points(take, point)) - belt) * held, counts + held
    slips = slips / np.maximum(counts, 1) * mixed[1:] * (1 - take.space.up_vector[:, None])
    drift = filters.gaussian(np.cumsum(np.pad(slips, ((0, 0), (1, 0))), axis=1), _PATH_SECONDS * take.fps)
    joints = sorted(carriers(take))
    pose = world_pose(take, joints=joints)
    return with_world_pose(take, joints, Pose(pose.positions - _PATH_SHARE * drift[:, None], pose.rotations))


def plant_feet(take: Take, mixed: Array) -> tuple[Take, tuple[Place, ...]]:
    """With the contacts held on the frames of this mask, easing out beyond them; and where they could not be."""
    weights = np.zeros(take.frames)
    for start, end in runs(mixed):
        # An end of the take that was not mixed stays as it is.
        room = min(start or take.frames, take.frames - 1 - end or take.frames) - 1
        weights = np.maximum(weights, falloff(take.frames, (start, end), min(_EASING_SECONDS * take.fps, room)))
    result = lock_feet(take, weights=weights)
    places = out_of_reach(result.unreached)
    places += [
        Place(miss.joint, miss.start, miss.end, f"slides {miss.cm:.0f} cm, too far to hold") for miss in result.slides
    ]
    return result.take, tuple(places)


def out_of_reach(misses: Iterable[Miss]) -> list[Place]:
    return [Place(miss.joint, miss.start, miss.end, f"is {miss.cm:.1f} cm out of reach") for miss in misses]

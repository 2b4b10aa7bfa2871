"""The feet of takes that are joined or mixed."""

from __future__ import annotations

import numpy as np

from mocap_studio.maths import Array
from mocap_studio.maths.spans import falloff, runs
from mocap_studio.model.body import bodies
from mocap_studio.model.contacts import contacts_of
from mocap_studio.model.foot_locking import locked
from mocap_studio.model.take import Take
from mocap_studio.operations.base import Place

WRONG_FOOT_CM = 2.0
"""What it adds to the distance of two moments when a foot is planted in only one."""
_EASING_SECONDS = 0.25


def stances(take: Take, like: Take) -> Array:
    """(legs, frames): whether each foot is planted. like: the take whose legs these are."""
    ankles = [like.skeleton.names[leg.end] for body in bodies(like) for leg in body.legs]
    planted = np.zeros((len(ankles), take.frames), bool)
    for contact in contacts_of(take):
        if contact.joint in ankles:
            planted[ankles.index(contact.joint), contact.start : contact.end + 1] = True
    return planted


def planted(take: Take, mixed: Array) -> tuple[Take, tuple[Place, ...]]:
    """With the contacts held on the frames of this mask, easing out beyond them; and where they could not be."""
    weights = np.zeros(take.frames)
    for start, end in runs(mixed):
        # An end of the take that was not mixed stays as it is.
        room = min(start or take.frames, take.frames - 1 - end or take.frames) - 1
        weights = np.maximum(weights, falloff(take.frames, (start, end), min(_EASING_SECONDS * take.fps, room)))
    result = locked(take, weights=weights)
    places = [Place(miss.joint, miss.start, miss.end, f"is {miss.cm:.1f} cm out of reach") for miss in result.unreached]
    places += [
        Place(miss.joint, miss.start, miss.end, f"slides {miss.cm:.0f} cm, too far to hold") for miss in result.slides
    ]
    return result.take, tuple(places)

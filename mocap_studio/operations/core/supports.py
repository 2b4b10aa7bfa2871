"""Everything that a take's bodies rest on, its set included."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from mocap_studio.algorithms.body import Body
from mocap_studio.algorithms.contacts import Contact, contact_points, detect
from mocap_studio.algorithms.contacts.steps import OffFloor, on_set, on_steps
from mocap_studio.algorithms.contacts.supports import detect_supports
from mocap_studio.maths.vectors import length
from mocap_studio.model.take import Take
from mocap_studio.operations.core.scenery import surface_of

_SKID_CM = 10.0


def _of_feet(take: Take) -> tuple[Contact, ...]:
    surface = surface_of(take)
    return detect(take) if surface is None else detect(take, surface)


def detect_all(take: Take) -> tuple[Contact, ...]:
    """Of feet, hands, knees and seats."""
    return tuple(sorted((*_of_feet(take), *detect_supports(take, surface_of(take)))))


def all_contacts(take: Take) -> tuple[Contact, ...]:
    """The stored ones, or else those that are detected. `contacts_of` is quicker, as it seeks only the feet's."""
    return detect_all(take) if take.contacts is None else take.contacts


def with_feet_only(take: Take) -> Take:
    """Unless the take names its contacts already, it names those of its feet."""
    return take if take.contacts is not None else replace(take, contacts=_of_feet(take))


def with_supports(take: Take) -> Take:
    """For methods that go by `contacts_of`: the take names those that it would miss. One that skids is no support."""

    def stays(contact: Contact) -> bool:
        path = contact_points(take, contact, slice(contact.start, contact.end + 1))
        return bool(length(np.ptp(path, axis=1)) * take.space.cm_per_unit < _SKID_CM)

    if take.contacts is not None:
        return take
    found = tuple(contact for contact in detect_all(take) if contact.part != "joint" or stays(contact))
    return take if found == detect(take) else replace(take, contacts=found)


def off_floor(take: Take, body: Body) -> OffFloor:
    """On the set, or on steps that it does not show."""
    steps, surface = on_steps(take, body), surface_of(take)
    return steps if surface is None else OffFloor(*np.logical_or(steps, on_set(take, body, surface)))

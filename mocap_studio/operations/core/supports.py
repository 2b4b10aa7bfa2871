"""Everything that a take's bodies rest on, its set included."""

from __future__ import annotations

import numpy as np

from mocap_studio.algorithms.body import Body
from mocap_studio.algorithms.contacts import Contact, detect
from mocap_studio.algorithms.contacts.steps import OffFloor, on_set, on_steps
from mocap_studio.algorithms.contacts.supports import detect_supports
from mocap_studio.model.take import Take
from mocap_studio.operations.core.scenery import surface_of


def detect_all(take: Take) -> tuple[Contact, ...]:
    """Of feet, hands, knees and seats."""
    surface = surface_of(take)
    feet = detect(take) if surface is None else detect(take, surface)
    return tuple(sorted((*feet, *detect_supports(take, surface))))


def all_contacts(take: Take) -> tuple[Contact, ...]:
    """The stored ones, or else those that are detected. `contacts_of` is quicker, as it seeks only the feet's."""
    return detect_all(take) if take.contacts is None else take.contacts


def off_floor(take: Take, body: Body) -> OffFloor:
    """On the set, or on steps that it does not show."""
    steps, surface = on_steps(take, body), surface_of(take)
    return steps if surface is None else OffFloor(*np.logical_or(steps, on_set(take, body, surface)))

"""The takes that go into a transition or a blend."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from mocap_studio.algorithms.blend.conforming import conform, misfits
from mocap_studio.algorithms.contacts import contacts_of
from mocap_studio.algorithms.markers.parenting import Parents, find_parents, parent_markers
from mocap_studio.model.layer_evaluation import flatten
from mocap_studio.model.take import Take


def flat_with_contacts(take: Take) -> Take:
    """Stored contacts follow the take through cuts and warps, where detection would see them differently."""
    return replace(flatten(take), contacts=contacts_of(take))


def prepare_inputs(take: Take, others: Sequence[Take]) -> tuple[list[Take], Parents]:
    """All on the take's skeleton, flat, with contacts and with parented markers; and the markers' parents."""
    takes = [take, *(conform(other, take) for other in others)]
    parents = find_parents(*takes)
    return [parent_markers(flat_with_contacts(own), parents) for own in takes], parents


def input_warnings(take: Take, others: Sequence[Take]) -> tuple[str, ...]:
    merged = (f"The layers of {take.name} were merged into its curves.",) if take.layers else ()
    return (*merged, *(warning for other in others for warning in misfits(other, take)))

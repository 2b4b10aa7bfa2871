"""What becomes of an edit of a sequence that is not one of its clips, as its next render would wipe it."""

from __future__ import annotations

from dataclasses import replace

from mocap_studio.algorithms.sequence.moments import moments
from mocap_studio.model.sequence import Repair
from mocap_studio.model.take import Step, Take
from mocap_studio.operations.core.base import Operation, Result
from mocap_studio.operations.core.parameters import parameters_of
from mocap_studio.operations.core.steps import other_takes


def _changes_curves(take: Take, edited: Take) -> bool:
    return bool(edited.changed_since(take)) or edited.keys.keys() != take.keys.keys()


def _stays_on_top(operation: Operation, take: Take, edited: Take) -> bool:
    """Layers are carried to the next render, and edits of the curves are made again on it."""
    kept = ("frames", "space", "timebase", "roles", "marker_roles", "markers", "scalars")
    if any(getattr(edited, name) != getattr(take, name) for name in kept):
        return False
    if not _changes_curves(take, edited):
        return edited.skeleton is take.skeleton
    if operation.reframes or other_takes(operation) or edited.skeleton.names != take.skeleton.names:
        return False
    # Only going back to a step treats curves and layers each on their own. A merge moves motion between them.
    return edited.layers == take.layers or any(one.step for one in parameters_of(type(operation)))


def baked_if_needed(operation: Operation, take: Take, result: Result) -> Result:
    if take.sequence is None:
        return result
    edited, pieces = result.take, tuple(replace(piece, sequence=None) for piece in result.pieces)
    if edited.sequence is not take.sequence or _stays_on_top(operation, take, edited):
        return replace(result, pieces=pieces)
    told = "A sequence is made from its clips, so this edit goes to a baked copy of it."
    return replace(result, take=replace(edited, sequence=None), pieces=pieces, warnings=(told, *result.warnings))


def with_repair(take: Take, edited: Take, step: Step) -> Take:
    """With the step among its sequence's repairs, if it is one."""
    sequence = edited.sequence
    if sequence is None or sequence is not take.sequence:
        return edited
    if not _changes_curves(take, edited) and (edited.contacts == take.contacts or edited.layers != take.layers):
        return edited
    repair = Repair(step.operation, step.parameters, step.label, len(take.history) + 1, moments(sequence))
    return replace(edited, sequence=replace(sequence, repairs=(*sequence.repairs, repair)))

"""Applies an operation, measures what it did, and records it in the take's history."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from mocap_studio.algorithms.keypoints.recognition import keypoint_sets
from mocap_studio.algorithms.measure.movement import UNSEEN_CM, Movement, changed_frames, measure
from mocap_studio.errors import MocapError
from mocap_studio.model.channels import NON_JOINT_KINDS, is_valid
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Origin, Step, Take, same_motion
from mocap_studio.operations.core.base import Operation, Result, Scope
from mocap_studio.operations.core.new_pops import new_pops
from mocap_studio.operations.core.on_sequences import baked_if_needed, with_repair
from mocap_studio.operations.core.steps import other_takes, to_values, within_scope
from mocap_studio.operations.core.upkeep import kept_up
from mocap_studio.operations.solving.again import solve_again
from mocap_studio.progress import Progress, part, silent

METHODS = 1
"""Raise it when an operation gives another result than it did in the last release, so that a replay says so."""
_MOST_PLACES = 1000
"""Of a step's, that the history keeps."""


def _check_targets(operation: Operation, take: Take, selection: Selection) -> None:
    """Refuses, with the reason, a selection that holds nothing of the kind that the operation works on."""
    if Scope.JOINTS not in operation.scope:
        return
    named = set(selection.joints)
    only_loose = bool(named) and named <= take.non_joint_names - take.skeleton.indices.keys()
    if only_loose and named.isdisjoint((*take.markers, *take.scalars)):
        raise MocapError("Analog channels are kept as they were recorded. They can be looked at, but not edited.")
    if Scope.MARKERS in operation.scope:
        return
    others = "Smooth, Despike and Bridge work on markers and channels."
    if not len(take.skeleton):
        advice = "Solve its keypoints first." if keypoint_sets(take) else others
        raise MocapError(f"{operation.label} works on joints, and {take.name} has none. {advice}")
    if only_loose:
        raise MocapError(f"{operation.label} works on joints, and none is selected. {others}")


def attempt(
    operation: Operation, take: Take, selection: Selection, progress: Progress = silent, catch_up: bool = False
) -> Result:
    """The edit alone, unmeasured and unrecorded: quick enough to follow a drag. catch_up: as in `kept_up`."""
    _check_targets(operation, take, selection)
    result = operation.apply(take, within_scope(type(operation), selection), progress)
    for edited in result.takes:
        for channel, samples in edited.curves.items():
            if samples is not take.curves.get(channel) and not is_valid(channel, samples).all():
                raise MocapError(f"{operation.name} would leave {channel} without a valid value. Try milder settings.")
    return kept_up(operation, take, selection, result, catch_up)


def _put_in_work(take: Take, result: Result) -> Result:
    """An approval is of the motion as it was then."""
    if take.status not in ("raw", "approved"):
        return result

    def in_work(edited: Take) -> Take:
        return edited if same_motion(take, edited) else replace(edited, status="in work")

    result = replace(result, take=in_work(result.take), pieces=tuple(map(in_work, result.pieces)))
    if take.status == "approved" and not same_motion(take, result.take):
        return replace(result, warnings=(f"{take.name} was approved, and this puts it back in work.", *result.warnings))
    return result


def _mark_posed(operation: Operation, take: Take, result: Result) -> Result:
    """Not where it changed only markers or scalar channels."""
    edited = result.take
    if not (operation.moves_pose_off_markers and edited.markers):
        return result
    joints = (channel for channel in edited.changed_since(take) if channel.kind not in NON_JOINT_KINDS)
    if edited.layers == take.layers and not any(joints):
        return result
    return replace(result, take=replace(edited, posed_off_markers=True))


def _with_follow_ups(operation: Operation, take: Take, result: Result) -> Result:
    """A change of time or place carries the skeleton along with its markers; an edit of the markers does not."""
    if not take.markers or not len(take.skeleton) or result.take is take:
        return result
    if Scope.MARKERS not in operation.scope and not operation.relabels_markers:
        return result
    return replace(result, follow_ups=solve_again(take, result.take))


def _pops(operation: Operation, take: Take, result: Result, progress: Progress) -> tuple[str, ...]:
    """An edit of every frame, such as a mirror, may move a pop but has no edges to leave one at."""
    edited = result.take
    alike = (edited.skeleton, edited.space, edited.frames, edited.fps) == (
        take.skeleton,
        take.space,
        take.frames,
        take.fps,
    )
    if operation.guarded or not alike or not len(take.skeleton) or result.source_frames is not None:
        return ()
    changed = changed_frames(take, edited)
    return () if changed.all() and not operation.by_hand else new_pops(take, edited, changed, progress)


def _others(operation: Operation) -> tuple[dict[str, tuple[str, str]], dict[str, Callable[[], Take]]]:
    """A step's `files` and `others`."""
    others = {other.name: other.fetch for other in other_takes(operation) if other.fetch}
    files = {}
    for name, fetch in others.items():
        with suppress(MocapError):  # it had no need of that one
            other = fetch()
            if other.origin and not other.history and (file := other.origin.file()):
                files[name] = file
    return files, others


def run(
    operation: Operation,
    take: Take,
    selection: Selection = Selection(),
    progress: Progress = silent,
    measured: bool = True,
) -> Result:
    """measured: False where only the take is wanted."""
    if operation.revises:
        result = attempt(operation, take, selection, part(progress, 0, 0.9))
        movement = measure(take, result.take, result.source_frames, part(progress, 0.9, 1))
        tells = movement.distance >= UNSEEN_CM
        return replace(result, movement=movement, label=operation.label, tells_movement=tells)
    result = baked_if_needed(operation, take, attempt(operation, take, selection, part(progress, 0, 0.8), True))
    result = _with_follow_ups(operation, take, _put_in_work(take, _mark_posed(operation, take, result)))
    if result.take is take or result.kept or not measured:
        result = replace(result, movement=Movement())
    else:
        result = replace(result, movement=measure(take, result.take, result.source_frames, part(progress, 0.8, 0.9)))
        result = replace(result, warnings=(*result.warnings, *_pops(operation, take, result, part(progress, 0.9, 1))))
    if result.summary and result.movement and result.movement.distance < UNSEEN_CM:
        beside_the_point = operation.keeps_capture or result.kept or result.pieces or result.source_frames is not None
        result = replace(
            result, tells_movement=not (beside_the_point or (operation.reframes and result.movement.gained))
        )
    baked = {c for edited in result.takes for c in take.keys if c in edited.curves and c not in edited.keys}
    if baked and not operation.bakes:
        what = f"The keyed curve {min(baked)} was" if len(baked) == 1 else f"{len(baked)} keyed curves were"
        result = replace(result, warnings=(*result.warnings, f"{what} baked to samples."))
    values, (files, others) = to_values(result.resolved or operation, selection), _others(operation)
    places, moved = result.places[:_MOST_PLACES], float(result.movement.distance if result.movement else 0)
    step = Step(operation.name, values, operation.label, result.report, True, "", places, files, others, METHODS, moved)

    def recorded(edited: Take, origin: Origin | None) -> Take:
        return edited if edited is take else replace(edited, history=(*take.history, step), origin=origin)

    pieces = tuple(recorded(piece, None) for piece in result.pieces)
    edited = recorded(with_repair(take, result.take, step), take.origin or Origin(lambda: take))
    return replace(result, take=edited, pieces=pieces, label=operation.label)

"""Which joints have a path that can be edited, and how the body follows when it is."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import reduce

import numpy as np

from mocap_studio.algorithms.body import Body, Limb, bodies, body_of
from mocap_studio.algorithms.body.limb_ik import Goal, reach
from mocap_studio.errors import MocapError
from mocap_studio.maths import Array
from mocap_studio.maths.spans import runs
from mocap_studio.model import layer_evaluation
from mocap_studio.model.annotations import Place
from mocap_studio.model.pose import world_pose
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Result
from mocap_studio.progress import Progress, counted, part

_NOTICEABLE_CM = 0.05
_JOINED_SECONDS = 0.1
_WHAT_TO_SELECT = "Select a hand, a foot or the hips"


def _handle(take: Take, joint: int) -> tuple[Body, Limb | None] | None:
    """The body and limb that carry a joint: no limb for the hips. Fingers and toes go with their limb."""
    above = take.skeleton.lineage(joint)
    for body in bodies(take):
        if joint in take.skeleton.lineage(body.hips):
            return body, None
        for limb in body.limbs:
            if limb.end in above:
                return body, limb
    return None


def has_path_to_edit(take: Take, joint: int) -> bool:
    return _handle(take, joint) is not None


def chosen_handles(take: Take, selection: Selection, required: bool) -> tuple[list[int], tuple[str, ...]]:
    """At most one selected joint for each limb and for the hips, and a warning about those that have no handle."""
    actors, names = bodies(take) or (body_of(take),), take.skeleton.names
    if not selection.joints:
        if required:
            raise MocapError(f"{_WHAT_TO_SELECT} first.")
        return [joint for body in actors for joint in (body.hips, *(limb.end for limb in body.limbs))], ()
    found, others = dict[int, int](), []
    for joint in selection.joint_indices(take):
        if (handle := _handle(take, joint)) is None:
            others.append(names[joint])
        elif (key := (handle[1].end if handle[1] else handle[0].hips)) == joint or key not in found:
            found[key] = joint
    what = others[0] if len(others) == 1 else f"{len(others)} of the joints"
    if not found:
        raise MocapError(f"The path of {what} follows from other joints. {_WHAT_TO_SELECT}.")
    return list(found.values()), (f"Left out {what}: only hands, feet and hips lead.",) if others else ()


def followed(
    take: Take,
    shifts: Mapping[int, Array],
    start: int,
    layer: str | None,
    progress: Progress,
    turn: Array | None = None,
) -> Result:
    """With joints shifted (3, n) on the stage from frame `start`. Under hips that move or turn, the other feet stay."""
    frames = slice(start, start + next(iter(shifts.values())).shape[1])
    offsets = layer_evaluation.offsets_above(take, layer)
    for own in offsets:  # they add to the path, so the same shift is made beneath them
        take = take.with_layer(replace(own, curves={}))
    by_body: dict[int, tuple[Body, dict[Limb | None, Array]]] = {}
    for joint, shift in shifts.items():
        if handle := _handle(take, joint):
            by_body.setdefault(handle[0].hips, (handle[0], {}))[1][handle[1]] = take.space.from_stage(shift)
    turned, moved, places = dict[int, Array](), dict[int, Array](), list[Place]()
    for body, wanted in counted(list(by_body.values()), part(progress, 0, 0.5)):
        hips_shift = wanted.pop(None, None)
        limbs: dict[Limb | None, Array | float] = dict.fromkeys(() if hips_shift is None else body.legs, 0.0)
        limbs.update(wanted)
        goals = [
            Goal(limb, world_pose(take, frames, [limb.end]).points[:, 0] + shift)
            for limb, shift in limbs.items()
            if limb
        ]
        reached = reach(take, goals, frames, hips_shift, turn, body.hips)
        turned, moved = turned | reached.turned, moved | reached.moved
        for goal, shortfall in zip(goals, reached.shortfall * take.space.cm_per_unit):
            name = take.skeleton.names[goal.limb.end]
            places += places_beyond(take, name, shortfall, start, "{:.1f} cm short")
    progress(0.5)
    short = ", ".join(dict.fromkeys(place.joint for place in places))
    warnings = (f"{short} could not reach on some frames.",) if short else ()
    posed = reduce(Take.with_layer, offsets, layer_evaluation.posed(take, turned, moved, start, layer))
    return Result(posed, warnings=warnings, places=tuple(places))


def places_beyond(take: Take, joint: str, distances: Array, start: int, text: str) -> list[Place]:
    """Where distances in centimetres, from frame `start`, can be seen. The text gets the greatest of each stretch."""
    far = distances > _NOTICEABLE_CM
    for first, last in runs(~far):
        if first > 0 and last < len(far) - 1 and last - first < _JOINED_SECONDS * take.fps:
            far[first : last + 1] = True
    return [Place(joint, start + a, start + b, text.format(np.max(distances[a : b + 1]))) for a, b in runs(far)]

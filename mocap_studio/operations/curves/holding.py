"""Keeps hands and feet where they were, while the curves of the joints that carry them are edited."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from typing import Any, TypeVar

import numpy as np

from mocap_studio.algorithms.body import Limb, bodies
from mocap_studio.algorithms.body.limb_ik import Goal, reach
from mocap_studio.algorithms.measure.movement import changed_frames
from mocap_studio.maths import quaternions, vectors
from mocap_studio.maths.spans import closed, runs
from mocap_studio.model import layer_evaluation
from mocap_studio.model.annotations import Place
from mocap_studio.model.pose import world_pose
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Operation, Result
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.operations.curves.common import refitted_keys
from mocap_studio.progress import Progress, part
from mocap_studio.wording import listed

Edit = TypeVar("Edit", bound=Operation)
_STILL, _NOTICEABLE_CM, _JOINED_SECONDS = 1e-7, 0.05, 0.1
_QUICK_FRAMES = 1200
"""That can be solved between two moves of the mouse."""


def hold_parameter() -> Any:
    help = "Keep the foot in place under an edit of the thigh or hips, and the hand under one of the arm or spine."
    return parameter(False, help, label="Hold hand or foot")


def holds(operation: Operation) -> bool:
    return getattr(operation, "hold", None) is True


def with_hold(operation: Operation) -> Operation:
    """Unchanged, if it has no such switch."""
    switch: dict[str, Any] = {"hold": True}
    return replace(operation, **switch) if getattr(operation, "hold", None) is False else operation


def holds_quickly(operation: Operation, take: Take, selection: Selection, falloff: float = 0) -> bool:
    """For `is_quick`. Keys must be fitted, which takes longer."""
    if not holds(operation):
        return True
    start, end = selection.span(take)
    return not (take.keys or take.layers) and end - start + 2 * falloff * take.fps <= _QUICK_FRAMES


def holding(
    apply: Callable[[Edit, Take, Selection, Progress], Result],
) -> Callable[[Edit, Take, Selection, Progress], Result]:
    """For the `apply` of an operation that has a `hold_parameter` named hold."""

    @wraps(apply)
    def held(operation: Edit, take: Take, selection: Selection, progress: Progress) -> Result:
        if not holds(operation):
            return apply(operation, take, selection, progress)
        result = apply(operation, take, selection, part(progress, 0, 0.5))
        return result if result.take is take else _with_ends_held(take, result, selection.layer)

    return held


def _edited_joints(before: Take, after: Take, layer: str | None) -> set[int]:
    if layer is None:
        channels = list(after.changed_since(before))
    else:
        old, new = before.layer(layer).curves, after.layer(layer).curves
        channels = [channel for channel in old.keys() | new.keys() if old.get(channel) is not new.get(channel)]
    return {before.skeleton.indices[c.target] for c in channels if c.target in before.skeleton.indices}


def _carried_limbs(take: Take, edited: set[int]) -> list[Limb]:
    """Arms swing with the hips. A knee or elbow alone has no way to bend and leave its end in place."""
    limbs = []
    for body in bodies(take):
        for limb in body.limbs:
            carriers = set(take.skeleton.lineage(limb.lower)[:-1])
            if edited & (carriers if limb.kind == "leg" else carriers.difference(take.skeleton.lineage(body.hips))):
                limbs.append(limb)
    return limbs


def _with_ends_held(before: Take, result: Result, layer: str | None) -> Result:
    after, names = result.take, before.skeleton.names
    edited = _edited_joints(before, after, layer)
    limbs, changed = _carried_limbs(before, edited), np.flatnonzero(changed_frames(before, after))
    hinges = [limb for body in bodies(before) for limb in body.limbs if limb.lower in edited and limb not in limbs]
    if hinges:
        loose = f"{listed([names[limb.end] for limb in hinges])} cannot be held under an edit of a knee or elbow alone."
        result = replace(result, warnings=(*result.warnings, loose))
    if not (limbs and len(changed)):
        return result
    frames, ends = slice(int(changed[0]), int(changed[-1]) + 1), [limb.end for limb in limbs]
    was, now = world_pose(before, frames, ends), world_pose(after, frames, ends)
    moved = vectors.length(was.positions - now.positions) + quaternions.angle(was.rotations, now.rotations) > _STILL
    goals = [
        Goal(limb, was.positions[:, row], (now if limb.end in edited else was).rotations[:, row])
        for row, limb in enumerate(limbs)
        if moved[row].any()
    ]
    if not goals:
        return result
    reached, held = reach(after, goals, frames), [names[goal.limb.end] for goal in goals]
    posed = layer_evaluation.posed(after, reached.turned, {}, frames.start, layer)
    keys = {c: refitted_keys(after, c, posed.curves[c]) for c in after.keys.keys() - posed.keys.keys()}
    places = [
        Place(name, frames.start + first, frames.start + last, f"{shortfall[first : last + 1].max():.1f} cm short")
        for name, shortfall in zip(held, reached.shortfall * before.space.cm_per_unit)
        for first, last in runs(closed(shortfall > _NOTICEABLE_CM, _JOINED_SECONDS * before.fps))
    ]
    short = dict.fromkeys(place.joint for place in places)
    return replace(
        result,
        take=posed.with_keys(keys),
        summary=f"{result.summary} Held {listed(held)} in place.",
        warnings=(*result.warnings, *([f"{listed(short)} could not reach on some frames."] if short else [])),
        places=(*result.places, *places),
    )

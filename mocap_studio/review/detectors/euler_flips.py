"""Faults of the Euler curves. They change no pose, and show between the frames: in blends and motion blur."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import numpy as np

from mocap_studio.algorithms.cleanup.euler_jumps import without_jumps
from mocap_studio.algorithms.motion.actor import actors_of
from mocap_studio.maths import Array
from mocap_studio.maths.spans import Span, around, closed, runs
from mocap_studio.model import tracks
from mocap_studio.model.selection import Selection
from mocap_studio.operations.cleanup.euler_repair import EulerRepair, euler_faults
from mocap_studio.operations.cleanup.gimbal import VISIBLE_CM, calmest_order, lock_passes, off_path, reordering
from mocap_studio.operations.cleanup.rotation_order import NEAR_DEGREES
from mocap_studio.progress import counted
from mocap_studio.review.detectors.base import detector
from mocap_studio.review.detectors.context import DetectionContext, graded
from mocap_studio.review.findings import Finding

_FLIP_WARNING_CM, _FLIP_ERROR_CM = 0.25, 50.0
_LOCK_ERROR_CM = 10.0
_FLICKER_SECONDS, _RETURN_SECONDS = 0.2, 2.0


@detector("flip", "gimbal")
def flips_and_locks(context: DetectionContext) -> Iterator[Finding]:
    take = context.take
    for joint, name in enumerate(counted(context.names, context.progress)):
        jumps, nouns = np.zeros(take.frames, bool), {}
        for place in euler_faults(take, joint, (0, take.frames - 1)):
            if not context.claimed[name][place.start - 1 : place.start + 1].any():
                jumps[place.start], nouns[place.start] = True, place.text
        for first, last in _there_and_back(context, joint, runs(closed(jumps, _FLICKER_SECONDS * take.fps))):
            angles = tracks.angles(take, joint, around((first - 1, last)))
            actor = next(actor for actor in actors_of(take) if joint in actor.rows)
            size = float(np.abs(np.diff(angles)).max())
            shown = off_path(angles, take.skeleton[joint].order) * actor.reaches[actor.rows[joint]] / actor.stature
            message = f"{name} has a {nouns[first]}: a curve jumps by {size:.0f}°, though the pose does not."
            if last > first and _returns(context, joint, (first, last)):
                message += " It jumps back on the last of these frames."
            severity, repair = graded(shown, _FLIP_WARNING_CM, _FLIP_ERROR_CM), (EulerRepair(), Selection((name,)))
            yield Finding("flip", name, first, last, size, "°", severity, message, repair)
        if not take.skeleton[joint].is_hinge:
            yield from _near_lock(context, joint, jumps)


def _there_and_back(context: DetectionContext, joint: int, spans: Iterable[Span]) -> list[Span]:
    """A jump and the one that soon undoes it are one fault."""
    joined: list[Span] = []
    for first, last in spans:
        soon = joined and first - joined[-1][1] <= _RETURN_SECONDS * context.take.fps
        if soon and not _returns(context, joint, joined[-1]) and _returns(context, joint, (joined[-1][0], last)):
            first = joined.pop()[0]
        joined.append((first, last))
    return joined


def _returns(context: DetectionContext, joint: int, span: Span) -> bool:
    """Whether the curves are in the same Euler solution after these jumps as before."""
    bone, angles = context.take.skeleton[joint], tracks.angles(context.take, joint, around((span[0] - 1, span[1])))
    return np.allclose(without_jumps(angles, bone.order, bone.is_hinge, anchor=0)[:, -1], angles[:, -1])


def _near_lock(context: DetectionContext, joint: int, jumps: Array) -> Iterator[Finding]:
    """A pass that shows nowhere, and that no other order would avoid, is no fault."""
    take, name = context.take, context.names[joint]
    passes = [one for one in lock_passes(take, joint) if not context.claimed[name][around(one.span)].all()]
    if not (passes := [one for one in passes if not jumps[around(one.span, 1)].any()]):
        return
    order = calmest_order(take, joint)
    repair = None if order == take.skeleton[joint].order else (reordering(order), Selection((name,)))
    for span, gap, shown in (one for one in passes if repair or one.shown >= VISIBLE_CM):
        message = f"{name} comes within {gap:.1f}° of gimbal lock, where its curves swing and are hard to edit."
        if not repair:
            message += " No rotation order avoids that."
        severity = graded(shown, VISIBLE_CM, _LOCK_ERROR_CM)
        yield Finding("gimbal", name, *span, NEAR_DEGREES - gap, "°", severity, message, repair)

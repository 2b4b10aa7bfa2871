"""Pops of a body, as Despike finds them, sized by how far it would move the body. Those with one cause make one."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mocap_studio.algorithms.cleanup.despiking import spikes
from mocap_studio.algorithms.cleanup.faults import Fault
from mocap_studio.algorithms.measure.movement import centimetres
from mocap_studio.algorithms.motion.motion import Motion
from mocap_studio.maths import vectors
from mocap_studio.maths.spans import around
from mocap_studio.model.selection import Selection
from mocap_studio.operations.cleanup.despike import Despike
from mocap_studio.operations.core.base import Operation
from mocap_studio.operations.curves.bridge import Bridge
from mocap_studio.operations.timing.cuts import Split
from mocap_studio.review.detectors.base import detector
from mocap_studio.review.detectors.causes import by_cause, part_of, so_do_others
from mocap_studio.review.detectors.context import DetectionContext, graded, in_take, severity_on
from mocap_studio.review.findings import SEVERITIES, Finding, Severity

WARNING_CM, ERROR_CM = 0.25, 5.0
_SPIKE_WARNING_CM, _SPIKE_ERROR_CM = 1.25, 2.5
"""Of shake, which is about half of the leap that causes it. A heel strike reaches 1 cm."""
BURST_SECONDS, CUT_SECONDS = 0.1, 0.05
LONGEST_BRIDGE_CM = 15.0
WHOLE_BODY = 3
"""Parts that pop on the same frames."""
_ABOVE_JITTER = 10.0
_KEENER = Despike(sensitivity=1.2, least_angle=1.5, least_distance=0.4)
"""So that a fault which only just counts in the whole take is found again in a part of it."""
VERBS = {"pop": "pops", "shift": "jumps off and back", "step": "jumps", "swivel": "swivels into a wrong solution"}


class _Pop(NamedTuple):
    name: str
    fault: Fault
    shown: float
    """Centimetres that its repair moves the body."""
    severity: Severity


@detector("pop")
def pops(context: DetectionContext) -> Iterator[Finding]:
    for passage, (repair, roughness) in enumerate(zip(context.put_back, context.roughness)):
        motion = context.passages[passage].motion
        found = [_put_back(motion, repair.motion, fault) for fault in repair.mended]
        found += [_spike(motion, spot.fault) for spot in spikes(roughness)]
        found = [pop for pop in found if not _explained(context, motion, pop)]
        for group in _grouped(context, found):
            yield _finding(context, passage, group)
        for pop in found:
            context.claim([pop.name], in_take(motion, pop.fault.span))


@detector("pop")
def cuts(context: DetectionContext) -> Iterator[Finding]:
    """Despike leaves these. A small one is a stumble of the tracking, and can be bridged."""
    for motion in (passage.motion for passage in context.passages if passage.cut):
        actor, span = motion.actor, (motion.start - 1, motion.start)
        if context.claimed[name := actor.names[actor.hips]][around(span)].any():
            continue
        whole = next(one for one in context.captured if one.actor is actor)
        size = float(vectors.length(np.diff(whole.skin[..., around(span)])).max())
        message = f"Much of the body jumps at once, by up to {centimetres(size)}, as at a cut."
        repair: tuple[Operation, Selection] = Split(at=(span[1],)), Selection()
        if size <= LONGEST_BRIDGE_CM * actor.stature:
            repair = Bridge(), context.selection(actor.names, span, CUT_SECONDS)
        yield Finding(
            "pop", name, *span, size, "cm", graded(size / actor.stature, WARNING_CM, ERROR_CM), message, repair
        )
        context.claim(actor.names, span)


def _put_back(before: Motion, after: Motion, fault: Fault) -> _Pop:
    """A fault is credited with no more than its own turn could do, should another be mended on the same frames."""
    actor, frames = before.actor, around(fault.changed)
    rows = actor.carries[fault.joint, actor.skin.joints]
    moves = vectors.length(after.skin[..., frames] - before.skin[..., frames]).max(axis=1) * rows
    of_joints, of_skin = float(moves[: actor.skin.on_bones].max()), float(moves.max())
    moved = of_joints if of_joints > of_skin / 2 else of_skin  # as edits report it, unless it is a twist
    shown = min(moved, np.radians(fault.size) * actor.reaches[fault.joint] if fault.unit == "°" else fault.size)
    return _Pop(actor.names[fault.joint], fault, shown, severity_on(actor, fault.joint, shown, WARNING_CM, ERROR_CM))


def _spike(motion: Motion, fault: Fault) -> _Pop:
    severity = graded(fault.size / motion.actor.stature, _SPIKE_WARNING_CM, _SPIKE_ERROR_CM)
    return _Pop(motion.actor.names[fault.joint], fault, fault.size, severity)


def _explained(context: DetectionContext, motion: Motion, pop: _Pop) -> bool:
    first, last = in_take(motion, pop.fault.span)
    if pop.shown < _ABOVE_JITTER * context.shakes[pop.name][[first, last]].max():
        return True
    return any(context.explains(pop.name, (edge, edge)) for edge in (first, last))


def _grouped(context: DetectionContext, found: list[_Pop]) -> list[list[_Pop]]:
    at_once, whole, single = defaultdict(list), [], []
    for pop in found:
        at_once[pop.fault.span].append(pop)
    for members in at_once.values():
        if len({part_of(context, pop.name) for pop in members}) >= WHOLE_BODY:
            whole.append(members)
        else:
            single += members
    return whole + by_cause(context, single, lambda pop: (pop.name, pop.fault.span), BURST_SECONDS)


def _finding(context: DetectionContext, passage: int, group: list[_Pop]) -> Finding:
    motion = context.passages[passage].motion
    name, fault, shown, severity = min(group, key=lambda pop: (SEVERITIES.index(pop.severity), -pop.shown))
    names = dict.fromkeys(pop.name for pop in group)
    amount = (
        f"{fault.size:.1f}°, which moves the body {centimetres(shown)}" if fault.unit == "°" else centimetres(shown)
    )
    first, last = min(pop.fault.span[0] for pop in group), max(pop.fault.span[1] for pop in group)
    message = f"{name} {VERBS[fault.kind]} by {amount}.{so_do_others(names, name)}"
    lone = any(pop.fault.kind == "step" for pop in group)  # a keener search might pair it with a faint one far away
    repair = context.repair_of(passage, Despike() if lone else _KEENER, [pop.fault for pop in group])
    return Finding("pop", name, *in_take(motion, (first, last)), shown, "cm", severity, message, repair)

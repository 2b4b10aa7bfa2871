"""Pops and steps, as Despike finds them. Those with one cause make one finding."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from mocap_studio.maths import vectors
from mocap_studio.maths.spans import Span
from mocap_studio.model.movement import centimetres
from mocap_studio.model.selection import Selection
from mocap_studio.operations.cleanup.despike import Despike
from mocap_studio.operations.cleanup.marker_pops import find_marker_pops
from mocap_studio.operations.cleanup.pop_finding import Finding as Pop
from mocap_studio.operations.cleanup.pop_finding import PopLimits, find_pops
from mocap_studio.operations.curves.bridge import Bridge
from mocap_studio.review.detectors.causes import by_cause, part_of
from mocap_studio.review.detectors.survey import Survey, graded
from mocap_studio.review.findings import Finding, Severity

_WARNING_CM, _ERROR_CM, _MARKER_WARNING_CM = 0.25, 5.0, 1.0
_BURST_SECONDS, _CUT_SECONDS = 0.1, 0.05
_LONGEST_BRIDGE_CM = 15.0
_WHOLE_BODY = 3
"""Parts that pop on the same frames."""


def pops(survey: Survey) -> Iterator[Finding]:
    take = survey.take
    found = find_pops(take, progress=survey.progress)
    if take.markers:
        found += find_marker_pops(take, Selection(take.markers), PopLimits(), survey.progress)
    found = [pop for pop in found if not _explained(survey, pop)]
    for group in _grouped(survey, found):
        yield _finding(survey, group)
    for pop in found:
        survey.claim([pop.name(take)], (pop.fault.first, pop.fault.last))


def _explained(survey: Survey, pop: Pop) -> bool:
    name, fault = pop.name(survey.take), pop.fault
    return any(survey.explains(name, (edge, edge)) for edge in (fault.first, fault.last))


def _actor(survey: Survey, pop: Pop) -> int:
    return -1 if pop.loose else survey.hips(pop.joint)


def _grouped(survey: Survey, found: list[Pop]) -> list[list[Pop]]:
    take, at_once = survey.take, defaultdict(list)
    for pop in found:
        at_once[_actor(survey, pop), pop.cut or (pop.fault.first, pop.fault.last)].append(pop)
    whole, single = [], []
    for members in at_once.values():
        if members[0].cut or len({part_of(survey, pop.name(take)) for pop in members}) >= _WHOLE_BODY:
            whole.append(members)
        else:
            single += members
    return whole + by_cause(survey, single, lambda p: (p.name(take), (p.fault.first, p.fault.last)), _BURST_SECONDS)


def _shown(survey: Survey, pop: Pop) -> float:
    if not pop.turns:
        return pop.size
    correction = pop.fault.correction
    turn = vectors.unit(correction[:, vectors.length(correction).argmax()]) * pop.fault.size
    return survey.swept(pop.joint, pop.fault.first, turn)


def _finding(survey: Survey, group: list[Pop]) -> Finding:
    shown, worst = max(((_shown(survey, pop), pop) for pop in group), key=lambda pair: pair[0])
    name, names = worst.name(survey.take), dict.fromkeys(pop.name(survey.take) for pop in group)
    if worst.loose:
        severity = graded(shown, _MARKER_WARNING_CM, _ERROR_CM)
    else:
        severity = survey.severity(worst.joint, shown, _WARNING_CM, _ERROR_CM)
    if worst.cut:
        return _cut(survey, worst, (worst.cut - 1, worst.cut), shown, severity)
    verb = {"pop": "pops", "shift": "jumps off and back", "step": "jumps"}[worst.fault.kind]
    amount = f"{worst.size:.1f}°, which moves the body {centimetres(shown)}" if worst.turns else centimetres(shown)
    others = f" So {'does 1 other' if len(names) == 2 else f'do {len(names) - 1} others'}." * (len(names) > 1)
    first, last = min(pop.fault.first for pop in group), max(pop.fault.last for pop in group)
    changed = min(first, *(pop.fault.start for pop in group)), max(last, *(pop.fault.frames.stop - 1 for pop in group))
    message, repair = f"{name} {verb} by {amount}.{others}", (Despike(), survey.selection(names, changed))
    return Finding("pop", name, first, last, worst.size, "°" if worst.turns else "cm", severity, message, repair)


def _cut(survey: Survey, worst: Pop, span: Span, shown: float, severity: Severity) -> Finding:
    """Despike leaves these. A small one is a stumble of the tracking, and can be bridged."""
    name = worst.name(survey.take)
    message = f"Much of the body jumps at once, as at a cut. {name} moves it most, by {centimetres(shown)}."
    if shown > _LONGEST_BRIDGE_CM:
        return Finding("pop", name, *span, shown, "cm", severity, f"{message} Trim or split the take here.")
    names = survey.take.markers if worst.loose else survey.branch(survey.hips(worst.joint))
    repair = Bridge(), survey.selection(names, span, _CUT_SECONDS)
    return Finding("pop", name, *span, shown, "cm", severity, message, repair)

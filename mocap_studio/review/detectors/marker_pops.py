"""Pops of markers, as Despike finds them. Those with one cause make one finding."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from mocap_studio.algorithms.cleanup.marker_pops import MarkerPop, find_marker_pops
from mocap_studio.algorithms.cleanup.pops import PopLimits
from mocap_studio.algorithms.keypoints.recognition import keypoint_names
from mocap_studio.algorithms.measure.movement import centimetres
from mocap_studio.model.selection import Selection
from mocap_studio.operations.cleanup.despike import Despike
from mocap_studio.operations.core.base import Operation
from mocap_studio.operations.curves.bridge import Bridge
from mocap_studio.operations.timing.cuts import Split
from mocap_studio.review.detectors import pops
from mocap_studio.review.detectors.base import detector
from mocap_studio.review.detectors.causes import by_cause, so_do_others
from mocap_studio.review.detectors.context import DetectionContext, graded
from mocap_studio.review.findings import Finding

_WARNING_CM = 1.0


@detector("pop")
def marker_pops(context: DetectionContext) -> Iterator[Finding]:
    take, at_once, single = context.take, defaultdict(list), []
    tracked = keypoint_names(take)  # their pops are found as strays
    worn = tuple(name for name in take.markers if name not in tracked)
    found = find_marker_pops(take, Selection(worn), PopLimits(), context.progress) if worn else []
    found = [pop for pop in found if not any(context.explains(pop.name, (edge, edge)) for edge in pop.span)]
    for pop in found:
        at_once[pop.cut or pop.span].append(pop)
    for members in at_once.values():
        if members[0].cut or len(members) >= pops.WHOLE_BODY:
            yield _finding(context, members)
        else:
            single += members
    for group in by_cause(context, single, lambda pop: (pop.name, pop.span), pops.BURST_SECONDS):
        yield _finding(context, group)
    for pop in found:
        context.claim([pop.name], pop.span)


def _finding(context: DetectionContext, group: list[MarkerPop]) -> Finding:
    worst, names = max(group, key=lambda pop: pop.size), dict.fromkeys(pop.name for pop in group)
    name, size, severity = worst.name, worst.size, graded(worst.size, _WARNING_CM, pops.ERROR_CM)
    repair: tuple[Operation, Selection]
    if worst.cut:
        span, repair = (worst.cut - 1, worst.cut), (Split(at=(worst.cut,)), Selection())
        message = f"Much of the body jumps at once, as at a cut. {name} moves most, by {centimetres(size)}."
        if size <= pops.LONGEST_BRIDGE_CM:
            repair = Bridge(), context.selection(context.take.markers, span, pops.CUT_SECONDS)
        return Finding("pop", name, *span, size, "cm", severity, message, repair)
    first, last = min(pop.span[0] for pop in group), max(pop.span[1] for pop in group)
    changed = min(first, *(pop.fault.start for pop in group)), max(last, *(pop.fault.frames.stop - 1 for pop in group))
    message = f"{name} {pops.VERBS[worst.fault.kind]} by {centimetres(size)}.{so_do_others(names, name)}"
    return Finding(
        "pop", name, first, last, size, "cm", severity, message, (Despike(), context.selection(names, changed))
    )

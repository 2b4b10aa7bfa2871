"""A body, a limb or the markers held still amid motion."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from mocap_studio.algorithms.cleanup.freezes import find_freezes
from mocap_studio.algorithms.measure.movement import centimetres
from mocap_studio.algorithms.motion.passages import passages
from mocap_studio.maths import Array, vectors
from mocap_studio.maths.spans import Span, around
from mocap_studio.model.markers import marker_positions
from mocap_studio.operations.cleanup.freezes import MendFreezes, marker_freezes
from mocap_studio.review.detectors.base import detector
from mocap_studio.review.detectors.context import DetectionContext, graded, in_take
from mocap_studio.review.findings import Finding
from mocap_studio.wording import plural

_WARNING_CM, _ERROR_CM = 0.1, 5.0


@detector("freeze")
def freezes(context: DetectionContext) -> Iterator[Finding]:
    """Actors and markers that freeze on the same frames make one finding."""
    take, whole = context.take, dict[Span, tuple[float, str]]()
    for motion, *_ in (one for actor in context.captured for one in passages(take, actor, across_cuts=True)):
        actor = motion.actor
        for (first, last), joints in find_freezes(motion):
            span, top = in_take(motion, (first, last)), min(joints, default=actor.hips)
            if context.claimed[actor.names[top]][around(span)].all():
                continue
            names = [actor.names[joint] for joint in joints] or actor.names
            leap = _leap(motion.skin[:, actor.carries[top, actor.skin.joints], last : last + 2])
            if joints:
                yield _finding(context, span, leap, names[0], f"{names[0]} is stuck", names)
            else:
                whole[span] = max(whole.get(span, (0, "")), (leap, actor.names[top]))
            context.claim(names, (span[0] - 1, span[1] + 1))
    for span in marker_freezes(take):
        if not context.claimed[take.markers[0]][around(span)].all():
            places = marker_positions(take, slice(span[1], span[1] + 2)) * take.space.cm_per_unit
            whole.setdefault(span, (_leap(places), take.markers[0]))
            context.claim(take.markers, (span[0] - 1, span[1] + 1))
    for span, (leap, name) in whole.items():
        yield _finding(context, span, leap, name, "The motion holds", [])


def _leap(points: Array) -> float:
    return float(np.nanmax(vectors.length(np.diff(points))))


def _finding(context: DetectionContext, span: Span, leap: float, name: str, what: str, names: list[str]) -> Finding:
    count = span[1] - span[0] + 1
    message = f"{what} for {plural(count, 'frame')}, then catches up by {centimetres(leap)}."
    longest = max(MendFreezes.longest, float(np.ceil(10 * count / context.take.fps + 0.01)) / 10)
    repair = MendFreezes(longest), context.selection(names, span)
    return Finding("freeze", name, *span, leap, "cm", graded(leap, _WARNING_CM, _ERROR_CM), message, repair)

"""A T-pose or other still pose that the body leaps to or from, and junk frames at a take's ends."""

from __future__ import annotations

from collections.abc import Iterator

from mocap_studio.algorithms.cleanup.stray_poses import Stray, inner_poses, stray_ends
from mocap_studio.algorithms.motion.motion import Motion
from mocap_studio.algorithms.motion.passages import passages
from mocap_studio.model.selection import Selection
from mocap_studio.operations.cleanup.stray_poses import MendEnds
from mocap_studio.operations.core.base import Operation
from mocap_studio.operations.curves.bridge import Bridge
from mocap_studio.operations.timing.cuts import Trim
from mocap_studio.review.detectors.base import detector
from mocap_studio.review.detectors.context import DetectionContext, graded, in_take
from mocap_studio.review.findings import Finding

_ERROR_CM = 5.0


@detector("stray-pose")
def stray_poses(context: DetectionContext) -> Iterator[Finding]:
    take = context.take
    for motion, *_ in (one for actor in context.captured for one in passages(take, actor, across_cuts=True)):
        ends = stray_ends(motion, motion.start == 0, motion.start + motion.frames == take.frames)
        for stray in (*ends, *inner_poses(motion)):
            context.claim(motion.actor.names, in_take(motion, stray.span))
            yield _finding(context, motion, stray, stray in ends)


def _finding(context: DetectionContext, motion: Motion, stray: Stray, at_an_end: bool) -> Finding:
    actor, span, size = motion.actor, in_take(motion, stray.span), stray.fault(motion).size
    opens, what = stray.onto > stray.span[1], "a stray pose, such as a T-pose," if stray.deliberate else "junk frames,"
    where = ("opens on" if opens else "ends on") if at_an_end else "is interrupted by"
    repair: tuple[Operation, Selection] = Bridge(), context.selection(actor.names, span)
    if not stray.deliberate:
        repair = MendEnds(), context.selection(actor.names if len(context.captured) > 1 else (), span)
    elif at_an_end:
        onto = motion.start + stray.onto  # past any junk, which might else pass for the pose
        first, last = (onto, context.take.frames - 1) if opens else (0, onto)
        repair = Trim(), Selection(start=first, end=last)
    message = f"The take {where} {what} {size:.0f} cm from the motion."
    severity = "error" if stray.deliberate else graded(size / actor.stature, 0, _ERROR_CM)
    return Finding("stray-pose", actor.names[actor.hips], *span, size, "cm", severity, message, repair)

"""A T-pose, or any other still pose that the body leaps to or from."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from mocap_studio.maths import Array, vectors
from mocap_studio.maths.spans import Span
from mocap_studio.model.selection import Selection
from mocap_studio.model.t_pose import leaps
from mocap_studio.operations.base import Operation
from mocap_studio.operations.cleanup.pop_finding import body_jumps
from mocap_studio.operations.curves.bridge import Bridge
from mocap_studio.operations.timing.cuts import Trim
from mocap_studio.review.detectors.survey import Survey
from mocap_studio.review.findings import Finding

_STILL_CM = 0.5


def stray_poses(survey: Survey) -> Iterator[Finding]:
    take = survey.take
    for root in take.skeleton.roots:
        points = survey.points[:, survey.carried(root)]
        steps = vectors.length(np.diff(points)).mean(axis=0)
        arrivals = leaps(steps / survey.stature(root))
        if not len(arrivals):
            continue
        # A root that pops carries the body off too, but leaves its pose alone.
        posed = body_jumps(take, take.skeleton.branch(root), arrivals) | np.isin(arrivals, (1, take.frames - 1))
        for first, stop in pairwise([0, *arrivals[posed].tolist(), take.frames]):
            span = first, stop - 1
            if stop - first < take.frames / 2 and steps[first : stop - 1].sum() < _STILL_CM * survey.stature(root):
                survey.claim(survey.branch(root), span)
                yield _finding(survey, root, span, points)


def _finding(survey: Survey, root: int, span: Span, points: Array) -> Finding:
    (first, last), end = span, survey.take.frames - 1
    edge = first if first else last + 1
    size = float(vectors.length(points[..., edge] - points[..., edge - 1]).max())
    repair: tuple[Operation, Selection]
    if first == 0:
        where, repair = "opens on", (Trim(), Selection(start=last + 1, end=end))
    elif last == end:
        where, repair = "ends on", (Trim(), Selection(start=0, end=first - 1))
    else:
        where, repair = "is interrupted by", (Bridge(), survey.selection(survey.branch(root), span))
    message = f"The take {where} a stray pose, such as a T-pose, {size:.0f} cm from the motion."
    return Finding("stray-pose", survey.names[survey.hips(root)], first, last, size, "cm", "error", message, repair)

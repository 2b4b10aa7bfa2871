"""Finds every fault of a take."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace

from mocap_studio.algorithms.body.followers import follower_names
from mocap_studio.errors import Cancelled, MocapError
from mocap_studio.model.take import Take
from mocap_studio.progress import Progress, part, silent
from mocap_studio.review.detectors.base import Detector
from mocap_studio.review.detectors.context import DetectionContext
from mocap_studio.review.detectors.registry import BUILT_IN, detectors
from mocap_studio.review.findings import SEVERITIES, Finding

_MOST_NOTES, _MOST_FLIPS = 2, 3
"""Of one kind on one joint; more are summed up in one. One repair mends all of a joint's flips, or its gimbal locks."""


def findings_of(take: Take, progress: Progress = silent, kinds: Collection[str] = ()) -> tuple[Finding, ...]:
    """Worst first, with those that the user has accepted. kinds: only these, even where another fault causes them."""
    context, found = DetectionContext(take), list[Finding]()
    for number, detector in enumerate(detectors()):
        if kinds and not any(kind in kinds for kind in detector.kinds):
            continue
        context.progress = part(progress, number / len(detectors()), (number + 1) / len(detectors()))
        context.progress(0)
        found += detector.find(context) if detector in BUILT_IN else _of_plugin(detector, context)
    following = follower_names(take)  # their leaders have the faults, and the repairs
    found = [one for one in found if one.target not in following]
    return tuple(sorted(_shortened(found), key=lambda one: (SEVERITIES.index(one.severity), one.start)))


def _of_plugin(detector: Detector, context: DetectionContext) -> list[Finding]:
    """A check that fails must not pass for one that found nothing."""
    try:
        found = list(detector.find(context))
        for one in found:
            if one.kind not in detector.kinds or one.severity not in SEVERITIES:
                raise ValueError(f"it gave a {one.severity} of kind {one.kind}")
            if not 0 <= one.start <= one.end < context.take.frames:
                raise ValueError(f"frames {one.start} to {one.end} are not in the take")
    except Cancelled:
        raise
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        raise MocapError(
            f"A plugin's check for {detector.kinds[0]} failed on {context.take.name} ({cause})."
        ) from error
    return found


def _shortened(found: list[Finding]) -> Iterator[Finding]:
    alike = defaultdict(list)
    for finding in found:
        if finding.kind in ("flip", "gimbal"):
            alike[finding.kind, finding.target, finding.unit, _MOST_FLIPS].append(finding)
        elif finding.severity == "note":
            alike[finding.kind, finding.target, finding.unit, _MOST_NOTES].append(finding)
        else:
            yield finding
    for (*_, most), members in alike.items():
        yield from [_summed_up(members)] if len(members) > most else members


def _summed_up(alike: list[Finding]) -> Finding:
    """It keeps the frames of the worst, so that accepting it cannot hide another fault between them."""
    worst = min(alike, key=lambda one: (SEVERITIES.index(one.severity), -one.size))
    first, last = min(one.start for one in alike), max(one.end for one in alike)
    return replace(worst, message=f"{worst.message} It is the worst of {len(alike)} on frames {first}–{last}.")

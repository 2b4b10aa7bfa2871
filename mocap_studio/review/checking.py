"""Finds every fault of a take."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from mocap_studio.model.take import Take
from mocap_studio.progress import Progress, part, silent
from mocap_studio.review.detectors import (
    anatomy,
    euler_flips,
    feet,
    floor,
    freezes,
    jitter,
    marker_pops,
    markers,
    pops,
    stray_poses,
    tracking,
)
from mocap_studio.review.detectors.context import DetectionContext
from mocap_studio.review.findings import SEVERITIES, Finding

_DETECTORS = (
    stray_poses.stray_poses,
    markers.ghosts,
    tracking.swaps,
    tracking.gaps,
    markers.strays,
    freezes.freezes,
    jitter.jitter,
    pops.pops,
    pops.cuts,
    marker_pops.marker_pops,
    markers.fills,
    markers.residuals,
    euler_flips.spelling,
    anatomy.joint_limits,
    anatomy.stretches,
    feet.slides,
    floor.floor,
)
"""Causes come before what they would also look like."""
_MOST_NOTES, _MOST_SPELLING = 2, 3
"""Of one kind on one joint; more are summed up in one. One repair mends all of a joint's flips, or its gimbal locks."""


def findings_of(take: Take, progress: Progress = silent) -> tuple[Finding, ...]:
    """Worst first, with those that the user has accepted."""
    context, found = DetectionContext(take), list[Finding]()
    for number, detector in enumerate(_DETECTORS):
        context.progress = part(progress, number / len(_DETECTORS), (number + 1) / len(_DETECTORS))
        context.progress(0)
        found += detector(context)
    return tuple(sorted(_shortened(found), key=lambda one: (SEVERITIES.index(one.severity), one.start)))


def _shortened(found: list[Finding]) -> Iterator[Finding]:
    alike = defaultdict(list)
    for finding in found:
        if finding.kind in ("flip", "gimbal"):
            alike[finding.kind, finding.target, finding.unit, _MOST_SPELLING].append(finding)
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

"""Finds every fault of a take."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from mocap_studio.model.take import Take
from mocap_studio.progress import Progress, part, silent
from mocap_studio.review.detectors import (
    anatomy,
    feet,
    floor,
    freezes_and_jitter,
    pops,
    spelling,
    stray_poses,
    tracking,
)
from mocap_studio.review.detectors.survey import Survey
from mocap_studio.review.findings import SEVERITIES, Finding

_DETECTORS = (
    stray_poses.stray_poses,
    tracking.swaps,
    tracking.gaps,
    freezes_and_jitter.freezes,
    freezes_and_jitter.jitter,
    pops.pops,
    spelling.spelling,
    anatomy.joint_limits,
    anatomy.stretches,
    feet.slides,
    floor.floor,
)
"""Causes come before what they would also look like."""
_MOST_NOTES = 2
"""Of one kind on one joint. More are summed up in one."""


def findings_of(take: Take, progress: Progress = silent) -> tuple[Finding, ...]:
    """Worst first, with those that the user has accepted."""
    survey, found = Survey(take), list[Finding]()
    for number, detector in enumerate(_DETECTORS):
        survey.progress = part(progress, number / len(_DETECTORS), (number + 1) / len(_DETECTORS))
        survey.progress(0)
        found += detector(survey)
    return tuple(sorted(_with_few_notes(found), key=lambda one: (SEVERITIES.index(one.severity), one.start)))


def _with_few_notes(found: list[Finding]) -> Iterator[Finding]:
    alike = defaultdict(list)
    for finding in found:
        alike[finding.kind, finding.target, finding.severity, finding.unit].append(finding)
    for members in alike.values():
        yield from [_summed_up(members)] if members[0].severity == "note" and len(members) > _MOST_NOTES else members


def _summed_up(notes: list[Finding]) -> Finding:
    """The largest stands for all, so that accepting it cannot hide a worse fault between them."""
    worst = max(notes, key=lambda note: note.size)
    first, last = min(note.start for note in notes), max(note.end for note in notes)
    return replace(worst, message=f"{worst.message} It is the largest of {len(notes)} on frames {first}–{last}.")

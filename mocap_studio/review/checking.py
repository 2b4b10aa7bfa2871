"""Finds every fault of a take."""

from __future__ import annotations

from mocap_studio.model.take import Take
from mocap_studio.progress import Progress, counted, silent
from mocap_studio.review.detectors.pops import pops
from mocap_studio.review.detectors.spelling import flips
from mocap_studio.review.detectors.survey import Survey
from mocap_studio.review.findings import SEVERITIES, Finding


def findings_of(take: Take, progress: Progress = silent) -> tuple[Finding, ...]:
    """Worst first, with those that the user has accepted."""
    survey = Survey(take)
    found = [finding for detector in counted((pops, flips), progress) for finding in detector(survey)]
    return tuple(sorted(found, key=lambda finding: (SEVERITIES.index(finding.severity), finding.start)))

"""Pops and steps, as Despike finds them."""

from __future__ import annotations

from collections.abc import Iterator

from mocap_studio.maths import vectors
from mocap_studio.model.selection import Selection
from mocap_studio.operations.cleanup import pop_finding
from mocap_studio.operations.cleanup.despike import Despike
from mocap_studio.review.detectors.survey import Survey, graded
from mocap_studio.review.findings import Finding


def pops(survey: Survey) -> Iterator[Finding]:
    for pop in pop_finding.find_pops(survey.take):
        fault, name = pop.fault, pop.name(survey.take)
        turn = fault.correction[:, vectors.length(fault.correction).argmax()]
        shown = survey.swept(pop.joint, fault.first, turn) if pop.turns else pop.size
        repair = Despike(), Selection((name,), start=fault.start, end=fault.frames.stop - 1)
        message = f"{name} jumps, which moves the body by {shown:.1f} cm."
        unit = "°" if pop.turns else "cm"
        yield Finding("pop", name, fault.first, fault.last, pop.size, unit, graded(shown, 0.3, 5), message, repair)  # type: ignore[arg-type]

"""Faults of the Euler curves, which change no pose."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from mocap_studio.model import tracks
from mocap_studio.model.selection import Selection
from mocap_studio.operations.cleanup.euler_repair import EulerRepair, euler_faults
from mocap_studio.review.detectors.survey import Survey
from mocap_studio.review.findings import Finding


def flips(survey: Survey) -> Iterator[Finding]:
    take = survey.take
    for joint, name in enumerate(take.skeleton.names):
        for place in euler_faults(take, joint, (0, take.frames - 1)):
            size = float(np.abs(np.diff(tracks.angles(take, joint, slice(place.start - 1, place.start + 1)))).max())
            repair = EulerRepair(), Selection((name,))
            yield Finding(
                "flip", name, place.start, place.end, size, "°", "warning", f"{name} has a {place.text}.", repair
            )

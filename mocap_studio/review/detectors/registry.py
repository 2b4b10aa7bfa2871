"""All detectors, built in and from plugins."""

from __future__ import annotations

import re
from functools import cache
from typing import Any

from mocap_studio.plugins import load_plugins
from mocap_studio.review.detectors import (
    anatomy,
    drift,
    euler_flips,
    feet,
    floor,
    freezes,
    jitter,
    marker_pops,
    markers,
    penetration,
    pops,
    stray_poses,
    tracking,
    weight,
)
from mocap_studio.review.detectors.base import Detector

BUILT_IN = (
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
    euler_flips.flips_and_locks,
    anatomy.joint_limits,
    anatomy.stretches,
    drift.sensors,
    drift.drift,
    feet.slides,
    floor.floor,
    penetration.penetration,
    weight.flight,
    weight.balance,
)
"""Causes come before what they would also look like. Those of plugins follow."""


@cache
def detectors() -> tuple[Detector, ...]:
    return (*BUILT_IN, *load_plugins("mocap_studio.detectors", _check))


def kinds() -> list[str]:
    return sorted({kind for one in detectors() for kind in one.kinds})


def _check(declared: Any) -> None:
    if not isinstance(declared, Detector):
        raise TypeError(f"{declared!r} is no Detector")
    if not declared.kinds or not all(re.fullmatch("[a-z][a-z0-9-]*", kind) for kind in declared.kinds):
        raise ValueError('a detector needs kinds such as "off-stage", in small letters, digits and hyphens')

"""An Acclaim skeleton as its file has it, and the comments in which we note what the format has no place for."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from mocap_studio.maths import Array, quaternions
from mocap_studio.model.space import CM_PER_UNIT

ROOT = "root"
EXTRAS = "acclaim"
NOTE = "# mocap-studio"
Limits = dict[str, list[float | None]]
"""The least and the most of each dof; None where there is no limit."""


def unit_cm(length: float) -> float:
    """From an ASF's `length`, the units in an inch; rounded, so that a round unit comes back exactly."""
    return float(f"{CM_PER_UNIT['in'] / length:.14g}")


@dataclass
class Bone:
    name: str
    """In lower case."""
    joint: str | None
    """The name of its joint. None for a link: a bone that was only written to reach from a fork to a child."""
    parent: str | None = None
    reach: Array = field(default_factory=lambda: np.zeros(3))
    """From its start to its end, in the world at rest."""
    axis: Array = field(default_factory=quaternions.identity)
    dofs: tuple[str, ...] = ()
    """Rotations are in the order of their application, the reverse of a joint's."""
    limits: Limits = field(default_factory=dict)

"""What a take's numbers mean in the world."""

from __future__ import annotations

from dataclasses import dataclass
from math import isclose
from typing import Literal

import numpy as np

from mocap_studio.maths import AXES, Array

UpAxis = Literal["x", "y", "z"]
SignedAxis = Literal["x", "y", "z", "-x", "-y", "-z"]
"""What may point up in a file. A take whose axis points down is turned over as it is read."""
CM_PER_UNIT = {"mm": 0.1, "cm": 1.0, "m": 100.0, "in": 2.54}
_TO_Y_UP = {
    "x": ((0, -1, 0), (1, 0, 0), (0, 0, 1)),
    "y": ((1, 0, 0), (0, 1, 0), (0, 0, 1)),
    "z": ((1, 0, 0), (0, 0, 1), (0, -1, 0)),
}


@dataclass(frozen=True)
class Space:
    """Right-handed. The stage is the common space of all takes: centimetres, Y up."""

    up: UpAxis = "y"
    cm_per_unit: float = 1.0
    guessed: bool = False
    """The file states neither, and both were inferred from the body."""

    @property
    def up_index(self) -> int:
        return "xyz".index(self.up)

    @property
    def up_vector(self) -> Array:
        return AXES[self.up_index]

    @property
    def stage_axes(self) -> Array:
        """The rotation matrix that stands this space upright on the stage."""
        return np.array(_TO_Y_UP[self.up], float)

    @property
    def unit_name(self) -> str:
        named = (name for name, size in CM_PER_UNIT.items() if isclose(size, self.cm_per_unit))
        return next(named, f"{self.cm_per_unit:.5g} cm")

    def to_stage(self, points: Array) -> Array:
        """Points (3, ...) in centimetres with Y up."""
        return np.einsum("ab,b...->a...", self.stage_axes * self.cm_per_unit, points)

    def from_stage(self, points: Array) -> Array:
        return np.einsum("ba,b...->a...", self.stage_axes / self.cm_per_unit, points)

    def __str__(self) -> str:
        return f"{self.unit_name}, {self.up.upper()} up" + (" (guessed)" if self.guessed else "")

"""Where the grid lies, and how shadows fall on it."""

from __future__ import annotations

from dataclasses import dataclass
from math import floor, log10

import numpy as np

from mocap_studio.gui.viewport.camera.camera import Camera
from mocap_studio.maths import Array
from mocap_studio.model.space import Space

SHADOW_SLANT = (-0.22, -0.3)
"""How far a shadow moves in X and Z for each centimetre of height."""


@dataclass(frozen=True)
class Grid:
    axes: tuple[int, int]
    """The two stage axes that it spans."""
    step: float
    """Centimetres between the strong lines: a metre, until those crowd."""
    reach: float
    """How far from the camera's target it has faded away."""

    @classmethod
    def seen_by(cls, camera: Camera) -> Grid:
        """A level orthographic view would see the floor edge on, so it gets a wall."""
        facing = int(np.abs(camera.axes[2]).argmax()) if camera.orthographic else 1
        step = 100.0 * 10 ** max(floor(log10(camera.distance / 500)), 0)
        reach = camera.distance * 8 if camera.orthographic else camera.distance * 1.7 + abs(camera.target[1]) * 2
        return cls(((2, 1), (0, 2), (0, 1))[facing], step, reach)

    @property
    def is_floor(self) -> bool:
        return 1 not in self.axes

    def axis_tones(self, space: Space) -> list[str]:
        """The take's own name for each of the two axes."""
        return ["xyz"[np.abs(space.stage_axes[axis]).argmax()] for axis in self.axes]


def shadows_of(points: Array) -> Array:
    """For points (3, n)."""
    height = np.maximum(points[1], 0)
    return np.array([points[0] + SHADOW_SLANT[0] * height, height * 0, points[2] + SHADOW_SLANT[1] * height])

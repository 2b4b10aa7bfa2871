"""The camera: a value, on the stage (centimetres, Y up). Screen positions are in logical pixels from the top left."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property
from math import cos, pi, radians, sin, tan

import numpy as np

from mocap_studio.maths import Array

HALF_FIELD = tan(radians(16))
"""Half the view's height, one centimetre from the eye."""
NEAREST, FURTHEST = 0.05, 1e7
RADIANS_PER_PIXEL = 0.007
THREE_QUARTERS, FROM_ABOVE = radians(35), radians(13)


@dataclass(frozen=True, eq=False)
class Camera:
    target: Array = field(default_factory=lambda: np.array([0.0, 80.0, 0.0]))
    yaw: float = THREE_QUARTERS
    """At zero the camera stands on the target's +Z side, and at a quarter turn on its +X side."""
    pitch: float = FROM_ABOVE
    distance: float = 450.0
    orthographic: bool = False
    width: int = 640
    height: int = 480

    @cached_property
    def axes(self) -> Array:
        """Rows: the screen's right, its up, and the way towards the viewer."""
        sy, cy, sp, cp = sin(self.yaw), cos(self.yaw), sin(self.pitch), cos(self.pitch)
        return np.array([[cy, 0, -sy], [-sy * sp, cp, -cy * sp], [sy * cp, sp, cy * cp]])

    @cached_property
    def view(self) -> Array:
        matrix = np.eye(4)
        matrix[:3, :3] = self.axes
        matrix[:3, 3] = -self.axes @ self.target - (0, 0, self.distance)
        return matrix

    @cached_property
    def projection(self) -> Array:
        """Y runs down, as in an image."""
        x, y = self.height / self.width / HALF_FIELD, -1 / HALF_FIELD
        if self.orthographic:
            return np.diag([x / self.distance, y / self.distance, -1 / (self.distance * 200), 1])
        return np.array([[x, 0, 0, 0], [0, y, 0, 0], [0, 0, -1, -2 * self.near], [0, 0, -1, 0]])

    @property
    def near(self) -> float:
        return self.distance / 50

    @property
    def cm_per_pixel(self) -> float:
        """At the target."""
        return 2 * HALF_FIELD * self.distance / self.height

    def project(self, points: Array) -> Array:
        """Points (3, ...) as x, y, and pixels per centimetre there. All are NaN for a point behind the camera."""
        x, y, z = self.view[:3, :3] @ points.reshape(3, -1) + self.view[:3, 3:]
        depth = np.full_like(z, self.distance) if self.orthographic else np.where(-z >= self.near, -z, np.nan)
        scale = self.height / (2 * HALF_FIELD * depth)
        return np.array([self.width / 2 + x * scale, self.height / 2 - y * scale, scale]).reshape(points.shape)

    def nearness(self, points: Array) -> Array:
        """For points (3, n): greater is nearer to the viewer."""
        return self.axes[2] @ points

    def sees(self, points: Array, margin: float = 0) -> bool:
        x, y, _ = self.project(points)
        return bool(((x >= margin) & (x <= self.width - margin) & (y >= margin) & (y <= self.height - margin)).all())

    def moved(self, shift: Array) -> Camera:
        return replace(self, target=self.target + shift)

    def orbited(self, dx: float, dy: float) -> Camera:
        pitch = min(max(self.pitch + dy * RADIANS_PER_PIXEL, -pi / 2), pi / 2)
        return replace(self, yaw=self.yaw - dx * RADIANS_PER_PIXEL, pitch=pitch, orthographic=False)

    def panned(self, dx: float, dy: float) -> Camera:
        """What lies at the target's depth goes with the pointer."""
        return self.moved((self.axes[1] * dy - self.axes[0] * dx) * self.cm_per_pixel)

    def zoomed(self, factor: float, about: tuple[float, float] | None = None) -> Camera:
        """Larger by this factor, about a place on the screen."""
        closer = replace(self, distance=min(max(self.distance / factor, NEAREST), FURTHEST))
        if about is None:
            return closer
        share = 1 - self.distance / closer.distance
        return closer.panned((about[0] - self.width / 2) * share, (about[1] - self.height / 2) * share)

    def framing(self, points: Array, margin: float) -> Camera:
        """From the same direction, with these points (3, n) in view and `margin` centimetres around them."""
        seen = self.axes @ points
        middle = (seen.min(axis=1) + seen.max(axis=1)) / 2
        x, y, z = seen - middle[:, None]
        reach = np.maximum((np.abs(x) + margin) * self.height / self.width, np.abs(y) + margin) / HALF_FIELD
        distance = float((reach if self.orthographic else reach + z).max())
        return replace(self, target=middle @ self.axes, distance=min(max(distance, NEAREST), FURTHEST))

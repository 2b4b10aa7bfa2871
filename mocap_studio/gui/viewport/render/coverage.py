"""Which parts of the picture need drawing. Software OpenGL pays for every pixel."""

from __future__ import annotations

import numpy as np

from mocap_studio.gui.viewport.camera.camera import Camera
from mocap_studio.gui.viewport.scene.figure import Solids
from mocap_studio.gui.viewport.scene.floor import Grid, shadows_of
from mocap_studio.gui.viewport.scene.scene import Scene
from mocap_studio.maths import Array, vectors

_STRIP = 12
"""Logical pixels."""
_SHADOW_BLUR = 0.018
_SHADOW_BLUR_PER_CM = 0.045
"""In body heights at the floor, and in centimetres more for each centimetre above it."""
_LEAST_CASTER = 0.02
"""The length of a bone that casts a shadow, in body heights."""


def _capsules(solids: Solids) -> Array:
    """(2, 4, n): the centre and radius at each end of capsules that hold the bones, heads and boxes."""
    bones, heads, boxes = solids.bones.T, solids.heads.T, solids.boxes.T
    starts = np.hstack([bones[9:12], heads[9:12] - heads[3:6] * 0.3, boxes[9:12]])
    ends = np.hstack([bones[9:12] + bones[3:6], heads[9:12] + heads[3:6] * 0.3, boxes[9:12]])
    radii = vectors.length(np.hstack([bones[:3], heads[6:9], boxes[:3] * 3**0.5]))
    return np.array([np.vstack([starts, radii]), np.vstack([ends, radii])])


def casters(scene: Scene, camera: Camera, grid: Grid) -> Array:
    """Capsules, each as wide as its shadow. There are none unless the floor is seen from above."""
    eye_height = camera.target[1] + camera.axes[2, 1] * camera.distance
    if scene.figure is None or not grid.is_floor or eye_height <= 0:
        return np.empty((2, 4, 0))
    capsules, height = _capsules(scene.solid), scene.figure.anatomy.height
    long = vectors.length(capsules[1, :3] - capsules[0, :3]) > _LEAST_CASTER * height
    capsules = capsules[..., long & (capsules[:, 1].max(axis=0) > -_SHADOW_BLUR * height)]
    capsules[:, 3] += _SHADOW_BLUR * height + _SHADOW_BLUR_PER_CM * np.maximum(capsules[:, 1], 0)
    return capsules


def strips(scene: Scene, casting: Array, camera: Camera) -> Array:
    """(2 corners, 2, n): level strips, in logical pixels, that hold all figures and shadows."""
    shadows = np.array([np.vstack([shadows_of(end[:3]), end[3]]) for end in casting])
    balls = np.array([scene.solid.balls.T[:4]] * 2)
    capsules = np.concatenate([_capsules(Solids.joined([scene.solid, scene.translucent])), balls, shadows], axis=2)
    seen = camera.project(capsules[:, :3].swapaxes(0, 1))
    # Perspective stretches what lies towards the sides of a wide view.
    slant = np.abs(seen[0] - camera.width / 2) / camera.height
    pad = capsules[:, 3].max(axis=0) * seen[2] * (1.25 + 0.4 * slant) + 2
    lows = np.nan_to_num((seen[:2] - pad).min(axis=1), nan=-np.inf)
    highs = np.nan_to_num((seen[:2] + pad).max(axis=1), nan=np.inf)
    for posed in scene.meshes:
        hull = camera.project(posed.corners)[:2]
        lows = np.column_stack([lows, np.nan_to_num(hull.min(axis=1, initial=camera.width) - 2, nan=-np.inf)])
        highs = np.column_stack([highs, np.nan_to_num(hull.max(axis=1, initial=0) + 2, nan=np.inf)])
    tops = np.arange(0, camera.height, _STRIP)
    touched = (tops[:, None] + _STRIP > lows[1]) & (tops[:, None] < highs[1])
    lefts = np.where(touched, lows[0], np.inf).min(axis=1, initial=camera.width).clip(0)
    rights = np.where(touched, highs[0], -np.inf).max(axis=1, initial=0).clip(0, camera.width)
    return np.array([[lefts, tops], [rights, tops + _STRIP]])[..., rights > lefts]


def horizon(camera: Camera, grid: Grid) -> float:
    """The share of the view, from the top, in which the grid has faded away."""
    if camera.orthographic or camera.pitch < 0 or camera.target[1] + camera.axes[2, 1] * camera.distance <= 0:
        return 0.0
    furthest = camera.target * (1, 0, 1) - np.array([np.sin(camera.yaw), 0, np.cos(camera.yaw)]) * grid.reach
    return float(np.clip(np.nan_to_num(camera.project(furthest)[1]) / camera.height, 0, 1))

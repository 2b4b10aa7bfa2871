"""The axes of the selected joints, or else of all."""

from __future__ import annotations

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPen

from mocap_studio.gui.viewport.camera.camera import Camera
from mocap_studio.gui.viewport.overlays.base import ViewportOverlay
from mocap_studio.gui.viewport.render.strokes import lines
from mocap_studio.gui.viewport.scene.scene import Scene
from mocap_studio.gui.widgets.theme import colour


def _draw(painter: QPainter, scene: Scene, camera: Camera) -> None:
    figure, selected = scene.figure, list(scene.selected)
    if figure is None:
        return
    joints = selected or list(range(figure.joints.shape[1]))
    origins, anatomy = figure.joints[:, joints], figure.anatomy
    lengths = np.maximum(anatomy.joint_radii[joints] * (7 if selected else 4), anatomy.height * 0.045 * bool(selected))
    for axis, tone in enumerate("xyz"):
        painter.setPen(QPen(colour(tone), 2 if selected else 1.3, c=Qt.PenCapStyle.RoundCap))
        lines(painter, camera.project(origins), camera.project(origins + figure.axes[:, axis, joints] * lengths))


LOCAL_AXES = ViewportOverlay(
    "local_axes",
    "Local axes",
    _draw,
    shortcut="X",
    icon="axis-arrow",
    tip="Local axes of the selected joints, or of all",
)

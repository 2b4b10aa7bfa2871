"""A body's capsules and its weight."""

from __future__ import annotations

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from mocap_studio.gui.viewport.camera.camera import Camera
from mocap_studio.gui.viewport.overlays.base import ViewportOverlay
from mocap_studio.gui.viewport.overlays.marks import tag
from mocap_studio.gui.viewport.render.strokes import dots, lines
from mocap_studio.gui.viewport.scene.bodies import PosedCapsule
from mocap_studio.gui.viewport.scene.scene import Scene
from mocap_studio.gui.widgets.theme import colour
from mocap_studio.maths import Array

_HALF_TURN = np.linspace(-np.pi / 2, np.pi / 2, 10)


def _polygon(painter: QPainter, corners: Array, tone: str, fill: float) -> None:
    if np.isfinite(corners[:2]).all():
        painter.setPen(QPen(colour(tone, 0.9), 1))
        painter.setBrush(colour(tone, fill))
        painter.drawConvexPolygon([QPointF(*corner) for corner in corners[:2].T.tolist()])


def _outline(capsule: PosedCapsule, camera: Camera) -> Array:
    """(2, n) on the screen: half a circle round each end."""
    ends = camera.project(capsule.ends)[:2]
    radii = np.hypot(*(camera.project(capsule.ends + camera.view[0, :3, None] * capsule.radii)[:2] - ends))
    angles = np.arctan2(*np.diff(ends)[::-1, 0]) + _HALF_TURN + [[np.pi], [0]]
    return (ends[..., None] + radii[:, None] * np.array([np.cos(angles), np.sin(angles)])).reshape(2, -1)


def draw_capsules(painter: QPainter, scene: Scene, camera: Camera) -> None:
    """One that goes through something is drawn whether they are shown or not."""
    for capsule in scene.capsules:
        outline = _outline(capsule, camera)
        _polygon(painter, outline, capsule.tone, 0.35 if capsule.text else 0.06)
        if capsule.text and np.isfinite(outline).all():
            size = painter.fontMetrics().size(0, capsule.text)
            box = QRectF(
                outline[0].max() + 6, outline[1].mean() - size.height() / 2, size.width() + 12, size.height() + 4
            )
            tag(painter, box, capsule.text, "error")


def _draw_weights(painter: QPainter, scene: Scene, camera: Camera) -> None:
    for weight in scene.weights:
        now, path = scene.frame - int(weight.frames[0]), camera.project(weight.path)
        tone = "accent" if weight.support is None else "good" if weight.is_over_it else "warning"
        if weight.support is not None:
            _polygon(painter, camera.project(weight.support), tone, 0.18)
            beneath = weight.path[:, [now]].copy()
            beneath[1] = weight.support[1, 0]
            painter.setPen(QPen(colour(tone), 1, Qt.PenStyle.DashLine))
            lines(painter, path[:, [now]], camera.project(beneath))
            dots(painter, camera.project(beneath), tone, 1, 5)
        painter.setPen(QPen(colour("text", 0.8), 1.2))
        lines(painter, path[:, :-1], path[:, 1:])
        dots(painter, path[:, [now]], "window", 1, 13)
        dots(painter, path[:, [now]], tone, 1, 9)


MANNEQUIN = ViewportOverlay(
    "mannequin", "Mannequin", shortcut="6", icon="human", tip="A solid figure, made from the body's capsules"
)
CAPSULES = ViewportOverlay("capsules", "Capsules", tip="What penetration is judged by")
CENTRE_OF_MASS = ViewportOverlay(
    "centre_of_mass", "Centre of mass", _draw_weights, tip="With its trail, and the support beneath it", z=1
)

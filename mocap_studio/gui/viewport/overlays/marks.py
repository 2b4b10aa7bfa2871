"""What is always drawn flat over the figure: rigid bodies, links to a far root, and the names of takes."""

from __future__ import annotations

from itertools import product

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from mocap_studio.gui.viewport.camera.camera import Camera
from mocap_studio.gui.viewport.overlays import marker_marks
from mocap_studio.gui.viewport.render.strokes import lines
from mocap_studio.gui.viewport.scene.figure import Figure
from mocap_studio.gui.viewport.scene.scene import Scene
from mocap_studio.gui.widgets.theme import colour

_LONGEST_TAKE_NAME = 140
_NAME_ROWS = (*range(0, -8, -1), *range(1, 16))
"""Enough for eight names, each of which can cover two."""
_CORNERS = np.array(list(product((-1, 1), repeat=3))).T
_EDGES = np.array([(a, a + bit) for a in range(8) for bit in (1, 2, 4) if not a & bit]).T


def draw(painter: QPainter, scene: Scene, camera: Camera) -> None:
    if scene.markers is not None:
        marker_marks.draw(painter, scene.markers, camera)
    if (figure := scene.figure) is not None:
        painter.setPen(QPen(colour("muted", 0.55), 0, Qt.PenStyle.DashLine))
        lines(painter, *(camera.project(figure.points[:, ends]) for ends in figure.anatomy.tethers))
        _segments(painter, scene, figure, camera)


def _segments(painter: QPainter, scene: Scene, figure: Figure, camera: Camera) -> None:
    """The axes of a rigid body that is seen, and the hollow box of one that is not."""
    radii, seen = figure.anatomy.joint_radii, [j for j in figure.anatomy.segments.tolist() if j not in figure.lost]
    for axis, tone in enumerate("xyz" if seen else ""):
        painter.setPen(QPen(colour(tone), 1.5, c=Qt.PenCapStyle.RoundCap))
        arms = figure.axes[:, axis, seen] * radii[seen]
        lines(painter, *(camera.project(figure.joints[:, seen] + arms * reach) for reach in (1, 2.8)))
    for joint in figure.lost:
        corners = camera.project(figure.joints[:, [joint]] + figure.axes[..., joint] @ _CORNERS * radii[joint])
        painter.setPen(QPen(colour("selected" if joint in scene.selected else "muted", 0.8), 0))
        lines(painter, corners[:, _EDGES[0]], corners[:, _EDGES[1]])


def take_names(painter: QPainter, scene: Scene, camera: Camera, own_name: str) -> None:
    """Above each body, in its tint; a name that would cover another goes higher, or failing that lower."""
    metrics, taken = painter.fontMetrics(), list[QRectF]()
    named = [(other.name, other.figure, other.tint) for other in scene.secondary_takes]
    for name, figure, tint in [(own_name, scene.figure, colour("centre")), *named]:
        if figure is None:
            continue
        hips = figure.points[:, figure.anatomy.hips]
        x, y, _ = camera.project(np.array([hips[0], figure.body[1].max(), hips[2]])).tolist()
        if not 0 <= x <= camera.width:
            continue
        text = metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, _LONGEST_TAKE_NAME)
        width, height = metrics.horizontalAdvance(text) + 10, metrics.height() + 4
        left, top = min(max(x - width / 2, 0), camera.width - width), max(y - height - 4, 0)
        rows = (QRectF(left, top + row * (height + 1), width, height) for row in _NAME_ROWS)
        box = next(box for box in rows if box.top() >= 0 and not any(map(box.intersects, taken)))
        taken.append(box)
        tag(painter, box, text, "text")
        painter.fillRect(QRectF(box.left(), box.bottom() - 2, width, 2), tint)


def tag(painter: QPainter, box: QRectF, text: str, tone: str, ground: str = "window", opacity: float = 0.8) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour(ground, opacity))
    painter.drawRoundedRect(box, 4, 4)
    painter.setPen(colour(tone))
    painter.drawText(box, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, text)

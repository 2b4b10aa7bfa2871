"""The paths of the selected joints and markers round the playhead."""

from __future__ import annotations

import numpy as np
from PySide6.QtGui import QPainter, QPen

from mocap_studio.gui.viewport.camera.camera import Camera
from mocap_studio.gui.viewport.overlays.base import ViewportOverlay
from mocap_studio.gui.viewport.render.strokes import dots, lines, rings
from mocap_studio.gui.viewport.scene.scene import Scene, Trail
from mocap_studio.gui.widgets.theme import colour


def _draw(painter: QPainter, scene: Scene, camera: Camera) -> None:
    for trail in (*scene.trails, *scene.marker_trails):
        _trail(painter, trail, scene.frame, camera)


def _trail(painter: QPainter, trail: Trail, frame: int, camera: Camera) -> None:
    """A dot on every frame, so that a pop stands off the line. The past is fainter than what is to come."""
    seen, now = camera.project(trail.points), frame - int(trail.frames[0])
    measured = seen if trail.filled is None else np.where(trail.filled, np.nan, seen)
    if trail.filled is not None and trail.filled.any():
        joins = trail.filled[:-1] | trail.filled[1:]
        painter.setPen(QPen(colour("filled"), 0))
        lines(painter, seen[:, :-1][:, joins], seen[:, 1:][:, joins])
        rings(painter, seen[:, trail.filled], np.full(trail.filled.sum(), 2.4))
    for part, opacity in ((measured[:, : now + 1], 0.7), (measured[:, now:], 1.0)):
        painter.setPen(QPen(colour(trail.tone, opacity * 0.8), 0))
        lines(painter, part[:, :-1], part[:, 1:])
        dots(painter, part, trail.tone, opacity, 2.4)
    if trail.tone != "ghost":
        dots(painter, seen[:, now : now + 1], "playhead", 1, 6)


TRAILS = ViewportOverlay(
    "trails",
    "Trails",
    _draw,
    shortcut="T",
    icon="chart-timeline-variant",
    tip="Trails of the selected joints and markers",
)

"""What is drawn flat among the markers: links, residuals, rings round filled ones, and the way from a ghost."""

from __future__ import annotations

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPen

from mocap_studio.gui.viewport.camera.camera import Camera
from mocap_studio.gui.viewport.overlays.base import ViewportOverlay
from mocap_studio.gui.viewport.render.strokes import dots, lines, rings
from mocap_studio.gui.viewport.scene.bone_shapes import SIDES
from mocap_studio.gui.viewport.scene.cloud import Markers
from mocap_studio.gui.viewport.scene.scene import Scene
from mocap_studio.gui.widgets.marker_style import RESIDUAL_TONES, residual_grades
from mocap_studio.gui.widgets.theme import colour
from mocap_studio.maths import Array, vectors

_FEW_LINKS = 250
"""More are drawn thin, which is ten times as quick."""


def draw(painter: QPainter, markers: Markers, camera: Camera) -> None:
    seen = camera.project(markers.points)
    radii = seen[2] * markers.radius
    if markers.before is not None:
        painter.setPen(QPen(colour("ghost"), 1.3, Qt.PenStyle.DotLine))
        _between(painter, camera.project(markers.before), seen, radii, radii)
    if markers.filled:
        painter.setPen(QPen(colour("filled"), 1.5))
        rings(painter, seen[:, markers.filled], radii[markers.filled] * 1.4 + 2.5)


def _links(painter: QPainter, scene: Scene, camera: Camera) -> None:
    if (markers := scene.markers) is None or (links := markers.links) is None:
        return
    seen = camera.project(markers.points)
    radii, opacity = seen[2] * markers.radius, 0.35 if len(scene.solid.bones) else 0.8
    strained, (one, other) = links.strained(markers.points), markers.roster.sides[links.ends]
    sides = np.where((one == other) | (one * other == 0), np.maximum(one, other), 0)
    width = 1.4 if len(sides) <= _FEW_LINKS else 0
    pens = [(QPen(colour(tone, opacity), width), ~strained & (sides == side)) for side, tone in enumerate(SIDES)]
    for pen, chosen in (*pens, (QPen(colour("error"), 2 * width, Qt.PenStyle.DashLine), strained)):
        a, b = links.ends[:, chosen]
        painter.setPen(pen)
        _between(painter, seen[:, a], seen[:, b], radii[a], radii[b])


def _residuals(painter: QPainter, scene: Scene, camera: Camera) -> None:
    if (markers := scene.markers) is None or (expected := markers.expected) is None:
        return
    seen = camera.project(markers.points)
    distances, places = vectors.length(markers.points - expected), camera.project(expected)
    grades = np.where(np.isnan(distances), -1, residual_grades(distances))
    for grade, tone in enumerate(RESIDUAL_TONES):
        painter.setPen(QPen(colour(tone), 1.5 + grade / 2))
        lines(painter, seen[:, grades == grade], places[:, grades == grade])
        if grade:  # a dot this close would hide the marker
            dots(painter, places[:, grades == grade], tone, 1, 3 + grade)


def _between(painter: QPainter, starts: Array, ends: Array, start_radii: Array, end_radii: Array) -> None:
    """From the edge of one ball to the edge of the other."""
    along = ends[:2] - starts[:2]
    apart = np.hypot(*along) > start_radii + end_radii
    way = along[:, apart] / np.hypot(*along[:, apart])
    lines(painter, starts[:2, apart] + way * start_radii[apart], ends[:2, apart] - way * end_radii[apart])


LINKS = ViewportOverlay("links", "Marker links", _links, default=True, z=-1)
RESIDUALS = ViewportOverlay("residuals", "Marker residuals", _residuals, default=True, z=-1)

"""A flat drawing of the scene, for displays without OpenGL 3.3, for rendered previews, and over a video."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from mocap_studio.gui.viewport.camera.camera import Camera
from mocap_studio.gui.viewport.render import raster
from mocap_studio.gui.viewport.scene.figure import Solids
from mocap_studio.gui.viewport.scene.floor import Grid
from mocap_studio.gui.viewport.scene.meshes import BONE_PROFILE
from mocap_studio.gui.viewport.scene.scene import Scene
from mocap_studio.gui.widgets.theme import colour
from mocap_studio.maths import Array, vectors

_GRID_CELLS = 5


def ground(painter: QPainter, camera: Camera) -> None:
    painter.fillRect(0, 0, camera.width, camera.height, colour("sky"))
    _grid(painter, camera)


def bodies(painter: QPainter, scene: Scene, camera: Camera) -> None:
    raster.draw(painter, scene.meshes, camera)
    for solids in (scene.translucent, scene.solid.shown()):
        _bones(painter, solids.bones, camera)
        _rounds(painter, solids, camera)


def _grid(painter: QPainter, camera: Camera) -> None:
    """Cell by cell, so that what lies behind the camera drops out, and what lies far off fades."""
    grid, cells = Grid.seen_by(camera), np.arange(-_GRID_CELLS, _GRID_CELLS + 1)
    axes, offsets = list(grid.axes), np.array(np.meshgrid(cells, cells))
    corners = np.zeros((3, len(cells), len(cells)))
    corners[axes] = (offsets + np.round(camera.target[axes] / grid.step)[:, None, None]) * grid.step
    seen, rings = camera.project(corners)[:2], np.abs(offsets).max(axis=0)
    lines = np.hstack([np.vstack([s[:, :-1], s[:, 1:]]).reshape(4, -1) for s in (seen, seen.swapaxes(1, 2))])
    line_rings = np.tile(np.maximum(rings[:-1], rings[1:]).ravel(), 2)
    for ring in range(1, _GRID_CELLS + 1):
        painter.setPen(colour("muted", 0.4 * (1 - ring / (_GRID_CELLS + 1))))
        drawn = (line_rings == ring) & np.isfinite(lines).all(axis=0)
        painter.drawLines([QLineF(*line) for line in lines[:, drawn].T.tolist()])


def _bones(painter: QPainter, bones: Array, camera: Camera) -> None:
    bones = bones[np.argsort(camera.nearness(bones[:, 9:12].T))].T
    starts, ends = camera.project(bones[9:12]), camera.project(bones[9:12] + bones[3:6])
    along = ends[:2] - starts[:2]
    across = vectors.unit(np.array([-along[1], along[0]])) * vectors.length(bones[:3]) * starts[2]
    outline = [*BONE_PROFILE, *((share, -girth) for share, girth in BONE_PROFILE[::-1])]
    corners = np.array([starts[:2] + along * share + across * girth for share, girth in outline]).transpose(2, 0, 1)
    for shape, shade in zip(corners, bones[12:].T):
        if np.isfinite(shape).all():
            _fill_with(painter, shade)
            painter.drawConvexPolygon([QPointF(*corner) for corner in shape.tolist()])


def _rounds(painter: QPainter, solids: Solids, camera: Camera) -> None:
    heads = np.vstack([solids.heads, solids.boxes]).T
    rounds = np.hstack([solids.balls.T, np.vstack([heads[9:12], vectors.length(heads[6:9]), heads[12:]])])
    for (x, y, scale), radius, shade in zip(camera.project(rounds[:3]).T, rounds[3], rounds[4:].T):
        if np.isfinite(x):
            _fill_with(painter, shade)
            painter.drawEllipse(QPointF(x, y), radius * scale, radius * scale)


def _fill_with(painter: QPainter, shade: Array) -> None:
    fill = QColor.fromRgbF(*shade.tolist())
    painter.setBrush(fill)
    painter.setPen(QPen(fill.darker(160), 0) if shade[3] == 1 else QPen(Qt.PenStyle.NoPen))

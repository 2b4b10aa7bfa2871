"""The parts of a gizmo: their shapes on the stage, and what a drag of each amounts to."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter, QPen

from mocap_studio.gui.viewport.camera.camera import Camera
from mocap_studio.gui.widgets.theme import colour
from mocap_studio.maths import Array, vectors

SIZE = 70
"""Pixels."""
_SLACK, _KNOB = 7, 7
_EDGE_ON = 0.25


@dataclass(frozen=True, eq=False)
class Handle:
    kind: Literal["arrow", "ring", "grip", "pole", "pin"]
    joint: int
    tone: str
    origin: Array
    axis: Array
    line: Array
    """(2, points) on the screen; a knob is at the last."""

    def gap(self, place: Array) -> float:
        """Pixels from the pointer (2); under zero is a hit."""
        if self.kind in ("arrow", "ring"):
            return float(vectors.length(self.line - place[:, None]).min()) - _SLACK
        return float(vectors.length(self.line[:, -1] - place)) - _KNOB - 3

    def shift(self, camera: Camera, step: Array) -> Array:
        """On the stage, for a step of the pointer."""
        x, y, scale = camera.project(self.origin)
        if self.kind == "grip":
            return (camera.axes[0] * step[0] - camera.axes[1] * step[1]) / scale
        along = (camera.project(self.origin + self.axis / scale)[:2] - (x, y)) * scale
        return self.axis * (step @ along) / (along @ along)

    def turn(self, camera: Camera, before: Array, after: Array) -> float:
        """Radians about the axis. Seen edge on, the near side of the ring follows the pointer."""
        facing, centre = self.axis @ camera.axes[2], camera.project(self.origin)[:2]
        if abs(facing) < _EDGE_ON:
            along = camera.axes[:2] @ np.cross(self.axis, camera.axes[2]) * (1, -1)
            return float((after - before) @ along / SIZE)
        a, b = before - centre, after - centre
        return float(-np.sign(facing) * np.arctan2(a[0] * b[1] - a[1] * b[0], a @ b))

    def paint(self, painter: QPainter, lit: bool) -> None:
        shade, points = colour("selected" if lit else self.tone), [QPointF(*p) for p in self.line.T.tolist()]
        thin = self.kind in ("pole", "pin")
        painter.setPen(QPen(shade, 1.2 if thin else 3 if lit else 2, c=Qt.PenCapStyle.RoundCap))
        painter.drawPolyline(points)
        painter.setBrush(colour("sky", 0.4) if self.kind == "grip" or self.tone == "muted" else shade)
        tip = points[-1]
        if self.kind == "arrow":
            along = QPointF(*(vectors.unit(self.line[:, -1] - self.line[:, 0]) * 4).tolist())
            across = QPointF(-along.y(), along.x())
            painter.drawConvexPolygon([tip + along, tip - along * 2 + across, tip - along * 2 - across])
        elif self.kind == "pole":
            painter.drawConvexPolygon([tip + QPointF(*c) * _KNOB for c in ((1, 0), (0, 1), (-1, 0), (0, -1))])
        elif self.kind != "ring":
            radius = _KNOB - 2.5 * thin
            painter.drawEllipse(tip, radius, radius)


def arrows(camera: Camera, joint: int, origin: Array, axes: Array) -> list[Handle]:
    """Without one that points at the viewer, which could not be steered."""
    steps = np.linspace(0.25, 1, 16) * SIZE / camera.project(origin)[2]
    return [
        Handle("arrow", joint, tone, origin, axis, camera.project(origin[:, None] + np.outer(axis, steps))[:2])
        for tone, axis in zip("xyz", axes.T)
        if abs(axis @ camera.axes[2]) < 0.97
    ]


def rings(camera: Camera, joint: int, origin: Array, axes: Array) -> list[Handle]:
    """The near half of one for each axis, and a whole one about the line of sight."""
    found, radius = [], SIZE / camera.project(origin)[2]
    for tone, axis, size in (*zip("xyz", axes.T, (1, 1, 1)), ("text", camera.axes[2], 1.2)):
        whole = abs(axis @ camera.axes[2]) > 0.97
        side = vectors.unit(np.cross(axis, camera.axes[1 if whole else 2]))
        angles = np.linspace(0, np.pi * (1 + whole), 80)
        arc = np.outer(side, np.cos(angles)) + np.outer(np.cross(side, axis), np.sin(angles))
        line = camera.project(origin[:, None] + arc * radius * size)[:2]
        found.append(Handle("ring", joint, tone, origin, axis, line))
    return found

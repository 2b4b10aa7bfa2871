"""Draws keys, the handles of the selected ones, and the transform box."""

from __future__ import annotations

from pyqtgraph.functions import arrayToQPolygonF
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from mocap_studio.gui.curves.editing.key_picking import Points, handles, keys_in_sight, selected_keys
from mocap_studio.gui.curves.editing.transform_box import Box
from mocap_studio.gui.curves.view import View
from mocap_studio.gui.widgets.theme import colour
from mocap_studio.maths.keys.hermite import Tangent
from mocap_studio.maths.spans import Span


def _squares(painter: QPainter, view: View, points: Points, rim: QColor, size: int) -> None:
    lane = points.lane
    inside = (points.y >= lane.top) & (points.y <= lane.top + lane.height)
    inside &= (points.x >= view.area.left()) & (points.x <= view.area.right())
    if not inside.any():
        return
    polygon = arrayToQPolygonF(points.x[inside].round(), points.y[inside].round())
    for ink, width in ((rim, size), (points.trace.colour(), 5)):
        painter.setPen(QPen(ink, width, c=Qt.PenCapStyle.SquareCap))
        painter.drawPoints(polygon)


def draw_keys(painter: QPainter, view: View) -> None:
    for points in keys_in_sight(view):
        _squares(painter, view, points, colour("canvas"), 7)


def draw_selected_keys(painter: QPainter, view: View, span: Span | None) -> None:
    selected = selected_keys(view, span)
    painter.save()
    painter.setClipRect(view.area)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    for handle in handles(view, selected):
        broken = handle.key.keys.modes[handle.key.indices[0]] == Tangent.BROKEN
        painter.setPen(QPen(colour("text", 0.8), 1))
        painter.drawLine(handle.root, handle.tip)
        painter.setBrush(colour("canvas" if broken else "text"))
        painter.drawEllipse(handle.tip, 3, 3)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    for points in selected:
        _squares(painter, view, points, colour("selected"), 9)
    painter.restore()


def draw_box(painter: QPainter, box: Box) -> None:
    """Square grips scale, and round ones tilt."""
    painter.save()
    painter.setClipRect(box.area)
    painter.setPen(QPen(colour("selected", 0.5), 1, Qt.PenStyle.DashLine))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRect(box.outline.toRect())
    painter.setPen(colour("selected"))
    painter.setBrush(colour("canvas"))
    for name, grip in box.grips.items():
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, " " in name)
        if " " in name:
            painter.drawEllipse(grip, 3.5, 3.5)
        else:
            painter.drawRect(QRectF(grip - QPointF(3, 3), grip + QPointF(3, 3)).toRect())
    painter.restore()

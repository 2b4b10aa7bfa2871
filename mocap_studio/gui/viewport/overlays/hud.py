"""What stays in place on the view: the axis gizmo, the badge and messages."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from mocap_studio.gui.viewport.camera.camera import Camera
from mocap_studio.gui.viewport.overlays.marks import tag
from mocap_studio.gui.viewport.scene.cloud import Markers
from mocap_studio.gui.viewport.scene.figure import Figure
from mocap_studio.gui.widgets.theme import colour
from mocap_studio.model.space import Space

_GIZMO_ARM, _GIZMO_KNOB, _MARGIN = 24, 7.5, 10
_SUNK = 0.15
"""In body heights."""


def axis_gizmo(painter: QPainter, camera: Camera, space: Space) -> None:
    """The take's own axes."""
    inset = _GIZMO_ARM + _GIZMO_KNOB + _MARGIN
    centre, arms = QPointF(inset, camera.height - inset), camera.axes @ space.stage_axes
    painter.save()
    font = painter.font()
    font.setPixelSize(10)
    font.setBold(True)
    painter.setFont(font)
    for axis in np.argsort(arms[2]):
        tone, tip = "xyz"[axis], centre + QPointF(arms[0, axis], -arms[1, axis]) * _GIZMO_ARM
        painter.setPen(QPen(colour(tone), 2, c=Qt.PenCapStyle.RoundCap))
        painter.drawLine(centre, tip)
        knob = QRectF(tip.x() - _GIZMO_KNOB, tip.y() - _GIZMO_KNOB, 2 * _GIZMO_KNOB, 2 * _GIZMO_KNOB)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour(tone))
        painter.drawEllipse(knob)
        painter.setPen(colour("on_accent"))
        painter.drawText(knob, Qt.AlignmentFlag.AlignCenter, tone.upper())
    painter.restore()


def badge(painter: QPainter, camera: Camera, text: str) -> None:
    box = _box_for(painter, camera, text, 10, 3)
    box.moveTopLeft(QPointF(_MARGIN, _MARGIN))
    tag(painter, box, text, "on_accent", "accent", 1)


def floor_note(painter: QPainter, camera: Camera, figure: Figure) -> None:
    """A body that is sunk in the floor would otherwise seem to hover in front of it."""
    depth = -figure.points[1, figure.anatomy.body].min()
    if depth > _SUNK * figure.anatomy.height:
        _note(painter, camera, f"{depth:.0f} cm below the floor")


def unseen_note(painter: QPainter, camera: Camera, markers: Markers) -> None:
    unseen, filled = int(np.isnan(markers.points[0]).sum()), len(markers.filled)
    parts = [f"{unseen} of {markers.points.shape[1]} markers unseen"] if unseen else []
    if filled:
        parts.append(f"{filled} filled")
    _note(painter, camera, ", ".join(parts))


def _note(painter: QPainter, camera: Camera, text: str) -> None:
    corner = QRectF(0, 0, camera.width - _MARGIN, camera.height - _MARGIN)
    painter.setPen(colour("muted"))
    painter.drawText(corner, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignBottom, text)


def message(painter: QPainter, camera: Camera, text: str) -> None:
    tag(painter, _box_for(painter, camera, text, 16, 10), text, "text")


def _box_for(painter: QPainter, camera: Camera, text: str, side: float, top: float) -> QRectF:
    room = QRectF(0, 0, camera.width, camera.height).adjusted(side + _MARGIN, 0, -side - _MARGIN, 0)
    flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
    return painter.boundingRect(room, flags, text).adjusted(-side, -top, side, top)

"""The ruler and the playhead."""

from __future__ import annotations

from collections.abc import Iterable
from math import inf

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetrics, QPainter

from mocap_studio.gui.core.session import Session
from mocap_studio.gui.timeview.time_axis import TimeAxis, time_ticks
from mocap_studio.gui.widgets.theme import colour


def draw_ruler(
    painter: QPainter,
    session: Session,
    axis: TimeAxis,
    baseline: float,
    lines: Iterable[tuple[float, float, str]],
    centred: bool = False,
    right: float = inf,
) -> None:
    """lines: the top, bottom and colour of each line at a tick. A label that would pass `right` is left out."""
    shades = [(top, bottom - top, colour(tone)) for top, bottom, tone in lines]
    painter.setPen(colour("muted"))
    for frame, text in time_ticks(session, axis):
        x, width = round(axis.x(float(frame))), painter.fontMetrics().horizontalAdvance(text)
        for top, height, shade in shades:
            painter.fillRect(QRectF(x, top, 1, height), shade)
        left = x - width / 2 if centred else x + 4
        if left + width < right:
            painter.drawText(QPointF(left, baseline), text)


def draw_playhead(painter: QPainter, x: float, height: float, tone: str = "playhead") -> None:
    """A line under an arrowhead."""
    x = round(x)
    painter.fillRect(QRectF(x - 1, 0, 2, height), colour(tone))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour(tone))
    painter.drawPolygon([QPointF(x - 6, 0), QPointF(x + 6, 0), QPointF(x, 8)])


def playhead_tag(session: Session, axis: TimeAxis, metrics: QFontMetrics, room: QRectF) -> QRectF:
    """Where the playhead's time is written, within this room on the ruler."""
    text = metrics.horizontalAdvance(session.time_text(session.playhead))
    left = min(round(axis.x(float(session.playhead))) - text / 2 - 5, room.right() - text - 11)
    return QRectF(max(left, room.left()), room.top(), text + 11, room.height())


def draw_tagged_playhead(painter: QPainter, session: Session, axis: TimeAxis, room: QRectF, bottom: float) -> None:
    """A thin line under its time."""
    if axis.shows(frame := session.playhead):
        tag = playhead_tag(session, axis, painter.fontMetrics(), room)
        line = QRectF(round(axis.x(float(frame))), tag.bottom(), 1, bottom - tag.bottom())
        painter.fillRect(line, colour("playhead", 0.8))
        draw_plate(painter, tag, session.time_text(frame), "playhead", "canvas")


def draw_plate(painter: QPainter, place: QRectF, text: str, ground: str, ink: str) -> None:
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour(ground, 0.96))
    painter.drawRoundedRect(place, 3, 3)
    painter.setPen(colour(ink))
    painter.drawText(place, Qt.AlignmentFlag.AlignCenter, text)
    painter.restore()

"""Two stick figures side by side, whose joints are paired by clicking one of each."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QWidget

from mocap_studio.gui.operation.stick_figure import Flat, StickFigure
from mocap_studio.gui.widgets.theme import theme
from mocap_studio.maths import Array, vectors
from mocap_studio.operations.core.pairs import NONE, PairRow, PairTable

SOURCE, RIG = 0, 1
_LINE, _MARGIN, _REACH, _MOST_ZOOM = 17, 8, 12, 30
"""Pixels, but for the last."""


class Spot(NamedTuple):
    figure: int
    name: str


class FigureCanvas(QWidget):
    paired = Signal(str, str)
    """A rig's joint, and the source's or `NONE`."""
    pointed = Signal(str)
    """A rig's joint was clicked."""

    def __init__(self, docked: bool = False) -> None:
        """docked: it is small, and on a page that the wheel scrolls."""
        super().__init__()
        self._docked = docked
        self.setMouseTracking(True)
        self.figures: tuple[StickFigure, ...] = ()
        self.hovered: Spot | None = None
        self.held: Spot | None = None
        """Clicked, and waiting for its partner."""
        self._marked: Spot | None = None
        self._rows: dict[str, PairRow] = {}
        self._titles = ("", "")
        self._pressed: QPointF | None = None
        self._panning = False
        self.show_view("body")
        theme.changed.connect(self.update)

    def show_pairs(self, table: PairTable, figures: tuple[StickFigure, ...]) -> None:
        if figures != self.figures:
            self.figures, self.hovered, self.held, self._marked = figures, None, None, None
        self._rows = {row.name: row for row in table.rows}
        if table.figures:
            self._titles = (f"From {table.figures[1].name}", f"Onto {table.figures[0].name}")
        self._lay_out()

    def show_view(self, view: str) -> None:
        self._view, self._zoom, self._pan = view, 1.0, np.zeros(2)
        self._lay_out()

    def mark(self, name: str) -> None:
        """Light a rig's joint and its partner."""
        self._marked = Spot(RIG, name)
        self.update()

    def place_of(self, spot: Spot) -> QPointF | None:
        joint = self.figures[spot.figure].skeleton.indices.get(spot.name)
        return QPointF(*self._pixels[spot.figure][:, joint]) if joint in self._flat(spot.figure).joints else None

    def _flat(self, figure: int) -> Flat:
        views = self.figures[figure].views
        return views.get(self._view, views["body"])

    def _half(self, figure: int) -> QRectF:
        return QRectF(figure * self.width() / 2, _LINE, self.width() / 2, self.height() - 2 * _LINE)

    def _lay_out(self) -> None:
        self._pixels: list[Array] = []
        for number, figure in enumerate(self.figures):
            flat, half = self._flat(number), self._half(number)
            room = np.array([half.width(), half.height()]) - 2 * _MARGIN
            scale = self._zoom * min(room / np.maximum(np.ptp(flat.places[:, flat.points], axis=1), 0.3))
            middle = self._pan + np.array([half.center().x(), half.center().y()])
            self._pixels.append(figure.spread(flat, flat.places * scale + middle[:, None]))
        self.update()

    def _at(self, place: QPointF) -> Spot | None:
        number = int(place.x() > self.width() / 2)
        if not self.figures or not self._half(number).contains(place):
            return None
        joints = self._flat(number).joints
        gaps = vectors.length(self._pixels[number][:, joints] - [[place.x()], [place.y()]])
        nearest = [
            Spot(number, self.figures[number].skeleton.names[j]) for j in np.array(joints)[gaps < min(gaps) + 0.5]
        ]
        # Of joints in one place, as hips and the helpers below them, the one that is paired.
        return max(nearest, key=lambda spot: bool(self._partners(spot))) if min(gaps) < _REACH else None

    def _partners(self, spot: Spot) -> list[Spot]:
        if spot.figure == SOURCE:
            return [Spot(RIG, row.name) for row in self._rows.values() if row.partner == spot.name]
        row = self._rows.get(spot.name)
        return [Spot(SOURCE, row.partner)] if row and row.partner else []

    @property
    def hint(self) -> str:
        held, spot = self.held, self.hovered or self.held or self._marked
        if held and self.hovered and held.figure != self.hovered.figure:
            return "Pair {} → {}".format(*(own.name for own in sorted((held, self.hovered))))
        if spot is None:
            return "Click a joint, then its partner."
        if spot == held:
            return f"{spot.name}: now click its partner"
        others = ", ".join(partner.name for partner in self._partners(spot))
        if not others:
            return f"{spot.name} {'drives nothing' if spot.figure == SOURCE else 'has no partner'}"
        return f"{spot.name} → {others}" if spot.figure == SOURCE else f"{others} → {spot.name}"

    # The mouse

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self._docked and not event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            event.ignore()
            return
        zoom = min(max(self._zoom * 1.3 ** (event.angleDelta().y() / 120), 1), _MOST_ZOOM)
        away = event.position() - self._half(int(event.position().x() > self.width() / 2)).center()
        pointer = np.array([away.x(), away.y()])
        self._pan, self._zoom = (pointer + (self._pan - pointer) * zoom / self._zoom) * (zoom > 1), zoom
        self._lay_out()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed, self._panning = event.position(), False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pressed is not None and self._zoom > 1:
            shift = event.position() - self._pressed
            if self._panning or shift.manhattanLength() > 5:
                self._pan, self._pressed = self._pan + np.array([shift.x(), shift.y()]), event.position()
                self._panning = True
                self._lay_out()
        self.hovered = self._at(event.position())
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        spot, held, self._pressed = self._at(event.position()), self.held, None
        if self._panning:
            return
        self.held = self._marked = None
        if spot and event.button() == Qt.MouseButton.RightButton:
            for joint in [spot] if spot.figure == RIG else self._partners(spot):
                self.paired.emit(joint.name, NONE)
        elif spot and event.button() == Qt.MouseButton.LeftButton:
            if spot.figure == RIG:
                self.pointed.emit(spot.name)
            if held and held.figure != spot.figure:
                source, rig = sorted((held, spot))
                self.paired.emit(rig.name, source.name)
            elif spot != held:
                self.held = spot
        self.update()

    def leaveEvent(self, event: QEvent) -> None:
        self.hovered = None
        self.update()

    # Painting

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(self.rect(), QColor(theme.colours.canvas))
            for number in range(len(self.figures)):
                half = self._half(number)
                self._write(painter, QRectF(half.x(), 0, half.width(), _LINE), self._titles[number], "muted")
                painter.setClipRect(half)
                self._paint_figure(painter, number)
                painter.setClipping(False)
            if self.figures:
                self._paint_links(painter)
                tone = "text" if self.hovered or self.held or self._marked else "muted"
                self._write(painter, QRectF(0, self.height() - _LINE, self.width(), _LINE), self.hint, tone)

    def _write(self, painter: QPainter, box: QRectF, text: str, tone: str) -> None:
        painter.setPen(QColor(getattr(theme.colours, tone)))
        text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, int(box.width()) - 6)
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)

    def _paint_figure(self, painter: QPainter, number: int) -> None:
        figure, flat, colours = self.figures[number], self._flat(number), theme.colours
        skeleton, places = figure.skeleton, [QPointF(x, y) for x, y in self._pixels[number].T.tolist()]
        mapped = {row.name if number == RIG else row.partner for row in self._rows.values() if row.partner}
        wanting = {row.name for row in self._rows.values() if row.wanting and number == RIG}
        grey, radius = QColor(colours.ghost), 2.5 if self._docked and self._view == "body" else 4.0
        grey.setAlpha(130)
        tones = {
            joint: QColor(getattr(colours, figure.sides.get(joint, "centre")))
            for joint in flat.joints
            if skeleton.names[joint] in mapped
        }
        for point in flat.points:
            above = skeleton.parents[point] if point < len(skeleton) else skeleton.point_joints[point]
            if above in flat.joints:
                painter.setPen(QPen(tones.get(above, grey), radius / 2))
                painter.drawLine(places[above], places[point])
        for joint in sorted(flat.joints, key=tones.__contains__):
            painter.setPen(QPen(QColor(colours.canvas) if joint in tones else grey, 1))
            painter.setBrush(tones.get(joint, QColor(colours.canvas)))
            size = min(radius, radius * self._zoom / 3) if joint in flat.small else radius
            painter.drawEllipse(places[joint], size, size)
        painter.setPen(QPen(QColor(colours.error), 2))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for joint in (joint for joint in flat.joints if skeleton.names[joint] in wanting):
            painter.drawEllipse(places[joint], radius + 3, radius + 3)

    def _paint_links(self, painter: QPainter) -> None:
        held, spot = self.held, self.hovered or self.held or self._marked
        if spot is None:
            return
        offered = [held] if held and held.figure != spot.figure else []
        colour, start = QColor(theme.colours.selected), self._seen(spot)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for own in filter(None, (spot, held, *(offered or self._partners(spot)))):
            if (place := self._seen(own)) is not None:
                painter.setPen(QPen(colour, 2))
                painter.drawEllipse(place, 6, 6)
                if start is not None and own.figure != spot.figure:
                    painter.setPen(QPen(colour, 1, Qt.PenStyle.DashLine))
                    painter.drawLine(start, place)

    def _seen(self, spot: Spot) -> QPointF | None:
        place = self.place_of(spot)
        return place if place is not None and self._half(spot.figure).contains(place) else None

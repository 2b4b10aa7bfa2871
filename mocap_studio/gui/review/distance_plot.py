"""The distance between two takes over time. A click or a drag goes there."""

from __future__ import annotations

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from mocap_studio.algorithms.measure.comparing import Comparison
from mocap_studio.algorithms.measure.movement import UNSEEN_CM, centimetres
from mocap_studio.gui.core.session import Session
from mocap_studio.gui.timeview.time_axis import time_ticks
from mocap_studio.gui.widgets.theme import colour, theme
from mocap_studio.maths import Array
from mocap_studio.model.annotations import Place

_LEFT, _TOP, _RIGHT, _BOTTOM = 64, 22, 14, 20
_LEAST_TOP_CM = 0.1
_SNAP_PIXELS = 3
_HINT = "Choose the original, a step or another take, to see it as a ghost in the viewport and the curves."


class DistancePlot(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.comparison: Comparison | None = None
        self._bars: tuple[QRectF, float, list[QLineF]] | None = None
        self.setMinimumHeight(_TOP + _BOTTOM + 20)
        for signal in (session.playhead_changed, session.time_style_changed, theme.changed):
            signal.connect(self._redraw)

    def _redraw(self) -> None:
        self.update()

    def present(self, comparison: Comparison | None) -> None:
        self.comparison, self._bars = comparison, None
        self.update()

    @property
    def area(self) -> QRectF:
        return QRectF(self.rect()).adjusted(_LEFT, _TOP, -_RIGHT, -_BOTTOM)

    def x_of(self, frame: float) -> float:
        frames = len(self.comparison.distances) if self.comparison else 1
        return self.area.left() + (frame + 0.5) / frames * self.area.width()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """To the joint too, and to a peak that is under the pointer, however narrow."""
        if self.comparison is None or event.button() != Qt.MouseButton.LeftButton:
            return
        distances, x = self.comparison.distances, event.position().x()
        first, frame, last = (self._frame_at(x + pixels, len(distances)) for pixels in (-_SNAP_PIXELS, 0, _SNAP_PIXELS))
        near = np.nan_to_num(distances[first : last + 1])
        if near.max() >= UNSEEN_CM:
            frame = first + int(near.argmax())
            self.session.go_to(Place(self.comparison.points[frame], frame, frame, "differs"))
        else:
            self.session.set_playhead(frame)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.comparison is not None and event.buttons() & Qt.MouseButton.LeftButton:
            self.session.set_playhead(self._frame_at(event.position().x(), len(self.comparison.distances)))

    def _frame_at(self, x: float, frames: int) -> int:
        return min(max(int((x - self.area.left()) / max(self.area.width(), 1) * frames), 0), frames - 1)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colour("canvas"))
            if self.comparison is None:
                painter.setPen(colour("muted"))
                text = _HINT if self.session.take else self.session.empty_text
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, text)
            elif self.area.width() >= 1:
                top, bars = self._laid_out(self.comparison.distances)
                self._draw_axes(painter, top, len(self.comparison.distances))
                painter.setPen(colour("accent", 0.8))
                painter.drawLines(bars)
                self._draw_playhead(painter, self.comparison)

    def _laid_out(self, distances: Array) -> tuple[float, list[QLineF]]:
        """The top of the scale, and for each column of pixels a line up to its greatest distance."""
        area = self.area
        if self._bars is None or self._bars[0] != area:
            most = max(float(np.nan_to_num(distances).max()), _LEAST_TOP_CM)
            decade = 10 ** np.floor(np.log10(most))
            top = next(float(n * decade) for n in (1, 2, 3, 4, 6, 8, 10) if n * decade >= most * 0.999)
            columns = int(area.width())
            peaks = np.fmax.reduceat(distances, np.arange(columns) * len(distances) // columns)
            ends = enumerate((area.bottom() - peaks / top * area.height()).tolist(), int(area.left()))
            self._bars = area, top, [QLineF(x, area.bottom(), x, y) for x, y in ends if not np.isnan(y)]
        return self._bars[1:]

    def _draw_axes(self, painter: QPainter, top: float, frames: int) -> None:
        area, align = self.area, Qt.AlignmentFlag
        for share in (0, 0.5, 1):
            y = area.bottom() - share * area.height()
            painter.setPen(colour("grid"))
            painter.drawLine(QLineF(area.left(), y, area.right(), y))
            painter.setPen(colour("muted"))
            painter.drawText(
                QRectF(0, y - 9, _LEFT - 6, 18), align.AlignRight | align.AlignVCenter, f"{share * top:g} cm"
            )
        for frame, text in time_ticks(self.session, 0, frames - 1, area.width()):
            x = self.x_of(frame)
            painter.setPen(colour("grid"))
            painter.drawLine(QLineF(x, area.top(), x, area.bottom()))
            painter.setPen(colour("muted"))
            painter.drawText(QRectF(x - 55, area.bottom(), 110, _BOTTOM), align.AlignCenter, text)

    def _draw_playhead(self, painter: QPainter, comparison: Comparison) -> None:
        area, frame = self.area, min(self.session.playhead, len(comparison.distances) - 1)
        x, distance = self.x_of(frame), comparison.distances[frame]
        text = "nothing to compare" if np.isnan(distance) else "the same"
        if distance >= UNSEEN_CM:
            text = f"{centimetres(distance)} at {comparison.points[frame]}"
        painter.setPen(colour("playhead"))
        painter.drawLine(QLineF(x, 4, x, area.bottom()))
        width = painter.fontMetrics().horizontalAdvance(text)
        painter.drawText(QPointF(x + 6 if x + 6 + width < self.width() else x - 6 - width, _TOP - 6), text)

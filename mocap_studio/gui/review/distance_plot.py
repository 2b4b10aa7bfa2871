"""The distance between two takes over time. A click or a drag goes there."""

from __future__ import annotations

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QMargins, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent

from mocap_studio.algorithms.measure.comparing import Comparison
from mocap_studio.algorithms.measure.movement import UNSEEN_CM, centimetres
from mocap_studio.gui.core.session import Session
from mocap_studio.gui.timeview.gestures import Gesture, Pan, Scrub
from mocap_studio.gui.timeview.small_plot import SmallPlot
from mocap_studio.gui.timeview.time_axis import time_ticks
from mocap_studio.gui.widgets.theme import colour
from mocap_studio.maths import Array
from mocap_studio.model.annotations import Place

_LEFT, _TOP, _RIGHT, _BOTTOM = 64, 22, 14, 20
_LEAST_TOP_CM = 0.1
_SNAP_PIXELS = 3
_HINT = "Choose the original, a step or another take, to see it as a ghost in the viewport and the curves."


class DistancePlot(SmallPlot):
    def __init__(self, session: Session) -> None:
        super().__init__(session, QMargins(_LEFT, _TOP, _RIGHT, _BOTTOM))
        self.comparison: Comparison | None = None
        self._zoom: tuple[float, float] | None = None
        self._bars, self._readout = pg.PlotCurveItem(connect="pairs"), pg.TextItem()
        self._scales = {side: pg.AxisItem(side, linkView=self.box) for side in ("left", "bottom")}
        self.box.addItem(self._bars)
        for item in (*self._scales.values(), self._readout):
            self.canvas.addItem(item)
        for scale in self._scales.values():
            scale.setZValue(self.box.zValue() - 1)
            scale.setStyle(hideOverlappingLabels=False, tickAlpha=255)
        self._scales["left"].setWidth(_LEFT)
        self._scales["bottom"].setHeight(_BOTTOM)
        self.canvas.hide()
        self.setMinimumHeight(_TOP + _BOTTOM + 20)

    def present(self, comparison: Comparison | None) -> None:
        if not (comparison and self.comparison and len(comparison.distances) == len(self.comparison.distances)):
            self._zoom = None
        self.comparison = comparison
        self.canvas.setVisible(comparison is not None)
        self.redraw()

    @property
    def _count(self) -> int:
        return len(self.comparison.distances) if self.comparison else 1

    @property
    def frames(self) -> tuple[float, float]:
        return self._zoom or (-0.5, self._count - 0.5)

    def show_time(self, first: float, last: float) -> None:
        length = last - first
        first = min(max(first, -0.5), self._count - 0.5 - length)
        self._zoom = (first, first + length) if length < self._count else None
        self.redraw()

    def gesture_for(self, point: QPointF, button: Qt.MouseButton, keys: Qt.KeyboardModifier) -> Gesture | None:
        """A click goes to the joint too, and to a peak that is under the pointer, however narrow."""
        if button == Qt.MouseButton.MiddleButton:
            return Pan(self, point)
        if self.comparison is None or button != Qt.MouseButton.LeftButton:
            return None
        ends = (round(self.axis.frame(point.x() + pixels)) for pixels in (-_SNAP_PIXELS, _SNAP_PIXELS))
        first, last = (min(max(frame, 0), self._count - 1) for frame in ends)
        near = np.nan_to_num(self.comparison.distances[first : last + 1])
        if snapped := bool(near.max() >= UNSEEN_CM):
            frame = first + int(near.argmax())
            self.session.go_to(Place(self.comparison.points[frame], frame, frame, "differs"))
        return Scrub(self, point, snapped=snapped)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.comparison is None:
            with QPainter(self) as painter:
                painter.fillRect(self.rect(), colour("canvas"))
                painter.setPen(colour("muted"))
                text = _HINT if self.session.take else self.session.empty_text
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, text)

    def plot(self) -> tuple[float, float]:
        """For each column of pixels, a line up to its greatest distance."""
        if self.comparison is None:
            return 0, 1
        distances, axis, area = self.comparison.distances, self.axis, self.area
        edges = axis.first + np.arange(int(axis.width) + 1) * axis.frames_per_pixel
        frames = (edges + 0.5).astype(int).clip(0, self._count - 1)
        peaks = np.fmax.reduceat(distances[: frames[-1] + 1], frames[:-1])
        seen = ~np.isnan(peaks)
        top = _round_top(distances)
        floor = np.full(seen.sum(), -top / max(area.height(), 1))  # a pixel lower, so that no distance shows too
        heights = np.column_stack([floor, peaks[seen]]).ravel()
        middles = edges[:-1][seen] + axis.frames_per_pixel / 2
        self._bars.setData(middles.repeat(2), heights, pen=colour("accent", 0.8), connect="pairs")
        self._scales["left"].setGeometry(QRectF(0, area.top(), _LEFT, area.height()))
        self._scales["left"].setTicks([[(share * top, f"{share * top:g} cm") for share in (0, 0.5, 1)]])
        self._scales["bottom"].setGeometry(QRectF(area.left(), area.bottom(), area.width(), _BOTTOM))
        self._scales["bottom"].setTicks([time_ticks(self.session, axis)])
        for scale, length in zip(self._scales.values(), (area.width(), area.height())):
            scale.setStyle(tickLength=-int(length))  # as grid lines: `setGrid` would drop the labels at the ends
            scale.setPen(colour("grid"))
            scale.setTextPen(colour("muted"))
        return 0, top

    def move_playhead(self) -> None:
        super().move_playhead()
        if self.comparison is None:
            return
        frame = min(self.session.playhead, self._count - 1)
        x, distance = self.axis.x(float(frame)), self.comparison.distances[frame]
        text = "nothing to compare" if np.isnan(distance) else "the same"
        if distance >= UNSEEN_CM:
            text = f"{centimetres(distance)} at {self.comparison.points[frame]}"
        self._readout.setText(text, colour("playhead"))
        self._readout.setVisible(self.axis.shows(frame))
        width = self._readout.boundingRect().width()
        self._readout.setPos(x + 2 if x + width < self.width() else x - 2 - width, 0)


def _round_top(distances: Array) -> float:
    most = max(float(np.nan_to_num(distances).max()), _LEAST_TOP_CM)
    decade = 10 ** np.floor(np.log10(most))
    return next(float(n * decade) for n in (1, 2, 3, 4, 6, 8, 10) if n * decade >= most * 0.999)

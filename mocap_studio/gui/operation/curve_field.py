"""The editor of a parameter that changes over time: its text, a slider while it is one value, and a small graph."""

from __future__ import annotations

from contextlib import suppress

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QMargins, QPointF, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QSlider, QVBoxLayout

from mocap_studio.errors import MocapError
from mocap_studio.gui.core.session import Session
from mocap_studio.gui.operation.fields import Field
from mocap_studio.gui.timeview.gestures import Gesture
from mocap_studio.gui.timeview.small_plot import SmallPlot
from mocap_studio.gui.widgets.basic import box
from mocap_studio.gui.widgets.theme import colour
from mocap_studio.maths.keys.hermite import Keys
from mocap_studio.operations.core.keyed_values import keys_text, parse_keys
from mocap_studio.operations.core.parameters import Parameter

EDGE = 6
STEPS = 200


class Graph(SmallPlot):
    edited = Signal(object)
    playhead_opacity = 0.5

    def __init__(self, ends: tuple[float, float], session: Session) -> None:
        super().__init__(session, QMargins(EDGE, EDGE, EDGE, EDGE))
        self.ends, self.keys = ends, Keys.constant(0)
        self._low, self._high = ends
        self._curve, self._points = pg.PlotCurveItem(antialias=True), pg.ScatterPlotItem(size=7.5, pen=None)
        self.box.addItem(self._curve)
        self.box.addItem(self._points)
        self.setFixedHeight(64)
        self.setToolTip("Click to add a point, drag to move it, and right-click to delete it.")

    @property
    def frames(self) -> tuple[float, float]:
        return 0, max(self.session.take.frames - 1, 1) if self.session.take else 1

    def show_keys(self, keys: Keys) -> None:
        self.keys = keys
        if self.gesture is None:
            self._low, self._high = min(self.ends[0], keys.values.min()), max(self.ends[1], keys.values.max())
        self.redraw()

    def point(self, frame: float, value: float) -> QPointF:
        down = (self._high - value) / (self._high - self._low)
        return QPointF(self.axis.x(frame), EDGE + down * self.area.height())

    def key_at(self, point: QPointF) -> Keys:
        frame = np.clip(self.axis.frame(point.x()), *self.frames)
        down = np.clip((point.y() - EDGE) / self.area.height(), 0, 1)
        return Keys.of(round(frame), round(self._high - down * (self._high - self._low), 2))

    def plot(self) -> tuple[float, float]:
        frames = np.linspace(*self.frames, STEPS)
        self._curve.setData(frames, self.keys.at(frames), pen=pg.mkPen(colour("accent"), width=1.5))
        self._points.setData(self.keys.times, self.keys.values, brush=colour("accent"))
        return self._low, self._high

    def gesture_for(self, point: QPointF, button: Qt.MouseButton, keys: Qt.KeyboardModifier) -> Gesture | None:
        own = self.keys
        gaps = np.array([(p - point).manhattanLength() for p in map(self.point, own.times, own.values)])
        kept = (np.arange(len(own)) != gaps.argmin()) | (gaps > 2 * EDGE)
        if button == Qt.MouseButton.RightButton and kept.any():
            self.edited.emit(own.only(kept))
        if button != Qt.MouseButton.LeftButton:
            return None
        others = Keys(*(column[kept] for column in own.columns))
        if kept.all() and len(own) == 1:
            others = Keys.of(list(self.frames), own.values[0])
        return _DragKey(self, point, others, is_new=bool(kept.all()))

    def wheelEvent(self, event: QWheelEvent) -> None:
        """It always shows the whole take, and the wheel scrolls the form."""
        event.ignore()


class _DragKey(Gesture[Graph]):
    click_pixels = 0

    def __init__(self, view: Graph, start: QPointF, others: Keys, is_new: bool) -> None:
        super().__init__(view, start)
        self._others, self.travelled = others, is_new

    def begin(self) -> None:
        self.move_to(self.start)

    def moved(self, by: QPointF) -> None:
        self.view.edited.emit(self._others.with_keys(self.view.key_at(self.point)))


class CurveField(Field):
    def __init__(self, parameter: Parameter, session: Session) -> None:
        super().__init__(parameter)
        ends: tuple[float, float] = parameter.slider or (0.0, 1.0)
        self._low, self._high = ends
        self.line, self.graph = QLineEdit(), Graph(ends, session)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setMaximum(STEPS)
        self.slider.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        box(QVBoxLayout(self), box(QHBoxLayout(), self.line, self.slider), self.graph, spacing=3)
        self.setFocusProxy(self.line)
        self.line.textChanged.connect(self._typed)
        self.slider.valueChanged.connect(self._slid)
        self.graph.edited.connect(lambda keys: self.line.setText(keys_text(keys)))

    def value(self) -> str:
        return self.line.text()

    def set_value(self, value: str) -> None:
        self.line.setText(value)

    def _slid(self, position: int) -> None:
        self.line.setText(f"{self._low + position / STEPS * (self._high - self._low):g}")

    def _typed(self, text: str) -> None:
        with suppress(MocapError), QSignalBlocker(self.slider):  # the panel tells what is wrong with the text
            keys = parse_keys(text)
            self.graph.show_keys(keys)
            self.slider.setVisible(len(keys) == 1)
            self.slider.setValue(round(STEPS * np.clip((keys.values[0] - self._low) / (self._high - self._low), 0, 1)))
        self.changed.emit()

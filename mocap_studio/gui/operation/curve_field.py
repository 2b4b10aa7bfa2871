"""The editor of a parameter that changes over time: its text, a slider while it is one value, and a small graph."""

from __future__ import annotations

from contextlib import suppress

import numpy as np
from PySide6.QtCore import QPointF, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QSlider, QVBoxLayout, QWidget

from mocap_studio.errors import MocapError
from mocap_studio.gui.core.session import Session
from mocap_studio.gui.operation.fields import Field
from mocap_studio.gui.widgets.basic import box
from mocap_studio.gui.widgets.theme import colour
from mocap_studio.maths.keys.hermite import Keys
from mocap_studio.operations.core.keyed_values import keys_text, parse_keys
from mocap_studio.operations.core.parameters import Parameter

EDGE = 6
STEPS = 200


class Graph(QWidget):
    edited = Signal(object)

    def __init__(self, ends: tuple[float, float], session: Session) -> None:
        super().__init__()
        self.ends, self.session, self.keys = ends, session, Keys.constant(0)
        self._low, self._high = ends
        self._others: Keys | None = None
        self.setFixedHeight(64)
        self.setToolTip("Click to add a point, drag to move it, and right-click to delete it.")
        session.playhead_changed.connect(self._redraw)
        session.current_changed.connect(self._redraw)

    def _redraw(self) -> None:
        self.update()

    @property
    def _last(self) -> int:
        return max(self.session.take.frames - 1, 1) if self.session.take else 1

    def show_keys(self, keys: Keys) -> None:
        self.keys = keys
        if self._others is None:
            self._low, self._high = min(self.ends[0], keys.values.min()), max(self.ends[1], keys.values.max())
        self.update()

    def point(self, frame: float, value: float) -> QPointF:
        across, down = frame / self._last, (self._high - value) / (self._high - self._low)
        return QPointF(EDGE + across * (self.width() - 2 * EDGE), EDGE + down * (self.height() - 2 * EDGE))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(self.rect(), colour("canvas"))
            painter.setPen(colour("playhead", 0.5))
            painter.drawLine(*(self.point(self.session.playhead, value) for value in (self._low, self._high)))
            painter.setPen(QPen(colour("accent"), 1.5))
            frames = np.linspace(0, self._last, STEPS)
            painter.drawPolyline(list(map(self.point, frames, self.keys.at(frames))))
            painter.setBrush(colour("accent"))
            for point in map(self.point, self.keys.times, self.keys.values):
                painter.drawEllipse(point, 3, 3)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        keys = self.keys
        gaps = np.array([(p - event.position()).manhattanLength() for p in map(self.point, keys.times, keys.values)])
        kept = (np.arange(len(keys)) != gaps.argmin()) | (gaps > 2 * EDGE)
        if event.button() == Qt.MouseButton.RightButton and kept.any():
            self.edited.emit(keys.only(kept))
        elif event.button() == Qt.MouseButton.LeftButton:
            self._others = Keys(*(column[kept] for column in keys.columns))
            if kept.all():
                if len(keys) == 1:
                    self._others = Keys.of([0, self._last], keys.values[0])
                self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._others is not None:
            across = np.clip((event.position().x() - EDGE) / (self.width() - 2 * EDGE), 0, 1)
            down = np.clip((event.position().y() - EDGE) / (self.height() - 2 * EDGE), 0, 1)
            value = round(self._high - down * (self._high - self._low), 2)
            self.edited.emit(self._others.with_keys(Keys.of(round(across * self._last), value)))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._others = None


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

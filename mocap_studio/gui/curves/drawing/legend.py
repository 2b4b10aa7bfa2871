"""The list of curves beside the plot, with their values at the playhead."""

from __future__ import annotations

import re
from itertools import groupby

from PySide6.QtCore import QEvent, QRect, QRectF, Qt
from PySide6.QtGui import QFont, QFontMetrics, QMouseEvent, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from mocap_studio.gui.curves.traces.content import Content
from mocap_studio.gui.curves.traces.traces import Trace
from mocap_studio.gui.widgets.basic import plain_tip
from mocap_studio.gui.widgets.theme import colour, theme

ROW, SWATCH, _NAME, _VALUE = 21, 26, 112, 84
_MIDDLE = Qt.AlignmentFlag.AlignVCenter


def wrapped(name: str, metrics: QFontMetrics, width: int) -> list[str]:
    """All of a name, on as many lines as it needs. They break between its words where they can."""
    lines = [""]
    for word in re.split(r"(?<=[:_|. ])|(?<=[a-z])(?=[A-Z])", name):
        for piece in [word] if metrics.horizontalAdvance(word) <= width else word:
            if lines[-1] and metrics.horizontalAdvance(lines[-1] + piece) > width:
                lines.append("")
            lines[-1] += piece
    return lines


class Legend(QAbstractScrollArea):
    """Painted directly: an item view costs more than a frame of playback can spare."""

    def __init__(self, content: Content) -> None:
        super().__init__()
        self.content = content
        self.rows: list[tuple[str, list[Trace]]] = []
        """A line of a joint's name and its traces, or no name and one trace."""
        self.setFrameShape(QFrame.Shape.NoFrame)
        self._fit_text()
        theme.changed.connect(self._fit_text)
        theme.changed.connect(self._list)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setToolTip(
            plain_tip("Click a name to show it alone, and again to show all.\nClick a dot to hide or show.")
        )
        self.viewport().setMouseTracking(True)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.verticalScrollBar().setSingleStep(ROW)
        content.replaced.connect(self._list)
        for signal in (content.changed, content.pointed, theme.changed):
            signal.connect(self.viewport().update)
        content.session.playhead_changed.connect(self._update_values)
        self._list()

    def _fit_text(self) -> None:
        self._value_width = round(_VALUE * theme.text_scale)
        self.setFixedWidth(round(_NAME * theme.text_scale) + self._value_width)

    @property
    def _bold(self) -> QFont:
        font = self.font()
        font.setBold(True)
        return font

    @property
    def _heading_width(self) -> int:
        return self.maximumWidth() - self.verticalScrollBar().sizeHint().width() - 11

    def _list(self) -> None:
        self.rows = []
        for group, members in groupby(self.content.traces, lambda trace: trace.group):
            traces = list(members)
            self.rows += [(line, traces) for line in wrapped(group, QFontMetrics(self._bold), self._heading_width)]
            self.rows += [("", [trace]) for trace in traces]
        self._fit_scroll_bar()
        self.viewport().update()

    def _fit_scroll_bar(self) -> None:
        self.verticalScrollBar().setRange(0, max(0, len(self.rows) * ROW - self.viewport().height()))
        self.verticalScrollBar().setPageStep(self.viewport().height())

    def _update_values(self) -> None:
        self.viewport().update(self.viewport().width() - self._value_width, 0, self._value_width, self.height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_scroll_bar()

    def paintEvent(self, event: QPaintEvent) -> None:
        scroll, width = self.verticalScrollBar().value(), self.viewport().width()
        with QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), colour("panel"))
            for row in range(scroll // ROW, min(len(self.rows), (scroll + self.height()) // ROW + 1)):
                (name, traces), place = self.rows[row], QRect(0, row * ROW - scroll, width, ROW)
                if name:
                    self._paint_heading(painter, place, name)
                else:
                    self._paint_trace(painter, place, traces[0], named=event.rect().left() < width - self._value_width)

    def _paint_heading(self, painter: QPainter, place: QRect, name: str) -> None:
        painter.setFont(self._bold)
        painter.setPen(colour("text"))
        painter.drawText(place.adjusted(9, 0, 0, 0), _MIDDLE, name)
        painter.setFont(self.font())

    def _paint_trace(self, painter: QPainter, place: QRect, trace: Trace, named: bool) -> None:
        content = self.content
        shown = trace.key not in content.hidden
        if any(trace is picked for picked in content.picked):
            painter.fillRect(place, colour("selected", 0.13))
        elif trace is content.pointed_at:
            painter.fillRect(place, colour("raised"))
        if named:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(trace.colour(), 1.2))
            painter.setBrush(trace.colour() if shown else Qt.BrushStyle.NoBrush)
            corner = 1 if trace.pale else 4
            painter.drawRoundedRect(QRectF(11, place.center().y() - 3, 8, 8), corner, corner)
            painter.setPen(colour("text") if shown else colour("muted", 0.7))
            painter.drawText(place.adjusted(SWATCH, 0, -self._value_width, 0), _MIDDLE, trace.label)
        if shown:
            painter.setPen(colour("muted"))
            text = content.text(trace, content.series[trace.key].at(content.session.playhead))
            cell = place.adjusted(place.width() - self._value_width, 0, -6, 0)
            painter.drawText(cell, _MIDDLE | Qt.AlignmentFlag.AlignRight, text)

    def _traces_at(self, event: QMouseEvent) -> list[Trace]:
        row = int(event.position().y() + self.verticalScrollBar().value()) // ROW
        return self.rows[row][1] if 0 <= row < len(self.rows) else []

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (traces := self._traces_at(event)):
            toggling = event.position().x() < SWATCH or Qt.KeyboardModifier.ControlModifier in event.modifiers()
            (self.content.toggle if toggling else self.content.isolate)(traces)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        traces = self._traces_at(event)
        self.content.point_at(traces[0] if len(traces) == 1 else None)

    def leaveEvent(self, event: QEvent) -> None:
        self.content.point_at(None)

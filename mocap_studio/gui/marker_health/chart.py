"""The chart: markers against time. It shares the curve editor's stretch of time."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import (
    QFontMetrics,
    QHelpEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QScrollBar, QToolTip

from mocap_studio.gui.curves.navigation import NavigatedView, Navigator
from mocap_studio.gui.marker_health.layout import RULER, Layout
from mocap_studio.gui.marker_health.picture import draw_chart
from mocap_studio.gui.marker_health.rows import Kind, Mode, Row
from mocap_studio.gui.timeview.gestures import Gesture, Pan, Scrub, SelectRange
from mocap_studio.gui.timeview.painting import draw_tagged_playhead
from mocap_studio.gui.timeview.time_axis import TimeAxis
from mocap_studio.gui.widgets.basic import plain_tip
from mocap_studio.gui.widgets.theme import colour, theme
from mocap_studio.maths.spans import Span
from mocap_studio.wording import plural

Button = Qt.MouseButton
Key = Qt.KeyboardModifier
_SNAP_PIXELS, _WIDEST_NAME = 3, 150
_WORDS = {"gap": "Gap", "filled": "Filled", "swap": "Suspected swap"}


class Chart(NavigatedView):
    def __init__(self, navigator: Navigator) -> None:
        super().__init__(navigator.session)
        self.navigator = navigator
        self.rows: list[Row] = []
        self.mode: Mode = "gaps"
        self.compact = True
        self.empty_text = ""
        self.scroll_bar = QScrollBar(Qt.Orientation.Vertical)
        self.scroll_bar.hide()
        self._fitted = Layout.fitted(0, 1, 1, 100, 100, True)
        self._hovered: int | None = None
        self._font = self.font()
        self._font.setPixelSize(10)
        self.setMinimumSize(240, 60)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setAccessibleName("Marker health")
        for signal in (navigator.moved, theme.changed, self.session.time_style_changed, self.scroll_bar.valueChanged):
            signal.connect(self.redraw)
        self.session.playhead_changed.connect(self._repaint)
        self.session.selection_changed.connect(self._follow_selection)

    @property
    def places(self) -> Layout:
        view = self.navigator.view
        return replace(self._fitted, first=view.first, last=view.last, scroll=self.scroll_bar.value())

    @property
    def axis(self) -> TimeAxis:
        return self.places.axis

    def present(self, rows: list[Row], empty_text: str) -> None:
        self.rows, self.empty_text, self._hovered = rows, empty_text, None
        self._lay_out()

    def _lay_out(self) -> None:
        """A few long names are cut short, so as not to cost every row its room."""
        advance = QFontMetrics(self._font).horizontalAdvance
        widths = [advance(row.label) for row in self.rows] or [0]
        name, figure = min(max(widths), 1.2 * float(np.percentile(widths, 90)), _WIDEST_NAME) + 13, advance("100%") + 3
        self._fitted = fitted = Layout.fitted(len(self.rows), name, figure, self.width(), self.height(), self.compact)
        self.scroll_bar.setRange(0, fitted.overflow)
        self.scroll_bar.setPageStep(int(fitted.area.height()))
        self.scroll_bar.setSingleStep(int(fitted.line))
        self.scroll_bar.setVisible(fitted.overflow > 0)
        self.redraw()

    def _repaint(self) -> None:
        self.update()

    def _follow_selection(self) -> None:
        active, layout = self.session.selection.joints[-1:], self.places
        for index in (index for index, row in enumerate(self.rows) if row.name in active):
            if index not in layout.in_sight:
                self.scroll_bar.setValue(int(index * layout.line - layout.area.height() / 2))
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    # Painting

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self.rows:
                painter.drawPixmap(0, 0, self.backdrop(self._paint_rows, "panel"))
                painter.setFont(self._font)
                self._paint_marks(painter, self.places)
            else:
                painter.fillRect(self.rect(), colour("canvas"))
                painter.setPen(colour("muted"))
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self.empty_text)

    def _paint_rows(self, painter: QPainter) -> None:
        painter.setFont(self._font)
        draw_chart(painter, self.session, self.places, self.rows, self.mode)

    def _paint_marks(self, painter: QPainter, layout: Layout) -> None:
        area, chosen = layout.area, set(self.session.selection.joints)
        painter.setClipRect(QRectF(0, RULER, self.width(), area.height()))
        for index in layout.in_sight:
            if self.rows[index].name in chosen or index == self._hovered:
                tint = colour("text" if index == self._hovered else "selected", 0.25)
                painter.fillRect(layout.name_box(index), tint)
                painter.fillRect(layout.strip(index), tint)
        painter.setClipRect(QRectF(area.left(), 0, area.width(), self.height()))
        if span := self.session.span:
            left, right = layout.axis.x(np.array(span) + np.array([-0.5, 0.5])).clip(0, self.width()).tolist()
            painter.fillRect(QRectF(left, RULER, max(right - left, 1), area.height()), colour("accent", 0.14))
            painter.fillRect(QRectF(left, RULER - 3, max(right - left, 1), 3), colour("accent"))
        room = QRectF(area.left(), 1, area.width(), RULER - 5)
        draw_tagged_playhead(painter, self.session, layout.axis, room, self.height())

    # The mouse

    def _under(self, point: QPointF) -> tuple[Row | None, int | None, tuple[Kind, Span] | None]:
        """The row, frame and stretch. The frame snaps into a stretch close by, or to the worst residual."""
        layout = self.places
        row = None if (index := layout.row_at(point)) is None else self.rows[index]
        if point.x() < layout.area.left() or not self.rows:
            return row, None, None
        exact, reach = layout.axis.frame(point.x()), _SNAP_PIXELS * layout.axis.frames_per_pixel
        first, frame, last = (min(max(round(exact + n * reach), 0), self.rows[0].health.frames - 1) for n in (-1, 0, 1))
        if row and self.mode == "residuals" and row.health.residuals is not None:
            if (near := np.nan_to_num(row.health.residuals[first : last + 1])).any():
                frame = first + int(near.argmax())
            return row, frame, row.stretch_near(frame, 0)
        stretch = row.stretch_near(exact, reach) if row else None
        return row, min(max(frame, stretch[1][0]), stretch[1][1]) if stretch else frame, stretch

    def gesture_for(self, point: QPointF, button: Button, keys: Key) -> Gesture | None:
        if button == Button.LeftButton and not keys & (Key.AltModifier | Key.ShiftModifier):
            self._click(point, keys)
        if point.x() < self.places.area.left():
            return None
        if button == Button.MiddleButton or Key.AltModifier in keys:
            return Pan(self, point)
        if Key.ShiftModifier in keys and self._editable:
            return SelectRange(self, point)
        return Scrub(self, point, snapped=True) if button == Button.LeftButton else None

    def _click(self, point: QPointF, keys: Key) -> None:
        (row, frame, _), names = self._under(point), self.session.selection.joints
        if row and Key.ControlModifier in keys:
            self.session.select_joints([n for n in names if n != row.name] if row.name in names else [*names, row.name])
            return
        if row:
            self.session.select_joints([row.name])
        if frame is not None:
            self.session.set_playhead(frame)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)
        row, _, stretch = self._under(event.position())
        if row and event.button() == Button.LeftButton and not event.modifiers() and self._editable:
            self.session.select_range(stretch[1] if stretch else None)

    @property
    def _editable(self) -> bool:
        """A range counts the committed take's frames."""
        take, shown = self.session.take, self.session.shown
        return bool(take and shown and take.frames == shown.frames)

    def hover(self, point: QPointF | None) -> None:
        if (row := None if point is None else self.places.row_at(point)) != self._hovered:
            self._hovered = row
            self.update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        layout = self.places
        if event.position().x() < layout.area.left() or Key.ControlModifier in event.modifiers():
            self.scroll_bar.setValue(round(layout.scroll - event.angleDelta().y() / 120 * 3 * layout.line))
        elif self.rows:
            super().wheelEvent(event)

    def tip_at(self, point: QPointF) -> str:
        row, frame, stretch = self._under(point)
        if row is None or self.session.shown is None:
            return ""
        health, when, lines = row.health, self.session.time_text, [row.name]
        if stretch:
            kind, (first, last) = stretch
            count = last - first + 1
            length = f"{plural(count, 'frame')}, {count / self.session.shown.fps:.2f} s"
            lines.append(f"{_WORDS[kind]}: {when(first)} to {when(last)} ({length}). A double click selects it.")
        if health.residuals is not None and frame is not None and np.isfinite(health.residuals[frame]):
            lines.append(f"Residual at {when(frame)}: {health.residuals[frame]:.2f} cm")
        lines.append(f"Seen on {health.seen_text} of the frames")
        if health.missing:
            lines.append(f"Gaps: {len(health.gaps)}. Frames in the longest: {health.longest_gap}")
        if health.filled:
            lines.append(f"Filled frames: {health.filled}")
        if health.joint:
            lines.append(f"Rides on {health.joint}, RMS {health.rms:.2f} cm")
        return "\n".join(lines)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            tip = self.tip_at(QPointF(event.pos()))
            QToolTip.showText(event.globalPos(), tip and plain_tip(tip), self)
            return True
        return super().event(event)

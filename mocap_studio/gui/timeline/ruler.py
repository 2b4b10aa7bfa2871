"""The timeline: scrub, set the range, and see named ranges and what a preview touches."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QHelpEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QPixmap,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QMenu, QSizePolicy, QToolTip, QWidget

from mocap_studio.gui.core.editor import Editor
from mocap_studio.gui.core.session import Session
from mocap_studio.gui.timeline.key_lane import KeyLane
from mocap_studio.gui.timeview.lanes import Lane
from mocap_studio.gui.timeview.time_axis import time_ticks
from mocap_studio.gui.widgets.basic import plain_menu_text, plain_tip
from mocap_studio.gui.widgets.theme import colour, icon, theme
from mocap_studio.maths.spans import Span, covered
from mocap_studio.model.annotations import Event, NamedRange
from mocap_studio.model.names import side_of
from mocap_studio.model.selection import Selection
from mocap_studio.operations.timing.ranges import RemoveRange

MARGIN = 12
SCALE_HEIGHT = 22
HEIGHT = 50
"""Whatever lanes show, so that nothing above moves when the first key is set. The range gets what they leave."""
GRIP = 5


class Ruler(QWidget):
    """A scale, where a drag scrubs, above a lane, where a drag sets the range."""

    redrawn = Signal()

    def __init__(self, session: Session, editor: Editor) -> None:
        super().__init__()
        self.session, self.editor = session, editor
        self._zoom: tuple[float, float] | None = None
        self._drag: Callable[[int], None] | None = None
        self._backdrop: QPixmap | None = None
        self.keys = KeyLane(self, editor)
        self.lanes: list[Lane] = [self.keys]
        self.underlays: list[Callable[[QPainter, QRectF], None]] = []
        """Each paints in the band of the range, beneath all else."""
        self._held: Lane | None = None
        self._range_top = SCALE_HEIGHT
        self.setFixedHeight(HEIGHT)
        self.setMinimumWidth(200)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setMouseTracking(True)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setToolTip("Drag on the scale to scrub, and below it or with Shift to set the range. The wheel zooms.")
        for signal in (session.shown_changed, session.selection_changed, session.time_style_changed, theme.changed):
            signal.connect(self.redraw)
        session.marks_changed.connect(self.redraw)
        session.current_changed.connect(self.frame_all)
        session.playhead_changed.connect(self._follow)

    # Frames and pixels

    @property
    def visible(self) -> tuple[float, float]:
        last = max(self.session.shown.frames - 1, 1) if self.session.shown else 1
        return self._zoom if self._zoom and self._zoom[1] <= last else (0, last)

    def x_of(self, frame: float) -> float:
        first, last = self.visible
        return MARGIN + (frame - first) / (last - first) * (self.width() - 2 * MARGIN)

    def frame_at(self, x: float) -> int:
        first, last = self.visible
        return round(first + (x - MARGIN) / (self.width() - 2 * MARGIN) * (last - first))

    def frame_all(self) -> None:
        self._zoom = None
        self.redraw()

    def frame_selection(self) -> None:
        if span := self.session.span:
            self._show(span[0] - 0.1 * (span[1] - span[0]), max(1.2 * (span[1] - span[0]), 10))

    def _show(self, first: float, length: float) -> None:
        last = self.session.shown.frames - 1 if self.session.shown else 0
        first = min(max(first, 0), last - length)
        self._zoom = (first, min(first + length, last)) if length < last else None
        self.redraw()

    def _follow(self, frame: int) -> None:
        first, last = self.visible
        if not first <= frame <= last:
            self._show(frame - 0.1 * (last - first), last - first)
        self.update()

    # Painting

    def redraw(self) -> None:
        self._backdrop = None
        self._range_top = SCALE_HEIGHT + sum(lane.height for lane in self.lanes)
        self.update()
        self.redrawn.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        ratio = self.devicePixelRatioF()
        if self._backdrop is None or self._backdrop.size() != self.size() * ratio:
            self._backdrop = QPixmap(self.size() * ratio)
            self._backdrop.setDevicePixelRatio(ratio)
            self._backdrop.fill(colour("canvas"))
            with QPainter(self._backdrop) as painter:
                self._paint_backdrop(painter)
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._backdrop)
            if self.session.shown is not None:
                x = round(self.x_of(self.session.playhead))
                painter.fillRect(QRectF(x - 1, 0, 2, self.height()), colour("playhead"))
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(colour("playhead"))
                painter.drawPolygon([QPointF(x - 6, 0), QPointF(x + 6, 0), QPointF(x, 8)])

    def _rows(self) -> Iterator[tuple[Lane, int, int]]:
        """Each lane that shows, with its top and bottom."""
        top = SCALE_HEIGHT
        for lane in self.lanes:
            if height := lane.height:
                yield lane, top, top + height
                top += height

    def _band(self, span: Span, top: float, height: float, least: float = 2) -> QRectF:
        left = max(self.x_of(span[0]), -MARGIN)
        return QRectF(left, top, max(min(self.x_of(span[1]), self.width() + MARGIN) - left, least), height)

    def _paint_backdrop(self, painter: QPainter) -> None:
        shown, preview = self.session.shown, self.session.preview
        if shown is None:
            return
        font = self.font()
        font.setPointSizeF(font.pointSizeF() * 0.88)
        painter.setFont(font)
        painter.fillRect(self._band((0, shown.frames - 1), self._range_top, HEIGHT), colour("grid"))
        for underlay in self.underlays:
            underlay(painter, self._band((0, shown.frames - 1), self._range_top, HEIGHT - self._range_top))
        if span := self.session.span:
            painter.fillRect(self._band(span, 0, self.height()), colour("accent", 0.22))
            for frame in span:
                painter.fillRect(QRectF(self.x_of(frame) - 2, self._range_top, 4, HEIGHT), colour("accent"))
        for frame, text in time_ticks(self.session, *self.visible, self.width() - 2 * MARGIN):
            x = round(self.x_of(frame))
            painter.fillRect(QRectF(x, 8, 1, SCALE_HEIGHT - 8), colour("border"))
            painter.setPen(colour("muted"))
            if x + 4 + painter.fontMetrics().horizontalAdvance(text) < self.width():
                painter.drawText(QPointF(x + 4, SCALE_HEIGHT - 7), text)
        for lane, top, _ in self._rows():
            painter.save()
            painter.translate(0, top)
            lane.paint(painter)
            painter.restore()
        for named in shown.ranges:
            self._paint_named(painter, named)
        for event in shown.events:
            self._paint_event(painter, event)
        for severity in ("warning", "error"):
            self._paint_spans(
                painter, [(f.start, f.end) for f in self.session.marks if f.severity == severity], 0, severity
            )
        for note in shown.notes:
            painter.fillRect(self._band((note.start, note.end), HEIGHT - 3, 3), colour("accent"))
            icon("comment-text", "accent").paint(painter, round(self.x_of(note.start)) - 3, HEIGHT - 17, 14, 14)
        if preview:
            self._paint_spans(painter, [(p.start, p.end) for p in preview.places], SCALE_HEIGHT - 5, "warning")
        if preview and preview.kept:
            edges = [(0, 0), *sorted(preview.kept), (shown.frames - 1, shown.frames - 1)]
            for (_, end), (start, _) in pairwise(edges):
                if start > end:
                    painter.fillRect(self._band((end, start), 0, self.height()), colour("error", 0.3))

    def _paint_spans(self, painter: QPainter, spans: list[Span], top: float, tone: str) -> None:
        """Merged by pixel: a long take has thousands, and they are drawn again on every move of a drag."""
        (first, last), width, shade = self.visible, self.width(), colour(tone)
        left, right = MARGIN + (np.array(spans).reshape(-1, 2).T - first) / (last - first) * (width - 2 * MARGIN)
        for start, end in covered(left, np.maximum(right, left + 5), width):
            painter.fillRect(QRectF(start, top, end - start + 1, 5), shade)

    def _paint_named(self, painter: QPainter, named: NamedRange) -> None:
        band = self._band((named.start, named.end), self._range_top + 2, HEIGHT - self._range_top - 4)
        painter.setPen(QPen(colour("good"), 1))
        painter.setBrush(colour("good", 0.25))
        painter.drawRoundedRect(band, 2, 2)
        painter.setPen(colour("text"))
        text = painter.fontMetrics().elidedText(named.name, Qt.TextElideMode.ElideRight, int(band.width()) - 8)
        painter.drawText(band.adjusted(5, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, text)

    def _paint_event(self, painter: QPainter, event: Event) -> None:
        x = self.x_of(event.frame)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour(side_of(event.context) or side_of(event.label) or "text"))
        painter.drawPolygon([QPointF(x - 5, HEIGHT), QPointF(x + 5, HEIGHT), QPointF(x, HEIGHT - 10)])

    # Input

    def event(self, event: QEvent) -> bool:
        """Near events, findings and notes, the tooltip names them."""
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip and (shown := self.session.shown):
            near = (one for one in shown.events if abs(self.x_of(one.frame) - event.pos().x()) <= GRIP)
            lines = [f"{one.context} {one.label}, frame {round(one.frame, 1):g}".strip() for one in near]
            first, last = (self.frame_at(event.pos().x() + reach) for reach in (-GRIP, GRIP))
            lines += [one.message for one in self.session.marks if one.start <= last and first <= one.end]
            lines += [one.text for one in shown.notes if one.start <= last and first <= one.end]
            if lines:
                QToolTip.showText(event.globalPos(), plain_tip("\n".join(lines)), self)
                return True
        return super().event(event)

    def _grabbing(self, point: QPointF) -> Lane | None:
        rows = self._rows()
        return next((lane for lane, top, bottom in rows if top <= point.y() < bottom and lane.grabs(point.x())), None)

    def _named_at(self, point: QPointF) -> NamedRange | None:
        ranges = self.session.shown.ranges if self.session.shown and point.y() >= self._range_top else ()
        return next((named for named in ranges if named.start <= self.frame_at(point.x()) <= named.end), None)

    def _far_end(self, point: QPointF) -> int | None:
        """If the point is on a grip of the range, the range's other end."""
        span = self.session.span
        if span is None or point.y() < self._range_top:
            return None
        return next((span[1 - end] for end in (1, 0) if abs(self.x_of(span[end]) - point.x()) <= GRIP), None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        session, point = self.session, event.position()
        frame = self.frame_at(point.x())
        if event.button() == Qt.MouseButton.MiddleButton:
            self._drag = lambda now: self._show(self.visible[0] + frame - now, self.visible[1] - self.visible[0])
        elif event.button() != Qt.MouseButton.LeftButton:
            return
        elif not event.modifiers() and (lane := self._grabbing(point)):
            self._held, self._drag = lane, lane.drag_to
            lane.press(point.x())
        elif point.y() < self._range_top and not event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self._drag = session.set_playhead
            self._drag(frame)
        else:
            anchor = self._far_end(point)
            if anchor is None:
                named, anchor = self._named_at(point), frame
                session.select_range((named.start, named.end) if named else None)

            def stretch(now: int, anchor: int = anchor) -> None:
                session.select_range((anchor, now))
                session.set_playhead(now)

            self._drag = stretch

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._drag is not None:
            self._drag(self.frame_at(event.position().x()))
        else:
            on_grip = self._far_end(event.position()) is not None or self._grabbing(event.position())
            self.setCursor(Qt.CursorShape.SizeHorCursor if on_grip else Qt.CursorShape.ArrowCursor)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        held, self._held, self._drag = self._held, None, None
        if held is not None:
            held.release()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.redraw()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.turn_wheel(self.frame_at(event.position().x()), event)

    def turn_wheel(self, under: int, event: QWheelEvent) -> None:
        first, last = self.visible
        length = max((last - first) * 0.8 ** (event.angleDelta().y() / 120), 10)
        slide = -event.angleDelta().x() / 1200 * length
        self._show(under - (under - first) * length / (last - first) + slide, length)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if named := self._named_at(QPointF(event.pos())):
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            text = f"Remove the name {plain_menu_text(named.name)}"
            menu.addAction(text, lambda: self.editor.perform(RemoveRange(named.name), Selection()))
            menu.popup(event.globalPos())

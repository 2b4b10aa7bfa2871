"""The timeline: scrub, set the range, and see named ranges and what a preview touches."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QHelpEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QResizeEvent,
)
from PySide6.QtWidgets import QMenu, QSizePolicy, QToolTip

from mocap_studio.gui.core.editor import Editor
from mocap_studio.gui.core.session import Session
from mocap_studio.gui.timeline.key_lane import KeyLane
from mocap_studio.gui.timeview.gestures import Gesture, Pan, Scrub, SelectRange
from mocap_studio.gui.timeview.lanes import Lane
from mocap_studio.gui.timeview.painting import draw_playhead, draw_ruler
from mocap_studio.gui.timeview.time_axis import TimeAxis
from mocap_studio.gui.timeview.view import FEWEST_FRAMES, TimeView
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


class Ruler(TimeView):
    """A scale, where a drag scrubs, above a lane, where a drag sets the range."""

    redrawn = Signal()

    def __init__(self, session: Session, editor: Editor) -> None:
        super().__init__(session)
        self.editor = editor
        self._zoom: tuple[float, float] | None = None
        self.keys = KeyLane(self, editor)
        self.lanes: list[Lane] = [self.keys]
        self.underlays: list[Callable[[QPainter, QRectF], None]] = []
        """Each paints in the band of the range, beneath all else."""
        self._range_top = SCALE_HEIGHT
        self.setFixedHeight(HEIGHT)
        self.setMinimumWidth(200)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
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

    @property
    def axis(self) -> TimeAxis:
        return TimeAxis(*self.visible, MARGIN, self.width() - 2 * MARGIN)

    def x_of(self, frame: float) -> float:
        return self.axis.x(frame)

    def frame_at(self, x: float) -> int:
        return round(self.axis.frame(x))

    def frame_all(self) -> None:
        self._zoom = None
        self.redraw()

    def frame_selection(self) -> None:
        if span := self.session.span:
            first = span[0] - 0.1 * (span[1] - span[0])
            self.show_time(first, first + max(1.2 * (span[1] - span[0]), FEWEST_FRAMES))

    def show_time(self, first: float, last: float) -> None:
        end, length = self.session.shown.frames - 1 if self.session.shown else 0, last - first
        first = min(max(first, 0), end - length)
        self._zoom = (first, min(first + length, end)) if length < end else None
        self.redraw()

    def _follow(self, frame: int) -> None:
        if not self.axis.shows(frame):
            self.show_time(*self.axis.paged(frame))
        self.update()

    # Painting

    def redraw(self) -> None:
        super().redraw()
        self._range_top = SCALE_HEIGHT + sum(lane.height for lane in self.lanes)
        self.redrawn.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self.backdrop(self._paint_backdrop))
            if self.session.shown is not None:
                draw_playhead(painter, self.x_of(self.session.playhead), self.height())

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
        draw_ruler(
            painter, self.session, self.axis, SCALE_HEIGHT - 7, [(8, SCALE_HEIGHT, "border")], right=self.width()
        )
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
        width, shade = self.width(), colour(tone)
        left, right = self.axis.x(np.array(spans).reshape(-1, 2).T)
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

    def gesture_for(self, point: QPointF, button: Qt.MouseButton, keys: Qt.KeyboardModifier) -> Gesture | None:
        if button == Qt.MouseButton.MiddleButton:
            return Pan(self, point)
        if button != Qt.MouseButton.LeftButton:
            return None
        if not keys and (lane := self._grabbing(point)):
            return _DragInLane(self, point, lane)
        if point.y() < self._range_top and Qt.KeyboardModifier.ShiftModifier not in keys:
            return Scrub(self, point, confined=False)
        if (anchor := self._far_end(point)) is None:
            named = self._named_at(point)
            self.session.select_range((named.start, named.end) if named else None)
        return _StretchRange(self, point, anchor)

    def hover(self, point: QPointF | None) -> None:
        on_grip = point is not None and (self._far_end(point) is not None or self._grabbing(point))
        self.setCursor(Qt.CursorShape.SizeHorCursor if on_grip else Qt.CursorShape.ArrowCursor)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.redraw()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if named := self._named_at(QPointF(event.pos())):
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            text = f"Remove the name {plain_menu_text(named.name)}"
            menu.addAction(text, lambda: self.editor.perform(RemoveRange(named.name), Selection()))
            menu.popup(event.globalPos())


class _StretchRange(SelectRange[Ruler]):
    """The playhead goes with the end that is dragged."""

    click_pixels = 0

    def moved(self, by: QPointF) -> None:
        super().moved(by)
        self.session.set_playhead(self.pointer_frame)


class _DragInLane(Gesture[Ruler]):
    click_pixels = 0

    def __init__(self, view: Ruler, start: QPointF, lane: Lane) -> None:
        super().__init__(view, start)
        self._lane = lane

    def begin(self) -> None:
        self._lane.press(self.start.x())

    def moved(self, by: QPointF) -> None:
        self._lane.drag_to(self.pointer_frame)

    def finish(self) -> None:
        self._lane.release()

"""The tracks of the current sequence. Boxes follow the mouse at once; the motion follows from a worker."""

from __future__ import annotations

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPixmap, QWheelEvent
from PySide6.QtWidgets import QApplication, QWidget

from mocap_studio.errors import MocapError
from mocap_studio.gui.core.editor import Editor
from mocap_studio.gui.core.session import Session
from mocap_studio.gui.sequence import painting
from mocap_studio.gui.sequence.follower import missing
from mocap_studio.gui.sequence.gestures import Gesture
from mocap_studio.gui.sequence.layout import HEADER, RULER, Layout
from mocap_studio.gui.timeview.time_axis import time_ticks
from mocap_studio.gui.widgets.theme import colour, theme
from mocap_studio.model.selection import Selection
from mocap_studio.model.sequence import MAX_TRACKS, Clip, Sequence

Cursor = Qt.CursorShape
_CURSORS = {"body": Cursor.OpenHandCursor, "curve": Cursor.PointingHandCursor}
_HINTS = {
    "": "Drag takes here from the list. A higher track covers a lower one.",
    "body": "Drag to move or reorder · Shift: with the later clips · Ctrl: slip",
    "head": "Drag to trim, or to set the transition's length",
    "tail": "Drag to trim · Ctrl: scale · Shift: repeat",
    "curve": "Drag to hand over earlier or later",
}
_EMPTY = (
    "Drag takes here from the list to cut them into one shot.\nEach is joined to the last where they are most alike."
)
ROOM = 1.25
"""The view is this much longer than the sequence, to have somewhere to drop the next take."""


class Tracks(QWidget):
    changed = Signal()
    """The clips, or which is selected."""
    hinted = Signal(str)
    opened = Signal()
    """The selected clip was double-clicked."""

    def __init__(self, session: Session, editor: Editor) -> None:
        super().__init__()
        self.session, self.editor = session, editor
        self.snapping = True
        self.selected: int | None = None
        self.drop: tuple[QRectF, str] | None = None
        self._zoom: tuple[float, float] | None = None
        self._gesture: Gesture | None = None
        self._held: Layout | None = None
        """The view stands still during a drag."""
        self._draft: Sequence | None = None
        self._panned: float | None = None
        self._scrubbing = False
        self._backdrop: QPixmap | None = None
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setMinimumHeight(80)
        for signal in (session.shown_changed, session.list_changed, session.time_style_changed, theme.changed):
            signal.connect(self.refresh)
        for signal in (session.queue.busy_changed, session.shown_changed):
            signal.connect(self._drop_draft)
        session.current_changed.connect(self._start_over)
        session.playhead_changed.connect(self._follow)

    @property
    def sequence(self) -> Sequence | None:
        take = self.session.take
        return self._draft or (take.sequence if take else None)

    @property
    def clip(self) -> Clip | None:
        return next((c for c in self.sequence.clips if c.number == self.selected), None) if self.sequence else None

    def select(self, number: int | None) -> None:
        self.selected = number
        self.refresh()

    def refresh(self) -> None:
        self._backdrop = None
        self.update()
        self.changed.emit()

    def _drop_draft(self) -> None:
        if self._draft and not (self.editor.dragging or self.session.queue.busy):
            self._forget_drag()

    def _start_over(self) -> None:
        self._draft = self._gesture = self._held = self._zoom = None
        self.select(None)

    # The view

    @property
    def view(self) -> Layout:
        sequence = self.sequence
        clips = sequence.clips if sequence else ()
        first, frames = self._zoom or (0, max(sequence.frames * ROOM, 10) if sequence and clips else 1200)
        tracks = min(max((clip.track for clip in clips), default=1) + 1, MAX_TRACKS)
        return self._held or Layout(first, max(self.width() - HEADER, 1) / frames, tracks, self.width(), self.height())

    def frame_all(self) -> None:
        self._zoom = None
        self.refresh()

    def frame_selection(self) -> None:
        if clip := self.clip:
            self._show(clip.start - 0.2 * (clip.stop - clip.start), 1.4 * (clip.stop - clip.start))
        else:
            self.frame_all()

    def _show(self, first: float, frames: float) -> None:
        if self.sequence and self._held is None:
            whole = self.sequence.frames
            self._zoom = (min(max(first, 0), whole), min(max(frames, 10), 8 * whole + 10))
            self.refresh()

    def _follow(self, frame: int) -> None:
        if self._zoom and not self._scrubbing and not 0 <= frame - self._zoom[0] <= self._zoom[1]:
            self._show(frame - 0.1 * self._zoom[1], self._zoom[1])
        self.update()

    def targets(self, besides: Clip | None = None) -> list[int]:
        """The frames that a drag snaps to."""
        clips = [clip for clip in self.sequence.clips if clip is not besides] if self.sequence else []
        edges = [edge for clip in clips for edge in (clip.start, clip.stop)]
        return [0, self.session.playhead, *edges] if self.snapping else []

    # Painting

    def paintEvent(self, event: QPaintEvent) -> None:
        ratio, view = self.devicePixelRatioF(), self.view
        if self._backdrop is None or self._backdrop.size() != self.size() * ratio:
            self._backdrop = QPixmap(self.size() * ratio)
            self._backdrop.setDevicePixelRatio(ratio)
            self._backdrop.fill(colour("canvas"))
            with QPainter(self._backdrop) as painter:
                self._paint_backdrop(painter, view)
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._backdrop)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setClipRect(HEADER, 0, self.width(), self.height())
            if self.drop:
                painting.paint_drop(painter, *self.drop)
            if self.sequence and self.sequence.clips:
                painting.paint_marker(painter, view.x(self.session.playhead), self.height(), colour("playhead"))
            if self._gesture and self._gesture.snapped is not None:
                painting.paint_marker(painter, view.x(self._gesture.snapped), self.height(), colour("selected"))

    def _paint_backdrop(self, painter: QPainter, view: Layout) -> None:
        sequence, font = self.sequence, self.font()
        font.setPointSizeF(font.pointSizeF() * 0.9)
        painter.setFont(font)
        if not (sequence and sequence.clips):
            painting.paint_tracks(painter, view, [])
            painter.setFont(self.font())
            painter.drawText(view.row(1).adjusted(HEADER, 0, 0, 0), Qt.AlignmentFlag.AlignCenter, _EMPTY)
            return
        ticks = time_ticks(self.session, view.first, view.frame(self.width()), self.width() - HEADER)
        painting.paint_tracks(painter, view, ticks)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setClipRect(HEADER, 0, self.width(), self.height())
        painting.paint_clips(painter, view, sequence, self.selected, missing(sequence, self.session.document.entries))

    # The mouse

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point, sequence = event.position(), self.sequence
        if event.button() == Qt.MouseButton.MiddleButton:
            self._panned = point.x()
        elif sequence and point.x() >= HEADER and not self.editor.dragging:
            hit = self.view.hit(sequence, point) if point.y() > RULER else None
            if point.y() > RULER:
                self.select(hit[0].number if hit else None)
            if event.button() == Qt.MouseButton.LeftButton and hit:
                self._gesture = Gesture(sequence, *hit, event.modifiers(), point, self.targets(hit[0]))
            elif event.button() == Qt.MouseButton.LeftButton:
                self._scrubbing = True
                self.session.set_playhead(self.view.frame(point.x()))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point, view = event.position(), self.view
        if self._panned is not None:
            self._show(view.first + (self._panned - point.x()) / view.scale, (self.width() - HEADER) / view.scale)
            self._panned = point.x()
        elif self._scrubbing:
            self.session.set_playhead(view.frame(point.x()))
        elif self._gesture:
            self._drag(self._gesture, point)
        else:
            hit = view.hit(self.sequence, point) if self.sequence and point.y() > RULER else None
            self.setCursor(_CURSORS.get(hit[1], Cursor.SplitHCursor) if hit else Cursor.ArrowCursor)
            self.hinted.emit(_HINTS[hit[1] if hit else ""])

    def _drag(self, gesture: Gesture, point: QPointF) -> None:
        if self._held is None and (point - gesture.origin).manhattanLength() < QApplication.startDragDistance() / 3:
            return
        if self._held is not None and not self.editor.dragging:
            self._forget_drag()
            return
        self._held = self.view
        try:
            edit = gesture.edit(self._held, point)
            self._draft = edit.draft(gesture.sequence)
        except MocapError as error:
            self.hinted.emit(str(error))
            return
        self.editor.drag(edit, Selection())
        self.refresh()

    def _forget_drag(self) -> None:
        self._draft = self._gesture = self._held = None
        self.refresh()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        dragged = self._gesture is not None and self._held is not None
        self._gesture = self._held = self._panned = None
        self._scrubbing = False
        if dragged:
            self.editor.finish_drag()
        self._drop_draft()
        self.refresh()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.clip and event.position().y() > RULER:
            self.opened.emit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        view, turn = self.view, event.angleDelta()
        frames, under = (self.width() - HEADER) / view.scale, view.frame(event.position().x())
        if turn.x() or event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self._show(view.first - (turn.x() or turn.y()) / 1200 * frames, frames)
        else:
            factor = 0.8 ** (turn.y() / 120)
            self._show(under - (under - view.first) * factor, frames * factor)

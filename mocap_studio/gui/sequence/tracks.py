"""The tracks of the current sequence. Boxes follow the mouse at once; the motion follows from a worker."""

from __future__ import annotations

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent

from mocap_studio.algorithms.sequence.seams import Seam, seams_of
from mocap_studio.errors import MocapError
from mocap_studio.gui.core.editor import Editor
from mocap_studio.gui.core.jobs import JobQueue
from mocap_studio.gui.core.measured import Measured
from mocap_studio.gui.core.session import Session
from mocap_studio.gui.sequence import painting
from mocap_studio.gui.sequence.follower import missing
from mocap_studio.gui.sequence.gestures import ClipDrag
from mocap_studio.gui.sequence.layout import GRIP, HEADER, RULER, Layout
from mocap_studio.gui.timeview.gestures import Gesture, Pan, Scrub
from mocap_studio.gui.timeview.painting import draw_playhead
from mocap_studio.gui.timeview.time_axis import TimeAxis
from mocap_studio.gui.timeview.view import FEWEST_FRAMES, TimeView
from mocap_studio.gui.widgets.theme import theme
from mocap_studio.model.selection import Selection
from mocap_studio.model.sequence import MAX_TRACKS, Clip, Sequence
from mocap_studio.model.take import Take

Cursor = Qt.CursorShape
_CURSORS = {"body": Cursor.OpenHandCursor, "curve": Cursor.PointingHandCursor}
_HINTS = {
    "": "Drag takes here from the list. A higher track covers a lower one.",
    "body": "Drag to move or reorder · Shift: with the later clips · Ctrl: slip · Alt+arrows: nudge",
    "head": "Drag to trim, or to set the transition's length",
    "tail": "Drag to trim · Ctrl: scale · Shift: repeat",
    "curve": "Drag to hand over earlier or later",
}
_EMPTY = (
    "Drag takes here from the list to cut them into one shot.\nEach is joined to the last where they are most alike."
)
ROOM = 1.25
"""The view is this much longer than the sequence, to have somewhere to drop the next take."""


class Tracks(TimeView):
    changed = Signal()
    """The clips, or which is selected."""
    hinted = Signal(str)
    opened = Signal()
    """The selected clip was double-clicked."""

    def __init__(self, session: Session, editor: Editor) -> None:
        super().__init__(session)
        self.editor = editor
        self.snapping = True
        self.selected: int | None = None
        self.drop: tuple[QRectF, str] | None = None
        self._zoom: tuple[float, float] | None = None
        self._held: Layout | None = None
        """The view stands still during a drag."""
        self._draft: Sequence | None = None
        self.queue = JobQueue(self)
        self._seams = Measured[Take, tuple[Seam, ...]](
            lambda take, _: seams_of(take), lambda take: take.id, self.queue, self.redraw
        )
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

    @property
    def seams(self) -> tuple[Seam, ...]:
        take = self.session.shown
        return (self._seams.of(take) if take and take.sequence else None) or ()

    def select(self, number: int | None) -> None:
        self.selected = number
        self.refresh()

    def refresh(self) -> None:
        self.redraw()
        self.changed.emit()

    def _drop_draft(self) -> None:
        if self._draft and not (self.editor.dragging or self.session.queue.busy):
            self._forget_drag()

    def _start_over(self) -> None:
        self._draft = self.gesture = self._held = self._zoom = None
        self.select(None)

    # The view

    @property
    def view(self) -> Layout:
        sequence = self.sequence
        clips = sequence.clips if sequence else ()
        first, last = self._zoom or (0, max(sequence.frames * ROOM, 10) if sequence and clips else 1200)
        tracks = min(max((clip.track for clip in clips), default=1) + 1, MAX_TRACKS)
        axis = TimeAxis(first, last, HEADER + GRIP, max(self.width() - HEADER, 1))
        return self._held or Layout(axis, tracks, self.width(), self.height())

    @property
    def axis(self) -> TimeAxis:
        return self.view.axis

    def frame_all(self) -> None:
        self._zoom = None
        self.refresh()

    def frame_selection(self) -> None:
        if clip := self.clip:
            margin = 0.2 * (clip.stop - clip.start)
            self.show_time(clip.start - margin, clip.stop + margin)
        else:
            self.frame_all()

    def show_time(self, first: float, last: float) -> None:
        if self.sequence and self._held is None:
            whole = self.sequence.frames
            first, length = min(max(first, 0), whole), min(max(last - first, FEWEST_FRAMES), 8 * whole + FEWEST_FRAMES)
            self._zoom = (first, first + length)
            self.refresh()

    def _follow(self, frame: int) -> None:
        if self._zoom and not isinstance(self.gesture, Scrub) and not self.axis.shows(frame):
            self.show_time(*self.axis.paged(frame))
        self.update()

    def targets(self, besides: Clip | None = None) -> list[int]:
        """The frames that a drag snaps to."""
        clips = [clip for clip in self.sequence.clips if clip is not besides] if self.sequence else []
        edges = [edge for clip in clips for edge in (clip.start, clip.stop)]
        return [0, self.session.playhead, *edges] if self.snapping else []

    # Painting

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self.backdrop(self._paint_backdrop))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setClipRect(HEADER, 0, self.width(), self.height())
            if self.drop:
                painting.paint_drop(painter, *self.drop)
            if self.sequence and self.sequence.clips:
                draw_playhead(painter, self.view.x(self.session.playhead), self.height())
            if self.gesture:
                self.gesture.paint(painter)

    def _paint_backdrop(self, painter: QPainter) -> None:
        sequence, font, view = self.sequence, self.font(), self.view
        font.setPointSizeF(font.pointSizeF() * 0.9)
        painter.setFont(font)
        if not (sequence and sequence.clips):
            painting.paint_tracks(painter, view, None)
            painter.setFont(self.font())
            painter.drawText(view.row(1).adjusted(HEADER, 0, 0, 0), Qt.AlignmentFlag.AlignCenter, _EMPTY)
            return
        painting.paint_tracks(painter, view, self.session)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setClipRect(HEADER, 0, self.width(), self.height())
        painting.paint_clips(painter, view, sequence, self.selected, missing(sequence, self.session.document.entries))
        painting.paint_seams(painter, view, sequence, self.seams)

    # The mouse

    def gesture_for(self, point: QPointF, button: Qt.MouseButton, keys: Qt.KeyboardModifier) -> Gesture | None:
        sequence = self.sequence
        if button == Qt.MouseButton.MiddleButton:
            return Pan(self, point)
        if not sequence or point.x() < HEADER or self.editor.dragging:
            return None
        hit = self.view.hit(sequence, point) if point.y() > RULER else None
        if point.y() > RULER:
            self.select(hit[0].number if hit else None)
        if button != Qt.MouseButton.LeftButton:
            return None
        if hit:
            return _DragClip(self, ClipDrag(sequence, *hit, keys, point, self.targets(hit[0])))
        return Scrub(self, point, confined=False)

    def hover(self, point: QPointF | None) -> None:
        if point is not None:
            hit = self.view.hit(self.sequence, point) if self.sequence and point.y() > RULER else None
            self.setCursor(_CURSORS.get(hit[1], Cursor.SplitHCursor) if hit else Cursor.ArrowCursor)
            self.hinted.emit(_HINTS[hit[1] if hit else ""])

    def drag_clip(self, drag: ClipDrag, point: QPointF) -> None:
        if self._held is not None and not self.editor.dragging:
            self._forget_drag()
            return
        self._held = self.view
        try:
            edit = drag.edit(self._held, point)
            self._draft = edit.draft(drag.sequence)
        except MocapError as error:
            self.hinted.emit(str(error))
            return
        self.editor.drag(edit, Selection())
        self.refresh()

    def release_clip(self) -> None:
        held, self._held = self._held, None
        if held is not None:
            self.editor.finish_drag()
        self._drop_draft()
        self.refresh()

    def _forget_drag(self) -> None:
        self._draft = self._held = None
        if isinstance(self.gesture, _DragClip):
            self.end_gesture()
        self.refresh()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.clip and event.position().y() > RULER:
            self.opened.emit()


class _DragClip(Gesture[Tracks]):
    def __init__(self, view: Tracks, drag: ClipDrag) -> None:
        super().__init__(view, drag.origin)
        self._drag = drag

    def moved(self, by: QPointF) -> None:
        self.view.drag_clip(self._drag, self.point)

    def finish(self) -> None:
        self.view.release_clip()

    def paint(self, painter: QPainter) -> None:
        if self._drag.snapped is not None:
            draw_playhead(painter, self.view.axis.x(self._drag.snapped), self.view.height(), "selected")

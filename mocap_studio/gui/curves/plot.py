"""The plot: follows the session, paints, and hands the mouse to gestures."""

from __future__ import annotations

from PySide6.QtCore import QPoint, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QApplication

from mocap_studio.gui.core.editor import Editor
from mocap_studio.gui.curves.drawing import marks
from mocap_studio.gui.curves.drawing.hint import hint
from mocap_studio.gui.curves.drawing.key_marks import draw_box, draw_selected_keys
from mocap_studio.gui.curves.drawing.lines import Line, draw_lines
from mocap_studio.gui.curves.drawing.picture import Picture
from mocap_studio.gui.curves.editing.box_gestures import DragBox
from mocap_studio.gui.curves.editing.editing_gestures import DragTurns, Edit
from mocap_studio.gui.curves.editing.gesture_choice import explain_missed_grab, grab, stroke
from mocap_studio.gui.curves.editing.key_picking import key_at
from mocap_studio.gui.curves.editing.picking import Hit, gap_at, jumped_stretch, nearest
from mocap_studio.gui.curves.editing.snapping import is_angle
from mocap_studio.gui.curves.editing.strokes import draw_brush, pencil_target
from mocap_studio.gui.curves.editing.transform_box import transform_box
from mocap_studio.gui.curves.gestures import PanBothWays, SelectBox, Stage, Zoom
from mocap_studio.gui.curves.navigation import NavigatedView, Navigator
from mocap_studio.gui.curves.tools import BRUSHES, Tools
from mocap_studio.gui.curves.traces.content import Content
from mocap_studio.gui.curves.view import LEAST_LANE, RULER, View
from mocap_studio.gui.timeview.gestures import Gesture, Pan, Scrub, SelectRange
from mocap_studio.gui.timeview.painting import draw_tagged_playhead, playhead_tag
from mocap_studio.gui.timeview.time_axis import TimeAxis
from mocap_studio.gui.timeview.view import ZOOM_A_NOTCH
from mocap_studio.gui.widgets.theme import colour, scaled, theme
from mocap_studio.operations.keys.adding import InsertKeys

Button = Qt.MouseButton
Key = Qt.KeyboardModifier


class Plot(NavigatedView):
    menu_wanted = Signal(QPoint, int)
    """Where on the screen, and the frame there."""

    def __init__(self, content: Content, editor: Editor, tools: Tools) -> None:
        super().__init__(content.session)
        self.content, self.tools = content, tools
        self.view = View(content)
        self.navigator = Navigator(self.view, editor, self)
        self.stage = Stage(self.view, editor, tools)
        self.hit: Hit | None = None
        self._picture = Picture(self.view, self)
        self._pointer: QPointF | None = None
        self._tip = ""
        self._playhead_rect = QRect()
        self._places: list[QRectF] = []
        self._gaps: list[QRectF] = []
        self.setMinimumSize(240, 90)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self._size_text()
        theme.changed.connect(self._size_text)
        content.replaced.connect(self._lay_out)
        content.replaced.connect(self._picture.start_reading)
        for signal in (content.changed, self.navigator.moved, theme.changed, self.session.time_style_changed):
            signal.connect(self.redraw)
        content.pointed.connect(self.update)
        self.session.marks_changed.connect(self.update)
        tools.changed.connect(self.update)
        self.session.playhead_changed.connect(self._move_playhead)
        self.session.current_changed.connect(self._abandon_gesture)

    @property
    def axis(self) -> TimeAxis:
        return self.view.axis

    def redraw(self) -> None:
        if self.gesture is not None and self.gesture.cancelled:
            self.end_gesture()
        self._picture.stale = True
        self.update()

    def _size_text(self) -> None:
        self.setFont(scaled(QApplication.font(), 0.9))

    def _lay_out(self) -> None:
        names = {trace.group for trace in self.content.visible}
        longest = max(map(self.fontMetrics().horizontalAdvance, names), default=0)
        self.view.fill(QRectF(self.rect()), self.devicePixelRatioF(), longest)
        self.hit = None
        self.redraw()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    # Painting

    def _move_playhead(self, frame: int) -> None:
        self.update(self._playhead_rect)
        self.update(self.playhead_place)

    @property
    def _tag_room(self) -> QRectF:
        return QRectF(0, 3, self.view.area.right(), RULER - 6)

    @property
    def playhead_place(self) -> QRect:
        """What to paint again when the playhead moves: its tag, and two pixels more on each side."""
        if not self.axis.shows(self.session.playhead):
            return QRect()
        tag = playhead_tag(self.session, self.axis, self.fontMetrics(), self._tag_room)
        return QRect(int(tag.left()) - 2, 0, int(tag.width()) + 5, self.height())

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.view.pixel_ratio != self.devicePixelRatioF():
            self._lay_out()
        with QPainter(self) as painter:
            if self.session.shown is None:
                painter.fillRect(self.rect(), colour("canvas"))
                painter.setPen(colour("muted"))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.rect().adjusted(20, 0, -20, 0), flags, self.session.empty_text)
                return
            if (earlier := self._picture.meanwhile()) is not None:
                painter.fillRect(self.rect(), colour("panel"))
                painter.drawPixmap(0, 0, earlier)
                self.update()
                return
            if self._picture.stale:
                self._places, self._gaps = marks.place_marks(self.view), marks.gap_marks(self.view)
            painter.drawPixmap(0, 0, self._picture.pixmap(panning=isinstance(self.gesture, Pan)))
            self._paint_marks(painter)
            self._paint_pointer(painter)

    def _paint_marks(self, painter: QPainter) -> None:
        view, content, session = self.view, self.content, self.session
        marks.draw_findings(painter, view)
        if session.preview and session.preview.kept:
            marks.draw_dropped(painter, view, session.preview.kept)
        if span := content.span:
            marks.draw_range(painter, view, span)
            previewing = session.preview is not None and not self.stage.editor.dragging
            sampled = any(trace.key not in content.keys for trace in content.picked)
            if sampled and self._drags and session.shown and not (previewing or isinstance(self.gesture, DragTurns)):
                marks.draw_falloff(painter, view, span, self.tools.falloff * session.shown.fps)
        if self._drags and (box := transform_box(view, span)):
            draw_box(painter, box)
        draw_selected_keys(painter, view, span)
        for gap in self._gaps:
            painter.fillRect(gap, colour("error", 0.8))
        for place in self._places:
            painter.fillRect(place, colour("warning"))
        if (trace := content.pointed_at) and (lane := view.lanes().get(trace)):
            painter.fillRect(view.area, colour("canvas", 0.65))
            draw_lines(painter, view, [Line(content.series[trace.key], lane, trace.colour().rgba(), trace.pale)])
        if text := hint(view):
            marks.draw_hint(painter, view, text)
        draw_tagged_playhead(painter, session, view.axis, self._tag_room, view.area.bottom())
        self._playhead_rect = self.playhead_place

    def _paint_pointer(self, painter: QPainter) -> None:
        if self.gesture is not None:
            self.gesture.paint(painter)
        elif self.tools.tool in BRUSHES and self._pointer is not None:
            draw_brush(painter, self.view, self._pointer.x(), self.tools.radius)
        elif self._tip and self._pointer is not None:
            marks.draw_tip(painter, self.view, self._pointer, self._tip)
        elif self.hit is not None:
            marks.draw_readout(painter, self.view, self.hit)

    # The mouse

    @property
    def _editable(self) -> bool:
        """Edits apply to the committed take, so its frames must be the ones shown."""
        return self.session.take is not None and self.session.take.frames == self.view.frames

    @property
    def _drags(self) -> bool:
        return self.tools.tool == "select" and not self.content.derivative and self._editable

    def gesture_for(self, point: QPointF, button: Button, keys: Key) -> Gesture | None:
        if self.session.shown is None:
            return None
        stage, alt, control = self.stage, Key.AltModifier in keys, Key.ControlModifier in keys
        if (alt and button == Button.RightButton) or (control and button == Button.MiddleButton):
            return Zoom(stage, point)
        if alt or button == Button.MiddleButton:
            return PanBothWays(self.view, point)
        if button != Button.LeftButton:
            return None
        if self._drags and self.view.area.contains(point) and (grabbed := grab(stage, point, keys)):
            return grabbed
        if Key.ShiftModifier in keys and self._editable:
            return SelectRange(self.view, point, self._far_end(point))
        if point.y() < RULER or not self._editable:
            return Scrub(self.view, point)
        if not self.view.area.contains(point):
            return PanBothWays(self.view, point)
        if self.tools.tool != "select" and not control:
            return stroke(stage, point)
        if self._drags and not control:
            explain_missed_grab(stage, point)
        return SelectBox(stage, point, adding=control)

    def _far_end(self, point: QPointF) -> int | None:
        """If the pointer is on one end of the range, the other."""
        if span := self.content.span:
            for edge, other in ((span[0] - 0.5, span[1]), (span[1] + 0.5, span[0])):
                if abs(self.view.x(edge) - point.x()) <= 4:
                    return other
        return None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        if self.gesture is None and self.session.shown is not None and event.button() == Button.RightButton:
            self.menu_wanted.emit(
                event.globalPosition().toPoint(), self.view.clamped(self.view.frame(event.position().x()))
            )

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        plain = event.button() == Button.LeftButton and not event.modifiers() and self._drags
        hit = nearest(self.view, event.position()) if plain and self.view.area.contains(event.position()) else None
        if plain and hit is None and (gap := gap_at(self.view, event.position().x())):
            self.content.pick(*gap)
            return
        sampled = hit and is_angle(hit.trace) and hit.trace.key not in self.content.keys
        if (
            hit
            and sampled
            and (take := self.session.take)
            and (span := jumped_stretch(take, hit.trace.group, hit.frame))
        ):
            self.content.pick([hit.trace], span)
            return
        if hit is None or hit.trace.key not in self.content.keys or key_at(self.view, event.position()):
            self.mousePressEvent(event)
            return
        self.stage.editor.perform(InsertKeys(hit.frame), self.content.key_selection([hit.trace], None))
        self.content.pick([hit.trace], (hit.frame, hit.frame))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        if self.gesture is not None and self.gesture.navigates:
            self.redraw()
        elif self.gesture is not None and not isinstance(self.gesture, Scrub):
            self.update()

    def begin_gesture(self, gesture: Gesture) -> None:
        self.hit, self._pointer, self.navigator.paging = None, None, False
        self.setCursor(gesture.cursor)
        super().begin_gesture(gesture)
        self.update()

    def end_gesture(self) -> None:
        navigated = self.gesture is not None and self.gesture.navigates
        super().end_gesture()
        self.navigator.paging = True
        if self.content.landing:
            self.content.landing = None
            self.content.refresh()
        self.unsetCursor()
        if navigated:
            self.navigator.settle()

    def _abandon_gesture(self) -> None:
        if isinstance(self.gesture, Edit):
            self.stage.editor.cancel_drag()
        self.end_gesture()

    def hover(self, point: QPointF | None) -> None:
        point = point if point is not None and self.session.shown and self.view.area.contains(point) else None
        tool, hit, tip, grabbed = self.tools.tool, None, "", None
        if point is not None and tool == "select":
            key = key_at(self.view, point)
            hit = Hit(key.trace, int(key.frames[0])) if key else nearest(self.view, point)
            grabbed = grab(self.stage, point, Key.NoModifier) if self._drags else None
            tip = grabbed.told if isinstance(grabbed, DragBox) else ""
        elif point is not None and tool == "pencil" and (trace := pencil_target(self.view, point)):
            tip = f"{trace.group} {trace.label}"
        if (hit, tip) != (self.hit, self._tip) or tool != "select":
            self.update()
        self.hit, self._pointer, self._tip = hit, point, tip
        drawing = point is not None and tool == "pencil"
        self.setCursor(grabbed.cursor if grabbed else Qt.CursorShape.CrossCursor if drawing else Gesture.cursor)

    def wheelEvent(self, event: QWheelEvent) -> None:
        view, point, notches = self.view, event.position(), event.angleDelta().y() / 120
        if self.gesture is not None:
            self.gesture.turn_wheel(notches)
            return
        if self.session.shown is None:
            return
        self.hit, on_scale = None, not view.area.left() <= point.x() <= view.area.right()
        if Key.ControlModifier in event.modifiers() or (on_scale and not view.overflow):
            view.move_values(point, ZOOM_A_NOTCH**notches)
            self.navigator.settle()
        elif on_scale:
            view.scroll_by(-notches * LEAST_LANE)
            self.navigator.settle()
        else:
            super().wheelEvent(event)

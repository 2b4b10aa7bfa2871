"""Contacts as bars under the timeline: to see, drag, draw and delete."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Literal

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import (
    QContextMenuEvent,
    QFocusEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPixmap,
    QWheelEvent,
)
from PySide6.QtWidgets import QMenu, QWidget

from mocap_studio.algorithms.contacts import Contact, Point
from mocap_studio.gui.core.commands import DELETE_KEYS, Command
from mocap_studio.gui.core.contact_store import ContactState
from mocap_studio.gui.core.editor import Editor
from mocap_studio.gui.timeline.contact_rows import ROW_HEIGHT, Strip, paint_bars, paint_label, strips_of
from mocap_studio.gui.timeline.ruler import GRIP, MARGIN, Ruler
from mocap_studio.gui.widgets.theme import colour
from mocap_studio.model.selection import Selection
from mocap_studio.operations.contacts.editing import AddContact, MoveContact, RemoveContacts

_LEAST_DRAG = 3
"""Pixels: a click that slips changes nothing."""


@dataclass(frozen=True)
class _Grip:
    contact: Contact
    by: Literal["start", "end", "middle", "new"]
    x: float
    frame: int

    def dragged_to(self, frame: int, last: int) -> Contact:
        start, end, shift = self.contact.start, self.contact.end, frame - self.frame
        if self.by == "middle":
            shift = min(max(shift, -start), last - end)
            start, end = start + shift, end + shift
        elif self.by == "new":
            start, end = sorted((self.frame, frame))
        else:
            start, end = (min(start + shift, end), end) if self.by == "start" else (start, max(end + shift, start))
        return replace(self.contact, start=max(start, 0), end=min(end, last))


class ContactBars(QWidget):
    """As wide as the transport, so that the labels fit left of the ruler. A drag edits on release."""

    def __init__(self, editor: Editor, ruler: Ruler) -> None:
        super().__init__()
        self.editor, self.session, self.store, self.ruler = editor, editor.session, editor.contacts, ruler
        self.strips: dict[Point, Strip] = {}
        self.picked: Contact | None = None
        self._grip: _Grip | None = None
        self._draft: Contact | None = None
        self._backdrop: QPixmap | None = None
        self.toggle = Command(self, "Show contacts", self.store.set_visible, "Shift+C", checked=False)
        self._delete = Command(self, "Delete this contact", self._remove, DELETE_KEYS)
        self._delete.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self.addAction(self._delete)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setAccessibleName("Contacts")
        self.setToolTip("Drag a contact or its ends, or drag in a gap to add one. Click one and Delete removes it.")
        self.setFixedHeight(2 * ROW_HEIGHT)
        self.hide()
        self.store.changed.connect(self._take_in)
        self.session.message.connect(self._drop_refused)
        ruler.redrawn.connect(self._redraw)
        self.session.playhead_changed.connect(lambda: self.update())

    @property
    def _state(self) -> ContactState:
        return self.store.state or ContactState()

    def _take_in(self) -> None:
        self.toggle.setChecked(self.store.visible)
        shown = self.session.shown
        self.setVisible(self.store.visible and (shown is None or len(shown.skeleton) > 0))
        self.strips = strips_of(self._state)
        if self.store.state is None:
            self._grip = None
        else:
            bottom = max((strip.top + strip.height for strip in self.strips.values()), default=ROW_HEIGHT)
            self.setFixedHeight(round(bottom) + 2)
        if self._grip is None:
            self._draft, self.picked = None, self.picked if self.picked in self._state.contacts else None
        self._redraw()

    def _drop_refused(self, text: str, level: str) -> None:
        if level == "error" and self._grip is None:
            self._pick(None)

    def x_of(self, frame: float) -> float:
        return self.ruler.x() - self.x() + self.ruler.x_of(frame)

    def _frame_at(self, x: float) -> int:
        return self.ruler.frame_at(x + self.x() - self.ruler.x())

    @property
    def _track(self) -> QRectF:
        return QRectF(self.ruler.x() - self.x() + MARGIN, 0, self.ruler.width() - 2 * MARGIN, self.height())

    # Painting

    def _redraw(self) -> None:
        self._backdrop = None
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        ratio = self.devicePixelRatioF()
        if self._backdrop is None or self._backdrop.size() != self.size() * ratio:
            self._backdrop = QPixmap(self.size() * ratio)
            self._backdrop.setDevicePixelRatio(ratio)
            self._backdrop.fill(Qt.GlobalColor.transparent)
            with QPainter(self._backdrop) as painter:
                painter.setFont(self.font())
                self._paint_backdrop(painter)
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._backdrop)
            painter.setClipRect(self._track.adjusted(-1, 0, 1, 0))
            if (lit := self._draft or self.picked) and lit.point in self.strips:
                edges = round(self.x_of(lit.start - 0.5)), round(self.x_of(lit.end + 0.5))
                paint_bars(painter, self.strips[lit.point], {edges}, "selected", 1)
            if self.strips:
                x = round(self.x_of(self.session.playhead))
                painter.fillRect(QRectF(x - 1, 0, 2, self.height()), colour("playhead"))

    def _paint_backdrop(self, painter: QPainter) -> None:
        state, track, (first, last) = self._state, self._track, self.ruler.visible
        if not self.strips and self.session.shown is not None:
            painter.setPen(colour("muted"))
            none = "No feet were found. Clean › Add contact serves any joint."
            painter.drawText(track, Qt.AlignmentFlag.AlignCenter, none if self.store.state else "Finding contacts…")
        zero, scale = self.x_of(0), self.x_of(1) - self.x_of(0)
        edges: dict[Point, set[tuple[int, int]]] = defaultdict(set)
        for contact in state.contacts:
            if contact.end >= first and contact.start <= last and not (self._draft and contact == self.picked):
                start, end = max(contact.start - 0.5, first), min(contact.end + 0.5, last)
                edges[contact.point].add((round(zero + start * scale), round(zero + end * scale)))
        for point, strip in self.strips.items():
            painter.fillRect(QRectF(track.left(), strip.top, track.width(), strip.height), colour("canvas"))
            paint_label(painter, strip, state.tone(point[0]), track.left() - 6)
            paint_bars(painter, strip, edges[point], state.tone(point[0]), 1 if state.stored else 0.5)

    # Input

    def _grip_at(self, place: QPointF) -> _Grip | None:
        """None while a preview shows other frames than the take has."""
        take, shown, x = self.session.take, self.session.shown, place.x()
        strip = next((s for s in self.strips.values() if s.top <= place.y() < s.top + s.height), None)
        on_track = self._track.adjusted(-GRIP, 0, GRIP, 0).contains(place)
        if not (take and shown and strip and on_track) or shown.frames != take.frames:
            return None
        frame = min(max(self._frame_at(x), 0), take.frames - 1)
        own = (contact for contact in self._state.contacts if contact.point == strip.point)
        if nearest := min(own, key=lambda contact: max(contact.start - frame, frame - contact.end), default=None):
            left, right = self.x_of(nearest.start - 0.5), self.x_of(nearest.end + 0.5)
            if left - GRIP <= x <= right + GRIP:
                inset = min(GRIP, (right - left) / 4)
                return _Grip(
                    nearest, "start" if x < left + inset else "end" if x > right - inset else "middle", x, frame
                )
        return _Grip(Contact(strip.point[0], frame, frame, strip.point[1]), "new", x, frame)

    def _pick(self, grip: _Grip | None) -> None:
        self.picked, self._draft = grip.contact if grip and grip.by != "new" else None, None
        self._redraw()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._grip = self._grip_at(event.position())
            self._pick(self._grip)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        grip, take, x = self._grip, self.session.take, event.position().x()
        if grip is None or take is None:
            under, shape = self._grip_at(event.position()), Qt.CursorShape
            shapes = {"new": shape.CrossCursor, "middle": shape.OpenHandCursor}
            self.setCursor(shapes.get(under.by, shape.SizeHorCursor) if under else shape.ArrowCursor)
        elif self._draft or abs(x - grip.x) >= _LEAST_DRAG:
            if self._draft is None:
                self._redraw()
            self._draft = grip.dragged_to(self._frame_at(x), take.frames - 1)
            if grip.by != "middle":
                at_start = grip.by == "start" or self._draft.start < grip.contact.start
                self.session.set_playhead(self._draft.start if at_start else self._draft.end)
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        grip, draft, self._grip = self._grip, self._draft, None
        if grip is None or draft is None or draft == grip.contact:
            self._pick(grip)
            return
        # The draft stays drawn until the edited take's contacts are in.
        self.picked = draft
        if grip.by == "new":
            self.editor.perform(AddContact(draft.part), Selection((draft.joint,), start=draft.start, end=draft.end))
        else:
            moving = MoveContact(grip.contact.start, draft.start, draft.end, draft.part)
            self.editor.perform(moving, Selection((draft.joint,)))

    def _remove(self) -> None:
        if (contact := self.picked) and self._grip is None:
            selection = Selection((contact.joint,), start=contact.start, end=contact.end)
            self.editor.perform(RemoveContacts(contact.part), selection)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self._pick(self._grip_at(QPointF(event.pos())))
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        if contact := self.picked:
            menu.addAction(self._delete)
            menu.addAction("Set the range to it", lambda: self.session.select_range((contact.start, contact.end)))
        menu.addAction(self.toggle)
        menu.popup(event.globalPos())

    def focusOutEvent(self, event: QFocusEvent) -> None:
        """A bar is lit only while Delete would reach it."""
        if event.reason() != Qt.FocusReason.PopupFocusReason:
            self._pick(None)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.ruler.turn_wheel(event.position().x() + self.x() - self.ruler.x(), event)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape and self._grip is not None:
            event.accept()  # The window's own Esc would cancel a preview as well.
            if event.type() == QEvent.Type.KeyPress:
                self._grip = None
                self._pick(None)
            return True
        return super().event(event)

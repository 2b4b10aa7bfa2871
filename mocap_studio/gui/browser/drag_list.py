"""The list of takes, from which takes can be dragged without becoming the current one."""

from __future__ import annotations

from PySide6.QtCore import QEvent, QPoint, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QListView

from mocap_studio.gui.browser.take_list import TakeList
from mocap_studio.project.entry import Entry

LEFT = Qt.MouseButton.LeftButton


class DragList(QListView):
    """A plain press waits for its release, and only then is a click. A drag begins when the mouse leaves the list."""

    dragged = Signal(list, QPoint)
    """The entries, and where the mouse is on the screen."""
    dropped = Signal(list, QPoint)

    def __init__(self, takes: TakeList) -> None:
        super().__init__(uniformItemSizes=True)
        self.takes = takes
        self.setModel(takes)
        self._pressed: tuple[QMouseEvent, list[Entry]] | None = None
        self._dragging = False

    def event(self, event: QEvent) -> bool:
        """Here Ctrl+A selects the takes; the window gives it to the joints."""
        overriding = event.type() == QEvent.Type.ShortcutOverride
        if overriding and isinstance(event, QKeyEvent) and event.matches(QKeySequence.StandardKey.SelectAll):
            event.accept()
            return True
        return super().event(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """The current take stays in sight when the timeline grows."""
        row = self.visualRect(self.currentIndex())
        was_in_sight = row.isValid() and 0 <= row.top() < event.oldSize().height()
        super().resizeEvent(event)
        if was_in_sight:
            self.scrollTo(self.currentIndex())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        index = self.indexAt(event.position().toPoint())
        if event.type() != QEvent.Type.MouseButtonPress or event.button() != LEFT or event.modifiers():
            super().mousePressEvent(event)
        elif index.isValid():
            entry, chosen = self.takes.entries[index.row()], self.takes.session.chosen
            press = QMouseEvent(event.type(), event.position(), event.globalPosition(), LEFT, LEFT, event.modifiers())
            self._pressed = (press, chosen if entry in chosen else [entry])

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pressed is None:
            super().mouseMoveEvent(event)
        elif self._dragging or not self.viewport().rect().contains(event.position().toPoint()):
            self._dragging = True
            self.viewport().setCursor(Qt.CursorShape.DragCopyCursor)
            self.dragged.emit(self._pressed[1], event.globalPosition().toPoint())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed, dragging, self._pressed, self._dragging = self._pressed, self._dragging, None, False
        if pressed and dragging:
            self.viewport().unsetCursor()
            self.dropped.emit(pressed[1], event.globalPosition().toPoint())
            return
        if pressed:
            super().mousePressEvent(pressed[0])
        super().mouseReleaseEvent(event)

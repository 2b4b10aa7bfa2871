"""The steps of a take as rows, with the places where each acted beneath it."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import takewhile
from operator import is_

from PySide6.QtCore import QEvent, QModelIndex, QPersistentModelIndex, QPoint, QRect, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QApplication, QStyledItemDelegate, QStyleOptionViewItem, QTreeWidget, QTreeWidgetItem

from mocap_studio.gui.core.commands import DELETE_KEY_CODES
from mocap_studio.gui.core.window_words import in_window_words
from mocap_studio.gui.widgets.basic import plain_tip, tick
from mocap_studio.gui.widgets.theme import colour, theme
from mocap_studio.model.segments import census
from mocap_studio.model.take import Step, Take
from mocap_studio.operations.cleanup.rejecting import is_rejected
from mocap_studio.operations.history.scope import curves_of, span_of, targets_of

_TICK_WIDTH, _MOST_HEIGHTS, _MOST_REMOVED = 32, 10_000, 20


def _caption(number: int, step: Step, take: Take) -> str:
    targets, curves, parts = targets_of(step), curves_of(step), [f"{number}  {step.label}"]
    if targets:
        several = census(take, targets) if take.non_joint_names else f"{len(targets)} joints"
        parts.append(curves[0] if len(curves) == 1 else targets[0] if len(targets) == 1 else several)
    start, end = (step.parameters.get(key) for key in ("start", "end"))
    if start is end is None:
        start, end = span_of(step) or (None, None)
    if (start is not None or end is not None) and not step.problem:
        parts.append(str(start) if start == end else f"{start or 0}–{'end' if end is None else end}")
    return " · ".join(parts) + (f"\nNo longer applies. {in_window_words(step.problem)}" if step.problem else "")


class _Wrapping(QStyledItemDelegate):
    """A tree asks for a row's height without saying how wide it is."""

    def __init__(self, tree: QTreeWidget) -> None:
        super().__init__(tree)
        self._tree, self._heights = tree, dict[tuple[str, int, int], int]()

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> QSize:
        indent = self._tree.indentation() * (2 if index.parent().isValid() else 1)
        room = QRect(0, 0, self._tree.viewport().width() - indent - _TICK_WIDTH, 0)
        metrics = self._tree.fontMetrics()
        if (key := (index.data(), room.width(), metrics.height())) not in self._heights:
            self._heights = self._heights if len(self._heights) < _MOST_HEIGHTS else {}
            self._heights[key] = metrics.boundingRect(room, Qt.TextFlag.TextWordWrap, key[0]).height() + 4
        return QSize(room.width(), self._heights[key])


class HistoryList(QTreeWidget):
    """Row n is step n, after a row for the original."""

    dragged = Signal(int, int)
    """A step's number, and the number that it is to have."""
    delete_pressed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.steps: Sequence[Step] = ()
        self.editable = range(0)
        """The numbers of the steps that can be replayed."""
        self._pressed: tuple[int, QPoint] | None = None
        self._target: int | None = None
        self._shows: object = None
        self.setHeaderHidden(True)
        self.setWordWrap(True)
        self.setItemDelegate(_Wrapping(self))
        self.setVerticalScrollMode(QTreeWidget.ScrollMode.ScrollPerPixel)
        self.setIndentation(14)
        self.setExpandsOnDoubleClick(False)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.itemExpanded.connect(self._list_places)

    def number_of(self, item: QTreeWidgetItem | None) -> int:
        """-1 for none. A place has its step's."""
        return -1 if item is None else self.indexOfTopLevelItem(item.parent() or item)

    def show_steps(self, take: Take | None, first: int = 0, undone: Sequence[Step] = (), current: int = -1) -> None:
        """first: how many steps came before the original. undone: those that Redo brings back."""
        done, before, were_editable = take.history if take else (), self.steps, self.editable
        self.steps, self.editable = (*done, *undone), range(first + 1, len(done) + 1)
        shows = take and (take.id, first, theme.colours)
        # An edit leaves most rows as they are, and a long history takes most of a second to list.
        alike = takewhile(bool, map(is_, before, done)) if shows == self._shows else ()
        kept, self._shows = min(sum(alike), max(were_editable.stop - 1, 0)), shows
        if len(before) - kept > _MOST_REMOVED:  # each row that is taken out lays out all
            kept = 0
        rows = filter(None, map(self.topLevelItem, range(kept + 1, self.topLevelItemCount())))
        unfolded, scrolled = {self.number_of(row) for row in rows if row.isExpanded()}, self.verticalScrollBar().value()
        with QSignalBlocker(self):
            if not kept:
                self.clear()
            while self.topLevelItemCount() > kept + 1:
                self.takeTopLevelItem(self.topLevelItemCount() - 1)
            if take is None:
                return
            if not kept:
                QTreeWidgetItem(self, ["Original"])
            for number, step in enumerate(self.steps[kept:], kept + 1):
                self._add(number, step, take, number in unfolded)
            for number in range(first + 1, kept + 1):  # a tick that was refused goes back
                if (item := self.topLevelItem(number)) and item.checkState(0) != tick(done[number - 1].on):
                    item.setCheckState(0, tick(done[number - 1].on))
            if item := self.topLevelItem(current if 0 <= current <= len(done) else len(done)):
                self.setCurrentItem(item)
        if current >= 0:
            self.doItemsLayout()
            self.verticalScrollBar().setValue(scrolled)

    def _add(self, number: int, step: Step, take: Take, unfolded: bool) -> None:
        item = QTreeWidgetItem([_caption(number, step, take)])
        fixed = " It came before this take's original, and cannot be changed." * (number < self.editable.start)
        item.setToolTip(0, plain_tip(step.report + fixed) if step.report + fixed else "")
        if number in self.editable:
            item.setCheckState(0, tick(step.on))
        if step.problem and step.on:
            item.setForeground(0, colour("warning"))
        elif not step.on or number not in self.editable:
            item.setForeground(0, colour("ghost", 0.8))
        self.addTopLevelItem(item)  # last, as each change of a listed row lays out all
        if step.places and number <= len(take.history):
            item.setChildIndicatorPolicy(QTreeWidgetItem.ChildIndicatorPolicy.ShowIndicator)
            if unfolded:
                self._list_places(item)
                item.setExpanded(True)

    def _list_places(self, item: QTreeWidgetItem) -> None:
        number = self.number_of(item)
        with QSignalBlocker(self):
            for place in () if item.childCount() else self.steps[number - 1].places:
                child = QTreeWidgetItem(item, [str(place)])
                if "reject" in self.steps[number - 1].parameters and number in self.editable:
                    child.setCheckState(0, tick(not is_rejected(place)))

    def event(self, event: QEvent) -> bool:
        if (
            event.type() == QEvent.Type.ShortcutOverride
            and isinstance(event, QKeyEvent)
            and event.key() in DELETE_KEY_CODES
        ):
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in DELETE_KEY_CODES:
            self.delete_pressed.emit()
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.scheduleDelayedItemsLayout()  # rows wrap anew

    def mousePressEvent(self, event: QMouseEvent) -> None:
        item = self.itemAt(point := event.position().toPoint())
        held = event.button() is Qt.MouseButton.LeftButton and item is not None and item.parent() is None
        self._pressed = (self.number_of(item), point) if held and self.number_of(item) in self.editable else None
        super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        if self._pressed is None:
            super().mouseMoveEvent(event)
        elif (point - self._pressed[1]).manhattanLength() >= QApplication.startDragDistance():
            under = self.number_of(self.itemAt(QPoint(self._pressed[1].x(), max(point.y(), 0))))
            self._target = self.editable[-1] if under < 0 else min(max(under, self.editable[0]), self.editable[-1])
            self.viewport().update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed, target, self._pressed, self._target = self._pressed, self._target, None, None
        self.viewport().update()
        if pressed and target and target != pressed[0]:
            self.dragged.emit(pressed[0], target)
        else:
            super().mouseReleaseEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self._pressed and self._target and (item := self.topLevelItem(self._target)):
            row = self.visualItemRect(item)
            with QPainter(self.viewport()) as painter:
                y = row.bottom() if self._target > self._pressed[0] else row.top()
                painter.fillRect(0, y - 1, self.viewport().width(), 2, colour("accent"))

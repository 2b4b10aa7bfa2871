"""Shows the results, and keeps the user's place in them while the index changes."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby

from PySide6.QtCore import QEvent, QItemSelection, QItemSelectionModel, QItemSelectionRange, QModelIndex, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from mocap_studio.gui.library.results import (
    ABOUT,
    CAST,
    COLUMNS,
    DATE,
    DISTANCE,
    FINDINGS,
    FORMAT,
    LENGTH,
    MATCH,
    RATE,
    Found,
    Results,
)

Key = Qt.Key
OPENING_KEYS = (Key.Key_Return, Key.Key_Enter)
STEPPING_KEYS = (Key.Key_Up, Key.Key_Down, Key.Key_PageUp, Key.Key_PageDown)
_PADDING, _LEAST_DESCRIPTION = 18, 130
_FIRST_TO_GO = (DATE, RATE, FORMAT, CAST, FINDINGS, LENGTH)


class ResultTable(QTableView):
    pointed = Signal()
    """`in_view` may be another take."""
    opened = Signal()
    edited = Signal()

    def __init__(self) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setMouseTracking(True)
        self.setTabKeyNavigation(False)
        self.results = Results(self)
        self._hovered, self._blank = -1, {MATCH, DISTANCE}
        self.setModel(self.results)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.verticalHeader().hide()
        header = self.horizontalHeader()
        header.setSelectionModel(QItemSelectionModel(self.results, self))  # or each paint asks every selected row
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorShown(True)
        header.setSortIndicatorClearable(True)
        self._fit_text()
        header.setSectionResizeMode(ABOUT, QHeaderView.ResizeMode.Stretch)
        self.selectionModel().currentRowChanged.connect(lambda: self._hover(-1))
        self.doubleClicked.connect(self.opened)

    @property
    def current(self) -> Found | None:
        return self._row(self.currentIndex().row())

    @property
    def in_view(self) -> Found | None:
        """The one under the mouse, or else the current one."""
        return self._row(self._hovered) or self.current

    @property
    def chosen(self) -> list[Found]:
        parts = self.selectionModel().selection()
        numbers = {row for n in range(parts.count()) for row in range(parts.at(n).top(), parts.at(n).bottom() + 1)}
        return [self.results.rows[row] for row in sorted(numbers)]

    def show_rows(self, rows: Sequence[Found], keep_place: bool) -> None:
        results = self.results
        if keep_place and [found.record.id for found in rows] == [found.record.id for found in results.rows]:
            results.rows = rows
            self.viewport().update()
        else:
            chosen = {found.record.id for found in self.chosen} if keep_place else set()
            current = self.current.record.id if keep_place and self.current else ""
            scroll = self.verticalScrollBar().value() if keep_place else 0
            results.beginResetModel()
            results.rows = rows
            results.endResetModel()
            self._choose(chosen, current)
            self.updateGeometries()
            self.verticalScrollBar().setValue(scroll)
        self._blank = {column for column in (MATCH, DISTANCE, CAST) if not any(map(COLUMNS[column].text, rows))}
        self._fit_columns()
        self.pointed.emit()

    def event(self, event: QEvent) -> bool:
        """These keys are the list's own, not the window's shortcuts."""
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            own = (*OPENING_KEYS, *STEPPING_KEYS, Key.Key_Home, Key.Key_End, Key.Key_F2)
            if event.key() in own or event.matches(QKeySequence.StandardKey.SelectAll):
                event.accept()
                return True
        return super().event(event)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange and self.model():
            self._fit_text()

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Leave:
            self._hover(-1)
        return super().viewportEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in OPENING_KEYS:
            self.opened.emit()
        elif event.key() == Key.Key_F2:
            self.edited.emit()
        else:
            super().keyPressEvent(event)

    def moveCursor(self, action: QTableView.CursorAction, modifiers: Qt.KeyboardModifier) -> QModelIndex:
        """Home and End go to the ends of the list, not of the row."""
        to_an_end = action in (self.CursorAction.MoveHome, self.CursorAction.MoveEnd)
        return super().moveCursor(action, Qt.KeyboardModifier.ControlModifier if to_an_end else modifiers)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        if (row := self.rowAt(round(event.position().y()))) != self._hovered:
            self._hover(row)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_columns()

    def _row(self, number: int) -> Found | None:
        return self.results.rows[number] if 0 <= number < len(self.results.rows) else None

    def _hover(self, row: int) -> None:
        self._hovered = row
        self.pointed.emit()

    def _choose(self, ids: set[str], current: str) -> None:
        """The first row, if none of these is left."""
        rows, index = self.results.rows, self.results.index
        numbers = [number for number, found in enumerate(rows) if found.record.id in ids] or ([0] if rows else [])
        selection = QItemSelection()
        for _, pairs in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
            run = [number for _, number in pairs]
            selection.append(QItemSelectionRange(index(run[0], 0), index(run[-1], len(COLUMNS) - 1)))
        if numbers:
            row = next((number for number in numbers if rows[number].record.id == current), numbers[0])
            self.selectionModel().setCurrentIndex(index(row, 0), QItemSelectionModel.SelectionFlag.NoUpdate)
            self.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)

    def _fit_text(self) -> None:
        metrics = self.fontMetrics()
        self.verticalHeader().setDefaultSectionSize(metrics.height() + 6)
        self._widths = [metrics.horizontalAdvance(column.room) + _PADDING for column in COLUMNS]
        self._widths[ABOUT] = _LEAST_DESCRIPTION
        for number, width in enumerate(self._widths):
            self.setColumnWidth(number, width)
        self._fit_columns()

    def _fit_columns(self) -> None:
        """In a narrow panel the lesser facts give way; the tooltip still has them."""
        hidden = set(self._blank)
        for column in _FIRST_TO_GO:
            if sum(width for number, width in enumerate(self._widths) if number not in hidden) > self.width():
                hidden.add(column)
        for column in (MATCH, DISTANCE, *_FIRST_TO_GO):
            self.setColumnHidden(column, column in hidden)

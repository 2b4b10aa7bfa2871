"""The table itself. It is flat, so that Qt asks only for the lines in sight."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

import numpy as np
from PySide6.QtCore import (
    QAbstractTableModel,
    QEvent,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QFont, QFontMetrics, QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView

from mocap_studio.gui.review.findings_panel import steady_icon
from mocap_studio.gui.shoot import lines
from mocap_studio.gui.shoot.lines import COLUMNS, FindingLine, Line, TakeLine
from mocap_studio.gui.shoot.listing import Listing
from mocap_studio.gui.widgets.basic import plain_tip
from mocap_studio.gui.widgets.theme import colour, theme
from mocap_studio.maths.spans import runs
from mocap_studio.review.detectors.registry import kinds

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
_ROOT = QModelIndex()
_NUMBERS = (lines.FAULTS, lines.MOVED, lines.FRAMES, lines.SIZE)
_MOST_FIRST = (lines.FAULTS, lines.MOVED, lines.SIZE)
_LEFT, _RIGHT = (
    side | Qt.AlignmentFlag.AlignVCenter for side in (Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight)
)
_TIPS = {
    lines.FAULTS: "Errors and warnings that are not accepted: before the last run, and now",
    lines.MOVED: "The furthest that the last run moved a joint or marker",
}
_OWN_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down)
_PADDING, _ICON, _LEAST_REMARK = 18, 20, 160


class _Model(QAbstractTableModel):
    def __init__(self, listing: Listing) -> None:
        super().__init__()
        self.listing, self.lines = listing, list[Line]()
        self.icon = cache(steady_icon)
        self.bold = QFont()
        self.bold.setBold(True)
        self._answers: dict[int, Callable[[Line, int], Any]] = {
            Role.DisplayRole: self._text,
            Role.DecorationRole: self._picture,
            Role.ForegroundRole: self._colour,
            Role.BackgroundRole: lambda line, _: colour("panel") if self._heads(line) else None,
            Role.FontRole: lambda line, column: self.bold if self._heads(line) and column == lines.TAKE else None,
            Role.TextAlignmentRole: lambda _, column: _RIGHT if column in _NUMBERS else _LEFT,
            Role.ToolTipRole: self._tip,
        }

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self.lines)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(COLUMNS)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        answer = self._answers.get(role)
        return answer and answer(self.lines[index.row()], index.column())

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal:
            return None
        if role == Role.DisplayRole:
            arrow = " ▴" if self.listing.reversed == (section in _MOST_FIRST) else " ▾"
            return COLUMNS[section] + (arrow if section == self.listing.column else "")
        if role == Role.TextAlignmentRole:
            return _RIGHT if section in _NUMBERS else _LEFT
        return _TIPS.get(section) if role == Role.ToolTipRole else None

    def _heads(self, line: Line) -> bool:
        return self.listing.view == "both" and isinstance(line, TakeLine)

    def _text(self, line: Line, column: int) -> str:
        return " ".join(line.cells[column].split())

    def _picture(self, line: Line, column: int) -> Any:
        own = lines.TAKE if isinstance(line, TakeLine) else lines.KIND
        return self.icon(*line.look) if column == own else None

    def _colour(self, line: Line, column: int) -> Any:
        if isinstance(line, FindingLine):
            return (
                colour("muted") if line.row.folded or (column == lines.TAKE and self.listing.view == "both") else None
            )
        if column == lines.STATUS:
            return colour({"approved": "good", "needs retake": "error", "raw": "muted"}.get(line.status, "text"))
        return colour(line.level) if column == lines.REMARK and line.level != "info" else None

    def _tip(self, line: Line, column: int) -> str | None:
        if column == lines.MOVED and isinstance(line, TakeLine) and line.measured and line.measured.movement:
            return plain_tip(f"{line.measured.label}: {line.measured.movement}")
        return plain_tip(line.cells[lines.REMARK]) if line.cells[lines.REMARK] else None


class ShootTable(QTableView):
    picked = Signal()
    """The user has selected other lines."""

    def __init__(self, listing: Listing) -> None:
        super().__init__()
        self.listing, self._model, self._quiet = listing, _Model(listing), False
        self.setModel(self._model)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setIconSize(QSize(14, 14))
        self.setMinimumHeight(1)
        self.verticalHeader().hide()
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.setSelectionModel(QItemSelectionModel(self._model, header))  # or it asks of every selected line
            header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.horizontalHeader().sectionPressed.disconnect()  # a click sorts, and does not select the column
        self.selectionModel().selectionChanged.connect(lambda: None if self._quiet else self.picked.emit())
        theme.changed.connect(self._restyle)

    @property
    def lines(self) -> list[Line]:
        return self._model.lines

    @property
    def selected(self) -> list[Line]:
        selection = self.selectionModel().selection()
        spans = sorted((own.top(), own.bottom()) for own in map(selection.at, range(selection.count())))
        return [line for top, bottom in spans for line in self.lines[top : bottom + 1]]

    @property
    def current(self) -> Line | None:
        return self.lines[self.currentIndex().row()] if self.currentIndex().isValid() else None

    def show_listing(self) -> None:
        """What is selected stays so, as far as it is listed."""
        if self.listing.lines == self.lines:
            self._fit_columns()
            self.horizontalHeader().viewport().update()
            self.viewport().update()
            return
        selected, current, scrolled = self.selected, self.current, self.verticalScrollBar().value()
        in_sight = self.viewport().rect().intersects(self.visualRect(self.currentIndex().siblingAtColumn(0)))
        self._quiet = True
        self._model.beginResetModel()
        self._model.lines = self.listing.lines
        self._model.endResetModel()
        self.select(selected, current, scroll=False)
        self._fit_columns()
        self.updateGeometries()
        self.verticalScrollBar().setValue(scrolled)
        if in_sight and self.currentIndex().isValid():  # lines above it may have come or gone
            self.scrollTo(self.currentIndex())

    def select(self, wanted: Iterable[Line], current: Line | None, scroll: bool = True) -> None:
        """Without `picked`."""
        marks, rows, model = {line.mark for line in wanted}, QItemSelection(), self._model
        listed = [line.mark for line in self.lines] if marks or current else []
        for top, bottom in runs(np.array([mark in marks for mark in listed], bool)):
            rows.select(model.index(top, 0), model.index(bottom, len(COLUMNS) - 1))
        self._quiet = True
        if current and current.mark in listed:
            self.setAutoScroll(scroll)
            index = model.index(listed.index(current.mark), 0)
            self.selectionModel().setCurrentIndex(index, QItemSelectionModel.SelectionFlag.NoUpdate)
            self.setAutoScroll(True)
        self.selectionModel().select(rows, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        self._quiet = False

    def cuts_off(self, line: Line) -> bool:
        room = self.viewport().width() - self.columnViewportPosition(lines.REMARK) - _PADDING
        return bool(text := line.cells[lines.REMARK]) and self.fontMetrics().horizontalAdvance(text) > room

    def event(self, event: QEvent) -> bool:
        own = isinstance(event, QKeyEvent) and (
            event.key() in _OWN_KEYS or event.matches(QKeySequence.StandardKey.SelectAll)
        )
        if own and event.type() == QEvent.Type.ShortcutOverride:
            event.accept()
            return True
        return super().event(event)

    def keyboardSearch(self, search: str) -> None:
        """Letters are the window's keys, and the filter searches."""

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_remark()

    def _restyle(self) -> None:
        self._model.icon.cache_clear()
        self._fit_columns()

    def _fit_columns(self) -> None:
        """To the longest name of the whole table, so that none is cut and nothing shifts as it scrolls."""
        takes, listed = self.listing.takes.values(), set(map(type, self.lines))
        hidden = [*lines.OF_FINDINGS * (FindingLine not in listed), *lines.OF_TAKES * (listed == {FindingLine})]
        texts = {column: {line.cells[column] for line in takes} for column in (lines.TAKE, *lines.OF_TAKES)}
        longest = max((entry.summary.frames for entry in self.listing.takes if entry.summary), default=9999)
        texts |= {lines.KIND: set(kinds()), lines.JOINT: self.listing.joint_names, lines.SIZE: {"888 cm"}}
        texts[lines.FRAMES] = {"–".join(["8" * len(str(longest))] * 2)}
        bold = QFont(self.font())
        bold.setBold(True)
        for column, own in texts.items():
            metrics = QFontMetrics(bold) if column == lines.TAKE else self.fontMetrics()
            width = max(map(metrics.horizontalAdvance, [*own, f"{COLUMNS[column]} ▾"]))
            self.setColumnHidden(column, column in hidden)
            self.setColumnWidth(column, width + _PADDING + _ICON * (column in (lines.TAKE, lines.KIND)))
        self.verticalHeader().setMinimumSectionSize(1)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 5)
        self._fit_remark()

    def _fit_remark(self) -> None:
        others = sum(map(self.columnWidth, range(lines.REMARK)))
        self.setColumnWidth(lines.REMARK, max(self.viewport().width() - others, _LEAST_REMARK))

"""A table that is typed in, copied from and pasted into as a spreadsheet is."""

from __future__ import annotations

import csv
import io

from PySide6.QtCore import QEvent, QModelIndex, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QMouseEvent
from PySide6.QtWidgets import QAbstractItemDelegate, QApplication, QTableView, QWidget

from mocap_studio.gui.core.commands import DELETE_KEY_CODES
from mocap_studio.gui.shot_list.model import Index, ShotModel
from mocap_studio.gui.widgets.theme import theme
from mocap_studio.shots.board import STATES
from mocap_studio.shots.sheets import FORMULA, unguarded

Key, Standard = Qt.Key, QKeySequence.StandardKey
_MOVES = (Key.Key_Left, Key.Key_Right, Key.Key_Up, Key.Key_Down, Key.Key_PageUp, Key.Key_PageDown)
_OWN_KEYS = (*_MOVES, Key.Key_Home, Key.Key_End, Key.Key_F2, *DELETE_KEY_CODES)
_ENTER = (Key.Key_Return, Key.Key_Enter)
_WIDTHS = {"name": 110, "state": 90, "take": 120, "checks": 290, "description": 220, "notes": 220}
_WIDTHS |= {"length": 70, "handles": 70, "rate": 55, "priority": 65}


class ShotTable(QTableView):
    take_wanted = Signal(object)
    """The entry of a shot's best take."""

    def __init__(self, shots: ShotModel) -> None:
        super().__init__()
        self.shots = shots
        self._tabbed_from: int | None = None
        """The column in which a run of Tabs began, to which Enter returns."""
        self.setModel(shots)
        self.setWordWrap(False)
        self.setShowGrid(False)
        self.setAlternatingRowColors(True)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().sectionClicked.connect(self._go_to_name)
        self.horizontalScrollBar().valueChanged.connect(self._keep_names_in_sight)
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        header.setHighlightSections(False)
        shots.modelReset.connect(self._fit_text)
        self._fit_text()

    @property
    def chosen_places(self) -> list[int]:
        rows = sorted({index.row() for index in self.selectedIndexes()})
        return [self.shots.places[row] for row in rows if row < len(self.shots.places)]

    def event(self, event: QEvent) -> bool:
        """The window gives letters and arrows to commands; here they type and move."""
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent) and _is_own(event):
            event.accept()
            return True
        return super().event(event)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange and self.model():
            self._fit_text()

    def closeEditor(self, editor: QWidget, hint: QAbstractItemDelegate.EndEditHint) -> None:
        """Enter goes on to the next row."""
        super().closeEditor(editor, hint)
        if hint == hint.SubmitModelCache:
            index, start, self._tabbed_from = self.currentIndex(), self._tabbed_from, None
            below = index.sibling(index.row() + 1, index.column() if start is None else start)
            if below.isValid():
                self.setCurrentIndex(below)

    def scrollTo(self, index: Index, hint: QTableView.ScrollHint = QTableView.ScrollHint.EnsureVisible) -> None:
        """Scrolling may bring up the names, which take room from the cell."""
        super().scrollTo(index, hint)
        self.updateGeometries()
        super().scrollTo(index, hint)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._tabbed_from = None
        super().mousePressEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        editing = self.state() == QTableView.State.EditingState
        if event.matches(Standard.Copy):
            self._copy()
        elif event.matches(Standard.Paste):
            self._paste()
        elif event.key() in DELETE_KEY_CODES:
            self.shots.write({(cell.row(), cell.column()): "" for cell in self.selectedIndexes()}, "Clear cells")
        elif event.key() in _ENTER and not editing:
            if not self._go_to_take():
                self.edit(self.currentIndex(), QTableView.EditTrigger.EditKeyPressed, event)
        else:
            super().keyPressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if not (self.indexAt(event.position().toPoint()) == self.currentIndex() and self._go_to_take()):
            super().mouseDoubleClickEvent(event)

    def moveCursor(self, action: QTableView.CursorAction, modifiers: Qt.KeyboardModifier) -> QModelIndex:
        """Tab passes over the results."""
        index = super().moveCursor(action, modifiers)
        step = {action.MoveNext: 1, action.MovePrevious: -1}.get(action)
        if not step:
            self._tabbed_from = None
        elif self._tabbed_from is None:
            self._tabbed_from = max(self.currentIndex().column(), 0)
        while step and index.isValid() and not self.shots.columns[index.column()].is_typed:
            index = index.siblingAtColumn(index.column() + step)
        return index

    def _keep_names_in_sight(self, scrolled: int) -> None:
        self.verticalHeader().setVisible(scrolled > self.columnWidth(0))

    def _go_to_name(self, row: int) -> None:
        """The name's own cell comes back under the pointer, to be typed in or clicked again."""
        if len(self.selectionModel().selectedRows()) == 1:
            self.setCurrentIndex(self.shots.index(row, 0))
            self.horizontalScrollBar().setValue(0)

    def _go_to_take(self) -> bool:
        """From the shot's name or a result; the other cells are opened for typing."""
        index = self.currentIndex()
        row = self.shots.row_at(index.row())
        if row is None or not row.takes or (index.column() and self.shots.columns[index.column()].is_typed):
            return False
        self.take_wanted.emit(row.takes[0])
        return True

    def _copy(self) -> None:
        rows: dict[int, list[str]] = {}
        for index in sorted(self.selectedIndexes(), key=lambda index: (index.row(), index.column())):
            cell = index.data(Qt.ItemDataRole.EditRole) or ""
            rows.setdefault(index.row(), []).append("'" + cell if FORMULA.match(cell) else cell)
        text = io.StringIO()
        csv.writer(text, "excel-tab", lineterminator="\n").writerows(rows.values())
        QApplication.clipboard().setText(text.getvalue())

    def _paste(self) -> None:
        """One value fills the selection. A block skips the results, unless it was copied with them."""
        chosen = [(index.row(), index.column()) for index in self.selectedIndexes()]
        try:
            rows = list(csv.reader(io.StringIO(QApplication.clipboard().text(), newline=None), "excel-tab"))
        except csv.Error:
            self.shots.session.complain("The clipboard holds no table.")
            return
        if not chosen or not any(rows):
            return
        (top, left), columns = min(chosen), self.shots.columns
        whole = not left and all(row[1:2] and row[1] in STATES for row in rows)
        targets = [n for n in range(left, len(columns)) if whole or columns[n].is_typed]
        cells = {(top + r, n): unguarded(text) for r, row in enumerate(rows) for n, text in zip(targets, row)}
        self.shots.write(dict.fromkeys(chosen, *cells.values()) if len(cells) == 1 else cells, "Paste cells")

    def _fit_text(self) -> None:
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        self.verticalHeader().setFixedWidth(round(_WIDTHS["name"] * theme.text_scale))
        for number, column in enumerate(self.shots.columns):
            least = min(self.horizontalHeader().sectionSizeHint(number), 220)
            self.setColumnWidth(number, max(round(_WIDTHS.get(column.key, 110) * theme.text_scale), least))


def _is_own(event: QKeyEvent) -> bool:
    if any(map(event.matches, (Standard.Copy, Standard.Paste, Standard.SelectAll))):
        return True
    commanding = event.modifiers() & (Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier)
    types = bool(event.text()) and event.text().isprintable()
    return not commanding and (types or event.key() in (*_OWN_KEYS, *_ENTER))

"""The look that the panel's tables share, and those that show a proof."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent, QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QHeaderView, QTableView

from mocap_studio.gui.widgets.theme import colour

_MOVES = (Qt.Key.Key_Left, Qt.Key.Key_Right, Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_F2)
_COMMAND_KEYS = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier


class Table(QTableView):
    def __init__(self, empty_text: str) -> None:
        super().__init__(wordWrap=False, showGrid=False)
        self.setAlternatingRowColors(True)
        self._empty_text = empty_text
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        header.setHighlightSections(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)

    def event(self, event: QEvent) -> bool:
        """The window gives letters and arrows to commands; here they type and move."""
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            types = self.editTriggers() and event.text().strip() and event.text().isprintable()
            if (types or event.key() in _MOVES) and not event.modifiers() & _COMMAND_KEYS:
                event.accept()
                return True
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.model().rowCount():
            with QPainter(self.viewport()) as painter:
                painter.setPen(colour("muted"))
                painter.drawText(self.viewport().rect(), Qt.AlignmentFlag.AlignCenter, self._empty_text)


class ProofTable(Table):
    def __init__(self, headings: Sequence[str]) -> None:
        super().__init__("Build the set to see this.")
        self.rows = QStandardItemModel(self)
        self.rows.setHorizontalHeaderLabels(headings)
        self.setModel(self.rows)
        self.setEditTriggers(Table.EditTrigger.NoEditTriggers)
        self.setSelectionBehavior(Table.SelectionBehavior.SelectRows)

    def fill(self, rows: Sequence[Sequence[str]], failed: Collection[int] = ()) -> None:
        self.rows.setRowCount(0)
        for number, cells in enumerate(rows):
            items = [QStandardItem(cell) for cell in cells]
            for item in items if number in failed else ():
                item.setForeground(colour("error"))
            self.rows.appendRow(items)
        if failed:
            self.scrollTo(self.rows.index(min(failed), 0))

"""The editor for a parameter that pairs names: a table, whose rows the operation gives."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPalette
from PySide6.QtWidgets import (
    QFileDialog,
    QHBoxLayout,
    QHeaderView,
    QMenu,
    QPushButton,
    QTableWidget,
    QTableWidgetItem,
    QVBoxLayout,
)

from mocap_studio.errors import MocapError
from mocap_studio.gui.core.session import Session
from mocap_studio.gui.operation.fields import Field
from mocap_studio.gui.operation.figure_pair import FigurePair
from mocap_studio.gui.operation.turns_field import TurnsField
from mocap_studio.gui.widgets.basic import box, label, plain_menu_text, plain_tip
from mocap_studio.model.take import Take
from mocap_studio.operations.core.pairs import AUTO, NONE, PairRow, PairTable, pair_items, parse_pairs
from mocap_studio.operations.core.parameters import Parameter
from mocap_studio.operations.core.turns import Degrees
from mocap_studio.pipeline.recipes.pair_files import read_pairs, read_pose, write_pairs

ROW_HEIGHT = 19
ROWS_SHOWN = 11
_FILES = "Maps (*.toml)"
_NO_TABLE = PairTable("", ("", ""), (), {}, {})
_CHOOSING_KEYS = (Qt.Key.Key_Space, Qt.Key.Key_F2)


class _Table(QTableWidget):
    """Keeps the keys that walk it and choose in it from the window's shortcuts."""

    asked = Signal()

    def __init__(self) -> None:
        super().__init__(0, 2)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(ROW_HEIGHT)
        self.verticalHeader().setDefaultSectionSize(ROW_HEIGHT)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.horizontalHeader().setStretchLastSection(True)
        self.horizontalHeader().setHighlightSections(False)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        self.setTextElideMode(Qt.TextElideMode.ElideLeft)
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        self.setFixedHeight(ROW_HEIGHT * (ROWS_SHOWN + 1) + 8)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self.setColumnWidth(0, round(self.width() * 0.4))
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            event.setAccepted(event.key() in (*_CHOOSING_KEYS, Qt.Key.Key_Up, Qt.Key.Key_Down))
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _CHOOSING_KEYS:
            self.asked.emit()
        else:
            super().keyPressEvent(event)


class PairsField(Field):
    def __init__(self, parameter: Parameter, session: Session, describe: Callable[[Take], PairTable]) -> None:
        """describe: the table of a take, with the form's values as they are now. It may raise `MocapError`."""
        super().__init__(parameter)
        self.setToolTip("")
        self.session, self._describe = session, describe
        self._pairs: dict[str, str] = {}
        self.pose: TurnsField | None = None
        """It turns the joints of the rows, and is loaded, saved and reset with the pairs."""
        self._described, self._take = _NO_TABLE, session.take
        self._names: list[str] = []
        """In the order of the rows, which stay where they are while they are edited."""
        self.caption, self.table, self.menu = label(wrap=True), _Table(), QMenu(self)
        self.load_button, self.save_button = QPushButton("Load map…"), QPushButton("Save map…")
        self.save_button.setToolTip("Your choices, as a file for other takes and for batches")
        self.reset_button = QPushButton("Reset")
        self.reset_button.setToolTip("Drop the choices that were made or loaded here")
        runs = {self.load_button: self._load, self.save_button: self._save, self.reset_button: self._reset}
        for button, run in runs.items():
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            button.clicked.connect(run)
        self.figures = FigurePair(self)
        """For the form to place, nearer its top."""
        box(QVBoxLayout(self), box(QHBoxLayout(), *runs, spacing=3), self.caption, self.table)
        self.figures.hide()
        self.figures.paired.connect(lambda name, partner: self._pair({name: partner}))
        self.figures.pointed.connect(self._select_row)
        self.table.itemSelectionChanged.connect(self._select_in_take)
        self.table.cellClicked.connect(lambda _, column: self._offer() if column else None)
        self.table.asked.connect(self._offer)
        session.selection_changed.connect(self._follow_selection)
        session.shown_changed.connect(self._follow_take)

    def value(self) -> tuple[str, ...]:
        return pair_items(self._pairs)

    def set_value(self, value: tuple[str, ...]) -> None:
        try:
            self._pairs = parse_pairs(value, self.parameter.key)
        except MocapError as error:
            self.session.complain(str(error))

    def refresh(self) -> None:
        self._take = take = self.session.take
        self.reset_button.setEnabled(bool(self._pairs or self._turns()))
        try:
            self._described = self._describe(take) if take else _NO_TABLE
        except MocapError:
            if self._described.rows and self._described.figures is None:
                return  # the report tells why
            self._described = _NO_TABLE  # its joints may be those of a rig that is no longer chosen
        self.figures.show_pairs(self._described)
        self.table.setVisible(bool(self._described.rows))
        rows = {row.name: row for row in self._described.rows}
        if self.pose:
            self.pose.offer(list(rows))
        misfit = "If the choices are for other joints, Reset drops them." if self._pairs else ""
        self.caption.setText(self._described.caption or misfit)
        self.save_button.setEnabled(bool(self._described.portable))
        self.table.setHorizontalHeaderLabels(self._described.headings)
        with QSignalBlocker(self.table):
            if rows.keys() != set(self._names):
                self._names = sorted(rows, key=lambda name: (not rows[name].wanting, not rows[name].partner))
                self.table.clearSelection()
                self.table.setRowCount(len(rows))
            for number, name in enumerate(self._names):
                self._show_row(number, rows[name])

    def _show_row(self, number: int, row: PairRow) -> None:
        unpaired = f"{row.suggestion}?" if row.suggestion else "choose…" if row.wanting else NONE
        for column, text in enumerate((row.name, row.partner or unpaired)):
            cell = QTableWidgetItem(self.session.briefly(text))
            font = cell.font()
            font.setBold(row.chosen and column == 1)
            font.setItalic(not row.partner and column == 1)
            cell.setFont(font)
            if column and not row.partner:
                colour = QPalette.ColorRole.Link if row.wanting else QPalette.ColorRole.PlaceholderText
                cell.setForeground(self.palette().brush(colour))
            cell.setToolTip(plain_tip(f"{text}\nClick or press Space to choose" if column else text))
            self.table.setItem(number, column, cell)

    def _selected(self) -> list[str]:
        return [self._names[index.row()] for index in self.table.selectionModel().selectedRows()]

    def _offer(self) -> None:
        """What is chosen goes to all selected rows."""
        if not (names := self._selected()):
            return
        self.menu.deleteLater()
        self.menu = QMenu(self)

        def add(menu: QMenu, text: str, pairs: dict[str, str]) -> None:
            menu.addAction(plain_menu_text(text)).triggered.connect(partial(self._pair, pairs))

        if hints := {row.name: row.suggestion for row in self._described.rows if row.suggestion and row.name in names}:
            add(self.menu, f"Suggested: {', '.join(list(dict.fromkeys(hints.values()))[:3])}", hints)
            self.menu.addSeparator()
        for title, partners in self._described.choices.items():
            group = self.menu.addMenu(plain_menu_text(title)) if title and len(partners) > 1 else self.menu
            for partner in partners:
                add(group, partner, dict.fromkeys(names, partner))
        self.menu.addSeparator()
        add(self.menu, "None", dict.fromkeys(names, NONE))
        add(self.menu, "Automatic", dict.fromkeys(names, AUTO))
        cell = self.table.visualRect(self.table.model().index(self.table.currentRow(), 1))
        self.menu.popup(self.table.viewport().mapToGlobal(cell.bottomLeft()))
        self.menu.setActiveAction(self.menu.actions()[0] if hints else None)  # type: ignore[arg-type]

    def _pair(self, pairs: dict[str, str], _checked: bool = False) -> None:
        self._pairs |= pairs
        self.changed.emit()

    def _reset(self) -> None:
        self._pairs = {}
        if self.pose:
            self.pose.set_turns({})
        self.changed.emit()

    def _turns(self) -> dict[str, Degrees]:
        return self.pose.turns if self.pose else {}

    def _select_in_take(self) -> None:
        if not (names := self._selected()):
            return
        if self.pose:
            self.pose.choose(names[-1])
        if self._described.figures:
            self.figures.mark(names[-1])
        elif take := self.session.take:
            self.session.select_joints(n for n in names if n in take.non_joint_names or n in take.skeleton.indices)

    def _select_row(self, name: str) -> None:
        if name in self._names:
            self.table.selectRow(self._names.index(name))

    def _follow_selection(self) -> None:
        wanted = [name for name in self.session.selection.joints if name in self._names]
        if wanted and set(wanted) != set(self._selected()):
            with QSignalBlocker(self.table):
                self.table.selectRow(self._names.index(wanted[-1]))

    def _follow_take(self) -> None:
        if self.session.take is not self._take:
            self.refresh()

    def _load(self) -> None:
        if not (name := QFileDialog.getOpenFileName(self, "Load a map", "", _FILES)[0]):
            return
        before = self._pairs
        try:
            self._pairs, turns = read_pairs(Path(name)), read_pose(Path(name))
            if self.session.take:
                self._describe(self.session.take)
        except MocapError as error:
            self._pairs = before
            self.session.complain(f"That map cannot be used. {error}")
        else:
            if self.pose:
                self.pose.set_turns(turns)
            self.changed.emit()

    def _save(self) -> None:
        dialog = QFileDialog(self, "Save the map", "map.toml", _FILES, defaultSuffix="toml")
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        if dialog.exec():
            self.save_to(Path(dialog.selectedFiles()[0]))
        dialog.deleteLater()

    def save_to(self, path: Path) -> None:
        try:
            write_pairs(path, self._described.portable, self._turns())
        except MocapError as error:
            self.session.complain(str(error))
        else:
            self.session.say(f"Saved {path.name}. In a batch, give it as {self.parameter.key}={path.name}.")

"""The take browser: choose, filter, rename, duplicate and remove takes."""

from __future__ import annotations

from PySide6.QtCore import QItemSelection, QItemSelectionModel, Qt
from PySide6.QtWidgets import QAbstractItemView, QHBoxLayout, QLineEdit, QVBoxLayout, QWidget

from mocap_studio.gui.browser.drag_list import DragList
from mocap_studio.gui.browser.take_list import TakeList, TakeRow
from mocap_studio.gui.core.commands import DELETE_KEYS, Command
from mocap_studio.gui.core.editor import Editor
from mocap_studio.gui.core.panel import Area, Panel, PanelContents, Shell
from mocap_studio.gui.core.session import Session
from mocap_studio.gui.review.store import WORST_FIRST, FindingStore
from mocap_studio.gui.widgets.basic import box, label, toolbar
from mocap_studio.wording import plural


class TakeBrowser(QWidget):
    def __init__(self, session: Session, findings: FindingStore) -> None:
        super().__init__()
        self.session = session
        self.takes = TakeList(session, findings)
        self._following = False

        self.filter = QLineEdit(placeholderText="Filter takes", clearButtonEnabled=True)
        self.filter.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.list = DragList(self.takes)
        self.list.setItemDelegate(TakeRow(self.takes))
        self.list.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.list.setEditTriggers(QAbstractItemView.EditTrigger.DoubleClicked)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.count = label(tone="muted", wrap=True)
        self.worst_first = Command(self, "Worst takes first", self._rank, "Ctrl+Shift+W", "sort-descending", False)
        self.worst_first.setObjectName(WORST_FIRST)
        heading = box(QHBoxLayout(), self.filter, toolbar([self.worst_first]), spacing=0)
        box(QVBoxLayout(self), heading, self.list, self.count, margin=4, spacing=4)

        remove = Command(self, "Remove from project", self._remove, DELETE_KEYS, tip="No file is deleted")
        remove.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self.edits = [
            Command(self, "Rename take", self._rename, "F2"),
            Command(self, "Duplicate take", lambda: session.document.duplicate(session.chosen), "Ctrl+D"),
            remove,
        ]
        self.list.addActions(self.edits)
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.menu_entries = [
            Command(self, "Next take", lambda: self._step(1), "PgDown"),
            Command(self, "Previous take", lambda: self._step(-1), "PgUp"),
            Command(self, "Select all takes", self.list.selectAll, "Ctrl+Shift+A"),
            None,
            *self.edits,
        ]

        self.filter.textChanged.connect(self._relist)
        self.filter.returnPressed.connect(self.list.setFocus)
        self.list.selectionModel().selectionChanged.connect(self._picked)
        session.list_changed.connect(self._relist)
        session.current_changed.connect(self._follow)
        session.chosen_changed.connect(self._follow)
        session.entry_changed.connect(self._show_count)
        findings.checked.connect(self._keep_ranked)
        self._relist()

    def _rank(self, worst_first: bool) -> None:
        self.takes.ranks = {} if worst_first else None
        self._relist()
        if worst_first and self.takes.entries:
            self.session.go_to_take(self.takes.entries[0])

    def _keep_ranked(self) -> None:
        renaming = self.list.state() == QAbstractItemView.State.EditingState
        if (
            self.takes.ranks is not None
            and not renaming
            and self.takes.listing(self.filter.text()) != self.takes.entries
        ):
            self._relist()

    def _relist(self) -> None:
        self.takes.show(self.filter.text())
        self._follow()

    def _follow(self) -> None:
        """Show the session's choice, less any takes that the filter hides."""
        if self._following:
            return
        chosen, rows = set(self.session.chosen), QItemSelection()
        self._following = True
        for row, entry in enumerate(self.takes.entries):
            if entry in chosen:
                rows.select(self.takes.index(row), self.takes.index(row))
            if entry is self.session.entry and self.list.currentIndex().row() != row:
                self.list.selectionModel().setCurrentIndex(
                    self.takes.index(row), QItemSelectionModel.SelectionFlag.NoUpdate
                )
        self.list.selectionModel().select(rows, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        self.session.choose([entry for entry in self.takes.entries if entry in chosen])
        self._following = False
        self.list.viewport().update()
        self._show_count()

    def _picked(self) -> None:
        if self._following:
            return
        chosen = [self.takes.entries[index.row()] for index in self.list.selectionModel().selectedIndexes()]
        self._following = True
        self.session.choose(chosen)
        self._following = False
        if chosen and self.session.entry not in chosen:
            self.session.document.set_current(chosen[0])
        self._show_count()

    def _show_count(self) -> None:
        entries, listed, chosen = self.session.document.entries, len(self.takes.entries), len(self.session.chosen)
        edited = sum(entry.edited for entry in entries)
        parts = [(f"{listed} of " if listed < len(entries) else "") + plural(len(entries), "take")]
        if edited:
            parts.append(f"{edited} edited")
        if chosen > 1:
            parts.append(f"{chosen} selected")
        self.count.setText(" · ".join(parts) if entries else "No takes yet. Drop files or a folder here.")
        for command in self.edits:
            command.setEnabled(bool(entries))

    def _step(self, rows: int) -> None:
        entries, current = self.takes.entries, self.session.entry
        row = entries.index(current) + rows if current in entries else 0
        if 0 <= row < len(entries):
            self.session.go_to_take(entries[row])

    def _rename(self) -> None:
        if self.session.entry not in self.takes.entries:
            self.filter.clear()
        self.list.edit(self.list.currentIndex())

    def _remove(self) -> None:
        chosen = self.session.chosen
        self.session.document.remove(chosen)
        what = chosen[0].name if len(chosen) == 1 else f"{len(chosen)} takes"
        self.session.say(f"Removed {what} from the project. No file was deleted, and Undo brings it back.")


def _create(session: Session, editor: Editor, shell: Shell) -> PanelContents:
    browser = TakeBrowser(session, shell.find(FindingStore))
    return PanelContents(browser, {"Take": browser.menu_entries})


TAKES = Panel("Takes", "Takes", Area.LEFT, _create)

"""The shot list beside the takes. Out of sight, it computes nothing."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QPoint, Qt, QTimer, Signal
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QMenu, QToolButton, QVBoxLayout, QWidget

from mocap_studio.gui.core.commands import Command
from mocap_studio.gui.core.editor import Editor
from mocap_studio.gui.core.jobs import JobQueue
from mocap_studio.gui.core.panel import Area, Panel, PanelContents, Shell
from mocap_studio.gui.core.session import Session
from mocap_studio.gui.files.commands import FileCommands
from mocap_studio.gui.shot_list.model import ShotModel
from mocap_studio.gui.shot_list.settings import SettingsDialog
from mocap_studio.gui.shot_list.table import ShotTable
from mocap_studio.gui.shot_list.transfers import Transfers, Wanted
from mocap_studio.gui.widgets.basic import box, fill, menu, plain_menu_text, plain_tip, toolbar
from mocap_studio.gui.widgets.elided_label import ElidedLabel
from mocap_studio.gui.widgets.theme import theme
from mocap_studio.project.entry import Entry
from mocap_studio.project.shot_list.shots import Shot
from mocap_studio.shots.board import Board
from mocap_studio.shots.measures import Measures, as_they_are
from mocap_studio.wording import listed, plural

FILTERS: dict[str, Wanted] = {
    "All shots": lambda row: True,
    "To capture": lambda row: row.to_capture,
    "In work": lambda row: row.state == "in work",
    "Approved": lambda row: row.state == "approved",
    "Flagged": lambda row: bool(row.problems),
}
_AT_A_TIME = 8
"""Measures between two updates of the table; more in a long list, whose updates cost more."""
_UPDATE_MS, _NAMED = 50, 5


class ShotPanel(QWidget):
    wanted = Signal()
    take_shown = Signal()
    delivery_wanted = Signal()

    def __init__(self, session: Session, file_queue: JobQueue) -> None:
        super().__init__()
        self.session, self.queue = session, JobQueue(self)
        self.transfers = Transfers(self, session, file_queue)
        self.model = ShotModel(session)
        self.table = ShotTable(self.model)
        self.filter, self.summary, self.strays = QComboBox(), ElidedLabel(), QToolButton()
        self._in_front = False
        self._update = QTimer(self, singleShot=True, interval=_UPDATE_MS)
        self._update.timeout.connect(self._refresh_unless_typing)
        self._make_commands()
        self._lay_out()
        self.table.take_wanted.connect(self._go_to)
        self.table.customContextMenuRequested.connect(self._offer)
        self.filter.currentIndexChanged.connect(self.refresh)
        session.list_changed.connect(self.refresh)
        session.entry_changed.connect(self._take_changed)
        session.document_replaced.connect(self.table.reset)
        theme.changed.connect(self.refresh)
        self.refresh()

    def _make_commands(self) -> None:
        files = self.transfers
        self.import_command = Command(self, "Import shot list…", self._import, icon="table-arrow-left")
        self.settings_command = Command(self, "Shot list settings…", self._settings, icon="cog-outline")
        self.insert_command = Command(self, "Insert a shot", self._insert, icon="table-row-plus-after")
        self.remove_command = Command(self, "Remove the selected shots", self._remove, icon="table-row-remove")
        self.deliver_command = Command(self, "Deliver approved shots…", self._deliver, icon="package-variant-closed")
        self._outputs = [
            Command(self, "Export shot list…", lambda: files.export(self._measures), icon="table-arrow-right"),
            Command(
                self,
                "Save capture schedule…",
                lambda: files.save_schedule(self._measures, self._wanted),
                icon="calendar-clock-outline",
                tip="Save the shown shots as a capture schedule, in PDF or HTML",
            ),
            Command(
                self,
                "Print capture schedule…",
                lambda: files.print_schedule(self._measures, self._wanted),
                icon="printer-outline",
            ),
            self.deliver_command,
        ]
        self.menu_entries = [self.import_command, *self._outputs, None, self.settings_command]

    def _lay_out(self) -> None:
        self.filter.addItems(list(FILTERS))
        self.summary.setProperty("tone", "muted")
        self.strays.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.strays.setMenu(QMenu(self.strays))
        self.strays.menu().aboutToShow.connect(self._list_strays)
        self.table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        edits = [self.insert_command, self.remove_command]
        bar = toolbar([self.import_command, *edits, None, *self._outputs, None, self.settings_command])
        top = box(QHBoxLayout(), bar, self.filter, self.summary, self.strays)
        top.setStretch(2, 1)
        box(QVBoxLayout(self), top, self.table, spacing=0)

    @property
    def _measures(self) -> Measures:
        return self.session.shot_measures

    @property
    def _wanted(self) -> Wanted:
        return FILTERS[self.filter.currentText()]

    def set_in_front(self, in_front: bool) -> None:
        self._in_front = in_front
        self.refresh()

    def refresh(self) -> None:
        document = self.session.document
        for command in (*self._outputs, self.remove_command):
            command.setEnabled(bool(document.shots.shots))
        if not self._in_front:
            return
        board = Board(document.shots, document.entries, self._measures)
        self.model.show(board, self._wanted)
        text = board.summary() if board.rows else "Import a CSV or XLSX file, or type the shots below."
        brief = ", ".join(f"{count} {state}" for state, count in board.counts.items() if count)
        self.summary.set_texts(("Checking… " if board.unmeasured else "") + text, brief or text)
        self.summary.setToolTip(plain_tip(text))
        self.strays.setVisible(bool(board.rows and board.strays))
        self.strays.setText(f"{len(board.strays)} unmatched")
        self.strays.setToolTip(plain_tip(f"Takes that match no shot by {document.shots.pattern}"))
        if board.unmeasured and not self.queue.busy:
            self._measure(board)

    def _measure(self, board: Board) -> None:
        some = as_they_are(board.unmeasured[: max(_AT_A_TIME, len(board.rows) // 5)])
        work = partial(self._measures.measure, some)
        self.queue.submit("Checking the shots", work, lambda _: self._update.start(), self.session.complain)

    def _refresh_unless_typing(self) -> None:
        """Qt would reset the open cell, and a filter could move another shot under it."""
        if self.table.state() == ShotTable.State.EditingState:
            self._update.start()
        else:
            self.refresh()

    def _take_changed(self, entry: Entry) -> None:
        self._measures.forget(entry)
        self._update.start()

    def _go_to(self, entry: Entry) -> None:
        self.session.go_to_take(entry)
        self.take_shown.emit()

    def _take_commands(self, parent: QMenu, entries: list[Entry]) -> list[Command]:
        return [Command(parent, plain_menu_text(entry.name), partial(self._go_to, entry)) for entry in entries]

    def _list_strays(self) -> None:
        listing = self.strays.menu()
        listing.clear()
        fill(listing, self._take_commands(listing, self.model.board.strays if self.model.board else []))

    def _offer(self, point: QPoint) -> None:
        row, offers = self.model.row_at(self.table.rowAt(point.y())), menu(self, "")
        takes = self._take_commands(offers, row.takes if row else [])
        fill(offers, [*takes, None, self.insert_command, self.remove_command])
        offers.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        offers.popup(self.table.viewport().mapToGlobal(point))

    def _import(self) -> None:
        self.wanted.emit()
        self.transfers.choose_import()

    def _settings(self) -> None:
        dialog = SettingsDialog(self, self.session.document)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.open()

    def _insert(self) -> None:
        shots = self.session.document.shots
        place = max(self.table.chosen_places, default=len(shots.shots) - 1) + 1
        self.filter.setCurrentIndex(0)
        longer = (*shots.shots[:place], Shot(), *shots.shots[place:])
        self.session.document.set_shots(replace(shots, shots=longer), "Insert shot")
        self.table.setCurrentIndex(self.model.index(place, 0))
        self.table.setFocus()

    def _remove(self) -> None:
        shots, gone = self.session.document.shots, set(self.table.chosen_places)
        kept = tuple(shot for place, shot in enumerate(shots.shots) if place not in gone)
        self.session.document.set_shots(replace(shots, shots=kept), "Remove shots")
        self.table.clearSelection()
        self.session.say(f"Removed {plural(len(gone), 'shot')}." if gone else "Select the shots to remove.")

    def _deliver(self) -> None:
        document = self.session.document
        if approved := Board(document.shots, document.entries, self._measures).approved:
            if flagged := [row.shot.name for row in approved if row.problems]:
                self.session.say(f"Approved, but flagged in the shot list: {listed(flagged, _NAMED)}.", "warning")
            self.delivery_wanted.emit()
        else:
            self.session.say("No shot has an approved take yet.", "warning")


def _create(session: Session, editor: Editor, shell: Shell) -> PanelContents:
    panel = ShotPanel(session, shell.file_queue)
    panel.wanted.connect(lambda: shell.bring_up(SHOTS.id))
    panel.take_shown.connect(shell.focus_viewport)
    panel.delivery_wanted.connect(lambda: shell.find(FileCommands).deliver("shots"))
    return PanelContents(panel, {"File": [menu(panel, "Shot list", panel.menu_entries)]}, panel.set_in_front)


SHOTS = Panel("Shots", "Shots", Area.BOTTOM, _create)

"""The Library panel: search, look, describe and open."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QPoint, Qt, QUrl, Signal
from PySide6.QtGui import QDesktopServices, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import (
    QFileDialog,
    QHBoxLayout,
    QMenu,
    QPushButton,
    QStackedWidget,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from mocap_studio.gui.core.commands import Command
from mocap_studio.gui.core.editor import Editor
from mocap_studio.gui.core.jobs import JobQueue
from mocap_studio.gui.core.panel import Area, Panel, PanelContents, Shell
from mocap_studio.gui.core.session import Session
from mocap_studio.gui.library.controller import LibraryController
from mocap_studio.gui.library.description_form import DescriptionForm
from mocap_studio.gui.library.finder import Finder
from mocap_studio.gui.library.opening import ResultOpener
from mocap_studio.gui.library.preview import Preview
from mocap_studio.gui.library.results import Found
from mocap_studio.gui.library.search_box import SearchBox
from mocap_studio.gui.library.state_line import StateLine
from mocap_studio.gui.library.table import ResultTable
from mocap_studio.gui.widgets.basic import box, fill, label, menu, plain_menu_text
from mocap_studio.library import Library

_INVITATION = (
    "Add the folders that hold your takes, or drop them here.\n"
    "You can then find any take by its words, its fields or its motion. No take is moved or changed."
)


class LibraryPanel(QWidget):
    wanted = Signal()

    def __init__(self, session: Session, file_queue: JobQueue) -> None:
        super().__init__()
        self.session, library = session, Library()
        self.controller, self.finder = LibraryController(self, session, library), Finder(self, library)
        self.opener = ResultOpener(session, file_queue, library)
        self.table, self.preview = ResultTable(), Preview(library)
        self.search, self.state = SearchBox(self.table), StateLine(self.controller, self.finder)
        self.folders = QMenu("Folders", self)
        self.in_front = self._opens_answer = False

        self.search_command = Command(self, "Search the library", self._start_search, "Ctrl+Shift+F", "bookshelf")
        self.like_command = Command(
            self, "Find takes that move like this", self._find_like, "Ctrl+Shift+M", "run",
            tip="Find takes that move like the selected range, or like the whole take",
        )  # fmt: skip
        self.like_command.setIconText("Like this")
        self.add_command = Command(self, "Add a folder to the library…", self._choose_folder)
        self.describe_command = Command(self, "Describe…", self._describe, icon="tag-outline", tip="Describe  (F2)")
        self.menu_entries = [self.search_command, self.like_command, self.add_command]
        self._lay_out()

        self.search.textChanged.connect(lambda text: self.finder.ask(replace(self.finder.question, text=text)))
        self.search.entered.connect(self._open_answer)
        self.search.example_dropped.connect(self._drop_example)
        self.state.all_takes.clicked.connect(self._drop_example)
        self.table.horizontalHeader().sortIndicatorChanged.connect(self._sort)
        self.table.pointed.connect(self._show_preview)
        self.table.opened.connect(self._open)
        self.table.edited.connect(self._describe)
        self.table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.table.customContextMenuRequested.connect(self._show_menu)
        self.folders.aboutToShow.connect(self._list_folders)
        self.finder.answered.connect(self._show_rows)
        self.finder.refused.connect(self._show_refusal)
        self.controller.changed.connect(self._catch_up)
        session.current_changed.connect(self._enable)
        self.setAcceptDrops(True)
        self._catch_up()

    def set_in_front(self, in_front: bool) -> None:
        """Qt counts a dock behind another's tab as visible, so the dock has to tell."""
        self.in_front = in_front
        self._show_preview()
        if in_front:
            self.controller.notice_folders()
            self._catch_up()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        """Files are left to the window, which opens them."""
        event.setAccepted(bool(_folders_in(event)))

    def dropEvent(self, event: QDropEvent) -> None:
        self.controller.add(_folders_in(event))

    def _lay_out(self) -> None:
        self.first_folder = QPushButton("Add a folder…")
        self.first_folder.setProperty("primary", True)
        self.first_folder.clicked.connect(self._choose_folder)
        self.invitation, self.nothing = label(_INVITATION, "muted", wrap=True), label("", "muted", wrap=True)
        for words in (self.invitation, self.nothing):
            words.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.pages, self._lists, self._empty, self._full = QStackedWidget(), QStackedWidget(), QWidget(), QWidget()
        invitation = (self.invitation, box(QHBoxLayout(), None, self.first_folder, None))
        box(QVBoxLayout(self._empty), None, *invitation, None, margin=8, spacing=10)
        offers: list[QMenu | Command] = [self.search.fields, self.like_command, self.describe_command, self.folders]
        bar = box(QHBoxLayout(), self.search, *map(_button, offers), margin=3, spacing=4)
        listing = box(QVBoxLayout(), bar, self._lists, self.state, spacing=0)
        box(QHBoxLayout(self._full), listing, self.preview, spacing=2)
        for stack, pages in ((self._lists, (self.table, self.nothing)), (self.pages, (self._empty, self._full))):
            for page in pages:
                stack.addWidget(page)
        box(QVBoxLayout(self), self.pages)
        self.setTabOrder(self.search, self.table)

    def _catch_up(self) -> None:
        controller = self.controller
        self.pages.setCurrentWidget(self._full if controller.folders else self._empty)
        self.invitation.setText("\n".join([*controller.problems[:1], _INVITATION]))
        self._enable()
        self._show_preview()
        searched_by_example = self.finder.question.example and controller.indexing.busy  # too slow to repeat all along
        if controller.folders and self.in_front and not searched_by_example:
            self.finder.again()

    def _show_preview(self) -> None:
        self.preview.play(self.table.in_view if self.in_front and self.controller.folders else None)

    def _enable(self) -> None:
        self.like_command.setEnabled(self.session.take is not None)
        self.describe_command.setEnabled(bool(self.table.results.rows))

    def _start_search(self) -> None:
        self.wanted.emit()
        self.controller.notice_folders()
        (self.search if self.controller.folders else self.first_folder).setFocus()
        self.search.selectAll()

    def _find_like(self) -> None:
        if take := self.session.take:
            span = self.session.selection.span(take)
            self._start_search()
            if self.controller.folders:
                self.search.clear()
                self.table.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
                self.search.has_example = True
                self.finder.ask(replace(self.finder.question, example=(take, span)))

    def _drop_example(self) -> None:
        self.search.has_example = False
        self.finder.ask(replace(self.finder.question, example=None))

    def _sort(self, column: int, order: Qt.SortOrder) -> None:
        self.finder.ask(replace(self.finder.question, column=column, descending=order == Qt.SortOrder.DescendingOrder))

    def _show_rows(self, rows: Sequence[Found], same_question: bool) -> None:
        self.table.show_rows(rows, same_question)
        self.controller.pace_news(len(rows))
        if self.controller.indexing.busy:
            self.nothing.setText("No take fits so far. The library is still being indexed.")
        elif self.search.text().strip() or self.finder.question.example:
            self.nothing.setText("No take fits. Try fewer words or fields.")
        else:
            self.nothing.setText("The library's folders hold no takes. Add another with Folders, or drop it here.")
        self._lists.setCurrentWidget(self.table if rows else self.nothing)
        self._enable()
        if self._opens_answer:
            self._opens_answer = False
            self._open()

    def _show_refusal(self, reason: str) -> None:
        """The rows stay while a field is half typed."""
        self._opens_answer = False
        if self.finder.question.example and not self.search.text():
            self.session.complain(reason)
            self._drop_example()

    def _open_answer(self) -> None:
        """Enter may come before the answer to what was typed."""
        if self.finder.is_behind:
            self._opens_answer = self.finder.queue.busy
        else:
            self._open()

    def _open(self) -> None:
        self.opener.open(self.table.chosen)

    def _describe(self) -> None:
        if records := [found.record for found in self.table.chosen]:
            form = DescriptionForm(self, records)
            form.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            form.described.connect(partial(self.controller.describe, records))
            form.open()

    def _show_menu(self, point: QPoint) -> None:
        if found := self.table.current:
            offers, folder = menu(self, ""), QUrl.fromLocalFile(found.record.path.parent)
            show_folder = Command(offers, "Show its folder", lambda: QDesktopServices.openUrl(folder))
            fill(offers, [Command(offers, "Open", self._open), self.describe_command, show_folder])
            offers.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            offers.popup(self.table.viewport().mapToGlobal(point))

    def _choose_folder(self) -> None:
        if name := QFileDialog.getExistingDirectory(self, "Add a folder to the library"):
            self.wanted.emit()
            self.controller.add([Path(name)])

    def _list_folders(self) -> None:
        self.folders.clear()
        self.folders.addAction("Add a folder…", self._choose_folder)
        self.folders.addAction("Look for changes now", self.controller.refresh)
        self.folders.addSeparator()
        for folder in self.controller.folders:
            text = plain_menu_text(f"Remove {folder} from the library")
            self.folders.addAction(text, partial(self.controller.remove, folder))


def _button(offer: QMenu | Command) -> QToolButton:
    button = QToolButton(toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    if isinstance(offer, QMenu):
        button.setText(f"{offer.title()} ▾")
        button.setMenu(offer)
        button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    else:
        button.setDefaultAction(offer)
    return button


def _folders_in(event: QDropEvent) -> list[Path]:
    paths = (Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile())
    return [path for path in paths if path.is_dir()]


def _create(session: Session, editor: Editor, shell: Shell) -> PanelContents:
    panel = LibraryPanel(session, shell.file_queue)
    panel.wanted.connect(lambda: shell.bring_up(LIBRARY.id))
    return PanelContents(panel, {"File": [None, *panel.menu_entries]}, panel.set_in_front, panel.controller.close)


LIBRARY = Panel("Library", "Library", Area.BOTTOM, _create)

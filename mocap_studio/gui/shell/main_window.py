"""The window: the views, their docks, and what joins them."""

from __future__ import annotations

from collections import defaultdict
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QCloseEvent, QCursor, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import (
    QApplication,
    QMainWindow,
    QToolBar,
    QVBoxLayout,
    QWidget,
)

from mocap_studio.demo.faulty_walk import demo_take
from mocap_studio.gui.batch.commands import RecipeCommands
from mocap_studio.gui.core.commands import Command
from mocap_studio.gui.core.editor import Editor
from mocap_studio.gui.core.held_key import HeldCommand
from mocap_studio.gui.core.jobs import stop_all_queues
from mocap_studio.gui.core.panel import Framing, PanelContents
from mocap_studio.gui.core.prompts import wait_for
from mocap_studio.gui.core.session import Session
from mocap_studio.gui.curves.panel import CurvePanel
from mocap_studio.gui.files.commands import FileCommands
from mocap_studio.gui.operation.pages import OPERATION, OperationPages
from mocap_studio.gui.render.dialog import RenderDialog
from mocap_studio.gui.review.reviewer import Reviewer
from mocap_studio.gui.review.store import FindingStore
from mocap_studio.gui.shell.context_menus import ContextMenus
from mocap_studio.gui.shell.docks import Docks
from mocap_studio.gui.shell.layouts import Layouts
from mocap_studio.gui.shell.menus import MenuEntries, Menus
from mocap_studio.gui.shell.panel_list import PANELS
from mocap_studio.gui.shell.status import Notice, StatusBar
from mocap_studio.gui.shell.window_shell import WindowShell
from mocap_studio.gui.timeline.transport import Transport
from mocap_studio.gui.viewport.panel import ViewportPanel
from mocap_studio.gui.widgets.basic import box, menu
from mocap_studio.project.document import Document
from mocap_studio.project.entry import Entry
from mocap_studio.user.preferences import Preferences

FINDINGS_IN_SIGHT = 3
"""Rows that an open form leaves, while a finding is being repaired."""
LEAST_FORM = 370


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.preferences = Preferences()
        self.session = session = Session(self)
        self.editor = editor = Editor(session)
        self.files = FileCommands(self, editor)
        self.viewport = ViewportPanel(session, editor)
        self.transport = Transport(session, editor)
        self.findings = FindingStore(session)
        self.recipes = RecipeCommands(self, session, self.preferences)
        self.rendering = RenderDialog(self, session)
        centre = self._lay_out()

        self.docks = Docks(self, self.preferences)
        self.layouts = Layouts(self, centre, self.docks, session, self.preferences)
        shell = WindowShell(self, self.docks, self.viewport.view, self.preferences, self.files.queue)
        self.panels: dict[str, PanelContents] = {}
        for panel in PANELS:
            contents = self.panels[panel.id] = panel.create(session, editor, shell)
            self.docks.add(panel, contents)
        self._pages, self.reviewer = shell.find(OperationPages), shell.find(Reviewer)
        self.operation, self.start_page = self._pages.panel, self._pages.start_page

        self.menus = Menus(self, editor, shell, self._menu_entries(), self.escape)
        ContextMenus(self.viewport.view, shell.find(CurvePanel), self.menus.operations, self.reviewer.repairing)
        queues = [session.queue, self.files.queue, self.rendering.queue]
        self.status = StatusBar(session, queues, self.menus.operations["set-space"])
        self.setStatusBar(self.status)
        self.setAcceptDrops(True)

        self.operation.open_changed.connect(self._make_room_for_form)
        editor.applied.connect(self._leave_warnings_to_the_report)
        self.viewport.view.posing_started.connect(self.transport.playback.stop)
        self.transport.time_entered.connect(self.viewport.view.setFocus)
        for signal in (session.list_changed, session.entry_changed, session.current_changed, session.saved):
            signal.connect(self._show_title)
        self._show_title()
        self.docks.restore()
        self.viewport.view.setFocus()

    def open_demo(self) -> None:
        demo = Entry.holding(demo_take())
        if self.session.document.entries:
            self.session.document.add([demo])
        else:
            self.session.set_document(Document([demo]))
        self.start_page.introduce(demo)

    # Layout

    def _lay_out(self) -> QWidget:
        """Returns the centre."""
        centre = QWidget()
        offers = self.files.recovery_banner, self.files.opener.last_project, self.files.source_watch.offer
        box(QVBoxLayout(centre), *offers, self.viewport, spacing=0).setStretchFactor(self.viewport, 1)
        self.setCentralWidget(centre)
        self.notice = Notice(self.session, centre)
        timeline = QToolBar("Timeline", movable=False)
        timeline.setObjectName("Timeline")
        timeline.addWidget(self.transport)
        timeline.toggleViewAction().setVisible(False)
        self.addToolBar(Qt.ToolBarArea.BottomToolBarArea, timeline)
        return centre

    def _menu_entries(self) -> dict[str, MenuEntries]:
        """The window's own, and its panels'."""
        entries: dict[str, MenuEntries] = defaultdict(list)
        entries["File"] += [*self.files.menu_entries, self.rendering.command, self.recipes.batch_command]
        entries["Play"] += self.transport.menu_entries
        entries["View"] += [
            Command(self, "Frame selection", lambda: self.frame(everything=False), "F"),
            Command(self, "Frame all", lambda: self.frame(everything=True), ["A", "Home"]),
        ]
        for contents in self.panels.values():
            for title, own in contents.menu_entries.items():
                entries[title] += own
        layout = [dock.toggleViewAction() for dock in self.docks.values()]
        entries["Edit"] += self.recipes.menu_entries
        entries["View"] += [
            HeldCommand(self, "Show original (hold)", self.editor.compare, "H", "compare"),
            *(self.transport.contacts.toggle, None, *self.viewport.menu_entries, None),
            *(self.layouts.fill, self.layouts.menu, menu(self, "Panels", layout)),
        ]
        entries["Help"].append(Command(self, "Open the demo take", self.open_demo))
        return entries

    def _make_room_for_form(self, is_open: bool) -> None:
        if is_open:
            self.notice.hide()  # it speaks of an earlier step, and covers the feet of the preview
        if self.layouts.is_filled:
            self._fit_form_beside_filling(is_open)
            return
        lack = max(self.operation.wanted_height, LEAST_FORM) - self._pages.height()
        rows = FINDINGS_IN_SIGHT if self.reviewer.repairing.is_starting or self.operation.step else 0
        self.docks.make_room_for_form(is_open, lack, self.reviewer.panel.height_for(rows))

    def _leave_warnings_to_the_report(self) -> None:
        """Where that can be read, they need not cover the figure."""
        warnings = self.start_page.report.warnings
        if self.docks.in_front.get(OPERATION.id) and warnings.isVisible() and self.notice.is_warning:
            self.notice.hide()

    def _fit_form_beside_filling(self, is_open: bool) -> None:
        """The form comes and goes beside the one panel."""
        dock = self.docks[OPERATION.id]
        others = (one for one in (self.viewport, *self.docks.values()) if one is not dock)
        if is_open:
            self.resizeDocks([dock], [dock.minimumSizeHint().width()], Qt.Orientation.Horizontal)
        elif any(one.isVisible() for one in others):
            dock.hide()

    def _show_title(self) -> None:
        document, entry = self.session.document, self.session.entry
        names = [entry.name if entry else "", document.path.name if document.path else "Untitled"]
        self.setWindowTitle(" – ".join(filter(None, names)).replace("[*]", "[*][*]") + "[*] – Mocap Studio")
        self.setWindowModified(document.modified)

    # Commands that depend on where the user is

    def frame(self, everything: bool) -> None:
        """In the view under the mouse."""
        under = QApplication.widgetAt(QCursor.pos())
        while under is not None and not isinstance(under, Framing):
            under = under.parentWidget()
        view = self.viewport if under is None else under
        (view.frame_all if everything else view.frame_selection)()

    def escape(self) -> None:
        """Backs out of one thing at a time."""
        if self.editor.dragging:
            self.editor.cancel_drag()
        elif self.operation.is_open:
            self.operation.cancel()
        elif self.editor.is_running_on_several:
            self.editor.stop_runs()
        elif self.notice.isVisible():
            self.notice.hide()
        elif self.session.selection.has_range or self.session.selection.channels:
            self.session.select_range(None)
            self.session.select_joints(self.session.selection.joints)
        self.viewport.view.setFocus()

    # Events

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.files.open_paths([Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()])

    def closeEvent(self, event: QCloseEvent) -> None:
        self.transport.playback.stop()
        if not (wait_for(self, self.rendering.queue) and self.files.may_close()):
            event.ignore()
            return
        self.findings.close()
        self.layouts.stop_filling()
        self._make_room_for_form(False)
        self.docks.remember()
        for contents in self.panels.values():
            if contents.close:
                contents.close()
        self.recipes.close()
        self.files.close()
        stop_all_queues()

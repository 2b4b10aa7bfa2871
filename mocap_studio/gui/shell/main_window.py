"""The window: the views, their docks, and what joins them."""

from __future__ import annotations

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QCloseEvent, QCursor, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import (
    QApplication,
    QMainWindow,
    QStackedWidget,
    QToolBar,
    QVBoxLayout,
    QWidget,
)

from mocap_studio.demo.faulty_walk import demo_take
from mocap_studio.gui.batch.commands import RecipeCommands
from mocap_studio.gui.browser.joint_tree import JointTree
from mocap_studio.gui.browser.take_browser import TakeBrowser
from mocap_studio.gui.core.editor import Editor
from mocap_studio.gui.core.jobs import stop_all_queues
from mocap_studio.gui.core.session import Session
from mocap_studio.gui.curves.panel import CurvePanel
from mocap_studio.gui.files import FileCommands
from mocap_studio.gui.files.prompts import wait_for
from mocap_studio.gui.library.panel import LibraryPanel
from mocap_studio.gui.marker_health.panel import HealthPanel
from mocap_studio.gui.operation.operation_panel import OperationPanel
from mocap_studio.gui.operation.start_page import StartPage
from mocap_studio.gui.panels.body_panel import BodyPanel
from mocap_studio.gui.panels.history_panel import HistoryPanel
from mocap_studio.gui.panels.layer_panel import LayerPanel
from mocap_studio.gui.panels.pose_panel import PosePanel
from mocap_studio.gui.reference.panel import ReferencePanel
from mocap_studio.gui.render.dialog import RenderDialog
from mocap_studio.gui.review.compare_panel import ComparePanel
from mocap_studio.gui.review.reviewer import Reviewer
from mocap_studio.gui.review.store import FindingStore
from mocap_studio.gui.sequence.panel import SequencePanel
from mocap_studio.gui.shell.docks import Docks
from mocap_studio.gui.shell.menus import Menus
from mocap_studio.gui.shell.status import Notice, StatusBar
from mocap_studio.gui.shot_list.panel import ShotPanel
from mocap_studio.gui.timeline.transport import Transport
from mocap_studio.gui.viewport.panel import ViewportPanel
from mocap_studio.gui.widgets.basic import box
from mocap_studio.project.document import Document
from mocap_studio.project.entry import Entry
from mocap_studio.user.preferences import Preferences


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.preferences = Preferences()
        self.session = session = Session(self)
        self.editor = editor = Editor(session)
        self.files = FileCommands(self, session)
        self.viewport = ViewportPanel(session, editor)
        self.curves = CurvePanel(session, editor)
        self.health = HealthPanel(self.curves.plot.navigator)
        self.transport = Transport(session, editor)
        self.findings = FindingStore(session)
        self.browser = TakeBrowser(session, self.findings)
        self.sequence = SequencePanel(session, editor)
        self.joints = JointTree(session, self.preferences)
        self.operation = OperationPanel(session, editor, self.preferences)
        self.operation.counterpart, self.operation.aimed = self.curves.paths.counterpart, self.curves.paths.aimed
        self.reviewer = Reviewer(self, self.findings)
        self.history = HistoryPanel(session, editor)
        self.layers = LayerPanel(session, editor)
        self.body = BodyPanel(session, editor)
        self.poses = PosePanel(session)
        self.recipes = RecipeCommands(self, session, self.preferences)
        self.compare = ComparePanel(session)
        self.shots = ShotPanel(session, self.files.queue)
        self.reference = ReferencePanel(editor, self.viewport, self.transport)
        self.rendering = RenderDialog(self, session)
        self.library = LibraryPanel(session, self.files.queue)
        self.operation_pages = QStackedWidget()
        self.docks = Docks(self)
        self._lay_out()
        self.menus = Menus(self)
        self.start_page = StartPage(session, editor, self.menus.quick_operations)
        for page in (self.start_page, self.operation):
            self.operation_pages.addWidget(page)
        self.status = StatusBar(
            session, [session.queue, self.files.queue, self.rendering.queue], self.menus.operations["set-space"]
        )
        self.setStatusBar(self.status)
        self.setAcceptDrops(True)

        self.operation.open_changed.connect(self._show_operation)
        self.start_page.report.alternative_chosen.connect(self.operation.start)
        self.layers.layer_chosen.connect(self.docks["Layers"].raise_)
        self.reference.wanted.connect(self.docks["Reference"].show)
        self.library.wanted.connect(lambda: self.docks.bring_up("Library"))
        self.docks["Library"].visibilityChanged.connect(self.library.set_in_front)
        self.health.wanted.connect(self._show_health)
        self.docks["Health"].visibilityChanged.connect(self.health.set_in_front)
        self.docks["Shots"].visibilityChanged.connect(self.shots.set_in_front)
        self.shots.wanted.connect(lambda: self.docks.bring_up("Shots"))
        self.shots.take_shown.connect(self.viewport.view.setFocus)
        self.shots.delivery_wanted.connect(lambda: self.files.deliver("shots"))
        self.sequence.wanted.connect(self._show_sequence)
        self.browser.list.dragged.connect(self.sequence.hover)
        self.browser.list.dropped.connect(self.sequence.drop)
        self.poses.chosen.connect(self.operation.start)
        self.viewport.view.posing_started.connect(self.transport.playback.stop)
        self.transport.time_entered.connect(self.viewport.view.setFocus)
        session.stopped.connect(self.operation.cancel)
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

    def _lay_out(self) -> None:
        centre = QWidget()
        box(QVBoxLayout(centre), self.files.recovery_banner, self.viewport, spacing=0)
        self.setCentralWidget(centre)
        self.notice = Notice(self.session, centre)
        self.operation_pages.setMinimumWidth(300)
        timeline = QToolBar("Timeline", movable=False)
        timeline.setObjectName("Timeline")
        timeline.addWidget(self.transport)
        timeline.toggleViewAction().setVisible(False)
        self.addToolBar(Qt.ToolBarArea.BottomToolBarArea, timeline)

    def _show_operation(self, is_open: bool) -> None:
        self.operation_pages.setCurrentWidget(self.operation if is_open else self.start_page)
        if is_open:
            self.docks.bring_up("Operation")
            self.notice.hide()  # it speaks of an earlier step, and covers the feet of the preview
        else:
            self.viewport.view.setFocus()
        self.docks.make_room_for_form(is_open)

    def _show_health(self, wanted: bool) -> None:
        """A dock that the user has closed stays closed, and takes can be opened from the library one after another."""
        if not self.library.in_front:
            self.docks["Health" if wanted else "Curves"].raise_()

    def _show_sequence(self, wanted: bool) -> None:
        if wanted:
            self.docks["Sequence"].show()
        self.docks["Sequence" if wanted else "Curves"].raise_()

    def show_compare(self) -> None:
        self.docks.bring_up("Compare")
        self.compare.choice.showPopup()

    def _show_title(self) -> None:
        document, entry = self.session.document, self.session.entry
        names = [entry.name if entry else "", document.path.name if document.path else "Untitled"]
        self.setWindowTitle(" – ".join(filter(None, names)).replace("[*]", "[*][*]") + "[*] – Mocap Studio")
        self.setWindowModified(document.modified)

    # Commands that depend on where the user is

    def frame(self, everything: bool) -> None:
        """In the view under the mouse."""
        under = QApplication.widgetAt(QCursor.pos())
        views = (self.curves, self.health, self.sequence.tracks, self.transport.ruler)
        view = next((view for view in views if under and (view is under or view.isAncestorOf(under))), self.viewport)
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

    def step_place(self, rows: int) -> None:
        """Through the places that the open operation lists, or else through the findings."""
        if self.operation.report.places.isVisible() and not self.reviewer.repairing.is_open:
            self.operation.report.places.step(rows)
        else:
            self.reviewer.step(rows)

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
        self.docks.remember()
        self.reference.shut_down()
        self.library.controller.close()
        self.recipes.close()
        self.files.close()
        stop_all_queues()

"""The operation dock: the open operation's form, or else the start page. Each operation's command leads here."""

from __future__ import annotations

from functools import partial
from inspect import getdoc

from PySide6.QtWidgets import QStackedWidget

from mocap_studio.gui.core.commands import Command
from mocap_studio.gui.core.editor import Editor
from mocap_studio.gui.core.panel import Area, Panel, PanelContents, Shell
from mocap_studio.gui.core.session import Session
from mocap_studio.gui.curves.panel import CurvePanel
from mocap_studio.gui.operation.operation_panel import OperationPanel
from mocap_studio.gui.operation.quick_operations import QuickOperations
from mocap_studio.gui.operation.start_page import StartPage
from mocap_studio.operations.core.base import Operation
from mocap_studio.operations.core.registry import operations


class OperationPages(QStackedWidget):
    def __init__(self, session: Session, editor: Editor, shell: Shell) -> None:
        super().__init__()
        self._shell = shell
        self.panel = OperationPanel(session, editor, shell.preferences)
        self.commands = {name: self._command(kind) for name, kind in operations().items() if not kind.by_hand}
        self.quick_operations = QuickOperations(self, session, self.commands)
        self.start_page = StartPage(session, editor, self.quick_operations)
        for page in (self.start_page, self.panel):
            self.addWidget(page)
        self.setMinimumWidth(300)
        self.panel.open_changed.connect(self._turn_page)
        self.start_page.report.alternative_chosen.connect(self.panel.start)
        session.stopped.connect(self.panel.cancel)

    def _command(self, kind: type[Operation]) -> Command:
        summary = (getdoc(kind) or "").partition("\n")[0]
        command = Command(self, kind.label, partial(self.panel.open, kind), kind.shortcut, kind.icon, tip=summary)
        command.id = f"operation.{kind.name}"
        command.setObjectName(kind.name)
        command.setStatusTip(summary)
        return command

    def _turn_page(self, is_open: bool) -> None:
        self.setCurrentWidget(self.panel if is_open else self.start_page)
        if is_open:
            self._shell.bring_up(OPERATION.id)
        else:
            self._shell.focus_viewport()


def _create(session: Session, editor: Editor, shell: Shell) -> PanelContents:
    pages, paths = OperationPages(session, editor, shell), shell.find(CurvePanel).paths
    pages.panel.counterpart, pages.panel.aimed = paths.counterpart, paths.aimed
    return PanelContents(pages)


OPERATION = Panel("Operation", "Operation", Area.RIGHT, _create)

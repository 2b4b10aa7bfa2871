"""The Help menu. Its windows are made when they are first asked for."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from importlib.metadata import version

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMessageBox, QWidget

from mocap_studio.gui.core.commands import Command
from mocap_studio.gui.help.key_sheet import KeySheet
from mocap_studio.gui.help.log_view import LogView
from mocap_studio.gui.help.manual import HOME, Manual
from mocap_studio.gui.help.viewer import ManualViewer
from mocap_studio.gui.operation.operation_panel import OperationPanel
from mocap_studio.gui.widgets.basic import bring_up


class HelpCommands(QObject):
    def __init__(self, window: QWidget, operation: OperationPanel, make_sheet: Callable[[], KeySheet]) -> None:
        super().__init__(window)
        self.window, self._operation, self._make_sheet = window, operation, make_sheet
        self.guides = [
            Command(self, "Manual", self.show_manual, "F1", "help-circle-outline"),
            Command(self, "Tutorial", lambda: self.show_page("guide/tutorial.md")),
            Command(self, "Sheet of keys", lambda: bring_up(self.sheet), "Ctrl+/", "keyboard-outline"),
        ]
        self.support = [Command(self, "Error log", self.show_log), Command(self, "About", self._about)]

    @cached_property
    def viewer(self) -> ManualViewer:
        return ManualViewer(self.window, Manual())

    @cached_property
    def sheet(self) -> KeySheet:
        return self._make_sheet()

    @cached_property
    def log(self) -> LogView:
        return LogView(self.window)

    def show_manual(self) -> None:
        """At the entry of the open operation, or else where it was left."""
        if (form := self._operation.form) is None:
            self.show_page("" if self.viewer.view.address else HOME)
        elif f"\n### {form.declaration.name}\n" in self.viewer.manual.pages.get("reference/operations.md", ""):
            self.show_page(f"reference/operations.md#{form.declaration.name}")
        else:
            self.show_page("plugins.md")

    def show_page(self, address: str) -> None:
        if not self.viewer.manual.pages:
            self._operation.session.complain(f"The manual is missing from {self.viewer.manual.folder}.")
            return
        bring_up(self.viewer)
        self.viewer.view.go(address)

    def show_log(self) -> None:
        bring_up(self.log)
        self.log.read()

    def _about(self) -> None:
        text = f"Mocap Studio {version('mocap-studio')}\nClean, edit and deliver motion capture."
        QMessageBox.about(self.window, "About Mocap Studio", text)

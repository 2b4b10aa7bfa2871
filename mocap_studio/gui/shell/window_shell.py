"""The window as its panels see it."""

from __future__ import annotations

from dataclasses import dataclass

from PySide6.QtWidgets import QMainWindow, QWidget

from mocap_studio.gui.core.jobs import JobQueue
from mocap_studio.gui.core.panel import Part
from mocap_studio.gui.operation.operation_panel import OperationPanel
from mocap_studio.gui.shell.docks import Docks
from mocap_studio.operations.core.base import Operation
from mocap_studio.user.preferences import Preferences


@dataclass(eq=False)
class WindowShell:
    """Implements `Shell`."""

    _window: QMainWindow
    _docks: Docks
    _viewport: QWidget
    preferences: Preferences
    file_queue: JobQueue

    def find(self, kind: type[Part], name: str = "") -> Part:
        found = self._window.findChild(kind, name) if name else self._window.findChild(kind)
        if found is None:
            raise LookupError(f"The window has no {kind.__name__} yet. List its panel earlier in PANELS.")
        return found

    def show_panel(self, id: str) -> None:
        self._docks[id].show()

    def raise_panel(self, id: str) -> None:
        self._docks[id].raise_()

    def bring_up(self, id: str) -> None:
        self._docks.bring_up(id)

    def is_in_front(self, id: str) -> bool:
        return self._docks.in_front.get(id, False)

    def focus_viewport(self) -> None:
        self._viewport.setFocus()

    def start_operation(self, operation: Operation) -> None:
        self.find(OperationPanel).start(operation)

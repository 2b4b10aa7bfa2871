"""The program as the desktop sees it: its name, its icon, and files that it is asked to open."""

from __future__ import annotations

from PySide6.QtCore import QEvent, QTimer, Signal
from PySide6.QtGui import QFileOpenEvent, QIcon
from PySide6.QtWidgets import QApplication

from mocap_studio.installation import RESOURCES


class DesktopApplication(QApplication):
    asked_to_open = Signal(list)
    """Paths. macOS sends an event for each file, where other systems give them as arguments."""

    def __init__(self) -> None:
        self._asked: list[str] = []
        super().__init__(["mocap-studio"])
        self.setApplicationName("Mocap Studio")
        self.setDesktopFileName("mocap-studio")
        self.setWindowIcon(QIcon(str(RESOURCES / "icon.svg")))

    def event(self, event: QEvent) -> bool:
        if not (isinstance(event, QFileOpenEvent) and event.file()):
            return super().event(event)
        if not self._asked:
            QTimer.singleShot(0, self._hand_over)
        self._asked.append(event.file())
        return True

    def _hand_over(self) -> None:
        paths, self._asked = self._asked, []
        self.asked_to_open.emit(paths)

"""A command that lasts while its key is down."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtCore import QCoreApplication, QEvent, QObject
from PySide6.QtGui import QKeyEvent

from mocap_studio.gui.core.commands import Command

_ENDINGS = (QEvent.Type.KeyRelease, QEvent.Type.MouseButtonPress, QEvent.Type.WindowDeactivate)


class HeldCommand(Command):
    """Chosen from a menu, it lasts until the next key or click."""

    def __init__(self, parent: QObject, text: str, hold: Callable[[bool], None], key: str, icon: str = "") -> None:
        super().__init__(parent, text, lambda: self._set_held(True), key, icon)
        self.setAutoRepeat(False)
        self.hold = hold

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in _ENDINGS and not (isinstance(event, QKeyEvent) and event.isAutoRepeat()):
            self._set_held(False)
        return False

    def _set_held(self, held: bool) -> None:
        # A shortcut tells of no release, so the application's events are watched, but only meanwhile.
        if application := QCoreApplication.instance():
            (application.installEventFilter if held else application.removeEventFilter)(self)
        self.hold(held)

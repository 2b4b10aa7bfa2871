"""What the window does about an error that nothing caught."""

from __future__ import annotations

import sys
import threading
import traceback
from collections.abc import Callable
from time import monotonic
from types import TracebackType

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QApplication, QDialog, QHBoxLayout, QMessageBox, QPushButton, QVBoxLayout

from mocap_studio.errors import Cancelled, MocapError
from mocap_studio.gui.core.jobs import faults, plain_words
from mocap_studio.gui.shell.main_window import MainWindow
from mocap_studio.gui.widgets.basic import box, label
from mocap_studio.user.error_log import record, signature, summary

_UNATTENDED_MS = 30_000
QUIET_SECONDS = 3.0
"""A fault that comes again sooner than this is still the same mishap, as when every paint fails."""


class ErrorGuard(QObject):
    """An error may come from any thread, or amid a paint, so all but logging waits for the event loop."""

    _first = Signal(str)
    _again = Signal(str)
    _raised = Signal()

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self.window = window
        self.dialog = ErrorDialog(window, window.menus.help.show_log)
        self._last_seen: dict[str, float] = {}
        for signal, slot in (
            (faults.logged, self._write_recovery),
            (self._first, self._write_recovery),
            (self._first, self.dialog.tell),
            (self._first, self._back_out),
            (self._again, self._complain),
            (self._raised, self._free_stuck_drag),
        ):
            signal.connect(slot, Qt.ConnectionType.QueuedConnection)

    def install(self) -> None:
        sys.excepthook = self.handle
        threading.excepthook = lambda caught: self.handle(caught.exc_type, caught.exc_value, caught.exc_traceback)
        sys.unraisablehook = lambda caught: caught.exc_value and record(caught.exc_value)

    def handle(self, kind: type[BaseException], error: BaseException | None, trace: TracebackType | None) -> None:
        if error is None or isinstance(error, Cancelled | SystemExit):
            return
        fault, now = signature(error), monotonic()
        before, self._last_seen[fault] = self._last_seen.get(fault), now
        if before is None and not isinstance(error, MocapError | MemoryError):
            record(error)
            self._first.emit(summary(error))
        elif before is None or now - before > QUIET_SECONDS:
            self._again.emit(plain_words(error))
        self._raised.emit()
        # Python keeps the last traceback, and a QPainter that lives on in one of its frames crashes Qt.
        traceback.clear_frames(trace)

    def _write_recovery(self) -> None:
        autosave = self.window.files.autosave
        autosave.queue.finish()
        autosave.write()

    def _back_out(self) -> None:
        self.window.transport.playback.stop()
        self.window.editor.cancel_drag()
        if self.window.operation.is_open:
            self.window.operation.cancel()
        self.window.editor.cancel_preview()

    def _complain(self, text: str) -> None:
        self.window.session.complain(text)

    def _free_stuck_drag(self) -> None:
        if self.window.editor.dragging and not QApplication.mouseButtons():
            self.window.editor.cancel_drag()


def explain_failed_start(error: Exception) -> None:
    text = f"Mocap Studio cannot start ({summary(error)})."
    text += f"\n\nThe details are in {log}" if (log := record(error)) else ""
    message = QMessageBox(QMessageBox.Icon.Critical, "Mocap Studio", text)
    message.setTextFormat(Qt.TextFormat.PlainText)
    QTimer.singleShot(_UNATTENDED_MS, message, message.accept)
    message.exec()


class ErrorDialog(QDialog):
    """Not modal, and there is only one, so that errors can never lock the user out of saving."""

    def __init__(self, window: MainWindow, show_log: Callable[[], None]) -> None:
        super().__init__(window)
        self.setWindowTitle("Something went wrong")
        self.cause = label(tone="muted", wrap=True)
        self.cause.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.log_button, go_on = QPushButton("Open the log"), QPushButton("Carry on")
        go_on.setProperty("primary", True)
        go_on.setDefault(True)
        go_on.clicked.connect(self.accept)
        self.log_button.clicked.connect(self.accept)
        self.log_button.clicked.connect(show_log)
        text = (
            "This is a fault in Mocap Studio. The last action may not have finished, and any preview or drag was "
            "cancelled. The edits that you have applied are kept, and you can go on working."
        )
        buttons = box(QHBoxLayout(), None, self.log_button, go_on)
        parts = (label("Something went wrong", "title"), label(text, wrap=True), self.cause, buttons)
        box(QVBoxLayout(self), *parts, margin=16, spacing=10)
        self.setMinimumWidth(440)
        go_on.setFocus()

    def tell(self, cause: str) -> None:
        if not self.isVisible():  # What follows a fault is mostly its consequence.
            self.cause.setText(cause)
            self.adjustSize()
            self.show()

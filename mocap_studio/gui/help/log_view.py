"""Shows the error log and the crash log, to be copied into a report."""

from __future__ import annotations

from contextlib import suppress

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices, QTextCursor
from PySide6.QtWidgets import QApplication, QDialog, QHBoxLayout, QPlainTextEdit, QPushButton, QVBoxLayout, QWidget

from mocap_studio.gui.widgets.basic import box, fit_screen, label
from mocap_studio.gui.widgets.theme import fixed_font
from mocap_studio.user.error_log import crash_log, error_log

_MOST_LETTERS = 100_000


class LogView(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Error log")
        self.text = QPlainTextEdit(readOnly=True, placeholderText="No error has been logged.")
        self.text.setFont(fixed_font())
        copy, folder = QPushButton("Copy all", autoDefault=False), QPushButton("Show the folder", autoDefault=False)
        copy.clicked.connect(lambda: QApplication.clipboard().setText(self.text.toPlainText()))
        folder.clicked.connect(lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(error_log().parent)))
        foot = box(QHBoxLayout(), label(str(error_log()), "muted", wrap=True), copy, folder)
        foot.setStretch(0, 1)
        box(QVBoxLayout(self), self.text, foot, margin=8)
        fit_screen(self, 900, 520)

    def read(self) -> None:
        parts = []
        for path in (crash_log(), error_log()):
            with suppress(OSError):
                if text := path.read_text(encoding="utf-8", errors="replace"):
                    parts.append(f"===== {path.name}\n{text[-_MOST_LETTERS:]}")
        self.text.setPlainText("\n".join(parts).rstrip())
        self.text.moveCursor(QTextCursor.MoveOperation.End)

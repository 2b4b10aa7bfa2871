"""One line of text, asked for in place."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QLineEdit


class Prompt(QLineEdit):
    closed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._answered: Callable[[str], None] | None = None
        self.hide()

    def ask(self, question: str, answered: Callable[[str], None], text: str = "") -> None:
        self._answered = answered
        self.setPlaceholderText(question)
        self.setText(text)
        self.show()
        self.activateWindow()
        self.setFocus()

    def dismiss(self) -> None:
        if self._answered is not None:
            self._answered = None
            self.closed.emit()
            self.hide()

    def event(self, event: QEvent) -> bool:
        """Esc is the prompt's own, lest it also clear the range."""
        own = isinstance(event, QKeyEvent) and event.key() in (Qt.Key.Key_Escape, Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if own and event.type() == QEvent.Type.ShortcutOverride:
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and (answered := self._answered):
            self.dismiss()
            answered(self.text().strip())
        elif event.key() == Qt.Key.Key_Escape:
            self.dismiss()
        else:
            super().keyPressEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        """What was typed waits for the user to come back."""
        super().focusOutEvent(event)
        if not self.text() and event.reason() == Qt.FocusReason.MouseFocusReason:
            self._answered = None
            self.hide()

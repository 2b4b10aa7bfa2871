"""A number field that leaves the window its one-key commands."""

from __future__ import annotations

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QDoubleSpinBox


class SpinBox(QDoubleSpinBox):
    """Qt's own swallows Space and letters, so that nothing plays or compares after a number is typed."""

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride and self._is_command(event):
            self.interpretText()
            event.ignore()
            return False
        return super().event(event)

    def _is_command(self, event: QKeyEvent) -> bool:
        """The letters of the unit are not: `5cm` must not open Trim."""
        text, plain = event.text(), not event.modifiers() & ~Qt.KeyboardModifier.ShiftModifier
        return plain and (text in (" ", "[", "]") or (text.isalpha() and text not in self.suffix()))

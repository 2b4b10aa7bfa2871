"""A label that gives way to its neighbours."""

from __future__ import annotations

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QSizePolicy


class ElidedLabel(QLabel):
    """One line. What does not fit is left out of the middle, since a report ends with what matters most."""

    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, indent=6)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._brief = ("", "")

    def set_texts(self, text: str, brief: str) -> None:
        """brief: what stands for the text where that does not fit."""
        self._brief = (text, brief)
        self.setText(text)
        self.update()

    def shown_text(self) -> str:
        metrics, text, width = self.fontMetrics(), self.text(), self._room().width()
        if text == self._brief[0] and metrics.horizontalAdvance(text) > width:
            text = self._brief[1]
        return metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, width)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setPen(self.palette().color(self.foregroundRole()))
            painter.drawText(self._room(), Qt.AlignmentFlag.AlignVCenter, self.shown_text())

    def _room(self) -> QRect:
        return self.rect().adjusted(self.indent(), 0, -self.indent(), 0)

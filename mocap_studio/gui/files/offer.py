"""A line above the viewport that offers one thing, and does not stand in the way."""

from __future__ import annotations

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QHBoxLayout, QPushButton, QWidget

from mocap_studio.gui.widgets.basic import box, label


class Offer(QFrame):
    def __init__(self, parent: QWidget, accept: str, decline: str, tone: str = "") -> None:
        super().__init__(parent)
        self.message = label(tone=tone, wrap=True)
        self.accept_button, self.decline_button = QPushButton(accept), QPushButton(decline)
        self.accept_button.setProperty("primary", True)
        for button in (self.accept_button, self.decline_button):
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            button.clicked.connect(self.hide)
        self.setProperty("card", True)
        box(QHBoxLayout(self), self.message, self.accept_button, self.decline_button, margin=8).setStretch(0, 1)
        self.hide()

    def show_text(self, text: str) -> None:
        self.message.setText(text)
        self.setVisible(bool(text))

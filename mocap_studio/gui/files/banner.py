"""Offers the work of a window that did not close."""

from __future__ import annotations

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QHBoxLayout, QPushButton, QWidget

from mocap_studio.gui.core.prompts import alert
from mocap_studio.gui.widgets.basic import box, label
from mocap_studio.project.file.recovery import Leftover


class RecoveryBanner(QFrame):
    restore_requested = Signal(object)
    discard_requested = Signal(object)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.leftovers: list[Leftover] = []
        self.message = label(tone="warning", wrap=True)
        self.restore_button, self.discard_button = QPushButton("Restore"), QPushButton("Discard")
        self.later_button = QPushButton("Later")
        self.later_button.setToolTip("Keep it, and offer it again at the next start")
        self.restore_button.setProperty("primary", True)
        self.restore_button.clicked.connect(lambda: self.restore_requested.emit(self.leftovers[0]))
        self.discard_button.clicked.connect(self._confirm_discard)
        self.later_button.clicked.connect(self._postpone)
        self.setProperty("card", True)
        row = box(
            QHBoxLayout(self), self.message, self.restore_button, self.discard_button, self.later_button, margin=8
        )
        row.setStretch(0, 1)
        self.hide()

    def offer(self, leftovers: list[Leftover]) -> None:
        self.leftovers = leftovers
        if leftovers:
            first, more = leftovers[0], len(leftovers) - 1
            waiting = f" {more} more after this." if more else ""
            self.message.setText(f"Unsaved work on {first.title} was kept from {first.time:%d %b, %H:%M}.{waiting}")
        self.setVisible(bool(leftovers))

    def withdraw(self, leftover: Leftover) -> None:
        self.offer([other for other in self.leftovers if other is not leftover])

    def let_go(self) -> None:
        """Another window may offer them now."""
        for leftover in self.leftovers:
            leftover.recovery.lock.release()
        self.offer([])

    def _postpone(self) -> None:
        self.leftovers[0].recovery.lock.release()
        self.withdraw(self.leftovers[0])

    def _confirm_discard(self) -> None:
        leftover = self.leftovers[0]
        offers = {"Discard": lambda: self.discard_requested.emit(leftover)}
        alert(self.window(), f"Discard the unsaved work on {leftover.title}?", "It cannot be brought back.", offers)

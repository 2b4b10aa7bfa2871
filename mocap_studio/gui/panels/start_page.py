"""What the operation dock shows while none is open: the last report, a hint, and the quick operations."""

from __future__ import annotations

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QGridLayout, QSizePolicy, QToolButton, QVBoxLayout, QWidget

from mocap_studio.gui.editor import Editor
from mocap_studio.gui.panels.report import Report
from mocap_studio.gui.session import Session
from mocap_studio.gui.widgets import box, label, scrolling
from mocap_studio.operations.base import Result
from mocap_studio.workspace.entry import Entry

DEMO_HINT = (
    "This walk has a pop, a flip and some jitter, listed under Findings. N goes to the next, P previews its repair, "
    "and Enter applies that. Holding H shows the original."
)


class StartPage(QWidget):
    def __init__(self, session: Session, editor: Editor, commands: Sequence[QAction]) -> None:
        super().__init__()
        self.session = session
        self._demo: Entry | None = None
        self.report, self.hint = Report(session), QFrame()
        self.hint.setProperty("card", True)
        box(QVBoxLayout(self.hint), label("Try this", "title"), label(DEMO_HINT, wrap=True), margin=8)
        keys = QGridLayout()
        keys.setSpacing(0)
        for row, command in enumerate(commands):
            button = QToolButton(toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
            button.setDefaultAction(command)
            button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            button.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
            keys.addWidget(button, row, 0)
            keys.addWidget(label(command.shortcut().toString(), "muted"), row, 1, Qt.AlignmentFlag.AlignRight)
        advice = label("Select joints and a range, or nothing for the whole take. Then:", "muted", wrap=True)
        box(QVBoxLayout(self), scrolling(box(QVBoxLayout(), self.report, self.hint, advice, keys, None, margin=8)))
        editor.applied.connect(self._show_result)
        session.current_changed.connect(self._reset)
        session.entry_changed.connect(self._reset)
        self._reset()

    def introduce(self, demo: Entry) -> None:
        self._demo = demo
        self._reset()

    def _reset(self, changed: Entry | None = None) -> None:
        if changed in (None, self.session.entry):
            self.report.hide()
        self.hint.setVisible(self._demo is not None and self.session.entry is self._demo)

    def _show_result(self, result: Result) -> None:
        self.report.show_result(result, applied=True)
        self.report.show()

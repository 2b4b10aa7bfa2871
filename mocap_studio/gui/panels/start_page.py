"""What the operation dock shows while none is open: the last report, a hint, and the quick operations."""

from __future__ import annotations

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QGridLayout, QSizePolicy, QToolButton, QVBoxLayout, QWidget

from mocap_studio.gui.editor import Editor
from mocap_studio.gui.panels.report import PlaceList, Report
from mocap_studio.gui.session import Session
from mocap_studio.gui.widgets import box, label, scrolling
from mocap_studio.operations.base import Place, Result
from mocap_studio.workspace.entry import Entry

DEMO_HINT = (
    "This walk has three faults. Click one to go there, then press D for the pop, E for the flip or S for the "
    "jitter. Enter applies, and holding H shows the original."
)


class StartPage(QWidget):
    def __init__(self, session: Session, editor: Editor, commands: Sequence[QAction]) -> None:
        super().__init__()
        self.session = session
        self._demo: Entry | None = None
        self._demo_frames = 0
        self.report, self.faults, self.hint = Report(session), PlaceList(session), QFrame()
        self.hint.setProperty("card", True)
        box(QVBoxLayout(self.hint), label("Try this", "title"), label(DEMO_HINT, wrap=True), self.faults, margin=8)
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

    def introduce(self, demo: Entry, faults: Sequence[Place]) -> None:
        self._demo, self._demo_frames = demo, demo.take.frames if demo.take else 0
        self.faults.show_places(faults)
        self._reset()

    def _reset(self, changed: Entry | None = None) -> None:
        if changed in (None, self.session.entry):
            self.report.hide()
        demo, take = self._demo, self.session.take
        # The hint names frames, which are others once the take is trimmed or retimed.
        self.hint.setVisible(self.session.entry is demo and take is not None and take.frames == self._demo_frames)

    def _show_result(self, result: Result) -> None:
        self.report.show_result(result, applied=True)
        self.report.show()

"""What the operation dock shows while none is open: the last report, a hint, and the quick operations."""

from __future__ import annotations

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QGridLayout, QSizePolicy, QToolButton, QVBoxLayout, QWidget

from mocap_studio.gui.core.editor import Editor
from mocap_studio.gui.core.key_hints import KeyHint, key, key_changes, key_text
from mocap_studio.gui.core.session import Session
from mocap_studio.gui.operation.quick_operations import QuickOperations
from mocap_studio.gui.operation.report import Report
from mocap_studio.gui.widgets.basic import box, label, scrolling
from mocap_studio.operations.core.base import Result
from mocap_studio.project.entry import Entry


def _demo_hint() -> str:
    return (
        f"This walk has a pop, a flip and some jitter, listed under Findings. {key('N')} goes to the next, {key('P')} "
        f"previews its repair, and {key('Return')} applies that. Holding {key('H')} shows the original."
    )


class StartPage(QWidget):
    def __init__(self, session: Session, editor: Editor, quick: QuickOperations) -> None:
        super().__init__()
        self.session = session
        self._demo: Entry | None = None
        self.report, self.hint = Report(session), QFrame()
        self.hint.setProperty("card", True)
        steps = label(wrap=True)
        KeyHint(steps, steps.setText, _demo_hint)
        box(QVBoxLayout(self.hint), label("Try this", "title"), steps, margin=8)
        self._quick, self._keys, self._advice = quick, QGridLayout(), label(tone="muted", wrap=True)
        self._keys.setSpacing(0)
        parts = (self.report, self.hint, self._advice, self._keys, None)
        box(QVBoxLayout(self), scrolling(box(QVBoxLayout(), *parts, margin=8)))
        self._offer()
        quick.changed.connect(self._offer)
        key_changes.changed.connect(self._offer)
        editor.applied.connect(self._show_result)
        session.current_changed.connect(self._reset)
        session.entry_changed.connect(self._reset)
        self._reset()

    def introduce(self, demo: Entry) -> None:
        self._demo = demo
        self._reset()

    def _offer(self) -> None:
        while (item := self._keys.takeAt(0)) and (old := item.widget()):
            old.hide()
            old.deleteLater()
        for row, command in enumerate(self._quick.commands):
            button = QToolButton(toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
            button.setDefaultAction(command)
            button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            button.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
            self._keys.addWidget(button, row, 0)
            self._keys.addWidget(label(key_text(command.shortcut()), "muted"), row, 1, Qt.AlignmentFlag.AlignRight)
        things = "markers" if self._quick.markers_alone else "joints"
        self._advice.setText(f"Select {things} and a range, or nothing for the whole take. Then:")

    def _reset(self, changed: Entry | None = None) -> None:
        if changed in (None, self.session.entry):
            self.report.hide()
        self.hint.setVisible(self._demo is not None and self.session.entry is self._demo)

    def _show_result(self, result: Result) -> None:
        self.report.show_result(result, applied=True)
        self.report.show()

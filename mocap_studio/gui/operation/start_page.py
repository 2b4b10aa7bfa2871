"""What the operation dock shows while none is open: the last report, or a hint."""

from __future__ import annotations

from PySide6.QtWidgets import QFrame, QVBoxLayout, QWidget

from mocap_studio.gui.core.editor import Editor
from mocap_studio.gui.core.key_hints import KeyHint, key, key_changes
from mocap_studio.gui.core.session import Session
from mocap_studio.gui.operation.quick_operations import QuickOperations
from mocap_studio.gui.operation.report import Report
from mocap_studio.gui.widgets.basic import box, label, scrolling
from mocap_studio.model.annotations import Place
from mocap_studio.model.selection import Selection
from mocap_studio.operations.core.base import Result
from mocap_studio.operations.history.editing import toggling_repair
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
        self._quick, self._advice, self._editor = quick, label(tone="muted", wrap=True), editor
        self._cleaned: int | None = None
        """The number of the auto clean whose repairs the report lists."""
        box(QVBoxLayout(self), scrolling(box(QVBoxLayout(), self.report, self.hint, self._advice, None, margin=8)))
        self._advise()
        quick.changed.connect(self._advise)
        key_changes.changed.connect(self._advise)
        self.report.places.toggled.connect(self._toggle_repair)
        editor.applied.connect(self._show_result)
        session.current_changed.connect(self._reset)
        session.entry_changed.connect(self._reset)
        self._reset()

    def introduce(self, demo: Entry) -> None:
        self._demo = demo
        self._reset()

    def _advise(self) -> None:
        things = "markers" if self._quick.markers_alone else "joints"
        self._advice.setText(
            f"Select {things} and a range, or nothing for the whole take. Then use the toolbar, "
            f"a right click, or {key('Ctrl+K')}."
        )

    def _reset(self, changed: Entry | None = None) -> None:
        if changed in (None, self.session.entry):
            self.report.hide()
            self._advice.show()
        self.hint.setVisible(self._demo is not None and self.session.entry is self._demo)

    def _show_result(self, result: Result) -> None:
        steps = enumerate(result.take.history, 1)
        listing = (
            n for n, step in steps if "reject" in step.parameters and step.places and step.places == result.places
        )
        self._cleaned = max(listing, default=None)
        self.report.show_result(result, applied=True, rejectable=self._cleaned is not None)
        self.report.show()
        self._advice.hide()

    def _toggle_repair(self, place: Place) -> None:
        if self._cleaned and self.session.take:
            self._editor.perform(toggling_repair(self.session.take, self._cleaned, place), Selection())

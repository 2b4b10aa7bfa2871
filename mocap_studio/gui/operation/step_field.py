"""The editor for a parameter that is a step of the take's history."""

from __future__ import annotations

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QSizePolicy

from mocap_studio.gui.core.session import Session
from mocap_studio.gui.operation.fields import Field
from mocap_studio.gui.widgets.basic import box
from mocap_studio.operations.core.parameters import Parameter


class StepField(Field):
    def __init__(self, parameter: Parameter, session: Session) -> None:
        super().__init__(parameter)
        self.session, self.combo = session, QComboBox()
        self.combo.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.combo.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.combo.currentIndexChanged.connect(self.changed)
        box(QHBoxLayout(self), self.combo)
        session.current_changed.connect(self._relist)
        session.entry_changed.connect(self._relist)

    def value(self) -> int:
        return max(self.combo.currentIndex(), 0)

    def set_value(self, value: int) -> None:
        history = self.session.take.history if self.session.take else ()
        with QSignalBlocker(self.combo):
            self.combo.clear()
            self.combo.addItems(["The capture", *(f"After {n}, {step.label}" for n, step in enumerate(history, 1))])
            self.combo.setCurrentIndex(value if value <= len(history) else 0)

    def _relist(self) -> None:
        self.set_value(self.value())

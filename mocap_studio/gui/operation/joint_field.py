"""The editor for a parameter that names a joint or a marker of the current take."""

from __future__ import annotations

from PySide6.QtCore import QEvent, QSignalBlocker, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QSizePolicy

from mocap_studio.gui.core.session import Session
from mocap_studio.gui.operation.fields import Field
from mocap_studio.gui.widgets.basic import box
from mocap_studio.operations.core.parameters import Parameter


class _NameList(QComboBox):
    """Too long to step through, so letters find a name and are not the window's one-key commands."""

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            plain = not event.modifiers() & ~Qt.KeyboardModifier.ShiftModifier
            if plain and (event.text().isalnum() or event.text() in tuple("_.:-")):
                event.accept()
                return True
        return super().event(event)


class JointField(Field):
    def __init__(self, parameter: Parameter, session: Session) -> None:
        super().__init__(parameter)
        self.session = session
        self.combo = _NameList(maxVisibleItems=20)
        self.combo.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.combo.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.combo.currentIndexChanged.connect(self.changed)
        box(QHBoxLayout(self), self.combo)
        session.shown_changed.connect(self._relist)

    def value(self) -> str:
        return str(self.combo.currentData() or "")

    def set_value(self, value: str) -> None:
        """A name that this take lacks stays listed, so the report can say so."""
        take = self.session.take
        known = () if take is None else take.markers if self.parameter.marker else take.skeleton.names
        names = list(dict.fromkeys(["", *known, value]))
        with QSignalBlocker(self.combo):
            if names != [self.combo.itemData(row) for row in range(self.combo.count())]:
                self.combo.clear()
                for name in names:
                    self.combo.addItem(name or self.parameter.unset.capitalize(), name)
            self.combo.setCurrentIndex(names.index(value))

    def _relist(self) -> None:
        self.set_value(self.value())

"""The editor for a parameter that turns joints: one joint at a time, by three angles."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QVBoxLayout

from mocap_studio.errors import MocapError
from mocap_studio.gui.core.session import Session
from mocap_studio.gui.operation.fields import Field, NumberBox
from mocap_studio.gui.widgets.basic import box
from mocap_studio.operations.core.parameters import Parameter
from mocap_studio.operations.core.turns import MOST_DEGREES, Degrees, parse_turns, turn_items

_AXES = {"X": "Leans it forwards", "Y": "Turns it to its left", "Z": "Lifts a left arm, and lowers a right one"}
_NO_TURN = (0.0, 0.0, 0.0)


class TurnsField(Field):
    def __init__(self, parameter: Parameter, session: Session) -> None:
        super().__init__(parameter)
        self.session, self.turns = session, dict[str, Degrees]()
        self.joint, self.angles = QComboBox(), [NumberBox("°") for _ in _AXES]
        self.joint.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.joint.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.joint.setToolTip("The joint to turn. Those in bold are turned")
        self.joint.currentIndexChanged.connect(self._show)
        for spin, (axis, tip) in zip(self.angles, _AXES.items()):
            spin.setRange(-MOST_DEGREES, MOST_DEGREES)
            spin.setMinimumWidth(54)
            spin.setAccessibleName(f"Degrees about {axis}")
            spin.setToolTip(f"About {axis}. {tip}")
            spin.valueChanged.connect(self._typed)
        box(QVBoxLayout(self), self.joint, box(QHBoxLayout(), *self.angles, spacing=3), spacing=3)
        self.setFocusProxy(self.joint)
        self._show()

    def value(self) -> tuple[str, ...]:
        return turn_items(self.turns)

    def set_value(self, value: tuple[str, ...]) -> None:
        try:
            self.set_turns(parse_turns(value, self.parameter.key))
        except MocapError as error:
            self.session.complain(str(error))

    def set_turns(self, turns: Mapping[str, Degrees]) -> None:
        self.turns = dict(turns)
        self.offer(self._offered())

    def offer(self, joints: Sequence[str]) -> None:
        """Those that are turned stay on offer, so that a turn which fits no joint can be taken back."""
        names, chosen = list(dict.fromkeys([*joints, *self.turns])), self.joint.currentText()
        if names != self._offered():
            with QSignalBlocker(self.joint):
                self.joint.clear()
                self.joint.addItems(names)
                self.choose(chosen)
        self._show()

    def choose(self, name: str) -> None:
        if name in (names := self._offered()):
            self.joint.setCurrentIndex(names.index(name))

    def _offered(self) -> list[str]:
        return [self.joint.itemText(row) for row in range(self.joint.count())]

    def _show(self) -> None:
        for spin, degrees in zip(self.angles, self.turns.get(self.joint.currentText(), _NO_TURN)):
            spin.setEnabled(self.joint.count() > 0)
            if spin.value() != degrees:
                with QSignalBlocker(spin):
                    spin.setValue(degrees)
        for row, name in enumerate(self._offered()):
            font = QFont(self.font())
            font.setBold(name in self.turns)
            self.joint.setItemData(row, font, Qt.ItemDataRole.FontRole)

    def _typed(self) -> None:
        x, y, z = (spin.value() for spin in self.angles)
        self.turns[self.joint.currentText()] = x, y, z
        self.turns = {name: degrees for name, degrees in self.turns.items() if any(degrees)}
        self._show()
        self.changed.emit()

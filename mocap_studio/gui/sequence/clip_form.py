"""The settings of the selected clip, in one row."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QWidget

from mocap_studio.gui.widgets.basic import box, label
from mocap_studio.gui.widgets.spin_box import SpinBox
from mocap_studio.model.sequence import MAX_REPEATS, SPEEDS, Clip
from mocap_studio.operations.sequences.base import ClipEdit
from mocap_studio.operations.sequences.clips import NudgeClip, ScaleClip, SetClip


class ClipForm(QWidget):
    edited = Signal(object)
    """A `ClipEdit`."""

    def __init__(self) -> None:
        super().__init__()
        self._clip: Clip | None = None
        self._sent: dict[str, float] = {}
        self.speed = self._number(100 * SPEEDS[0], 100 * SPEEDS[1], 5, " %", lambda n, v: ScaleClip(n, v / 100))
        self.repeats = self._number(1, MAX_REPEATS, 1, "", lambda n, v: SetClip(n, repeats=round(v)))
        self.fade = self._number(0, 10, 0.05, " s", lambda n, v: SetClip(n, fade=v))
        self.match = self._choice("match", {"foot": "Planted foot", "root": "Root", "none": "As captured"})
        self.curve = self._choice("curve", {"smooth": "Smooth", "linear": "Linear"})
        self.nudges = {
            "x": self._nudge("x", 1e4, " cm"),
            "z": self._nudge("z", 1e4, " cm"),
            "turn": self._nudge("turn", 180, "°"),
        }
        row = box(QHBoxLayout(self), spacing=4)
        for title, field, tip in (
            ("Speed", self.speed, "Or drag the clip's end with Ctrl"),
            ("Repeats", self.repeats, "Or drag the clip's end with Shift"),
            ("Match", self.match, "What gives the clip its place and heading"),
            ("Curve", self.curve, "The shape of the transition into the clip"),
            ("Fade", self.fade, "Easing at a cut, between repeats and over a lower track"),
            ("X", self.nudges["x"], "Moves the clip on the floor, from where its match puts it"),
            ("Z", self.nudges["z"], "Moves the clip on the floor, from where its match puts it"),
            ("Turn", self.nudges["turn"], "Turns the clip, anticlockwise from above"),
        ):
            field.setToolTip(tip)
            field.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
            row.addWidget(label(title, "muted"))
            row.addWidget(field)
            row.addSpacing(2)
        row.addStretch(1)

    def show_clip(self, clip: Clip | None) -> None:
        self.setEnabled(clip is not None)
        if clip != self._clip and clip is not None:
            for number, value in ((self.speed, 100 * clip.speed), (self.repeats, clip.repeats), (self.fade, clip.fade)):
                with QSignalBlocker(number):
                    number.setValue(value)
            for name, number in self.nudges.items():
                with QSignalBlocker(number):
                    number.setValue(getattr(clip, name))
                self._sent[name] = number.value()
            self.match.setCurrentIndex(self.match.findData(clip.match))
            self.curve.setCurrentIndex(self.curve.findData(clip.curve))
        self._clip = clip

    def _send(self, edit: Callable[[int], ClipEdit]) -> None:
        if self._clip is not None:
            self.edited.emit(edit(self._clip.number))

    def _number(
        self, low: float, high: float, step: float, unit: str, edit: Callable[[int, float], ClipEdit]
    ) -> SpinBox:
        field = SpinBox(decimals=2 if step < 1 else 0, minimum=low, maximum=high, singleStep=step, suffix=unit)
        field.setKeyboardTracking(False)
        field.setValue(100 if unit == " %" else low)
        field.valueChanged.connect(lambda value: self._send(lambda number: edit(number, value)))
        return field

    def _nudge(self, name: str, most: float, unit: str) -> SpinBox:
        def by(number: int, value: float) -> NudgeClip:
            """From the last value sent, as the render of that may still be under way."""
            change: dict[str, Any] = {name: value - self._sent[name]}
            self._sent[name] = value
            return NudgeClip(number, **change)

        field = self._number(-most, most, 1, unit, by)
        field.setValue(0)
        field.setButtonSymbols(SpinBox.ButtonSymbols.NoButtons)
        field.setFixedWidth(field.fontMetrics().horizontalAdvance(f"-000{unit}") + 12)
        return field

    def _choice(self, name: str, titles: dict[str, str]) -> QComboBox:
        field = QComboBox()
        for value, title in titles.items():
            field.addItem(title, value)
        field.setMinimumWidth(field.sizeHint().width())
        field.activated.connect(lambda: self._send(lambda number: SetClip(number, **{name: field.currentData()})))
        return field

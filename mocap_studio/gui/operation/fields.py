"""The editor for each kind of parameter."""

from __future__ import annotations

from math import ceil, log10
from typing import Any

from PySide6.QtCore import QLocale, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QValidator
from PySide6.QtWidgets import QCheckBox, QComboBox, QHBoxLayout, QLineEdit, QSlider, QWidget

from mocap_studio.gui.widgets.basic import box, plain_tip
from mocap_studio.gui.widgets.spin_box import SpinBox
from mocap_studio.operations.core.parameters import Parameter

SLIDER_STEPS = 1000
FAR = 1e9
LONGEST_SYMBOL = 3
"""Choices such as cm and ZXY keep their case."""
SPELLED_OUT = {"t": "T-pose"}


class Field(QWidget):
    """`value` may be text that the parameter has yet to check."""

    changed = Signal()

    def __init__(self, parameter: Parameter) -> None:
        super().__init__()
        self.parameter = parameter
        self.setToolTip(plain_tip(parameter.help))

    def value(self) -> Any:
        raise NotImplementedError

    def set_value(self, value: Any) -> None:
        raise NotImplementedError


class Switch(Field):
    def __init__(self, parameter: Parameter) -> None:
        super().__init__(parameter)
        self.check = QCheckBox(parameter.title)
        self.check.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.check.toggled.connect(self.changed)
        box(QHBoxLayout(self), self.check)

    def value(self) -> bool:
        return self.check.isChecked()

    def set_value(self, value: bool) -> None:
        self.check.setChecked(value)


class Choice(Field):
    def __init__(self, parameter: Parameter) -> None:
        super().__init__(parameter)
        self.combo = QComboBox()
        self.combo.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        for choice in ([parameter.unset] if parameter.optional else []) + list(parameter.choices):
            shown = choice.capitalize() if len(choice) > LONGEST_SYMBOL else SPELLED_OUT.get(choice, choice)
            self.combo.addItem(shown, choice)
        self.combo.currentIndexChanged.connect(self.changed)
        box(QHBoxLayout(self), self.combo)

    def value(self) -> str:
        return str(self.combo.currentData())

    def set_value(self, value: str | None) -> None:
        self.combo.setCurrentIndex(self.combo.findData(self.parameter.text(value)))


class Text(Field):
    def __init__(self, parameter: Parameter) -> None:
        super().__init__(parameter)
        has_word = parameter.optional or parameter.unset != "auto"
        self.line = QLineEdit(placeholderText=parameter.unset if has_word else "")
        self.line.textChanged.connect(self.changed)
        self.setFocusProxy(self.line)
        box(QHBoxLayout(self), self.line)

    def value(self) -> str | None:
        return self.line.text() or (None if self.parameter.optional else "")

    def set_value(self, value: Any) -> None:
        self.line.setText("" if value is None else self.parameter.text(value))


class NumberBox(SpinBox):
    """Shows no trailing zeros, and takes a comma for the point."""

    def __init__(self, unit: str = "", whole: bool = False) -> None:
        super().__init__()
        self.setLocale(QLocale.c())
        self.setDecimals(0 if whole else 5)
        self.setRange(-FAR, FAR)
        self.setSuffix(unit if unit in ("", "°", "%") else f" {unit}")
        self.setFixedWidth(86)
        self.setAccelerated(True)

    def textFromValue(self, value: float) -> str:
        return f"{value:.5f}".rstrip("0").rstrip(".")

    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        return super().validate(text.replace(",", "."), position)


class Number(Field):
    def __init__(self, parameter: Parameter) -> None:
        super().__init__(parameter)
        self.spin = NumberBox(parameter.unit, parameter.kind is int)
        low, high = -FAR if parameter.low is None else parameter.low, FAR if parameter.high is None else parameter.high
        self.spin.setRange(low, high)
        self.ends = parameter.slider or ((low, high) if high - low <= 1000 else None)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setMaximum(SLIDER_STEPS)
        self.slider.setPageStep(SLIDER_STEPS // 20)
        self.slider.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.unset = QCheckBox(parameter.unset.capitalize())
        self.unset.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        shown = [self.spin, self.slider if self.ends else None] + ([self.unset] if parameter.optional else [])
        box(QHBoxLayout(self), *shown, spacing=5)
        self.setFocusProxy(self.spin)
        if self.ends:
            step = 10.0 ** (ceil(log10(self.ends[1] - self.ends[0])) - 2)
            self.spin.setSingleStep(max(1, step) if parameter.kind is int else step)
        self.spin.setValue(self._at(0.5) if self.ends else max(low, min(high, 1)))
        self.spin.valueChanged.connect(self._typed)
        self.slider.valueChanged.connect(lambda position: self.spin.setValue(self._at(position / SLIDER_STEPS)))
        self.unset.toggled.connect(self._unset_toggled)
        self._place_slider()

    def value(self) -> float | None:
        return None if self.unset.isChecked() else self.spin.value()

    def set_value(self, value: float | None) -> None:
        if value is not None:
            self.spin.setValue(value)
        self.unset.setChecked(value is None)

    @property
    def _geometric(self) -> bool:
        """A wide positive range, such as a cutoff's, slides by ratios."""
        return self.ends is not None and self.ends[0] > 0 and self.ends[1] >= 10 * self.ends[0]

    def _at(self, share: float) -> float:
        assert self.ends is not None
        low, high = self.ends
        if self._geometric:
            return float(f"{low * (high / low) ** share:.2g}")
        return round(low + share * (high - low), 3 - ceil(log10(high - low)))

    def _place_slider(self) -> None:
        if self.ends and not self.slider.isSliderDown():
            low, high = self.ends
            value = min(max(self.spin.value(), low), high)
            share = log10(value / low) / log10(high / low) if self._geometric else (value - low) / (high - low)
            with QSignalBlocker(self.slider):
                self.slider.setValue(round(share * SLIDER_STEPS))

    def _typed(self) -> None:
        self._place_slider()
        self.unset.setChecked(False)
        self.changed.emit()

    def _unset_toggled(self, unset: bool) -> None:
        # Blank but live: touching the number is the quickest way out of automatic.
        self.spin.setStyleSheet("QDoubleSpinBox:!focus { color: transparent }" if unset else "")
        self.changed.emit()


def field_for(parameter: Parameter) -> Field:
    if parameter.many or (parameter.kind is str and not parameter.choices):
        return Text(parameter)
    if parameter.choices:
        return Choice(parameter)
    return Switch(parameter) if parameter.kind is bool else Number(parameter)

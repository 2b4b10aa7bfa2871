"""File › Read as: what a file's numbers mean, where it does not say."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import get_args

from PySide6.QtWidgets import QComboBox, QDialog, QDialogButtonBox, QFormLayout, QWidget

from mocap_studio.algorithms.keypoints.layouts import layouts
from mocap_studio.formats.base import RATE_LIMITS, UNNAMED_POINTS, ReadOptions
from mocap_studio.gui.core.window_words import in_window_words
from mocap_studio.gui.widgets.basic import label
from mocap_studio.gui.widgets.spin_box import SpinBox
from mocap_studio.model.space import CM_PER_UNIT, SignedAxis
from mocap_studio.project.source import Source

_AUTOMATIC = "As stated or guessed"


class ReadAsDialog(QDialog):
    def __init__(self, window: QWidget, source: Source) -> None:
        super().__init__(window)
        self.setWindowTitle("Read as")
        self._before = before = source.options
        titles = {layout.title: layout.id for layout in layouts().values()}
        self.points = _choice(titles | {"Numbered points": UNNAMED_POINTS}, before.layout)
        self.units = _choice(CM_PER_UNIT, before.cm_per_unit)
        ways = {f"{axis[-1].upper()} {'down' if axis[0] == '-' else 'up'}": axis for axis in get_args(SignedAxis)}
        self.up = _choice(ways, before.up)
        self.rate = SpinBox(decimals=3, maximum=RATE_LIMITS[1], suffix=" fps")
        self.rate.setSpecialValueText(_AUTOMATIC)
        self.rate.setValue(before.fps or 0)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        told = [in_window_words(warning, advice=False) for warning in source.warnings[:5]]
        text = "\n".join(told).replace(str(source.path), source.path.name)
        form = QFormLayout(self)
        form.addRow(label(text or f"{source.path.name} is read again.", "muted", wrap=True))
        rows = {"Layout": self.points, "Frame rate": self.rate, "Unit": self.units, "Up axis": self.up}
        for title, field in rows.items():
            form.addRow(title, field)
        form.addRow(buttons)
        self.setMinimumWidth(460)

    @property
    def options(self) -> ReadOptions:
        return replace(
            self._before,
            cm_per_unit=self.units.currentData(),
            up=self.up.currentData(),
            fps=self.rate.value() or None,
            layout=self.points.currentData(),
        )


def _choice(values: Mapping[str, object], chosen: object) -> QComboBox:
    """One that came from the command line is offered too."""
    choice, offered = QComboBox(), {_AUTOMATIC: None, **values}
    if chosen not in offered.values():
        offered[str(chosen)] = chosen
    for title, value in offered.items():
        choice.addItem(title, value)
    choice.setCurrentIndex(list(offered.values()).index(chosen))
    return choice

"""The dialog of a shot list's settings."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QDoubleSpinBox, QFormLayout, QLineEdit, QVBoxLayout, QWidget

from mocap_studio.errors import MocapError
from mocap_studio.gui.widgets.basic import box, label, set_tone
from mocap_studio.project.document import Document
from mocap_studio.project.shot_list.shots import BOUNDS, ShotList

Button = QDialogButtonBox.StandardButton
_TEXTS = {
    "pattern": ("&Takes are named", "Fields: {shot}, {reference}, {take} for its number, * for anything"),
    "naming": ("&Files are named", "Fields: {shot}, {reference}, {take}"),
    "stage": ("&Stage", "Width, depth and height, such as 8 x 6 x 3 m"),
}
_NUMBERS = {
    "fps": ("Lengths in f&rames are at", " fps", 3),
    "tolerance": ("&Linked shots meet within", " cm", 1),
    "day_hours": ("A &day of capture", " h", 1),
    "stage_change": ("Changing the sta&ge", " min", 0),
    "marker_change": ("Changing &markers", " min", 0),
    "performer_change": ("Changing &performers", " min", 0),
}


class SettingsDialog(QDialog):
    def __init__(self, parent: QWidget, document: Document) -> None:
        super().__init__(parent)
        self.setWindowTitle("Shot list settings")
        self._document = document
        self.lines = {key: QLineEdit(getattr(document.shots, key)) for key in _TEXTS}
        self.numbers: dict[str, QDoubleSpinBox] = {}
        self.message, self.buttons = label(wrap=True), QDialogButtonBox(Button.Ok | Button.Cancel)
        self.message.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        rows = QFormLayout()
        for key, (caption, hint) in _TEXTS.items():
            rows.addRow(caption, self.lines[key])
            rows.addRow("", label(hint, "muted"))
            self.lines[key].textChanged.connect(self._try)
        for key, (caption, suffix, decimals) in _NUMBERS.items():
            number = self.numbers[key] = QDoubleSpinBox(suffix=suffix, decimals=decimals)
            number.setRange(*BOUNDS[key])
            number.setValue(getattr(document.shots, key))
            rows.addRow(caption, number)
        box(QVBoxLayout(self), rows, self.message, self.buttons, margin=12)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        self._try()

    def accept(self) -> None:
        if shots := self._try():
            self._document.set_shots(shots, "Shot list settings")
            super().accept()

    def _try(self) -> ShotList | None:
        values: dict[str, Any] = {key: line.text().strip() for key, line in self.lines.items()}
        values |= {key: number.value() for key, number in self.numbers.items()}
        try:
            shots = replace(self._document.shots, **values)
            matcher, entries = shots.matcher(), self._document.entries
            matched = sum(matcher.place_of(entry.name) is not None for entry in entries)
            text = f"Takes that match a shot: {matched} of {len(entries)}."
        except MocapError as error:
            shots, text = None, str(error)
        self.message.setText(text)
        set_tone(self.message, "" if shots else "error")
        self.buttons.button(Button.Ok).setEnabled(shots is not None)
        return shots

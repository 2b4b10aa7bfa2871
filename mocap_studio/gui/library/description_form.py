"""Edits what is said about one take or several."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QDialog, QDialogButtonBox, QFormLayout, QLineEdit, QPlainTextEdit, QWidget

from mocap_studio.errors import MocapError
from mocap_studio.gui.widgets.basic import label, set_tone
from mocap_studio.library import Record
from mocap_studio.library.fields import DESCRIBED, LISTS, cleaned
from mocap_studio.model.annotations import STATUSES

Change = Callable[[Record], str | list[str]]
"""A field's new value for one take."""
_HINTS = {"tags": "fight, hero", "props": "sword, shield", "date": "2026-03-14"}
_VARIOUS = "Various: each keeps its own"
Button = QDialogButtonBox.StandardButton


class DescriptionForm(QDialog):
    described = Signal(object)
    """A `Change` for each field that the user altered."""

    def __init__(self, parent: QWidget, records: Sequence[Record]) -> None:
        super().__init__(parent)
        several = len(records) > 1
        self.setWindowTitle(f"Describe {len(records):,} takes" if several else f"Describe {records[0].name}")
        self.setMinimumWidth(460)
        self.description, self.status = QPlainTextEdit(tabChangesFocus=True), QComboBox()
        self.description.setFixedHeight(72)
        self.lines = {name: QLineEdit() for name in DESCRIBED if name not in ("description", "status")}
        self._before = {name: _shared(records, name) for name in DESCRIBED}
        various = {name for name in DESCRIBED if len({getattr(record, name) for record in records}) > 1}

        form = QFormLayout(self)
        self.description.setPlainText(self._before["description"])
        self.description.setPlaceholderText(_VARIOUS if "description" in various else "What happens in it")
        form.addRow("Description", self.description)
        for name, line in self.lines.items():
            line.setText(self._before[name])
            line.setPlaceholderText(_VARIOUS if name in various else _HINTS.get(name, ""))
            form.addRow(name.capitalize(), line)
        for status in ([""] if "status" in various else []) + list(STATUSES):
            self.status.addItem(status or _VARIOUS, status)
        self.status.setCurrentIndex(self.status.findData(self._before["status"]))
        form.addRow("Status", self.status)
        lists = " Tags and props that only some of them have are not shown, and stay." if various & set(LISTS) else ""
        self.note = label(
            f"It is stored in a small file beside {'each' if several else 'the'} take.{lists}"
            " The status is the file's: once in a project, a take has its own.",
            "muted",
            True,
        )
        buttons = QDialogButtonBox(Button.Save | Button.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        form.addRow(self.note)
        form.addRow(buttons)

    def accept(self) -> None:
        typed = {name: line.text() for name, line in self.lines.items()}
        typed |= {"description": self.description.toPlainText(), "status": self.status.currentData()}
        try:
            after = {name: cleaned(name, text) for name, text in typed.items() if text != self._before[name]}
        except MocapError as error:
            self.note.setText(str(error))
            set_tone(self.note, "error")
            return
        if after:
            self.described.emit({name: partial(self._changed, name, self._before[name], after[name]) for name in after})
        super().accept()

    @staticmethod
    def _changed(name: str, before: str, after: str | list[str], record: Record) -> str | list[str]:
        if name not in LISTS:
            return after
        shown = cleaned(name, before)
        return [*after, *(item for item in getattr(record, name) if item not in shown)]


def _shared(records: Sequence[Record], name: str) -> str:
    """What all of them have."""
    first, *others = dict.fromkeys(getattr(record, name) for record in records)
    if name in LISTS:
        return ", ".join(item for item in first if all(item in other for other in others))
    return "" if others else str(first)

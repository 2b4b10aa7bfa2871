"""The line to type a search into, and the menu that teaches its fields."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from datetime import date, timedelta
from functools import partial

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QMenu

from mocap_studio.gui.library.table import OPENING_KEYS, STEPPING_KEYS, ResultTable
from mocap_studio.gui.widgets.basic import plain_menu_text
from mocap_studio.library import FIELDS, Record
from mocap_studio.model.annotations import STATUSES

_MOST_OFFERS = 15
_VALUES: dict[str, Callable[[Record], Sequence[str]]] = {
    "performer": lambda record: [record.performer],
    "character": lambda record: [record.character],
    "props": lambda record: record.props,
    "tag": lambda record: record.tags,
    "format": lambda record: [record.format],
    "rate": lambda record: [f"{round(record.fps, 2):g}"] if record.fps else [],
}


class SearchBox(QLineEdit):
    entered = Signal()
    example_dropped = Signal()

    def __init__(self, table: ResultTable) -> None:
        super().__init__(clearButtonEnabled=True, placeholderText="Search: walk performer:anna length:>5")
        self._table = table
        self.has_example = False
        self.setAcceptDrops(False)  # a folder dropped here is for the library
        self.fields = QMenu("Fields", self)
        self.fields.aboutToShow.connect(self._offer_fields)

    def event(self, event: QEvent) -> bool:
        """The results can be stepped through and opened without leaving the line."""
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            clears = event.key() == Qt.Key.Key_Escape and (self.text() or self.has_example)
            if clears or event.key() in (*OPENING_KEYS, *STEPPING_KEYS, Qt.Key.Key_F2):
                event.accept()
                return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in OPENING_KEYS:
            self.entered.emit()
        elif event.key() in (*STEPPING_KEYS, Qt.Key.Key_F2):
            self._table.keyPressEvent(event)
        elif event.key() == Qt.Key.Key_Escape and self.text():
            self.clear()
        elif event.key() == Qt.Key.Key_Escape:
            self.example_dropped.emit()
        else:
            super().keyPressEvent(event)

    def _offer_fields(self) -> None:
        for old in self.fields.findChildren(QMenu):
            old.deleteLater()
        self.fields.clear()
        offers = self._common_values() | _usual_limits()
        for name in (*offers, *(name for name in FIELDS if name not in offers)):
            typing = partial(self._append, f"{name}:")
            if not offers.get(name):
                self.fields.addAction(f"{name.capitalize()}\t{FIELDS[name]}", typing)
                continue
            choices = self.fields.addMenu(name.capitalize())
            for text, value in offers[name].items():
                choices.addAction(plain_menu_text(text), partial(self._append, f"{name}:{_quoted(value)} "))
            choices.addSeparator()
            choices.addAction(f"Other\t{FIELDS[name]}", typing)

    def _common_values(self) -> dict[str, dict[str, str]]:
        """Of the takes that are listed now."""
        records, offers = [found.record for found in self._table.results.rows], {}
        for name, values in _VALUES.items():
            counts = Counter(value for record in records for value in values(record) if value)
            offers[name] = {f"{value}\t{count:,}": value for value, count in counts.most_common(_MOST_OFFERS)}
        return offers

    def _append(self, term: str) -> None:
        self.setText(f"{self.text().rstrip()} {term}".lstrip())
        self.setFocus()


def _quoted(value: str) -> str:
    words = value.replace('"', " ")
    return f'"{words}"' if len(words.split()) > 1 or "," in words else words.strip()


def _usual_limits() -> dict[str, dict[str, str]]:
    today = date.today()
    since = {f"Last {days} days": f"{today - timedelta(days)}.." for days in (7, 30)}
    return {
        "date": {"Today": str(today), **since, "This year": str(today.year)},
        "length": {"Under 5 s": "<5", "5 to 30 s": "5..30", "Over 30 s": ">30"},
        "status": {status: status for status in STATUSES},
        "findings": {"None": "0", "Some": ">0"},
    }

"""The editor for a parameter that is one or more other takes of the project."""

from __future__ import annotations

from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QComboBox, QSizePolicy, QVBoxLayout

from mocap_studio.gui.panels.fields import Field
from mocap_studio.gui.session import Session
from mocap_studio.gui.widgets import box
from mocap_studio.operations.other_take import OtherTake
from mocap_studio.operations.parameters import Parameter
from mocap_studio.workspace.entry import Entry


class TakeField(Field):
    """Where several may be chosen, a spare list appears below the last."""

    def __init__(self, parameter: Parameter, session: Session) -> None:
        super().__init__(parameter)
        self.session = session
        self.lists: list[QComboBox] = []
        self._column = box(QVBoxLayout(self), spacing=3)
        session.list_changed.connect(self._relist)
        session.entry_changed.connect(self.changed)

    def value(self) -> Any:
        others = tuple(OtherTake(entry.name, (entry.id, entry.revision), entry.load) for entry in self._chosen())
        return others if self.parameter.many else next(iter(others), None)

    def set_value(self, value: Any) -> None:
        """With none given, the take after the current one in the list, which is most often the one meant."""
        entries, current = self.session.document.entries, self.session.entry
        others = value if self.parameter.many else filter(None, [value])
        chosen = [entry for other in others if (entry := self._entry_of(other))]
        if not chosen and self.parameter.suggested and current is not None and len(entries) > 1:
            chosen = [entries[(entries.index(current) + 1) % len(entries)]]
        self._show(chosen)

    def _entry_of(self, other: OtherTake) -> Entry | None:
        """The very take that was chosen, even if another has its name; for a preset, the first of that name."""
        own = other.state[0] if isinstance(other.state, tuple) else None
        entries = self.session.document.entries
        return next(iter([e for e in entries if e.id == own] or [e for e in entries if e.name == other.name]), None)

    def _chosen(self) -> list[Entry]:
        by_id = {entry.id: entry for entry in self.session.document.entries}
        return [by_id[combo.currentData()] for combo in self.lists if combo.currentData() in by_id]

    def _relist(self) -> None:
        self._show(self._chosen())
        self.changed.emit()

    def _vacancy(self, chosen: bool, row: int) -> str:
        if row and not chosen:
            return "Add a take…"
        needed = self.parameter.suggested and self.parameter.unset in ("none", "auto")
        return ("None" if chosen else "Choose a take…") if needed else self.parameter.unset.capitalize()

    def _show(self, chosen: list[Entry]) -> None:
        rows: list[Entry | None] = [*chosen, None] if self.parameter.many or not chosen else [chosen[0]]
        while len(self.lists) > len(rows):
            self.lists[-1].hide()
            self.lists.pop().deleteLater()
        while len(self.lists) < len(rows):
            self.lists.append(combo := QComboBox())
            combo.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            combo.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            combo.setMaxVisibleItems(20)
            combo.currentIndexChanged.connect(self._relist)
            self._column.addWidget(combo)
        for row, (combo, entry) in enumerate(zip(self.lists, rows)):
            with QSignalBlocker(combo):
                combo.clear()
                combo.addItem(self._vacancy(entry is not None, row), "")
                for listed in self.session.document.entries:
                    combo.addItem(listed.name, listed.id)
                combo.setCurrentIndex(combo.findData(entry.id if entry else ""))

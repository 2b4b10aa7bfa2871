"""The editor for a parameter that is one or more other takes of the project."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QComboBox, QFileDialog, QHBoxLayout, QSizePolicy, QToolButton, QVBoxLayout

from mocap_studio.formats import registry
from mocap_studio.formats.base import ReadOptions
from mocap_studio.gui.core.commands import Command
from mocap_studio.gui.core.session import Session
from mocap_studio.gui.operation.fields import Field
from mocap_studio.gui.widgets.basic import box
from mocap_studio.operations.core.other_take import OtherTake
from mocap_studio.operations.core.parameters import Parameter
from mocap_studio.project.entry import Entry
from mocap_studio.project.opening import Listing, list_takes


class TakeField(Field):
    """Where several may be chosen, a spare list appears below the last."""

    def __init__(self, parameter: Parameter, session: Session) -> None:
        super().__init__(parameter)
        self.session = session
        self.lists: list[QComboBox] = []
        self._column, self.open_button = box(QVBoxLayout(), spacing=3), QToolButton()
        self.open_button.setDefaultAction(
            Command(self, "Open a file…", self._ask_for_files, icon="folder-open-outline")
        )
        self.open_button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        row = box(QHBoxLayout(self), self._column, self.open_button, spacing=2)
        row.setAlignment(self.open_button, Qt.AlignmentFlag.AlignBottom)
        session.list_changed.connect(self._relist)
        session.entry_changed.connect(self.changed)

    def value(self) -> Any:
        others = tuple(OtherTake(entry.name, (entry.id, entry.revision), entry.load) for entry in self.chosen())
        return others if self.parameter.many else next(iter(others), None)

    def set_value(self, value: Any) -> None:
        """With none given, the take after the current one in the list, which is most often the one meant."""
        entries, current = self.session.document.entries, self.session.entry
        others = value if self.parameter.many else filter(None, [value])
        chosen = [entry for other in others if (entry := self._entry_of(other))]
        if not chosen and self.parameter.suggested and current is not None and len(entries) > 1:
            chosen = [entries[(entries.index(current) + 1) % len(entries)]]
        self._show(chosen)

    def _ask_for_files(self) -> None:
        patterns = " ".join(f"*{extension}" for extension in registry.readable_extensions())
        source = self.session.entry.source if self.session.entry else None
        asked = (self, "Open a file", str(source.path.parent) if source else "", f"Takes ({patterns});;All files (*)")
        many = self.parameter.many
        names = QFileDialog.getOpenFileNames(*asked)[0] if many else [QFileDialog.getOpenFileName(*asked)[0]]
        if paths := [Path(name) for name in names if name]:
            work = partial(list_takes, paths, ReadOptions(), list(self.session.document.entries))
            job = self.session.queue.submit("Listing takes", work, self._opened, self.session.complain)
            self.destroyed.connect(lambda: job.cancel())

    def _opened(self, listing: Listing) -> None:
        """The files join the project's takes, and the current take stays. Of a character's clips, one will do."""
        if self.parameter.rig:
            listing = replace(listing, entries=[] if listing.already_open else listing.entries[:1])
        self.session.document.add(listing.entries, show=False)
        if listing.problems:
            self.session.complain(" ".join(listing.problems))
        if found := [*listing.entries, *listing.already_open]:
            self._show(list(dict.fromkeys([*self.chosen(), *found])) if self.parameter.many else found[:1])
            self.changed.emit()

    def _entry_of(self, other: OtherTake) -> Entry | None:
        """The very take that was chosen, even if another has its name; for a preset, the first of that name."""
        own = other.state[0] if isinstance(other.state, tuple) else None
        entries = self.session.document.entries
        return next(iter([e for e in entries if e.id == own] or [e for e in entries if e.name == other.name]), None)

    def chosen(self) -> list[Entry]:
        by_id = {entry.id: entry for entry in self.session.document.entries}
        return [by_id[combo.currentData()] for combo in self.lists if combo.currentData() in by_id]

    def _relist(self) -> None:
        self._show(self.chosen())
        self.changed.emit()

    def _empty_text(self, chosen: bool, row: int) -> str:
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
                combo.addItem(self._empty_text(entry is not None, row), "")
                for listed in self.session.document.entries:
                    combo.addItem(listed.name, listed.id)
                combo.setCurrentIndex(combo.findData(entry.id if entry else ""))

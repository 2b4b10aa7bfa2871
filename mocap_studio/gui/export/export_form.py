"""The fields of the export dialog."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QFileDialog,
    QFormLayout,
    QHBoxLayout,
    QInputDialog,
    QLineEdit,
    QPushButton,
    QWidget,
)

from mocap_studio.algorithms.markers.residuals import has_residuals
from mocap_studio.errors import MocapError
from mocap_studio.formats import registry
from mocap_studio.gui.core.prompts import alert
from mocap_studio.gui.core.session import Session
from mocap_studio.gui.export.export_character import CharacterChoice
from mocap_studio.gui.export.take_choice import TakeChoice
from mocap_studio.gui.widgets.basic import box, label
from mocap_studio.maths.euler import ORDERS
from mocap_studio.model.space import CM_PER_UNIT
from mocap_studio.pipeline.export import presets
from mocap_studio.pipeline.export.conversion import Conversion
from mocap_studio.pipeline.export.plan import ExportSettings
from mocap_studio.pipeline.export.presets import Preset
from mocap_studio.project.entry import Entry

KEEP = "As it is"
_RATES = ("24", "25", "29.97", "30", "50", "59.94", "60", "100", "120")
_PORTIONS = {"whole": "The whole take", "range": "The selected range", "clips": "Each named range as a clip"}


def _choice(options: Mapping[Any, str], current: Any) -> QComboBox:
    combo = QComboBox()
    for value, text in options.items():
        combo.addItem(text, value)
    combo.setCurrentIndex(max(0, combo.findData(current)))
    return combo


class ExportForm(QWidget):
    changed = Signal()

    def __init__(self, session: Session, last: Mapping[str, Any]) -> None:
        """last: the `values` of an earlier form."""
        super().__init__()
        self.scope = TakeChoice(session, last.get("scope"))
        self.portion = _choice(_PORTIONS, _fitting(last.get("portion"), session))
        self.folder = QLineEdit(str(last.get("folder") or first_folder(session)))
        self.pattern = QLineEdit(str(last.get("pattern") or "{take}"))
        format = last.get("format")
        format = _suitable(format, session) if self.scope.currentData() == "current" else format
        self.format = _choice({known.name: known.name for known in registry.writable_formats()}, format)
        self.rate = QComboBox(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
        self.rate.addItems([KEEP, *_RATES])
        self.rate.setCurrentText(str(last.get("rate") or KEEP))
        self.units = _choice({"": KEEP} | {name: name for name in CM_PER_UNIT}, last.get("units"))
        self.up = _choice({"": KEEP, "y": "Y up", "z": "Z up"}, last.get("up"))
        self.order = _choice({"": KEEP} | {o: f"{o} (Maya: {o[::-1].lower()})" for o in ORDERS}, last.get("order"))
        self.keys = _choice({"": "Keep, where the format can", "bake": "Bake to every frame"}, last.get("keys"))
        self.preset = QComboBox()
        self._list_presets(last.get("preset"))
        self.character = CharacterChoice(session.take.media.character if session.take else "")
        self.beside = QCheckBox("Keep the character's own clips")
        self.beside.setChecked(bool(last.get("beside")))
        self.beside.toggled.connect(self.changed)
        self._lay_out()
        self._follow_format()
        self.format.currentIndexChanged.connect(self._follow_format)
        self.character.file_chosen.connect(self._use_format_of)
        self.character.currentIndexChanged.connect(self._follow_character)
        self.character.currentIndexChanged.connect(self.changed)
        self.preset.currentIndexChanged.connect(self._use_preset)
        for combo in (self.scope, self.portion, self.format, self.rate, self.units, self.up, self.order, self.keys):
            combo.currentTextChanged.connect(self.changed)
        for line in (self.folder, self.pattern):
            line.textChanged.connect(self.changed)

    @property
    def entries(self) -> list[Entry]:
        return self.scope.entries

    def values(self) -> dict[str, str]:
        combos = {"scope": self.scope, "portion": self.portion, "format": self.format, "units": self.units}
        combos |= {"up": self.up, "order": self.order, "keys": self.keys, "preset": self.preset}
        texts = {"folder": self.folder.text(), "pattern": self.pattern.text(), "rate": self.rate.currentText()}
        texts["beside"] = "yes" * self.beside.isChecked()
        return texts | {key: combo.currentData() for key, combo in combos.items()}

    def settings(self) -> ExportSettings:
        format, preset = registry.writable_formats()[self.format.currentIndex()], self._as_preset("")
        notes = (*replace(preset, name=self.preset.currentText()).notes(format), *self._problems)
        portion = self.portion.currentData()
        folder = typed_folder(self.folder.text())
        conversion, into = preset.conversion, self.character.into
        beside = self.beside.isEnabled() and self.beside.isChecked()
        return ExportSettings(folder, format, self.pattern.text(), portion, conversion, notes, into, beside)

    def save_preset(self, name: str) -> None:
        presets.save(self._as_preset(name))
        self._list_presets(name)
        self.changed.emit()

    def _follow_format(self) -> None:
        self.character.follow(registry.writable_formats()[self.format.currentIndex()])
        self._follow_character()

    def _follow_character(self) -> None:
        self.beside.setEnabled(bool(self.character.into))
        for combo in (self.units, self.up, self.order):
            combo.setEnabled(not self.character.into)
            combo.setToolTip("A copy keeps what the character's file has." if self.character.into else "")

    def _use_format_of(self, path: Path) -> None:
        with suppress(MocapError):  # the plan says what is wrong with the file
            if (format := registry.format_for(path)).write_into:
                self.format.setCurrentIndex(self.format.findData(format.name))

    def _chosen_preset(self) -> Preset:
        return self._presets.get(self.preset.currentData(), Preset("", Conversion()))

    def _as_preset(self, name: str) -> Preset:
        """The fields, with the chosen preset's hand and facing."""
        units, up, order = (combo.currentData() or None for combo in (self.units, self.up, self.order))
        chosen, bake = self._chosen_preset(), bool(self.keys.currentData())
        conversion = replace(chosen.conversion, fps=self._fps(), units=units, up=up, order=order, bake_keys=bake)
        conversion = replace(conversion, keep_orders=conversion.keep_orders and order == chosen.conversion.order)
        return Preset(name, conversion, self.format.currentData(), chosen.note)

    def _list_presets(self, current: Any) -> None:
        known, self._problems = presets.presets()
        self._presets = {preset.name: preset for preset in known}
        with QSignalBlocker(self.preset):
            self.preset.clear()
            self.preset.addItem("None", "")
            for name in self._presets:
                self.preset.addItem(name, name)
            self.preset.setCurrentIndex(max(0, self.preset.findData(current)))

    def _use_preset(self) -> None:
        preset = self._chosen_preset()
        conversion = preset.conversion
        with QSignalBlocker(self):
            self.rate.setCurrentText(f"{conversion.fps:g}" if conversion.fps else KEEP)
            values = (conversion.units, conversion.up, conversion.order, "bake" if conversion.bake_keys else "")
            for combo, value in zip((self.units, self.up, self.order, self.keys), values):
                combo.setCurrentIndex(max(0, combo.findData(value or "", flags=Qt.MatchFlag.MatchFixedString)))
            with suppress(MocapError):  # it names none, or a plugin's that is absent
                self.format.setCurrentIndex(self.format.findData(registry.format_named(preset.format).name))
        self.changed.emit()

    def _ask_to_save(self) -> None:
        name, agreed = QInputDialog.getText(self, "Save as a preset", "Name of the preset")
        if agreed and name.strip():
            try:
                self.save_preset(name.strip())
            except MocapError as error:
                alert(self, "The preset was not saved.", str(error))

    def _fps(self) -> float | None:
        text = self.rate.currentText().strip()
        try:
            return None if text in ("", KEEP) else float(text.removesuffix("fps").replace(",", "."))
        except ValueError:
            raise MocapError(f"The rate must be a number of frames a second, not {text}.") from None

    def _lay_out(self) -> None:
        browse = QPushButton("Browse…", autoDefault=False)
        browse.clicked.connect(self._browse)
        rows = QFormLayout(self)
        rows.setContentsMargins(0, 0, 0, 0)
        rows.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        rows.addRow("Takes", self.scope)
        rows.addRow("Frames", self.portion)
        rows.addRow("Folder", box(QHBoxLayout(), self.folder, browse))
        rows.addRow("Name", self.pattern)
        rows.addRow("", label("Fields: {take}, {clip}, {shot}, {reference}, {index:03}", "muted"))
        save = QPushButton("Save as…", autoDefault=False)
        save.clicked.connect(self._ask_to_save)
        rows.addRow("Preset", preset_row := box(QHBoxLayout(), self.preset, save))
        preset_row.setStretch(0, 1)
        rows.addRow("Format", self.format)
        rows.addRow("Character", self.character)
        rows.addRow("", self.beside)
        rows.addRow("Rate (fps)", self.rate)
        rows.addRow("Units", self.units)
        rows.addRow("Up axis", self.up)
        rows.addRow("Rotation order", self.order)
        rows.addRow("Keys", self.keys)

    def _browse(self) -> None:
        if name := QFileDialog.getExistingDirectory(self, "Export to", self.folder.text()):
            self.folder.setText(name)


def _fitting(portion: Any, session: Session) -> Any:
    """The last choice, unless this take has nothing for it to cut."""
    possible = {"range": session.selection.has_range, "clips": session.take and session.take.ranges}
    return portion if possible.get(str(portion)) else "whole"


def _suitable(format: Any, session: Session) -> Any:
    """The last choice, if it can hold any of this take; then its character's format, its own, or what loses least."""
    take, source = session.take, session.entry and session.entry.source
    if take is None:
        return format
    able = [known for known in registry.writable_formats() if registry.can_hold(take, known)]
    last = [known for known in able if known.name == format]
    own = [known for known in able if source and source.path.suffix.lower() in known.extensions]
    worn = [known for known in able if take.media.character.lower().endswith(known.extensions)]
    if own and "skeleton" not in own[0].holds and has_residuals(take):  # the markers' own format would lose the solve
        own = [known for known in able if {"skeleton", "markers"} <= known.holds]
    others = sorted(able, key=lambda known: 0 if len(take.skeleton) else len(registry.losses(take, known)))
    return next((known.name for known in (*last, *worn, *own, *others)), format)


def first_folder(session: Session) -> Path:
    source = session.entry and session.entry.source
    beside = session.document.path or (source.path if source else None)
    return (beside.parent if beside else Path.home()) / "export"


def typed_folder(text: str) -> Path:
    text = text.strip()
    folder = Path.home() / text[2:] if text[:2] in ("~", "~/", "~\\") else Path(text)
    if not folder.is_absolute():
        raise MocapError("Choose a folder, or type its whole path.")
    return folder

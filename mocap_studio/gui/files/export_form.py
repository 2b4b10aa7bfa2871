"""The fields of the export dialog."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QFileDialog, QFormLayout, QHBoxLayout, QLineEdit, QPushButton, QWidget

from mocap_studio.errors import MocapError
from mocap_studio.formats import registry
from mocap_studio.gui.session import Session
from mocap_studio.gui.widgets import box, label
from mocap_studio.model.space import CM_PER_UNIT
from mocap_studio.workspace.delivery import Conversion
from mocap_studio.workspace.entry import Entry
from mocap_studio.workspace.export_plan import ExportSettings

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
        current, chosen, every = list(filter(None, [session.entry])), session.chosen, list(session.document.entries)
        self._scopes = {"current": current, "chosen": chosen, "all": every}
        scopes = {"current": "The current take"}
        scopes |= {"chosen": f"The {len(chosen)} selected takes"} if len(chosen) > 1 else {}
        scopes |= {"all": f"All {len(every)} takes"} if len(every) > 1 else {}
        self.scope = _choice(scopes, "chosen" if len(chosen) > 1 else last.get("scope"))
        self.portion = _choice(_PORTIONS, _fitting(last.get("portion"), session))
        self.folder = QLineEdit(str(last.get("folder") or _first_folder(session)))
        self.pattern = QLineEdit(str(last.get("pattern") or "{take}"))
        self.format = _choice({known.name: known.name for known in registry.writable_formats()}, last.get("format"))
        self.rate = QComboBox(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
        self.rate.addItems([KEEP, *_RATES])
        self.rate.setCurrentText(str(last.get("rate") or KEEP))
        self.units = _choice({"": KEEP} | {name: name for name in CM_PER_UNIT}, last.get("units"))
        self.up = _choice({"": KEEP, "y": "Y up", "z": "Z up"}, last.get("up"))
        self._lay_out()
        for combo in (self.scope, self.portion, self.format, self.rate, self.units, self.up):
            combo.currentTextChanged.connect(self.changed)
        for line in (self.folder, self.pattern):
            line.textChanged.connect(self.changed)

    @property
    def entries(self) -> list[Entry]:
        return self._scopes[self.scope.currentData()]

    def values(self) -> dict[str, str]:
        combos = {"scope": self.scope, "portion": self.portion, "format": self.format, "units": self.units}
        texts = {"folder": self.folder.text(), "pattern": self.pattern.text(), "rate": self.rate.currentText()}
        return texts | {key: combo.currentData() for key, combo in (combos | {"up": self.up}).items()}

    def settings(self) -> ExportSettings:
        conversion = Conversion(self._fps(), self.units.currentData() or None, self.up.currentData() or None)
        format = registry.writable_formats()[self.format.currentIndex()]
        return ExportSettings(self._folder(), format, self.pattern.text(), self.portion.currentData(), conversion)

    def _folder(self) -> Path:
        text = self.folder.text().strip()
        folder = Path.home() / text[2:] if text[:2] in ("~", "~/", "~\\") else Path(text)
        if not folder.is_absolute():
            raise MocapError("Choose a folder, or type its whole path.")
        return folder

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
        rows.addRow("", label("Fields: {take}, {clip}, {index}, {index:03}", "muted"))
        rows.addRow("Format", self.format)
        rows.addRow("Rate (fps)", self.rate)
        rows.addRow("Units", self.units)
        rows.addRow("Up axis", self.up)

    def _browse(self) -> None:
        if name := QFileDialog.getExistingDirectory(self, "Export to", self.folder.text()):
            self.folder.setText(name)


def _fitting(portion: Any, session: Session) -> Any:
    """The last choice, unless this take has nothing for it to cut."""
    possible = {"range": session.selection.has_range, "clips": session.take and session.take.ranges}
    return portion if possible.get(str(portion)) else "whole"


def _first_folder(session: Session) -> Path:
    source = session.entry and session.entry.source
    beside = session.document.path or (source.path if source else None)
    return (beside.parent if beside else Path.home()) / "export"

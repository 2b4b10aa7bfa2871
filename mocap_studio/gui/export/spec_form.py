"""The fields of a delivery spec."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QHBoxLayout, QLineEdit, QVBoxLayout, QWidget

from mocap_studio.errors import MocapError
from mocap_studio.formats import registry
from mocap_studio.formats.client_file.copies import CHARACTER
from mocap_studio.gui.widgets.basic import box, label
from mocap_studio.maths.euler import ORDERS
from mocap_studio.model.space import CM_PER_UNIT
from mocap_studio.pipeline.export.presets import presets
from mocap_studio.review.detectors.registry import kinds
from mocap_studio.review.spec import ALLOWED, NUMBERS, USUAL_LIMIT, Spec

_OPEN = "As the preset or take has it"
_GAME_LIMITS = {"loop_seam": "Loop seam (cm)", "ik_bones": "IK bones (cm)", "joint_axes": "Joint axes (°)"}
_T_POSES = {"keep": "As it is", "add": "On frame 0", "remove": "None"}


class SpecForm(QWidget):
    changed = Signal()

    def __init__(self, character: str = "") -> None:
        """character: the file of the current take's, if it has one."""
        super().__init__()
        self._character = character
        formats = registry.writable_formats()
        self.combos = {
            "preset": _combo({"": "None"} | {preset.name: preset.name for preset in presets()[0]}),
            "format": _combo({"": "As the preset has it"} | {known.name: known.name for known in formats}),
            "units": _combo({"": _OPEN} | {name: name for name in CM_PER_UNIT}),
            "up": _combo({"": _OPEN, "y": "Y up", "z": "Z up"}),
            "order": _combo({"": _OPEN} | {order: f"{order} (Maya: {order[::-1].lower()})" for order in ORDERS}),
            "t_pose": _combo(_T_POSES),
            "marker_format": _combo({known.name: known.name for known in formats if "markers" in known.holds}),
        }
        hints = {
            "name": "Client or job",
            "fps": _OPEN,
            "naming": "{take}, {clip}, {shot}, {reference}, {index:03}",
            "tolerance": "0.01",
        }
        hints |= {"skeleton": "A file with the agreed joints", "rename": "Hips=pelvis, Spine=spine_01"}
        hints |= {"handles": "None: whole takes", "into": "The client's FBX or GLB, or: character"}
        hints |= {"root_bone": "Any", "events": "Footstep", "loop_seam": "0.1", "ik_bones": "0.1", "joint_axes": "1"}
        self.lines = {key: QLineEdit(placeholderText=hint) for key, hint in hints.items()}
        self.stages = {"original": QCheckBox("Ori&ginal"), "markers": QCheckBox("Mar&kers, as")}
        self.approved = QCheckBox("Onl&y approved takes pass")
        self.limits = {kind: _combo({word: word for word in ALLOWED}, editable=True) for kind in kinds()}
        self._lay_out()
        for combo in (*self.combos.values(), *self.limits.values()):
            combo.currentTextChanged.connect(self.changed)
        for line in self.lines.values():
            line.textChanged.connect(self.changed)
        for switch in (*self.stages.values(), self.approved):
            switch.toggled.connect(self.changed)
        self.combos["preset"].activated.connect(self._leave_format_to_preset)
        self.lines["into"].textEdited.connect(self.follow_client)

    def spec(self) -> Spec:
        """Raises MocapError where a field cannot be used."""
        texts = {key: text for key, line in self.lines.items() if (text := line.text().strip())}
        pairs = (pair.partition("=") for pair in texts.pop("rename", "").split(",") if pair.strip())
        events = tuple(filter(None, map(str.strip, texts.pop("events", "").split(","))))
        limits = {kind: combo.currentText().strip() or USUAL_LIMIT for kind, combo in self.limits.items()}
        values: dict[str, Any] = {key: _number_or_word(text) if key in NUMBERS else text for key, text in texts.items()}
        return Spec(
            **values | {key: combo.currentData() for key, combo in self.combos.items()},
            stages=("cleaned", *(stage for stage, switch in self.stages.items() if switch.isChecked())),
            events=events,
            approved_only=self.approved.isChecked(),
            rename={old.strip(): new.strip() for old, _, new in pairs},
            limits={kind: _number_or_word(text) for kind, text in limits.items() if text != USUAL_LIMIT},
        )

    def show_spec(self, spec: Spec) -> None:
        values = vars(spec) | {
            "rename": ", ".join(map("=".join, spec.rename.items())),
            "events": ", ".join(spec.events),
        }
        for key in ("format", "marker_format"):
            with suppress(MocapError):  # it names none, or a plugin's that is absent
                values[key] = registry.format_named(values[key]).name
        with QSignalBlocker(self):
            for key, combo in self.combos.items():
                _choose(combo, values[key])
            for key, line in self.lines.items():
                line.setText(_text(values[key]))
            for stage, switch in self.stages.items():
                switch.setChecked(stage in spec.stages)
            self.approved.setChecked(spec.approved_only)
            for kind, combo in self.limits.items():
                combo.setCurrentText(_text(spec.limits.get(kind, USUAL_LIMIT)))
        self.changed.emit()

    def follow_client(self) -> None:
        """A copy of a file can only be of that file's format."""
        into = self.lines["into"].text().strip()
        client = (self._character if into == CHARACTER else into).lower()
        for known in registry.writable_formats():
            if known.write_into and client.endswith(known.extensions):
                _choose(self.combos["format"], known.name)

    def _leave_format_to_preset(self) -> None:
        if self.combos["preset"].currentData():
            _choose(self.combos["format"], "")

    def _lay_out(self) -> None:
        fields: dict[str, QWidget] = {**self.combos, **self.lines}
        files = {"name": "Spec &name", "preset": "&Preset", "format": "For&mat", "fps": "&Rate (fps)"}
        files |= {"units": "&Units", "up": "Up a&xis", "order": "Rotation &order", "naming": "F&ile names"}
        files |= {"skeleton": "Skeleton", "rename": "Rename &joints", "handles": "&Handles (s)", "t_pose": "T-pos&e"}
        left = _rows({caption: fields[key] for key, caption in files.items()})
        left.addRow("Also deliver", box(QHBoxLayout(), *self.stages.values(), fields["marker_format"]))
        named = [(kind.capitalize(), combo) for kind, combo in self.limits.items()]
        middle = len(named) // 2
        right = box(
            QVBoxLayout(),
            label("Findings that pass: the worst severity, or a size in cm or degrees.", "muted", wrap=True),
            box(QHBoxLayout(), _rows(dict(named[:middle])), _rows(dict(named[middle:])), spacing=14),
            _rows({"Into a copy of": fields["into"], "Read &back within (cm)": fields["tolerance"]}),
            box(
                QHBoxLayout(),
                _rows({"Root bone": fields["root_bone"], "Events": fields["events"]}),
                _rows({caption: fields[key] for key, caption in _GAME_LIMITS.items()}),
                spacing=14,
            ),
            self.approved,
            None,
            spacing=10,
        )
        columns = box(QHBoxLayout(self), left, right, spacing=24)
        columns.setStretch(0, 1)
        columns.setStretch(1, 1)


def _rows(fields: Mapping[str, QWidget]) -> QFormLayout:
    rows = QFormLayout(verticalSpacing=5, fieldGrowthPolicy=QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    for caption, field in fields.items():
        rows.addRow(caption, field)
    return rows


def _combo(options: Mapping[str, str], editable: bool = False) -> QComboBox:
    combo = QComboBox(editable=editable, insertPolicy=QComboBox.InsertPolicy.NoInsert)
    for value, text in options.items():
        combo.addItem(text, value)
    return combo


def _choose(combo: QComboBox, value: str) -> None:
    """What the list lacks, such as a preset's file, joins it."""
    values = [combo.itemData(row).casefold() for row in range(combo.count())]
    if value.casefold() not in values:
        combo.addItem(value, value)
    combo.setCurrentIndex([*values, value.casefold()].index(value.casefold()))


def _text(value: object) -> str:
    return "" if value is None else f"{value:.10g}" if isinstance(value, float) else str(value)


def _number_or_word(text: str) -> float | str:
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return text

"""What a set is delivered as, and where."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

from PySide6.QtWidgets import QCheckBox, QComboBox, QFileDialog, QGridLayout, QLineEdit, QToolButton, QWidget

from mocap_studio.algorithms.retarget.hand_poses import HandPose
from mocap_studio.errors import MocapError
from mocap_studio.formats.client_file.copies import CHARACTER
from mocap_studio.gui.locomotion.draft import Draft
from mocap_studio.gui.widgets.basic import label
from mocap_studio.pipeline.export.presets import presets
from mocap_studio.pipeline.locomotion.running import FORMATS
from mocap_studio.pipeline.locomotion.set_file import typed_value


class OutputForm(QWidget):
    def __init__(self, draft: Draft) -> None:
        super().__init__()
        self.draft = draft
        self.folder = QLineEdit(placeholderText="Beside the set, under its name")
        self.character = QLineEdit(placeholderText="None: the first clip's skeleton")
        self.fps = QLineEdit(placeholderText="The preset's, or the takes'")
        self.into = QCheckBox("Write into copies of the character's file")
        self.choices = {key: QComboBox() for key in ("preset", "format", "hands")}
        self._offer("preset", "None", [preset.name for preset in presets()[0]])
        self._offer("format", "The preset's, or FBX", list(FORMATS))
        self._offer("hands", "As captured", list(get_args(HandPose)))
        self._lay_out()
        self.character.editingFinished.connect(lambda: self._edit(character=self.character.text().strip()))
        self.fps.editingFinished.connect(self._rate_typed)
        self.into.clicked.connect(lambda on: self._edit(into=CHARACTER if on else ""))
        draft.changed.connect(self._show)
        self._show()

    def output_folder(self) -> Path | None:
        """Asks for one, if the set has no file to go beside."""
        if not (self.folder.text().strip() or self.draft.path):
            self._choose_folder()
        if text := self.folder.text().strip():
            return self.draft.set.folder / Path(text).expanduser()
        return self.draft.path and self.draft.path.with_suffix("")

    def _offer(self, key: str, unset: str, values: list[str]) -> None:
        choice = self.choices[key]
        for value in ("", *values):
            choice.addItem(value or unset, value)
        choice.activated.connect(lambda: self._edit(**{key: choice.currentData()}))

    def _lay_out(self) -> None:
        grid = QGridLayout(self)
        files = (("Folder", self.folder, self._choose_folder), ("Character", self.character, self._choose_character))
        for row, (title, field, choose) in enumerate(files):
            button = QToolButton()
            button.setText("…")
            button.setToolTip(f"Choose the {title.lower()}")
            button.clicked.connect(choose)
            for column, widget in enumerate((label(title), field, button)):
                grid.addWidget(widget, row, column)
        grid.addWidget(self.into, 2, 1, 1, 2)
        grid.addWidget(label("Hands"), 3, 0)
        grid.addWidget(self.choices["hands"], 3, 1)
        settings = {"Preset": self.choices["preset"], "Format": self.choices["format"], "Rate, fps": self.fps}
        for row, (title, setting) in enumerate(settings.items()):
            grid.addWidget(label(title), row, 4)
            grid.addWidget(setting, row, 5)
        grid.setColumnMinimumWidth(3, 12)
        grid.setColumnStretch(1, 2)
        grid.setColumnStretch(5, 1)
        grid.setRowStretch(4, 1)

    def _show(self) -> None:
        locomotion = self.draft.set
        self.character.setText(locomotion.character)
        self.fps.setText(f"{locomotion.fps:g}" if locomotion.fps else "")
        self.into.setChecked(bool(locomotion.into))
        self.into.setEnabled(bool(locomotion.character or locomotion.into))
        for key, choice in self.choices.items():
            value = getattr(locomotion, key)
            known = [choice.itemData(row).lower() for row in range(choice.count())]
            if value.lower() not in known:
                choice.addItem(value, value)
            choice.setCurrentIndex([*known, value.lower()].index(value.lower()))

    def _edit(self, **values: Any) -> None:
        self.draft.edit(replace(self.draft.set, **values))

    def _rate_typed(self) -> None:
        try:
            self._edit(fps=typed_value("fps", self.fps.text().strip()))
        except MocapError as error:
            self.draft.session.complain(str(error))
            self._show()

    def _choose_folder(self) -> None:
        if name := QFileDialog.getExistingDirectory(self, "The folder for the set's clips", self.folder.text()):
            self.folder.setText(name)

    def _choose_character(self) -> None:
        if name := QFileDialog.getOpenFileName(self, "The character to retarget onto")[0]:
            self._edit(character=name)

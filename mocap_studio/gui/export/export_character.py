"""The export dialog's choice of a file whose copy gets the motion."""

from __future__ import annotations

from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QComboBox, QFileDialog

from mocap_studio.formats.base import Format
from mocap_studio.formats.client_file.copies import CHARACTER
from mocap_studio.gui.widgets.basic import plain_tip

_BROWSE = "browse"


class CharacterChoice(QComboBox):
    """It follows the format until the user chooses: the take's character where that is a file of the format."""

    file_chosen = Signal(Path)

    def __init__(self, character: str) -> None:
        """character: the file of the current take's, if it has one."""
        super().__init__()
        self._character, self._is_users, self._before = character, False, 0
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.addItem("None: the skeleton alone", "")
        self.addItem("Into a copy of the take's character", CHARACTER)
        self.setItemData(1, plain_tip(character), Qt.ItemDataRole.ToolTipRole)
        self.addItem("Into a copy of another file…", _BROWSE)
        self.activated.connect(self._chosen)

    @property
    def into(self) -> str:
        return str(self.currentData()) if self.isEnabled() and self.currentData() != _BROWSE else ""

    def follow(self, format: Format) -> None:
        self.setEnabled(format.write_into is not None)
        self.setToolTip("" if self.isEnabled() else "Only FBX and glTF can keep a character's mesh.")
        if not (self._is_users and self.isEnabled()):
            with QSignalBlocker(self):
                self._before = int(self.isEnabled() and self._character.lower().endswith(format.extensions))
                self.setCurrentIndex(self._before)
            self._is_users = False

    def choose_file(self, path: Path) -> None:
        self.file_chosen.emit(path)
        self._is_users, self._before = True, self.count() - 1
        self.insertItem(self._before, f"Into a copy of {path.name}", str(path))
        self.setItemData(self._before, plain_tip(str(path)), Qt.ItemDataRole.ToolTipRole)
        self.setCurrentIndex(self._before)

    def _chosen(self, index: int) -> None:
        if self.itemData(index) != _BROWSE:
            self._is_users, self._before = True, index
            return
        self.setCurrentIndex(self._before)
        kinds = "Characters (*.fbx *.glb *.gltf)"
        if name := QFileDialog.getOpenFileName(self, "Write into a copy of", self._character, kinds)[0]:
            self.choose_file(Path(name))

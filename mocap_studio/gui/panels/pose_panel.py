"""The pose library: save the pose at the playhead, and click one to preview it."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from itertools import count

from PySide6.QtCore import QRectF, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QIcon, QPainter, QPixmap, QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QListWidget, QListWidgetItem, QToolButton, QVBoxLayout, QWidget

from mocap_studio.algorithms.body import part_joints
from mocap_studio.algorithms.body.saved_pose import pose_text, read_pose
from mocap_studio.errors import MocapError
from mocap_studio.gui.browser.thumbnail import Thumbnail
from mocap_studio.gui.core.commands import Command
from mocap_studio.gui.core.editor import Editor
from mocap_studio.gui.core.panel import Area, Panel, PanelContents, Shell
from mocap_studio.gui.core.session import Session
from mocap_studio.gui.widgets.basic import box, label, menu
from mocap_studio.operations.posing.apply_pose import ApplyPose
from mocap_studio.operations.posing.match_pose import MatchPose
from mocap_studio.user import pose_library

_PARTS = {"body": "Body", "left-hand": "Left hand", "right-hand": "Right hand", "selected": "Selected joints"}
_NAME = Qt.ItemDataRole.UserRole
_SIZE = 48


class PosePanel(QWidget):
    chosen = Signal(object)
    """An operation to preview."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._poses: dict[str, str] = {}
        self.list, self.message = QListWidget(), label(tone="muted", wrap=True)
        self.list.setIconSize(QSize(_SIZE, _SIZE))
        self.list.setEditTriggers(QListWidget.EditTrigger.EditKeyPressed)
        self.savers = {part: Command(self, text, partial(self._save, part)) for part, text in _PARTS.items()}
        self.save_button, self.rename_button, self.delete_button = QToolButton(), QToolButton(), QToolButton()
        self.save_button.setText("Save pose")
        self.save_button.setMenu(menu(self, "Save pose", self.savers.values()))
        self.save_button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.rename_button.setDefaultAction(Command(self, "Rename", lambda: self.list.edit(self.list.currentIndex())))
        self.delete_button.setDefaultAction(Command(self, "Delete", self._delete))
        self.match_button = QToolButton()
        self.match_button.setDefaultAction(Command(self, "Match", self._match))
        self.match_button.setToolTip("Make the take start or end on this pose")
        buttons = box(
            QHBoxLayout(), self.save_button, None, self.match_button, self.rename_button, self.delete_button, spacing=0
        )
        box(QVBoxLayout(self), buttons, self.message, self.list, margin=2, spacing=2)
        self.list.itemClicked.connect(self._preview)
        self.list.itemChanged.connect(self._rename, Qt.ConnectionType.QueuedConnection)
        self.list.currentRowChanged.connect(self._enable)

    def showEvent(self, event: QShowEvent) -> None:
        self._load()

    def _load(self, current: str = "") -> None:
        self._poses, problems = pose_library.listing()
        hint = "" if self._poses else "Save the pose at the playhead, to use it in any take or project."
        self.message.setText("\n".join(problems) or hint)
        self.message.setVisible(bool(self.message.text()))
        with QSignalBlocker(self.list):
            self.list.clear()
            for name, text in self._poses.items():
                item = QListWidgetItem(_picture(text, self.devicePixelRatioF()), name, self.list)
                item.setData(_NAME, name)
                item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
                if name == current:
                    self.list.setCurrentItem(item)
        self._enable()

    def _enable(self) -> None:
        for button in (self.match_button, self.rename_button, self.delete_button):
            button.setEnabled(self.list.currentRow() >= 0)

    def _change(self, change: Callable[[], object], current: str = "") -> None:
        try:
            change()
        except MocapError as error:
            self.session.complain(str(error))
        self._load(current)

    def _save(self, part: str) -> None:
        if (take := self.session.shown) is None:
            self.session.say(self.session.empty_text)
            return
        taken, frame = {name.casefold() for name in pose_library.names()}, self.session.playhead
        name = next(name for n in count(1) if (name := f"{_PARTS[part]} {n}").casefold() not in taken)
        selection = self.session.selection
        self._change(lambda: pose_library.save(name, pose_text(take, frame, part_joints(take, part, selection))), name)

    def _rename(self, item: QListWidgetItem) -> None:
        name = item.text().strip()
        self._change(partial(pose_library.rename, item.data(_NAME), name), name)

    def _delete(self) -> None:
        name = self.list.currentItem().data(_NAME)
        self._change(lambda: self.session.say(f"Removed {name}. Its file is kept as {pose_library.remove(name)}."))

    def _match(self) -> None:
        name = self.list.currentItem().data(_NAME)
        self.chosen.emit(MatchPose(use="library", pose=name, data=self._poses[name]))

    def _preview(self, item: QListWidgetItem) -> None:
        self.chosen.emit(ApplyPose(item.data(_NAME), self._poses[item.data(_NAME)], at=self.session.playhead))


def _picture(text: str, ratio: float) -> QIcon:
    picture = QPixmap(QSize(_SIZE, _SIZE) * ratio)
    picture.setDevicePixelRatio(ratio)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        Thumbnail.of(read_pose(text).take).paint(painter, QRectF(2, 2, _SIZE - 4, _SIZE - 4))
    return QIcon(picture)


def _create(session: Session, editor: Editor, shell: Shell) -> PanelContents:
    panel = PosePanel(session)
    panel.chosen.connect(shell.start_operation)
    return PanelContents(panel)


POSES = Panel("Poses", "Poses", Area.LEFT, _create)

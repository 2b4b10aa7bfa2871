"""The operations that the toolbar and the start page offer: those that suit the current take."""

from __future__ import annotations

from collections.abc import Mapping

from PySide6.QtCore import QObject, Signal

from mocap_studio.gui.core.commands import Command
from mocap_studio.gui.core.session import Session
from mocap_studio.operations.core.registry import operations


class QuickOperations(QObject):
    changed = Signal()

    def __init__(self, parent: QObject, session: Session, commands: Mapping[str, Command]) -> None:
        super().__init__(parent)
        self.session = session
        self._for_joints = [command for name, command in commands.items() if operations()[name].icon]
        places = sorted((place, name) for name in commands if (place := operations()[name].marker_toolbar))
        self._for_markers = [commands[name] for _, name in places]
        for (_, icon), name in places:
            if not operations()[name].icon:
                commands[name].set_icon(icon)
                commands[name].setIconVisibleInMenu(False)
        self.markers_alone = False
        session.current_changed.connect(self._follow)
        session.entry_changed.connect(self._follow)

    @property
    def commands(self) -> list[Command]:
        return self._for_markers if self.markers_alone else self._for_joints

    def _follow(self) -> None:
        take = self.session.take
        # Props are joints without a parent, and leave the take as much in need of a solve.
        alone = bool(take and take.markers and all(joint.parent < 0 for joint in take.skeleton.joints))
        if alone != self.markers_alone:
            self.markers_alone = alone
            self.changed.emit()

"""The operations that made the current take. A click goes back or forward to that step."""

from __future__ import annotations

import shlex

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QListWidget, QListWidgetItem

from mocap_studio.errors import MocapError
from mocap_studio.gui.core.commands import Command
from mocap_studio.gui.core.editor import Editor
from mocap_studio.gui.core.panel import Area, Panel, PanelContents, Shell
from mocap_studio.gui.core.session import Session
from mocap_studio.gui.widgets.basic import plain_tip
from mocap_studio.gui.widgets.theme import colour, theme
from mocap_studio.model.segments import census
from mocap_studio.model.take import Step, Take
from mocap_studio.operations.core.steps import from_values, to_text


def _caption(step: Step, take: Take) -> str:
    joints, start, end = (step.parameters.get(key) for key in ("joints", "start", "end"))
    parts = [step.label]
    if joints:
        parts.append(
            joints[0] if len(joints) == 1 else census(take, joints) if take.non_joint_names else f"{len(joints)} joints"
        )
    if start is not None or end is not None:
        parts.append(str(start) if start == end else f"{start or 0}–{'end' if end is None else end}")
    return " · ".join(parts)


class HistoryPanel(QListWidget):
    def __init__(self, session: Session, editor: Editor) -> None:
        super().__init__()
        self.session = session
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.copy_command = Command(self, "Copy history as command line", self._copy)
        self.addAction(self.copy_command)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.itemClicked.connect(lambda item: editor.travel_to(self.row(item)))
        for signal in (session.current_changed, session.entry_changed, theme.changed):
            signal.connect(self._refill)

    def _refill(self) -> None:
        self.clear()
        entry, take = self.session.entry, self.session.take
        if entry is None or take is None:
            return
        furthest = entry.undo.undone[0].patch.shell.history if entry.undo.undone else take.history
        earliest = len(take.history) - len(entry.undo.done)
        for row, step in enumerate([None, *furthest]):
            item = QListWidgetItem(_caption(step, take) if step else "Original", self)
            item.setToolTip(plain_tip(step.report) if step and step.report else "")
            if row < earliest:
                item.setFlags(Qt.ItemFlag.NoItemFlags)
            elif row > len(take.history):
                item.setForeground(colour("ghost", 0.7))
        self.setCurrentRow(len(take.history))

    def _copy(self) -> None:
        try:
            history = self.session.take.history if self.session.take else ()
            steps = [to_text(*from_values(step.operation, step.parameters)) for step in history]
        except MocapError as error:
            self.session.complain(str(error))
        else:
            QApplication.clipboard().setText(" ".join(f"--do {shlex.quote(step)}" for step in steps))
            self.session.say(f"Copied {len(steps)} steps, for `mocap-studio apply`.")


def _create(session: Session, editor: Editor, shell: Shell) -> PanelContents:
    panel = HistoryPanel(session, editor)
    return PanelContents(panel, {"Edit": [None, panel.copy_command]})


HISTORY = Panel("History", "History", Area.BOTTOM_RIGHT, _create)

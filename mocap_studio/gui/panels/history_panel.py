"""The steps that made the current take. Each can be switched off, changed, moved or deleted."""

from __future__ import annotations

import shlex
from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QApplication, QTreeWidgetItem, QVBoxLayout, QWidget

from mocap_studio.errors import MocapError
from mocap_studio.gui.core.commands import Command
from mocap_studio.gui.core.editor import Editor
from mocap_studio.gui.core.panel import Area, Panel, PanelContents, Shell
from mocap_studio.gui.core.session import Session
from mocap_studio.gui.operation.operation_panel import OperationPanel
from mocap_studio.gui.panels.history_list import HistoryList
from mocap_studio.gui.widgets.basic import box, menu, toolbar
from mocap_studio.gui.widgets.theme import theme
from mocap_studio.model.annotations import Place
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Step
from mocap_studio.operations.core.base import Operation
from mocap_studio.operations.core.registry import declaration_of
from mocap_studio.operations.core.steps import from_values, to_text
from mocap_studio.operations.history.editing import EditStep, RemoveStep, toggling_repair
from mocap_studio.operations.history.replay import place_now
from mocap_studio.operations.history.restore import Restore
from mocap_studio.operations.history.scope import span_of, targets_of
from mocap_studio.project.document import is_appended
from mocap_studio.wording import plural


class HistoryPanel(QWidget):
    def __init__(self, session: Session, editor: Editor, operation: OperationPanel) -> None:
        super().__init__()
        self.session, self._editor, self._operation = session, editor, operation
        self.list, self._stay_on = HistoryList(), -1
        self._edit = Command(self, "Change the step's settings", self._open, icon="tune-variant")
        self._switch = Command(self, "Switch the step off or on", self._toggle, icon="checkbox-marked-outline")
        self._earlier = Command(self, "Move the step earlier", lambda: self._shift(-1), icon="arrow-up")
        self._later = Command(self, "Move the step later", lambda: self._shift(1), icon="arrow-down")
        self._delete = Command(self, "Delete the step", self._remove, icon="delete-outline")
        self._restore = Command(self, "Restore from the step", self._restore_from, icon="backup-restore")
        self._back = Command(self, "Undo back to the step", lambda: editor.travel_to(self.number))
        self.copy_command = Command(self, "Copy history as command line", self._copy)
        on_step = [self._edit, self._switch, self._earlier, self._later, self._delete, self._restore]
        self.menu = menu(self, "History", [*on_step, self._back])
        self.list.addActions([*on_step, self._back, self.copy_command])
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self._buttons = toolbar([one for one in on_step if one is not self._switch])
        box(QVBoxLayout(self), self.list, self._buttons, spacing=0)
        self.list.itemClicked.connect(self._visit)
        self.list.itemDoubleClicked.connect(lambda item: None if item.parent() else self._edit.trigger())
        self.list.itemChanged.connect(self._ticked)
        self.list.currentItemChanged.connect(self._enable)
        self.list.dragged.connect(self._move)
        self.list.delete_pressed.connect(self._delete.trigger)
        session.queue.busy_changed.connect(self._settle)
        for signal in (session.current_changed, theme.changed):
            signal.connect(self._refill)
        session.entry_changed.connect(lambda entry: self._refill_soon() if entry is session.entry else None)
        self._refill()

    @property
    def number(self) -> int:
        return self.list.number_of(self.list.currentItem())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._buttons.setVisible(self.height() >= 4 * self._buttons.sizeHint().height())  # a form may squeeze it

    def _refill_soon(self) -> None:
        """Out of sight, it need not add to the pause of an edit."""
        if self.visibleRegion().isEmpty():
            QTimer.singleShot(0, self, self._refill)
        else:
            self._refill()

    def _refill(self) -> None:
        entry, take = self.session.entry, self.session.take
        undone: Sequence[Step] = ()
        for step in reversed(entry.undo.undone) if entry and take else ():
            if take and is_appended(take, step.patch.shell):
                undone = step.patch.shell.history[len(take.history) :]
        self.list.show_steps(take, entry.original_steps if entry else 0, undone, self._stay_on)
        self._enable()

    def _settle(self) -> None:
        """A tick that was refused, or cancelled, goes back."""
        if self._stay_on >= 0 and not self.session.queue.busy:
            self._refill()
            self._stay_on = -1

    def _enable(self) -> None:
        number, editable, entry = self.number, self.list.editable, self.session.entry
        for command in (self._edit, self._switch, self._delete):
            command.setEnabled(number in editable)
        self._earlier.setEnabled(number in editable and number - 1 in editable)
        self._later.setEnabled(number in editable and number + 1 in editable)
        self._restore.setEnabled(0 <= number < editable.stop - 1)
        self._back.setEnabled(entry is not None and 0 < editable.stop - 1 - number <= len(entry.undo.done))

    def _revise(self, operation: Operation, stay_on: int, renumbers: bool = False) -> None:
        """renumbers: until it is done, the rows would name the wrong steps."""
        if renumbers and self._stay_on >= 0:
            return
        self._stay_on = stay_on
        self._editor.perform(operation, Selection())

    def _open(self) -> None:
        self._operation.open_step(self.number)

    def _toggle(self) -> None:
        self._revise(EditStep(self.number, not self.list.steps[self.number - 1].on), self.number)

    def _shift(self, by: int) -> None:
        self._move(self.number, self.number + by)

    def _move(self, number: int, position: int) -> None:
        self._revise(EditStep(number, position=position), position, renumbers=True)

    def _remove(self) -> None:
        self._revise(RemoveStep(self.number), self.number, renumbers=True)

    def _restore_from(self) -> None:
        self._operation.start(Restore(self.number))

    def _ticked(self, item: QTreeWidgetItem) -> None:
        number, parent = self.list.number_of(item), item.parent()
        if parent is None:
            self._revise(EditStep(number, item.checkState(0) is Qt.CheckState.Checked), number)
        elif take := self.session.take:
            place = self.list.steps[number - 1].places[parent.indexOfChild(item)]
            self._revise(toggling_repair(take, number, place), number)

    def _visit(self, item: QTreeWidgetItem) -> None:
        """Goes to where it acted. An undone step is redone."""
        number, parent, take = self.list.number_of(item), item.parent(), self.session.take
        if take is None or number < 1:
            return
        if number > len(take.history):
            self._editor.travel_to(number)
            return
        step = take.history[number - 1]
        if parent is not None:
            place = step.places[parent.indexOfChild(item)]
        elif step.in_effect and not declaration_of(step).reframes and (span_of(step) or targets_of(step)):
            span = span_of(step)
            place = Place(next(iter(targets_of(step)), ""), *(span or (0, take.frames - 1)), "", timed=span is not None)
        else:
            return

        def go(found: Place | None) -> None:
            if found is None:
                self.session.say("Those frames have since been cut from the take.")
            elif take is self.session.take:
                self.session.go_to(found)

        self.session.queue.submit("", partial(place_now, take, number - 1, place), go, self.session.complain)

    def _copy(self) -> None:
        try:
            history = self.session.take.history if self.session.take else ()
            steps = [to_text(*from_values(step.operation, step.parameters)) for step in history if step.in_effect]
        except MocapError as error:
            self.session.complain(str(error))
        else:
            QApplication.clipboard().setText(" ".join(f"--do {shlex.quote(step)}" for step in steps))
            self.session.say(f"Copied {plural(len(steps), 'step')}, for the command line.")


def _create(session: Session, editor: Editor, shell: Shell) -> PanelContents:
    panel = HistoryPanel(session, editor, shell.find(OperationPanel))
    return PanelContents(panel, {"Edit": [None, panel.menu, panel.copy_command]})


HISTORY = Panel("History", "History", Area.BOTTOM_RIGHT, _create)

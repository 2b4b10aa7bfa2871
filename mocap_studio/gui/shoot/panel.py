"""The commands of the shoot: walk its findings, act on many at once, and play the reel."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QToolButton

from mocap_studio.gui.core.commands import Command
from mocap_studio.gui.core.editor import Editor
from mocap_studio.gui.core.key_hints import key
from mocap_studio.gui.core.panel import Area, Panel, PanelContents, Shell
from mocap_studio.gui.core.session import Session
from mocap_studio.gui.operation.operation_panel import OperationPanel
from mocap_studio.gui.review.findings_panel import FindingsPanel
from mocap_studio.gui.shoot.bulk import perform_each
from mocap_studio.gui.shoot.hand_over import HandOver
from mocap_studio.gui.shoot.notes import NoteTransfers
from mocap_studio.gui.shoot.reel import Reel
from mocap_studio.gui.shoot.reel_bar import ReelBar
from mocap_studio.gui.shoot.view import ShootView
from mocap_studio.gui.timeline.transport import Transport
from mocap_studio.gui.widgets.basic import menu, toolbar
from mocap_studio.model.annotations import STATUSES, Status
from mocap_studio.model.selection import Selection
from mocap_studio.operations.reviewing.annotations import SetStatus
from mocap_studio.wording import plural


class Shoot(QObject):
    def __init__(self, view: ShootView, editor: Editor, shell: Shell) -> None:
        super().__init__(view)
        self.view, self.session, self._editor, self._shell = view, editor.session, editor, shell
        self._playback, self._operation = shell.find(Transport).playback, shell.find(OperationPanel)
        self._at_end = 0
        """The direction in which the last step found nothing more."""
        self.reel = Reel(editor, self._playback)
        self.bar, self.notes = ReelBar(self.reel), NoteTransfers(editor, self._bring_up)
        self.mend = Command(self, "Mend the selected takes or findings", self._mend, "Ctrl+P", "auto-fix")
        self.accept = Command(self, "Accept the selected takes' findings", self._accept, "Ctrl+Shift+P", "check")
        self.play = Command(self, "Play the review reel", self._play, "F9", "movie-check-outline")
        walk = [
            Command(self, "Next finding of the shoot", partial(self._walk, 1), "F3"),
            Command(self, "Previous finding of the shoot", partial(self._walk, -1), "Shift+F3"),
        ]
        self.menu_entries = [*walk, self.mend, self.accept, self.play, None, *self.notes.commands, None]
        self._lay_out()

        view.wanted.connect(self._bring_up)
        view.prompt.closed.connect(view.table.setFocus)
        self.reel.changed.connect(lambda: view.heading.setVisible(not self.reel.is_on))
        HandOver(self.reel, self._operation)
        self.session.list_changed.connect(self._enable)
        self._enable()

    def set_in_front(self, in_front: bool) -> None:
        self.view.set_in_front(in_front)
        self.reel.set_bar_in_sight(in_front)

    def _lay_out(self) -> None:
        view = self.view
        marks = [Command(self, status.capitalize(), partial(self._set_status, status)) for status in STATUSES]
        statuses = menu(view, "Status", marks)
        self.status = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
        self.status.setText("Status ▾")
        self.status.setMenu(statuses)
        self.status.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.status.setToolTip("Of the selected takes")
        for command, text in ((self.mend, "Mend"), (self.accept, "Accept"), (self.play, "Reel")):
            command.setIconText(text)
        actions = toolbar([self.mend, self.accept])
        actions.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        actions.addWidget(self.status)
        actions.addAction(self.play)
        view.tools.insertWidget(2, toolbar([view.show_all]))
        view.tools.addWidget(actions)
        view.tools.addWidget(toolbar(self.notes.commands))
        view.page.insertWidget(0, self.bar)
        view.page.addWidget(self.notes)
        view.table.addActions([self.mend, self.accept, statuses.menuAction(), self.play])

    def _enable(self) -> None:
        for command in filter(None, self.menu_entries):
            command.setEnabled(bool(self.session.document.entries))

    def _bring_up(self) -> None:
        self._shell.bring_up(SHOOT.id)

    def _stand_still(self) -> None:
        self.reel.stop()
        self._playback.stop()
        if self._operation.is_open:
            self._operation.cancel()

    def _walk(self, way: int) -> None:
        self._stand_still()
        self.view.store.when_ready(partial(self._step, way))

    def _step(self, way: int) -> None:
        """It stops once at the end, and then goes round."""
        view, entry = self.view, self.session.entry
        view.refresh()
        here = view.visited if view.visited and view.visited.entry is entry else None
        line = view.listing.after(here, entry, way)
        if line is None and (here is None or self._at_end == way):
            line = view.listing.after(None, None, way)
        self._at_end = 0 if line else way
        if line:
            view.visit(line)
            return
        waiting = view.listing.unchecked
        if view.listing.walk():
            text = f"That was the {'last' if way > 0 else 'first'} finding of the shoot."
            text += f" {key('F3' if way > 0 else 'Shift+F3')} starts again."
        else:
            text = (
                "No finding passes the table's filter." if view.listing.filter else "No faults are left in the shoot."
            )
        self.session.say(text + (f" {plural(waiting, 'take')} still to check." if waiting else ""))

    def _mend(self) -> None:
        self._stand_still()
        if works := self.view.picked.mending():
            self._bring_up()
            perform_each(self._editor, "Mend", works)
        else:
            self.session.say("Select takes or open findings in the Shoot table first.")

    def _accept(self) -> None:
        """Where all that is selected is accepted already, it reopens that."""
        self._stand_still()
        picked = self.view.picked
        if findings := picked.findings():
            count = plural(sum(map(len, findings.values())), "finding", commas=True)
            self._bring_up()
            self.view.prompt.ask(
                f"Why may {count} in {plural(len(findings), 'take')} stay? Enter accepts.",
                lambda why: perform_each(self._editor, "Accept", picked.accepting(why)),
            )
        elif works := picked.reopening():
            perform_each(self._editor, "Reopen", works)
        else:
            self.session.say("Select findings, or takes that have some, in the Shoot table first.")

    def _set_status(self, status: Status) -> None:
        if entries := self.view.picked.entries:
            self._editor.perform(SetStatus(status), Selection(), entries, bulk=True)

    def _play(self) -> None:
        was_on = self.reel.is_on
        self._stand_still()
        if not was_on:
            self._bring_up()
            self._shell.focus_viewport()
            self.reel.start()


def _create(session: Session, editor: Editor, shell: Shell) -> PanelContents:
    shoot = Shoot(ShootView(shell.find(FindingsPanel)), editor, shell)
    return PanelContents(shoot.view, {"Review": shoot.menu_entries}, shoot.set_in_front, shoot.reel.stop)


SHOOT = Panel("Shoot", "Shoot", Area.BOTTOM, _create)

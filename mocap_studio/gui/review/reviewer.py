"""The commands of a review: step, repair, accept, note and approve."""

from __future__ import annotations

from collections.abc import Callable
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
from mocap_studio.gui.review.repairing import Repairing
from mocap_studio.gui.review.store import WORST_FIRST, FindingStore
from mocap_studio.gui.timeline.transport import Transport
from mocap_studio.gui.widgets.basic import menu, toolbar
from mocap_studio.model.annotations import STATUSES, Note, Status
from mocap_studio.model.selection import Selection
from mocap_studio.operations.reviewing.annotations import Accept, AddNote, RemoveNote, SetStatus, Unaccept
from mocap_studio.wording import frames_text


class Reviewer(QObject):
    def __init__(self, panel: FindingsPanel, editor: Editor, shell: Shell) -> None:
        super().__init__(panel)
        self.panel, self.session, self.editor, self._shell = panel, editor.session, editor, shell
        self.store = store = shell.find(FindingStore)
        self._playback, self._operation = shell.find(Transport).playback, shell.find(OperationPanel)
        self.repairing = Repairing(self._operation)
        repair = Command(self, "Preview the repair", self._ready(self._repair), "P", "auto-fix")
        self.accept = Command(self, "Accept the finding", self._ready(self._accept), "Shift+P", "check")
        note = Command(self, "Write a note", self._note, "Shift+M", "comment-plus-outline")
        self.remove_note = Command(self, "Remove the note", self._remove_note)
        statuses = [
            Command(self, f"Mark as {status}", partial(self._set_status, status), f"Ctrl+{number}")
            for number, status in enumerate(STATUSES, 1)
        ]
        self._need_a_take = [repair, self.accept, note, *statuses]
        self.menu_entries = [
            Command(self, "Next finding or listed place", lambda: self.step(1), "N"),
            Command(self, "Previous finding or listed place", lambda: self.step(-1), "Shift+N"),
            *(repair, self.accept, self.panel.show_all, shell.find(Command, WORST_FIRST), None),
            *(note, self.remove_note, None, *statuses),
        ]
        self.status = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
        self.status.setMenu(menu(self.panel, "Status", statuses))
        self.status.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.status.setToolTip("The take's status")
        self.panel.heading.addWidget(self.status)
        unfold = toolbar([self.panel.show_all])
        unfold.setFixedSize(unfold.sizeHint())  # or a folded panel squeezes its icon to nothing
        self.panel.heading.addWidget(unfold)
        self.panel.list.addActions([repair, self.accept, note, self.remove_note])

        self.panel.list.itemDoubleClicked.connect(lambda: (repair if self._finding_is_current else note).trigger())
        self.panel.leaving.connect(self.repairing.cancel)
        self.panel.changed.connect(self._enable)
        self.panel.prompt.closed.connect(shell.focus_viewport)
        store.user_is_busy = self._user_is_busy
        self._enable()

    def step(self, way: int) -> None:
        """Through the places that the open operation lists, or else through the findings."""
        places = self._operation.report.places
        if places.isVisible() and not self.repairing.is_open:
            places.step(way)
        else:
            self.store.when_ready(partial(self._step, way))

    def _user_is_busy(self) -> bool:
        return self.session.queue.busy or self.editor.dragging or self._playback.playing

    def _ready(self, action: Callable[[], None]) -> Callable[[], None]:
        return partial(self.store.when_ready, action)

    @property
    def _finding_is_current(self) -> bool:
        return self.panel.current is not None and self.panel.current.finding is not None

    def _step(self, way: int) -> None:
        entry, rows = self.session.entry, self.panel.rows
        onwards = f"and {key('PgDown')} goes on."
        if entry is None or self.session.take is None:
            self.session.say(self.session.empty_text)
        elif self.panel.step(way) and (row := self.panel.current):
            self._playback.stop()
            self.session.say(f"{rows.index(row) + 1} of {len(rows)}: {row.text}")
        elif (known := self.store.of(entry)) and known.problem:
            self.session.complain(known.problem)
        elif not any(row.finding and not row.accepted for row in rows):
            self.session.say(f"No faults are left in {entry.name}. {key('Ctrl+4')} approves it, {onwards}")
        elif way > 0:
            self.session.say(f"That was the last finding of {entry.name}. {key('N')} starts again, {onwards}")
        else:
            self.session.say(f"That was the first finding of {entry.name}.")

    def _repair(self) -> None:
        """Of the current finding; once that is mended, of the next."""
        if not self._finding_is_current:
            self._step(1)
        if (row := self.panel.current) is None or (finding := row.finding) is None:
            return
        if finding.repair is None:
            self.session.say(
                f"{finding.message} It has no ready repair: edit it by hand, or accept it with {key('Shift+P')}."
            )
        else:
            self.session.choose([])
            self.repairing.start(*finding.repair, row.place)

    def _accept(self) -> None:
        if (places := self._operation.report.places).isVisible() and places.rejectable and places.currentRow() >= 0:
            places.toggle_current()  # the fault stays, as its repair is rejected
            return
        if (row := self.panel.current) is None or (finding := row.finding) is None:
            self.session.say(f"Go to a finding first, with {key('N')}.")
            return
        self.repairing.cancel()
        frames = Selection(start=finding.start, end=finding.end)
        if row.accepted:
            self.editor.perform(Unaccept(finding.kind, finding.target), frames)
        else:
            question = f"Why may this {finding.kind} stay? Enter accepts it."
            self._ask(question, lambda why: self.editor.perform(Accept(finding.kind, finding.target, why), frames))

    def _note(self) -> None:
        """On the range, or else the playhead; at a note that was gone to, it edits that."""
        self.repairing.cancel()
        take, playhead, visited = self.session.take, self.session.playhead, self.panel.current
        if take is None:
            return
        start, end = self.session.span or (playhead, playhead)
        old = next((note.text for note in take.notes if (note.start, note.end) == (start, end)), "")
        if visited and isinstance(visited.about, Note) and visited.about.start == playhead:
            start, end, old = visited.about.start, visited.about.end, visited.about.text

        def write(text: str) -> None:
            if text != old:
                self.editor.perform(AddNote(text, old) if text else RemoveNote(old), Selection(start=start, end=end))

        self._ask(f"A note on {frames_text(start, end)}", write, old)

    def _remove_note(self) -> None:
        if self.panel.current and isinstance(note := self.panel.current.about, Note):
            self.editor.perform(RemoveNote(note.text), Selection(start=note.start, end=note.end))

    def _ask(self, question: str, answered: Callable[[str], None], text: str = "") -> None:
        self._shell.bring_up(FINDINGS.id)
        self.panel.prompt.ask(question, answered, text)

    def _set_status(self, status: Status) -> None:
        self.repairing.cancel()
        self.editor.perform(SetStatus(status), Selection(), self.session.chosen)

    def _enable(self) -> None:
        take, row = self.session.take, self.panel.current
        for command in self._need_a_take:
            command.setEnabled(self.session.entry is not None)
        self.accept.setText("Reopen the finding" if row and row.accepted else "Accept the finding")
        self.remove_note.setEnabled(row is not None and row.finding is None)
        self.status.setText(f"{take.status.capitalize()} ▾" if take else "")
        self.status.setVisible(take is not None)


def _create(session: Session, editor: Editor, shell: Shell) -> PanelContents:
    reviewer = Reviewer(FindingsPanel(shell.find(FindingStore)), editor, shell)
    return PanelContents(reviewer.panel, {"Review": [*reviewer.menu_entries, None]})


FINDINGS = Panel("Findings", "Findings", Area.BOTTOM_RIGHT, _create)

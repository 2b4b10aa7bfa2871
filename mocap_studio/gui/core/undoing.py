"""Undo and redo in the window: each says what it restored, goes there, and shows a ghost of what was."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from mocap_studio.gui.core.session import Preview, Session
from mocap_studio.model.annotations import Place
from mocap_studio.model.segments import census
from mocap_studio.model.take import Take
from mocap_studio.operations.history.replay import made_differently, stage
from mocap_studio.progress import Progress
from mocap_studio.project.entry import Entry
from mocap_studio.project.undo import UndoStep

UNDO_GHOST_MS = 1500


@dataclass
class _Travel:
    """One undo or redo: of a take's next step, and of the same step in the other selected takes."""

    back: bool
    entry: Entry | None
    others: list[Entry]
    action: int | None = None
    """Known once the work ahead of it is done."""

    def next_action(self, entry: Entry) -> int | None:
        steps = entry.undo.done if self.back else entry.undo.undone
        return steps[-1].action if steps else None

    def includes(self, entry: Entry) -> bool:
        return self.action is not None and self.next_action(entry) == self.action

    def load(self, entry: Entry, progress: Progress) -> None:
        if self.includes(entry):
            entry.load(progress)


class Undoing(QObject):
    started = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.session = session
        self.bulk_actions: set[int] = set()
        """While one of these is the project's latest, it is undone in all its takes, whichever are selected."""
        session.document_replaced.connect(self.bulk_actions.clear)
        self._undo_ghost = QTimer(self, singleShot=True, interval=UNDO_GHOST_MS)
        self._undo_ghost.timeout.connect(lambda: session.show("undo", None))

    def undo(self) -> None:
        self._ask(back=True)

    def redo(self) -> None:
        self._ask(back=False)

    def travel_to(self, steps: int) -> None:
        """Undo or redo the current take until its history has this many steps, as far as it can."""
        entry, document = self.session.entry, self.session.document

        def travel() -> None:
            while entry and entry.take and len(entry.take.history) > steps and entry.undo.done:
                document.undo(entry)
            while entry and entry.take and len(entry.take.history) < steps and entry.undo.undone:
                document.redo(entry)

        self._when_idle(travel)

    def _when_idle(self, action: Callable[[], None]) -> None:
        self.started.emit()
        if self.session.queue.busy:
            self.session.after_jobs(action)
        else:
            action()

    def _ask(self, back: bool) -> None:
        """The takes, and their places in the queue, are those of the moment of asking, whatever the user does next."""
        session, waits = self.session, self.session.queue.busy
        travel = _Travel(back, session.entry, [other for other in session.chosen if other is not session.entry])
        self._when_idle(partial(self._lead, travel))
        for other in travel.others:
            if waits or travel.includes(other):
                load, follow = partial(travel.load, other), partial(self._follow, travel, other)
                session.queue.submit("Undo" if back else "Redo", load, follow, session.complain)

    def _lead(self, travel: _Travel) -> None:
        session, document, entry, back = self.session, self.session.document, travel.entry, travel.back
        word = "Undid" if back else "Redid"
        if document.list_is_next_to_undo() if back else document.list_is_next_to_redo():
            session.say(f"{word} {document.undo_list() if back else document.redo_list()}.")
            return
        if self._travel_in_bulk(back):
            return
        if back and entry and not entry.undo.done and entry.edited:
            self._replay_without_last(entry)
            return
        if entry is None or (action := travel.next_action(entry)) is None:
            session.say(f"Nothing to {'undo' if back else 'redo'} in this take.")
            return
        travel.action, before = action, entry.load()
        step, after = self._step(travel, entry), entry.load()
        others, span = sum(map(travel.includes, travel.others)), step.patch.span
        where = f" in {others + 1} takes" if others else (f" in {entry.name}" if entry is not session.entry else "")
        if span is not None and before.frames == after.frames and entry is session.entry:
            names = list(dict.fromkeys(channel.target for channel in step.patch.pieces))
            place = Place(names[0] if len(names) == 1 else census(after, names), *span, "restored")
            where = where or f" ({str(place).removesuffix(': restored')})"
            if not span[0] <= session.playhead <= span[1]:
                session.set_playhead(sum(span) // 2)
            session.show("undo", Preview(after, before))
            self._undo_ghost.start()
        session.say(f"{word} {step.label}{where}.")

    def _travel_in_bulk(self, back: bool) -> bool:
        session, travel = self.session, _Travel(back, None, [])
        entries = session.document.entries
        latest = max((entry.undo.done[-1].action for entry in entries if entry.undo.done), default=0)
        undone = (entry.undo.undone[-1].action for entry in entries if entry.undo.undone)
        travel.action = latest if back else min((action for action in undone if action > latest), default=0)
        if travel.action not in self.bulk_actions:
            return False
        first, *others = included = list(filter(travel.includes, entries))
        label = (first.undo.done if back else first.undo.undone)[-1].label
        for entry in included:
            load, follow = partial(travel.load, entry), partial(self._follow, travel, entry)
            session.queue.submit("Undo" if back else "Redo", load, follow, session.complain)
        session.say(f"{'Undid' if back else 'Redid'} {label} in {f'{len(included)} takes' if others else first.name}.")
        return True

    def _replay_without_last(self, entry: Entry) -> None:
        """A step from before the project was opened has no record of what it changed."""
        session = self.session

        def work(progress: Progress) -> tuple[Take, Take]:
            take = entry.load()
            return take, stage(take, max(len(take.history) - 1, entry.original_steps), progress)

        def done(takes: tuple[Take, Take]) -> None:
            if takes[0] is takes[1] or takes[0] is not entry.take:
                session.say("Nothing to undo in this take.")
            else:
                warnings = made_differently(takes[1].history[entry.original_steps :])
                told = f"Undid {session.document.take_back(entry, takes[1]).label}."
                session.say(" ".join([told, *warnings]), "warning" if warnings else "info")

        session.queue.submit("Undo", work, done, session.complain)

    def _follow(self, travel: _Travel, entry: Entry, _: None) -> None:
        if travel.includes(entry):
            self._step(travel, entry)

    def _step(self, travel: _Travel, entry: Entry) -> UndoStep:
        document = self.session.document
        return document.undo(entry) if travel.back else document.redo(entry)

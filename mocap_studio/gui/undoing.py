"""Undo and redo in the window: each says what it restored, goes there, and shows a ghost of what was."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from mocap_studio.gui.session import Overlay, Session
from mocap_studio.operations.base import Place
from mocap_studio.workspace.entry import Entry

UNDO_GHOST_MS = 1500


class Undoing(QObject):
    started = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.session = session
        self._undo_ghost = QTimer(self, singleShot=True, interval=UNDO_GHOST_MS)
        self._undo_ghost.timeout.connect(lambda: session.show("undo", None))

    def undo(self) -> None:
        self._when_idle(partial(self._travel, back=True))

    def redo(self) -> None:
        self._when_idle(partial(self._travel, back=False))

    def travel_to(self, steps: int) -> None:
        """Undo or redo the current take until its history has this many steps, as far as it can."""

        def travel() -> None:
            entry, document = self.session.entry, self.session.document
            while entry and entry.take and len(entry.take.history) > steps and entry.undo.done:
                document.undo(entry)
            while entry and entry.take and len(entry.take.history) < steps and entry.undo.undone:
                document.redo(entry)

        self._when_idle(travel)

    def _when_idle(self, action: Callable[[], None]) -> None:
        self.started.emit()
        if self.session.lane.busy:
            self.session.lane.submit("", lambda progress: None, lambda _: action(), self.session.complain)
        else:
            action()

    def _travel(self, back: bool) -> None:
        session, document, word = self.session, self.session.document, "Undid" if back else "Redid"
        if document.list_is_next_to_undo() if back else document.list_is_next_to_redo():
            session.say(f"{word} {document.undo_list() if back else document.redo_list()}.")
            return

        def next_action(entry: Entry) -> int | None:
            steps = entry.undo.done if back else entry.undo.undone
            return steps[-1].action if steps else None

        entry, before, travel = session.entry, session.take, document.undo if back else document.redo
        if entry is None or before is None or (action := next_action(entry)) is None:
            session.say(f"Nothing to {'undo' if back else 'redo'} in this take.")
            return
        others = [other for other in session.chosen if other is not entry and next_action(other) == action]
        step, after = travel(entry), entry.load()
        for other in others:
            session.lane.submit(step.label, other.load, partial(lambda e, _: travel(e), other), session.complain)
        where, span = f" in {len(others) + 1} takes" if others else "", step.patch.span
        if span is not None and before.frames == after.frames:
            joints = list(dict.fromkeys(channel.target for channel in step.patch.pieces))
            place = Place(joints[0] if len(joints) == 1 else f"{len(joints)} joints", *span, "restored")
            where = where or f" ({str(place).removesuffix(': restored')})"
            if not span[0] <= session.playhead <= span[1]:
                session.set_playhead(sum(span) // 2)
            session.show("undo", Overlay(after, before))
            self._undo_ghost.start()
        session.say(f"{word} {step.label}{where}.")

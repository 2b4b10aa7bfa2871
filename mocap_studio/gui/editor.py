"""Previews, drags, edits and undo: the only way in which the window changes a take."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from mocap_studio.errors import MocapError
from mocap_studio.gui.contact_store import ContactStore
from mocap_studio.gui.jobs import Job
from mocap_studio.gui.session import Overlay, Session
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.model.time_map import aligned
from mocap_studio.operations.base import Operation, Place, Result, Scope
from mocap_studio.operations.running import attempt, run
from mocap_studio.progress import Progress
from mocap_studio.workspace.entry import Entry

UNDO_GHOST_MS = 1500


@dataclass(frozen=True)
class Request:
    operation: Operation
    selection: Selection


@dataclass(frozen=True)
class Outcome:
    request: Request
    before: Take
    result: Result

    def overlay(self) -> Overlay:
        result = self.result
        if result.kept or result.take is self.before:
            return Overlay(self.before, kept=result.kept, places=result.places, caption="Preview")
        ghost, on_capture = aligned(self.before, result.source_frames), Scope.LAYER not in self.request.operation.scope
        return Overlay(
            result.take,
            ghost,
            places=tuple(p for p in result.places if p.timed),
            caption="Preview",
            on_capture=on_capture,
            course=result.course,
        )


class Editor(QObject):
    previewed = Signal(object)
    """A `Result`, or the message of why there is none."""
    applied = Signal(object)
    """The `Result` of an edit of the current take."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.session = session
        self.contacts = ContactStore(session)
        self.last: Request | None = None
        """The last operation from a menu, for Repeat."""
        self._preview_job: Job | None = None
        self._previewed: Outcome | None = None
        self._dragged: Request | None = None
        self._drag_job: Job | None = None
        self._comparing = False
        self._undo_ghost = QTimer(self, singleShot=True, interval=UNDO_GHOST_MS)
        session.stopped.connect(self.cancel_drag)
        self._undo_ghost.timeout.connect(lambda: session.show("undo", None))

    # Previews

    def preview(self, operation: Operation, selection: Selection) -> None:
        """Replaces any preview that is shown or pending."""
        entry, request = self.session.entry, Request(operation, selection)
        if self._preview_job is not None:
            self._preview_job.cancel()
        if entry is None:
            return
        if operation.group == "Contacts":
            self.contacts.set_visible(True)

        def work(progress: Progress) -> tuple[Outcome, Overlay]:
            outcome = self._outcome(entry, request, progress)
            return outcome, outcome.overlay()

        def done(made: tuple[Outcome, Overlay]) -> None:
            if entry is self.session.entry:
                self._previewed = made[0]
                self.session.show("preview", made[1])
                self.previewed.emit(made[0].result)

        def failed(problem: str) -> None:
            self.session.show("preview", None)
            self.previewed.emit(problem)

        self._preview_job = self.session.lane.submit(operation.label, work, done, failed)

    def cancel_preview(self) -> None:
        if self._preview_job is not None:
            self._preview_job.cancel()
        self._previewed = None
        self.session.show("preview", None)

    def _outcome(self, entry: Entry, request: Request, progress: Progress) -> Outcome:
        take, known = entry.load(), self._previewed
        if known is not None and known.before is take and known.request == request:
            return known
        return Outcome(request, take, run(request.operation, take, request.selection, progress))

    # Drags

    @property
    def dragging(self) -> bool:
        return self._dragged is not None

    def drag(self, operation: Operation, selection: Selection) -> None:
        """Show what the gesture so far would do to the committed take: at once, if the operation is quick."""
        take = self.session.take
        if take is None:
            return
        try:
            if not operation.is_quick(take, selection):
                self._drag_in_background(take, Request(operation, selection))
                return
            self._stop_drag_job()
            result = attempt(operation, take, selection)
        except MocapError as error:
            self.session.complain(str(error))
        else:
            self._dragged = Request(operation, selection)
            self._show_drag(take, result)

    def _drag_in_background(self, take: Take, request: Request) -> None:
        """A job under way is left to finish, so that a mouse that keeps moving still sees results."""
        self._dragged = request
        if self._drag_job is not None and not self._drag_job.cancelled:
            return

        def done(result: Result) -> None:
            self._drag_job = None
            self._show_drag(take, result)
            if self._dragged is not None and self._dragged is not request:
                self.drag(self._dragged.operation, self._dragged.selection)

        def failed(problem: str) -> None:
            self._drag_job = None
            self.session.complain(problem)

        work = partial(attempt, request.operation, take, request.selection)
        self._drag_job = self.session.lane.submit(request.operation.label, work, done, failed)

    def _show_drag(self, take: Take, result: Result) -> None:
        if take is self.session.take:
            self.session.show("undo", None)
            self.session.show("drag", Overlay(result.take, take if result.take.frames == take.frames else None))

    def _stop_drag_job(self) -> None:
        if self._drag_job is not None:
            self._drag_job.cancel()
        self._drag_job = None

    def finish_drag(self, final: Operation | None = None) -> None:
        """The whole drag becomes one step. final: what to apply, if the drag showed a quicker draft of it."""
        self._stop_drag_job()
        request, self._dragged = self._dragged, None
        if request is not None:
            self.perform(final or request.operation, request.selection)

    def cancel_drag(self) -> None:
        self._stop_drag_job()
        self._dragged = None
        self.session.show("drag", None)

    # Edits

    def perform(self, operation: Operation, selection: Selection, entries: Sequence[Entry] | None = None) -> None:
        """Apply to these takes, by default the current one, and report."""
        request = Request(operation, selection)
        if not operation.by_hand:
            self.last = request
        entries = list(filter(None, [self.session.entry] if entries is None else entries))
        tally = _Tally(self.session, operation.label, len(entries))
        action = self.session.document.new_action()
        for number, entry in enumerate(entries, 1):
            label = operation.label if len(entries) == 1 else f"{operation.label}, take {number} of {len(entries)}"
            self._submit(label, entry, request, action, tally)

    def _submit(self, label: str, entry: Entry, request: Request, action: int, tally: _Tally) -> None:
        def done(outcome: Outcome) -> None:
            if entry.take is not outcome.before:
                self._submit(label, entry, request, action, tally)
                return
            self.session.document.commit(entry, outcome.result, action)
            settle()
            tally.count(entry, outcome.result)
            if entry is self.session.entry:
                self.applied.emit(outcome.result)

        def failed(problem: str) -> None:
            settle()
            tally.count(entry, problem)

        def settle() -> None:
            if not self.dragging:
                self.session.show("drag", None)
            if self._previewed is not None and self._previewed.request == request and entry is self.session.entry:
                self._previewed = None
                self.session.show("preview", None)

        self.session.lane.submit(label, partial(self._outcome, entry, request), done, failed)

    # Undo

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
        self.cancel_drag()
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

    # The original

    def compare(self, held: bool) -> None:
        """Show the original capture while held, in the present take's time."""
        session, entry, take = self.session, self.session.entry, self.session.shown
        self._comparing = held
        if not held or entry is None or take is None:
            session.show("original", None)
            return

        def done(original: Take) -> None:
            if self._comparing and entry is session.entry:
                session.show("original", Overlay(aligned(original, take.capture_frames), take, caption="Original"))

        if entry.original.take is None:
            session.lane.submit("Loading the original", entry.original.load, done, session.complain)
        else:
            done(entry.original.take)


class _Tally:
    """Reports one edit, or a batch of them as one message once the last is in."""

    def __init__(self, session: Session, label: str, total: int) -> None:
        self.session, self.label, self.total = session, label, total
        self.results: list[tuple[str, Result]] = []
        self.problems: list[str] = []

    def count(self, entry: Entry, outcome: Result | str) -> None:
        if isinstance(outcome, str):
            self.problems.append(outcome if self.total == 1 else f"{entry.name}: {outcome}")
        else:
            self.results.append((entry.name, outcome))
        if len(self.results) + len(self.problems) < self.total:
            return
        warnings = list(dict.fromkeys(warning for _, result in self.results for warning in result.warnings))
        text = " ".join(filter(None, [self._summary(), *self.problems, *warnings]))
        self.session.say(text, "error" if self.problems else "warning" if warnings else "info")

    def _summary(self) -> str:
        if not self.results:
            return ""
        if self.total == 1:
            return f"{self.label}: {self.results[0][1].report}"
        name, furthest = max(self.results, key=lambda item: item[1].movement.distance if item[1].movement else 0)
        return f"{self.label} ran on {len(self.results)} of {self.total} takes. Most in {name}: {furthest.movement}"

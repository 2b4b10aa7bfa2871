"""Previews, drags, edits and undo: the only way in which the window changes a take."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from time import monotonic

from PySide6.QtCore import QObject, Signal

from mocap_studio.errors import MocapError
from mocap_studio.gui.core.contact_store import ContactStore
from mocap_studio.gui.core.edit_report import EditReport
from mocap_studio.gui.core.jobs import Job
from mocap_studio.gui.core.session import Preview, Session
from mocap_studio.gui.core.undoing import Undoing
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.model.time_map import aligned
from mocap_studio.operations.core.base import Operation, Result, Scope
from mocap_studio.operations.core.running import attempt, run
from mocap_studio.progress import Progress
from mocap_studio.project.entry import Entry

BRISK_SECONDS = 1.5


@dataclass(frozen=True)
class Request:
    operation: Operation
    selection: Selection


@dataclass(frozen=True)
class Outcome:
    request: Request
    before: Take
    result: Result

    def preview(self) -> Preview:
        result = self.result
        if self.request.operation.shows_capsules:
            return Preview(result.take, caption="Preview", of_capsules=True)
        if result.kept or result.take is self.before:
            return Preview(self.before, kept=result.kept, places=result.places, caption="Preview")
        ghost, on_capture = aligned(self.before, result.source_frames), Scope.LAYER not in self.request.operation.scope
        earlier = {layer.name for layer in self.before.layers}
        return Preview(
            result.take,
            ghost,
            places=tuple(p for p in result.places if p.timed),
            caption="Preview",
            on_capture=on_capture,
            trajectory=result.course,
            new_layer=next((layer.name for layer in reversed(result.take.layers) if layer.name not in earlier), None),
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
        self._preview_jobs: list[Job] = []
        self._brisk: tuple[type[Operation], Take] | None = None
        """What the last preview was of, if it came quickly."""
        self._previewed: Outcome | None = None
        self._dragged: Request | None = None
        self._drag_job: Job | None = None
        self._comparing = False
        self._runs: dict[EditReport, list[Job]] = {}
        """The edits of several takes that are under way. A finished one is dropped, as its report holds the takes."""
        undoing = Undoing(session)
        self.undo, self.redo, self.travel_to = undoing.undo, undoing.redo, undoing.travel_to
        self._bulk_actions = undoing.bulk_actions
        undoing.started.connect(self.cancel_drag)
        session.stopped.connect(self.cancel_drag)
        session.stopped.connect(self._report_stopped_runs)
        session.document_replaced.connect(lambda: self._runs.clear())

    # Previews

    def preview(self, operation: Operation, selection: Selection) -> None:
        """Replaces the last one. A brisk one that is under way may finish, so that a moving slider sees results."""
        entry, request = self.session.entry, Request(operation, selection)
        spared = self.session.queue.running if self._brisk == (type(operation), self.session.take) else None
        self._stop_previews(spared)
        if entry is None:
            return
        if operation.shows_contacts:
            self.contacts.set_visible(True)

        def work(progress: Progress) -> tuple[Outcome, Preview, float]:
            started = monotonic()
            outcome = self._outcome(entry, request, progress)
            return outcome, outcome.preview(), monotonic() - started

        def done(made: tuple[Outcome, Preview, float]) -> None:
            if entry is self.session.entry:
                self._previewed = made[0]
                self._brisk = (type(operation), made[0].before) if made[2] < BRISK_SECONDS else None
                self.session.show("preview", made[1])
                self.previewed.emit(made[0].result)

        def failed(problem: str) -> None:
            self.session.show("preview", None)
            self.previewed.emit(problem)

        self._preview_jobs.append(self.session.queue.submit(operation.label, work, done, failed))

    def cancel_preview(self) -> None:
        self._stop_previews()
        self._previewed = self._brisk = None
        self.session.show("preview", None)

    def _stop_previews(self, spared: Job | None = None) -> None:
        for job in self._preview_jobs:
            if job is not spared:
                job.cancel()
        self._preview_jobs = [job for job in self._preview_jobs if job is spared]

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
        self._drag_job = self.session.queue.submit(request.operation.label, work, done, failed)

    def _show_drag(self, take: Take, result: Result) -> None:
        if take is self.session.take:
            self.session.show("undo", None)
            self.session.show("drag", Preview(result.take, take if result.take.frames == take.frames else None))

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

    def perform(
        self, operation: Operation, selection: Selection, entries: Sequence[Entry] | None = None, bulk: bool = False
    ) -> None:
        """Apply to these takes, by default the current one, and report. bulk: Undo finds it from any take."""
        request = Request(operation, selection)
        if not operation.by_hand:
            self.last = request
        entries = list(filter(None, [self.session.entry] if entries is None else entries))
        report = EditReport(self.session, operation.label, len(entries), bulk)
        if len(entries) > 1:
            self._runs[report] = []
        action = self.session.document.new_action()
        if bulk:
            self._bulk_actions.add(action)
        # The current take comes first, so that Undo finds the step there even if the rest is stopped.
        for number, entry in enumerate(sorted(entries, key=lambda entry: entry is not self.session.entry), 1):
            label = operation.label if len(entries) == 1 else f"{operation.label}, take {number} of {len(entries)}"
            self._submit(label, entry, request, action, report)

    @property
    def is_running_on_several(self) -> bool:
        return bool(self._runs)

    def stop_runs(self) -> None:
        """The takes that are done keep their edit."""
        while self._runs:
            report, jobs = self._runs.popitem()
            for job in jobs:
                job.cancel()
            report.report_stop()
        self.cancel_preview()

    def _report_stopped_runs(self) -> None:
        if any(jobs[-1].cancelled for jobs in self._runs.values()):
            self.stop_runs()

    def _submit(self, label: str, entry: Entry, request: Request, action: int, report: EditReport) -> None:
        def done(outcome: Outcome) -> None:
            if entry.take is not outcome.before:
                self._submit(label, entry, request, action, report)
                return
            report.note_before(entry, outcome.before)
            self.session.document.commit(entry, outcome.result, action)
            settle(outcome.result)
            if entry is self.session.entry:
                self.applied.emit(outcome.result)

        def settle(outcome: Result | str) -> None:
            if not self.dragging:
                self.session.show("drag", None)
            if self._previewed is not None and self._previewed.request == request and entry is self.session.entry:
                self._previewed = None
                self.session.show("preview", None)
            report.count(entry, outcome)
            if report.is_finished:
                self._runs.pop(report, None)

        job = self.session.queue.submit(label, partial(self._outcome, entry, request), done, settle)
        if report in self._runs:
            self._runs[report].append(job)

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
                session.show("original", Preview(aligned(original, take.capture_frames), take, caption="Original"))

        if entry.original.take is None:
            session.queue.submit("Loading the original", entry.original.load, done, session.complain)
        else:
            done(entry.original.take)

"""The findings of every take of the project, kept current in the background."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

from PySide6.QtCore import QObject, QTimer, Signal

from mocap_studio.gui.core.jobs import Job, JobQueue
from mocap_studio.gui.core.session import Session
from mocap_studio.gui.review.rows import Row, rows_of
from mocap_studio.model.annotations import Status
from mocap_studio.model.take import Take, same_motion
from mocap_studio.progress import Progress
from mocap_studio.project.entry import Entry
from mocap_studio.project.slot import Slot
from mocap_studio.review.checking import findings_of
from mocap_studio.review.findings import SEVERITIES, Finding

WORST_FIRST = "worst-first"
"""The object name of the command that sorts the takes by their findings."""
_PAUSE_SECONDS = 0.03
_QUIET_SECONDS = 0.7
_LONG_SAMPLES = 2_000_000
"""Checking a take of more samples takes long enough to slow a drag or playback, so it waits for a quiet moment."""


@dataclass(frozen=True)
class Checked:
    """What was found in one state of a take."""

    slot: Slot
    checksum: str | None
    findings: tuple[Finding, ...] = ()
    open: tuple[Finding, ...] = ()
    """Those that are not accepted."""
    frames: int = 0
    problem: str = ""
    rows: tuple[Row, ...] = ()
    """The findings and the take's notes."""
    status: Status = "raw"

    @cached_property
    def counts(self) -> tuple[int, ...]:
        """Of the open findings, for each of `SEVERITIES`."""
        return tuple(sum(finding.severity == severity for finding in self.open) for severity in SEVERITIES)


class FindingStore(QObject):
    checked = Signal(object)
    """The entry whose findings are new."""
    changed = Signal()
    """The current take's findings are others, or are being looked for."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.session, self.queue = session, JobQueue(self)
        self.user_is_busy: Callable[[], bool] = lambda: session.queue.busy
        """Asked from the worker: other takes, and a long current one, wait while it is true."""
        self._known: dict[Entry, Checked] = {}
        self._job: tuple[Job, Entry, Slot] | None = None
        self._latest: tuple[Take, tuple[Finding, ...]] | None = None
        """Spares a new search after an edit that only adds a note or a verdict."""
        self._waiting: list[Callable[[], None]] = []
        self._closed, self._checking_all = False, True
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._check_another)
        session.document_replaced.connect(self._forget)
        session.current_changed.connect(self._check_current)
        session.entry_changed.connect(self._carry_over)
        session.entry_changed.connect(self._check_current)
        session.list_changed.connect(self._soon.start)
        session.queue.busy_changed.connect(self._soon.start)

    def of(self, entry: Entry | None) -> Checked | None:
        """The last that was found, perhaps before the latest edit."""
        return self._known.get(entry) if entry else None

    def is_fresh(self, entry: Entry) -> bool:
        known = self._known.get(entry)
        if known is None or known.slot is not entry.present:
            return False
        return entry.source is None or entry.source.checksum in (None, known.checksum)

    @property
    def searching(self) -> bool:
        """In the current take."""
        entry = self.session.entry
        return entry is not None and entry.take is not None and not self.is_fresh(entry) and not self._closed

    def when_ready(self, action: Callable[[], None]) -> None:
        """A key that is pressed hard after an edit must not act on the findings from before it."""
        self._waiting.append(action)
        self._run_waiting()

    def set_checking_all(self, wanted: bool) -> None:
        """Otherwise a take is checked only when it is current."""
        self._checking_all = wanted
        self._soon.start()

    def close(self) -> None:
        self._closed = True
        self._forget()
        self.queue.finish()

    def _run_waiting(self) -> None:
        while self._waiting and not (self.searching or self.session.queue.busy):
            self._waiting.pop(0)()

    def _forget(self) -> None:
        self.queue.cancel_all()
        self._known, self._waiting, self._job, self._latest = {}, [], None, None

    def _carry_over(self, entry: Entry) -> None:
        """A note or a verdict on any take needs no new search."""
        known, take = self.of(entry), entry.take
        if not (known and take) or known.problem or known.slot is entry.present or known.checksum != _checksum(entry):
            return
        if (earlier := known.slot.take) and _finds_the_same(earlier, take):
            self._record(entry, _checked(entry.present, known.checksum, take, known.findings))

    def _check_current(self) -> None:
        entry, take = self.session.entry, self.session.take
        if entry and take and (known := self.of(entry)) and known.problem and not known.frames:
            del self._known[entry]  # it could not be read then, and now it has been
        if entry and take and self.searching:
            if self._latest and _finds_the_same(self._latest[0], take):
                self._record(entry, _checked(entry.present, _checksum(entry), take, self._latest[1]))
            elif self._job is None or self._job[1:] != (entry, entry.present):
                self._start(entry)
        self._publish()

    def _check_another(self) -> None:
        self._run_waiting()
        if self._job is None and self._checking_all and not self._closed:
            stale = (entry for entry in self.session.document.entries if not self.is_fresh(entry))
            if entry := next((entry for entry in stale if entry.take or entry is not self.session.entry), None):
                self._start(entry)

    def _start(self, entry: Entry) -> None:
        slot, loaded = entry.present, entry.take
        # Reading through the entry would pin the file's checksum before the user has even looked at it.
        unread = replace(entry.source) if entry.source and not (entry.source.checksum or loaded) else None

        long = loaded is not None and loaded.frames * len(loaded.curves) > _LONG_SAMPLES
        quiet_from = time.monotonic() + _QUIET_SECONDS * long

        def gives_way() -> bool:
            if entry is not self.session.entry:
                return self.user_is_busy()
            return long and not self._waiting and (self.user_is_busy() or time.monotonic() < quiet_from)

        def work(report: Progress) -> Checked:
            def progress(share: float) -> None:
                report(share)
                while gives_way():
                    time.sleep(_PAUSE_SECONDS)
                    report(share)

            progress(0)
            take = loaded or (unread.read(progress) if unread else entry.peek(progress))
            return _checked(slot, unread.checksum if unread else _checksum(entry), take, findings_of(take, progress))

        def done(checked: Checked) -> None:
            self._job = None
            if loaded and entry is self.session.entry and not checked.problem:
                self._latest = loaded, checked.findings
            if slot is entry.present:
                self._record(entry, checked)
            self._check_current()

        def failed(problem: str) -> None:
            done(Checked(slot, _checksum(entry), frames=loaded.frames if loaded else 0, problem=problem))

        self.queue.cancel_all()
        self._job = self.queue.submit("", work, done, failed), entry, slot

    def _record(self, entry: Entry, checked: Checked) -> None:
        self._known[entry] = checked
        self.checked.emit(entry)

    def _publish(self) -> None:
        known, take = self.of(self.session.entry), self.session.take
        fitting = known.open if known and take and known.frames == take.frames else ()
        self.session.mark(tuple(finding for finding in fitting if finding.severity != "note"))
        self.changed.emit()
        self._soon.start()


def _checksum(entry: Entry) -> str | None:
    return entry.source.checksum if entry.source else None


def _checked(slot: Slot, checksum: str | None, take: Take, findings: tuple[Finding, ...]) -> Checked:
    rows = tuple(rows_of(take, findings))
    open_ones = tuple(row.finding for row in rows if row.finding and not row.accepted)
    return Checked(slot, checksum, findings, open_ones, take.frames, rows=rows, status=take.status)


def _finds_the_same(take: Take, other: Take) -> bool:
    return same_motion(take, other) and (take.roles, take.contacts) == (other.roles, other.contacts)

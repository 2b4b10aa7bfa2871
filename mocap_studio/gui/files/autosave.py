"""Keeps the recovery up to date, and memory within its budget."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import QObject, QTimer

from mocap_studio.gui.core.jobs import JobQueue
from mocap_studio.gui.core.session import Session
from mocap_studio.project.file.archive import ProjectFile
from mocap_studio.project.file.manifest import Snapshot
from mocap_studio.project.file.recovery import Recovery
from mocap_studio.project.memory import BUDGET_BYTES, release_idle

DELAY_MS = 1500
RETRY_MS = 5000


class Autosave(QObject):
    """Owns what the session's document has on disk: its recovery, and its project if it has one."""

    def __init__(self, parent: QObject, session: Session) -> None:
        super().__init__(parent)
        self.session = session
        self.queue = JobQueue(self)
        """Its own, so that a long export never delays it."""
        self.recovery = Recovery()
        self.project: ProjectFile | None = None
        self.budget, self._delay_ms = BUDGET_BYTES, DELAY_MS
        self._told = self._closed = False
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.write)
        session.entry_changed.connect(self._schedule)
        session.list_changed.connect(self._schedule)
        session.current_changed.connect(self._note_use)
        session.saved.connect(self.write)
        session.document_replaced.connect(self._start_afresh)
        self._schedule()

    def use_project(self, project: ProjectFile | None) -> None:
        if self.project is not None and self.project is not project:
            self.project.close()
        self.project = project

    def set_delay(self, milliseconds: int) -> None:
        self._delay_ms = milliseconds
        if self._timer.remainingTime() > milliseconds:
            self._timer.start(milliseconds)

    def write(self) -> None:
        self._timer.stop()
        if self.queue.busy or self._closed:
            self._schedule()
        else:
            work = partial(self.recovery.write, Snapshot.of(self.session.document), self.project)
            self.queue.submit("Recovery", work, self._written, self._failed)

    def close(self, keep: bool) -> None:
        """keep: leave the work to be offered at the next start."""
        if self._closed:
            return
        self.queue.finish()
        if keep:
            self.write()
            self.queue.finish()
            self.recovery.lock.release()
        else:
            self.recovery.discard()
        self._closed = True
        self._timer.stop()
        self.use_project(None)

    def _note_use(self) -> None:
        if self.session.entry is not None:
            self.session.entry.present.touch()
        self._schedule()

    def _schedule(self) -> None:
        """A running timer is left to run, so that a stream of edits cannot put the write off."""
        if not self._timer.isActive() and not self._closed:
            self._timer.start(self._delay_ms)

    def _written(self, _: None) -> None:
        self._told = False
        release_idle(self.session.document, self.budget)

    def _failed(self, problem: str) -> None:
        if not self._told:
            self.session.complain(f"Your edits are not protected against a crash, so save often. {problem}")
        self._told = True
        self._timer.start(RETRY_MS)
        release_idle(self.session.document, self.budget)

    def _start_afresh(self) -> None:
        old, self.recovery = self.recovery, Recovery()
        self.use_project(None)
        self.queue.submit("Recovery", lambda progress: old.discard(), lambda _: None, self.session.complain)

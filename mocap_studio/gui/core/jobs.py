"""Work off the GUI thread, with progress and cancel."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from weakref import WeakSet

from PySide6.QtCore import QObject, Qt, Signal
from shiboken6 import isValid

from mocap_studio.errors import Cancelled, MocapError
from mocap_studio.progress import Progress
from mocap_studio.user.error_log import record, summary

_queues: WeakSet[JobQueue] = WeakSet()


class _Faults(QObject):
    logged = Signal()
    """From any thread."""


faults = _Faults()


def plain_words(error: BaseException) -> str:
    """What to tell the user. Anything unexpected is logged with its traceback."""
    if isinstance(error, MocapError):
        return str(error)
    if isinstance(error, MemoryError):
        return "There is not enough memory for that. Nothing was changed."
    where = " Help › Error log has the details." if record(error) else ""
    faults.logged.emit()
    return f"Something went wrong ({summary(error)}). Your work is unchanged.{where}"


@dataclass(eq=False)
class Job:
    label: str
    work: Callable[[Progress], Any]
    done: Callable[[Any], object]
    failed: Callable[[str], None]
    share: float = 0.0
    cancelled: bool = False

    def cancel(self) -> None:
        """Neither `done` nor `failed` will be called."""
        self.cancelled = True

    def report(self, share: float) -> None:
        if self.cancelled:
            raise Cancelled
        self.share = share


class JobQueue(QObject):
    """Runs jobs one at a time. Each starts only after the one before has had its callback on the GUI thread."""

    busy_changed = Signal()
    _finished = Signal()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.running: Job | None = None
        self._waiting: deque[Job] = deque()
        self._thread: threading.Thread | None = None
        self._outcome: Callable[[], object] | None = None
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)
        _queues.add(self)

    @property
    def busy(self) -> bool:
        return self.running is not None

    def submit(
        self, label: str, work: Callable[[Progress], Any], done: Callable[[Any], object], failed: Callable[[str], None]
    ) -> Job:
        job = Job(label, work, done, failed)
        self._waiting.append(job)
        if self.running is None:
            self._start_next()
        return job

    def cancel_all(self) -> None:
        for job in filter(None, [self.running, *self._waiting]):
            job.cancel()

    def finish(self) -> None:
        """Block until every job has run and had its callback; for closing."""
        while self._thread is not None:
            self._thread.join()
            self._deliver()

    def _start_next(self) -> None:
        while self._waiting and self._waiting[0].cancelled:
            self._waiting.popleft()
        self.running = self._waiting.popleft() if self._waiting else None
        if self.running is not None:
            self._thread = threading.Thread(target=self._work, args=(self.running,), daemon=True)
            self._thread.start()
        self.busy_changed.emit()

    def _work(self, job: Job) -> None:
        try:
            value = job.work(job.report)
            self._outcome = lambda: job.done(value)
        except Cancelled:
            self._outcome = job.cancel
        except Exception as error:
            message = plain_words(error)
            self._outcome = lambda: job.failed(message)
        self._finished.emit()

    def _deliver(self) -> None:
        job, outcome, thread = self.running, self._outcome, self._thread
        if job is None or outcome is None or thread is None:
            return
        thread.join()
        self._outcome = self._thread = None
        try:
            if not job.cancelled:
                outcome()
        finally:
            self._start_next()


def stop_all_queues() -> None:
    """Cancel whatever is still under way, and wait for it to end. Work that must not be lost is finished before."""
    while busy := [queue for queue in _queues if queue.busy and isValid(queue)]:
        for queue in busy:
            queue.cancel_all()
        for queue in busy:
            queue.finish()

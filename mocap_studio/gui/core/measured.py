"""Something measured in the background, and kept until what it was measured on changes."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Generic, TypeVar

from mocap_studio.gui.core.jobs import Job, JobQueue
from mocap_studio.progress import Progress, silent

Subject = TypeVar("Subject")
Value = TypeVar("Value")


class Measured(Generic[Subject, Value]):
    """While a subject is being measured, the last value of one of the same `shape` stands in, so nothing flickers.

    A subject is a take, or a tuple of takes and whatever else the value depends on.
    """

    def __init__(
        self,
        measure: Callable[[Subject, Progress], Value],
        shape: Callable[[Subject], object],
        queue: JobQueue | None,
        arrived: Callable[[], object],
    ) -> None:
        """Without a queue, it measures at once."""
        self._measure, self._shape, self._queue, self._arrived = measure, shape, queue, arrived
        self._subject: Subject | None = None
        self._value: Value | None = None
        self._asked: tuple[Subject, Job] | None = None
        self.problem = ""

    def forget(self) -> None:
        self._cancel()
        self._subject, self._value, self.problem = None, None, ""

    def is_of(self, subject: Subject | None) -> bool:
        return subject == self._subject

    def of(self, subject: Subject, interrupt: bool = False) -> Value | None:
        """Work on another subject is let finish, so that values keep coming during a drag, unless `interrupt`."""
        if interrupt and self._asked and self._asked[0] != subject:
            self._cancel()
        if not (self.is_of(subject) or self._asked):
            self._start(subject)
        known = self._subject
        fits = known is not None and (known == subject or self._shape(known) == self._shape(subject))
        return self._value if fits else None

    def _start(self, subject: Subject) -> None:
        if self._queue is None:
            self._subject, self._value = subject, self._measure(subject, silent)
        else:
            keep = partial(self._keep, subject)
            self._asked = subject, self._queue.submit("", partial(self._measure, subject), keep, partial(keep, None))

    def _cancel(self) -> None:
        if self._asked:
            self._asked[1].cancel()
        self._asked = None

    def _keep(self, subject: Subject, value: Value | None, problem: str = "") -> None:
        self._subject, self._value, self._asked, self.problem = subject, value, None, problem
        self._arrived()

"""Something measured on a take in the background, and kept until the take changes."""

from __future__ import annotations

from collections.abc import Callable
from typing import Generic, TypeVar

from mocap_studio.gui.core.jobs import JobQueue
from mocap_studio.model.take import Take
from mocap_studio.progress import Progress, silent

Value = TypeVar("Value")


class Measured(Generic[Value]):
    """While a take is being measured, the last value of a take of the same `shape` stands in, so nothing flickers."""

    def __init__(
        self,
        measure: Callable[[Take, Progress], Value],
        shape: Callable[[Take], object],
        queue: JobQueue | None,
        arrived: Callable[[], object],
    ) -> None:
        """Without a queue, it measures at once."""
        self._measure, self._shape, self._queue, self._arrived = measure, shape, queue, arrived
        self._take: Take | None = None
        self._value: Value | None = None
        self._round = 0
        self._asked = False
        self.problem = ""

    def forget(self) -> None:
        self._take, self._value, self._asked, self.problem = None, None, False, ""
        self._round += 1

    def is_of(self, take: Take | None) -> bool:
        return take is self._take

    def of(self, take: Take) -> Value | None:
        if take is not self._take and self._queue is None:
            self._take, self._value = take, self._measure(take, silent)
        elif take is not self._take and self._queue is not None and not self._asked:
            self._asked, asked_in = True, self._round
            self._queue.submit(
                "",
                lambda progress: self._measure(take, progress) if asked_in == self._round else None,
                lambda value: self._keep(asked_in, take, value, ""),
                lambda problem: self._keep(asked_in, take, None, problem),
            )
        fits = self._take is take or (self._take is not None and self._shape(self._take) == self._shape(take))
        return self._value if fits else None

    def _keep(self, asked_in: int, take: Take, value: Value | None, problem: str) -> None:
        if asked_in == self._round:
            self._take, self._value, self._asked, self.problem = take, value, False, problem
            self._arrived()

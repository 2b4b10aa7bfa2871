"""A bound on heavy work, so that some threads are always free to answer a search."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from threading import BoundedSemaphore

from werkzeug.exceptions import ServiceUnavailable

_RETRY_SECONDS = 2


class ConcurrencyLimiter:
    def __init__(self, count: int, work: str) -> None:
        self._free, self._work = BoundedSemaphore(count), work

    @contextmanager
    def one(self) -> Iterator[None]:
        """Nobody waits for a turn, since that would hold a thread too."""
        if not self._free.acquire(blocking=False):
            message = f"The server is busy with other {self._work}. Try again in a moment."
            raise ServiceUnavailable(message, retry_after=_RETRY_SECONDS)
        try:
            yield
        finally:
            self._free.release()

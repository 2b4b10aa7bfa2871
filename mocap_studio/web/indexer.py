"""Keeps the index current while the library is served."""

from __future__ import annotations

import logging
import time
from collections.abc import Callable, Iterable, Sequence
from threading import Event, Thread

from mocap_studio.errors import Cancelled, MocapError
from mocap_studio.library import Library

log = logging.getLogger(__name__)
_RESTS_PER_LOOK = 10
"""So that a slow share is not listed all day."""


class Indexer:
    def __init__(self, library: Library, warn: Callable[[Iterable[str]], None], seconds: float = 10.0) -> None:
        """warn: gets each problem once. seconds: the least time between two looks through the folders."""
        self._library, self._warn, self._seconds = library, warn, seconds
        self._told, self._due, self._stopping = set[str](), 0.0, Event()
        self._thread = Thread(target=self._run, name="indexer", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join(timeout=5)

    def _run(self) -> None:
        while not self._stopping.wait(max(self._due - time.monotonic(), 0)):
            self._due = time.monotonic() + self._seconds
            try:
                self._look()
                if self._library.unread():
                    self._tell(self._library.refresh(self._keep_looking).problems)
            except Cancelled:
                return
            except MocapError as error:
                self._tell([str(error)])
            except Exception:
                log.exception("The library could not be indexed")

    def _look(self) -> None:
        began = time.monotonic()
        self._tell(self._library.refresh(self._heed_stop, quick=True).problems)
        self._due = time.monotonic() + max(self._seconds, _RESTS_PER_LOOK * (time.monotonic() - began))

    def _keep_looking(self, share: float) -> None:
        """Reading years of takes lasts hours, and today's must not wait for that."""
        self._heed_stop(share)
        if time.monotonic() > self._due:
            self._look()

    def _heed_stop(self, share: float) -> None:
        if self._stopping.is_set():
            raise Cancelled

    def _tell(self, problems: Sequence[str]) -> None:
        self._warn([problem for problem in problems if problem not in self._told])
        self._told.update(problems)

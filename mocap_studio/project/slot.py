"""One state of a take, whether in memory or not."""

from __future__ import annotations

import threading
from collections.abc import Callable
from itertools import count

from mocap_studio.model.take import Take
from mocap_studio.progress import Progress, silent

Fetch = Callable[[Progress], Take]
_clock = count(1)


class Slot:
    """One state of a take. Once `fetch` can read it back from disk, it may leave memory."""

    def __init__(self, take: Take | None = None, fetch: Fetch | None = None) -> None:
        self.take, self.fetch = take, fetch
        self._guard = threading.Lock()
        """Workers change `fetch` while the window releases: there is never neither a take nor a way to it."""
        self.touch()

    def __reduce__(self) -> tuple[type[Slot], tuple[None, Fetch | None]]:
        """Another process reads it from disk."""
        return Slot, (None, self.fetch)

    def touch(self) -> None:
        """The slots that were used longest ago leave memory first."""
        self.used = next(_clock)

    def load(self, progress: Progress = silent) -> Take:
        self.touch()
        take = self.peek(progress)
        with self._guard:
            self.take = self.take or take
            return self.take

    def peek(self, progress: Progress = silent) -> Take:
        """The take, without keeping it in memory; for work that passes over every take."""
        with self._guard:
            take, fetch = self.take, self.fetch
        if take is not None:
            return take
        assert fetch is not None
        return fetch(progress)

    def detach(self, progress: Progress = silent) -> None:
        """Keep the take in memory, because what `fetch` reads is about to go."""
        take = self.peek(progress)
        with self._guard:
            self.take, self.fetch = self.take or take, None

    def release(self) -> None:
        with self._guard:
            if self.fetch is not None:
                self.take = None

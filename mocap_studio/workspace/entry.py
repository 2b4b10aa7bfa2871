"""One take of a project, whether in memory or not."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from mocap_studio.formats.base import ReadOptions, Summary
from mocap_studio.model.take import Take, new_id
from mocap_studio.progress import Progress, silent
from mocap_studio.workspace.undo import UndoHistory


class Slot:
    """One state of a take. Once `fetch` can read it back from disk, it may leave memory."""

    def __init__(self, take: Take | None = None, fetch: Callable[[Progress], Take] | None = None) -> None:
        self.take, self.fetch = take, fetch

    def load(self, progress: Progress = silent) -> Take:
        take = self.take
        if take is None:
            assert self.fetch is not None
            take = self.take = self.fetch(progress)
        return take

    def release(self) -> None:
        if self.fetch is not None:
            self.take = None


@dataclass
class Source:
    """The file that a take was read from."""

    path: Path
    options: ReadOptions = field(default_factory=ReadOptions)
    warnings: tuple[str, ...] = ()
    """The reader's, once it has been read."""


@dataclass(eq=False)
class Entry:
    name: str
    original: Slot
    present: Slot
    """The same slot as `original` while the take is unedited."""
    source: Source | None = None
    summary: Summary | None = None
    problem: str = ""
    """Why it could not be read."""
    original_steps: int = 0
    """The length of the original's history: not zero for a piece that was cut from another take."""
    revision: int = 0
    """Names the present state; undo brings the earlier number back."""
    undo: UndoHistory = field(default_factory=UndoHistory)
    id: str = field(default_factory=new_id)
    playhead: int = 0
    range: tuple[int | None, int | None] = (None, None)
    _named: tuple[Take, Take] | None = None

    @classmethod
    def holding(cls, take: Take) -> Entry:
        """An entry whose original is this take."""
        slot = Slot(replace(take, capture_frames=None))
        return cls(take.name, slot, slot, summary=Summary.of(take), original_steps=len(take.history))

    @property
    def edited(self) -> bool:
        return self.present is not self.original

    @property
    def take(self) -> Take | None:
        """The present state, if it is in memory."""
        stored = self.present.take
        return stored and self._under_own_name(stored)

    def load(self, progress: Progress = silent) -> Take:
        """The present state. It may read a file, so the window calls it on a worker."""
        return self._under_own_name(self.present.load(progress))

    def release(self) -> None:
        self._named = None
        self.present.release()
        self.original.release()

    def _under_own_name(self, stored: Take) -> Take:
        """Slots are shared by duplicates and outlive a rename. The same state always gives the same object."""
        if (stored.name, stored.id) == (self.name, self.id):
            return stored
        named = self._named
        if named is None or named[0] is not stored or named[1].name != self.name:
            named = self._named = (stored, replace(stored, name=self.name, id=self.id))
        return named[1]

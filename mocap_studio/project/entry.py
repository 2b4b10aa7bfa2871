"""One take of a project, whether in memory or not."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from mocap_studio.formats.base import Summary
from mocap_studio.model.take import Take, new_id
from mocap_studio.progress import Progress, silent
from mocap_studio.project.origins import KeptOrigin
from mocap_studio.project.slot import Slot
from mocap_studio.project.source import Source
from mocap_studio.project.undo import UndoHistory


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
    embedded: bool = False
    """A project stores it even while it is unedited, and does not rely on its source."""
    sibling: Callable[[str], Take | None] | None = None
    """Finds another take of its project by name, for the replay of a step."""
    _named: tuple[Take, Take] | None = None

    @classmethod
    def holding(cls, take: Take) -> Entry:
        """An entry whose original is this take."""
        slot = Slot(replace(take, capture_frames=None, origin=None))
        return cls(take.name, slot, slot, summary=Summary.of(take), original_steps=len(take.history))

    @classmethod
    def referring(cls, source: Source) -> Entry:
        """An entry that reads its file when it is first needed."""
        slot = Slot(fetch=source.read)
        return cls(source.path.stem, slot, slot, source)

    @property
    def slots(self) -> tuple[Slot, ...]:
        return (self.present, self.original) if self.edited else (self.present,)

    @property
    def edited(self) -> bool:
        return self.present is not self.original

    @property
    def is_sequence(self) -> bool:
        return self.summary is not None and self.summary.is_sequence

    @property
    def has_edits(self) -> bool:
        """Also those that were undone, and could be redone."""
        return self.edited or bool(self.undo.undone)

    @property
    def take(self) -> Take | None:
        """The present state, if it is in memory."""
        stored = self.present.take
        return stored and self._under_own_name(stored)

    def load(self, progress: Progress = silent) -> Take:
        """The present state. It may read a file, so the window calls it on a worker."""
        return self._under_own_name(self.present.load(progress))

    def peek(self, progress: Progress = silent) -> Take:
        """Like `load`, but what was not in memory does not stay there."""
        return self._as_own(self.present.peek(progress))

    def drop_stale_copy(self) -> None:
        """After a release, lest the renamed copy keep the curves in memory."""
        named = self._named
        if named is not None and named[0] is not self.present.take:
            self._named = None

    def _under_own_name(self, stored: Take) -> Take:
        """Slots are shared by duplicates and outlive a rename. The same state always gives the same object."""
        if self._is_own(stored):
            return stored
        named = self._named
        if named is None or named[0] is not stored or not self._is_own(named[1]):
            named = self._named = (stored, self._as_own(stored))
        return named[1]

    def _is_own(self, take: Take) -> bool:
        origin = take.origin
        if (take.name, take.id) != (self.name, self.id) or not isinstance(origin, KeptOrigin):
            return False
        return origin.slot is self.original and origin.source is self.source and origin.sibling is self.sibling

    def _as_own(self, stored: Take) -> Take:
        origin = KeptOrigin(self.original.peek, self.original, self.source, self.sibling)
        return replace(stored, name=self.name, id=self.id, origin=origin)

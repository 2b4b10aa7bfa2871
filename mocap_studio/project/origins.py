"""A take's origin, as a project or a file knows it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from mocap_studio.errors import MocapError
from mocap_studio.model.take import Origin, Take
from mocap_studio.project.slot import Slot
from mocap_studio.project.source import Source, Stamp, stamp_of


@dataclass(frozen=True, eq=False)
class KeptOrigin(Origin):
    slot: Slot
    source: Source | None
    sibling: Callable[[str], Take | None] | None = None
    """Finds a take of the same project by its name."""
    read_from: Path | None = None
    """The capture or project, for a take that was read outside the window."""
    stamp: Stamp | None = None
    """Of the source when it was read, while its checksum is not yet worked out."""

    def known_source(self) -> Source | None:
        """None for one that has changed since it was read, as its checksum then can no longer be had."""
        source = self.source
        if source and (source.checksum is not None or (stamp_of(source.path) == self.stamp and source.intact())):
            return source
        return None

    def file(self) -> tuple[str, str] | None:
        source = self.known_source()
        return (str(source.path), source.checksum) if source and source.checksum else None

    def find(self, name: str, file: str = "") -> Take:
        """In the project; or where it was read from; or by its path, from here or from the project's folder."""
        from mocap_studio.project.storage import located, read_one  # late: that module makes these origins

        if self.sibling and (found := self.sibling(name)):
            return found
        named = [located(name, folder) for folder in (Path(), *([self.read_from.parent] if self.read_from else []))]
        for path, take in [*([(Path(file), named[0][1])] if file else []), *named]:
            if stamp_of(path):
                return read_one(path, take, rig=True).takes[0]
        raise MocapError(f"The take {name} is neither in the project nor a file.")

    def replaced(self, capture: Take) -> Origin:
        self.slot.load()  # Undo will want it, when its file may be gone
        slot, theirs = Slot(replace(capture, origin=None)), capture.origin
        source = theirs.known_source() if isinstance(theirs, KeptOrigin) and not capture.history else None
        return replace(self, load=slot.peek, slot=slot, source=source and replace(source))

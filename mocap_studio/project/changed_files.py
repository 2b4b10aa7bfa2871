"""Captures and rigs that have changed on disk since a project's takes were made from them."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from mocap_studio.errors import FileError, MocapError
from mocap_studio.model.take import Step, Take
from mocap_studio.operations.core.other_take import OtherTake
from mocap_studio.operations.history.replace_source import ReplaceSource, rigs_of
from mocap_studio.progress import Progress, counted
from mocap_studio.project.entry import Entry
from mocap_studio.project.file.parts import decode_step
from mocap_studio.project.file.store import Stored, reading
from mocap_studio.project.source import Source, Stamp, file_checksum, stamp_of
from mocap_studio.project.storage import located, read_one, read_takes


@dataclass(frozen=True)
class ChangedFile:
    entry: Entry
    path: Path
    stamp: Stamp
    rig: str = ""
    """What the take's history calls it; empty for the take's own source."""

    def operation(self) -> ReplaceSource:
        if self.rig:
            return ReplaceSource(rig=OtherTake(self.rig, self.stamp, cache(self._read_rig)))
        assert self.entry.source is not None
        return replacing(self.entry.source, self.path)

    def _read_rig(self) -> Take:
        return read_one(self.path, located(self.rig, Path())[1], rig=True).takes[0]


def replacing(source: Source, path: Path) -> ReplaceSource:
    """With the take of this file that stands where the source's does, read in the same way."""
    return ReplaceSource(OtherTake(path.name, stamp_of(path), cache(partial(_read_like, source, path))))


def _read_like(source: Source, path: Path) -> Take:
    takes = read_takes(path, source.options).takes
    if len(takes) > 1 and source.index >= len(takes):
        raise FileError(path, f"has no take number {source.index + 1}.")
    return takes[min(source.index, len(takes) - 1)]


class ChangeFinder:
    """Reads a file again only when its size or time has changed."""

    def __init__(self) -> None:
        self._differing: set[tuple[Path, Stamp, str]] = set()
        self._checksums: dict[tuple[Path, Stamp], str] = {}
        self._rigs: dict[tuple[str, int], dict[str, tuple[str, str]]] = {}

    def changes(self, entries: Sequence[Entry], progress: Progress) -> list[ChangedFile]:
        """Sources first. A file that is gone has not changed."""
        sources, rigs = [], []
        for entry in counted(entries, progress):
            if (source := entry.source) and (stamp := stamp_of(source.path)) and self._differs(source, stamp):
                sources.append(ChangedFile(entry, source.path, stamp))
            for name, (file, checksum) in self._rigs_of(entry).items():
                if (stamp := stamp_of(path := Path(file))) and self._checksum(path, stamp) not in ("", checksum):
                    rigs.append(ChangedFile(entry, path, stamp, name))
        return sources + rigs

    def _differs(self, source: Source, stamp: Stamp) -> bool:
        key = source.path, stamp, "".join([source.checksum or "", *source.companions])
        if source.checksum and key not in self._differing and not source.intact():
            self._differing.add(key)
        return key in self._differing

    def _checksum(self, path: Path, stamp: Stamp) -> str:
        if (path, stamp) not in self._checksums:
            self._checksums[path, stamp] = file_checksum(path)
        return self._checksums[path, stamp]

    def _rigs_of(self, entry: Entry) -> dict[str, tuple[str, str]]:
        """Of the last step that has one, which is the one that can be given another."""
        if (key := (entry.id, entry.revision)) not in self._rigs:
            steps = [step for step in _history(entry)[entry.original_steps :] if step.on and rigs_of(step)][-1:]
            named = ((name, step) for step in steps for name in rigs_of(step).values())
            self._rigs[key] = {name: step.files[name] for name, step in named if name in step.files}
        return self._rigs[key]


def _history(entry: Entry) -> Sequence[Step]:
    """Without reading any curves."""
    take, fetch = entry.present.take, entry.present.fetch
    if take is None and isinstance(fetch, Stored) and entry.edited:
        with suppress(MocapError), reading(fetch.shelf.path):
            return list(map(decode_step, fetch.shelf.description(fetch.name)["take"]["history"]))
    return take.history if take else ()

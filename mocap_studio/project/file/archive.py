"""A `.mocap` file: opened lazily, and saved without ever leaving less than there was."""

from __future__ import annotations

import json
import os
import shutil
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from zipfile import ZipFile

from mocap_studio.errors import FileError, MocapError
from mocap_studio.formats.atomic import atomic_write, remove_abandoned
from mocap_studio.progress import Progress, counted, part, silent
from mocap_studio.project.document import Document
from mocap_studio.project.entry import Entry
from mocap_studio.project.file import manifest
from mocap_studio.project.file.checks import require
from mocap_studio.project.file.manifest import Snapshot
from mocap_studio.project.file.members import Packer, json_bytes
from mocap_studio.project.file.store import Archive, Stored, reading
from mocap_studio.project.slot import Slot
from mocap_studio.project.source import Stamp, stamp_of
from mocap_studio.user.lock import Lock

EXTENSION = ".mocap"
_MANIFEST = "project.json"


class Conflict(FileError):
    """Saving would overwrite what someone else has saved, or is working on."""


def is_project(path: Path) -> bool:
    return path.name.lower().endswith((EXTENSION, EXTENSION + ".bak"))


def previous_version(path: Path) -> Path:
    return path.with_name(path.name + ".bak")


class ProjectFile:
    def __init__(self, path: Path, stamp: Stamp | None = None) -> None:
        """stamp: of the version that the user knows to be there."""
        self.path, self.stamp = Path(os.path.abspath(path)), stamp  # noqa: PTH100  (without following links)
        self.scripted = False
        """As it was opened: one command or script wrote all of it, and can do so again."""
        self._archive: Archive | None = None
        real = Path(os.path.realpath(path))
        self._lock = Lock(real.with_name(f".{real.name}.lock"))

    def claim(self) -> bool:
        """False if another window has it open. Where no lock can be made, a change is still noticed on saving."""
        try:
            return self._lock.acquire()
        except OSError:
            return True

    def close(self) -> None:
        self._lock.release()

    def let_go(self) -> None:
        """Closes the file, until a take is next read from it."""
        if self._archive is not None:
            self._archive.close()

    def open(self) -> Document:
        """No take is read yet."""
        with reading(self.path):
            require(self.path.is_file() or not self.path.exists(), "it is no regular file")
            archive = Archive(self.path)
            require(_MANIFEST in archive, f"it has no {_MANIFEST}")
            data = json.loads(archive.read(_MANIFEST))
            manifest.check_version(data, self.path)
            document = manifest.decode(data, self.path.parent, lambda name: Stored(archive, name))
        document.path, self.stamp = self.path, (archive.status.st_size, archive.status.st_mtime_ns)
        self._archive, self.scripted = archive, data.get("scripted") is True
        return document

    def save(
        self,
        snapshot: Snapshot,
        progress: Progress = silent,
        overwrite: bool = False,
        scripted: bool = False,
        home: Path | None = None,
    ) -> tuple[str, ...]:
        """Returns warnings. Raises `Conflict`, unless told to overwrite. home: the folder that it will be moved to."""
        self._check(overwrite)
        slots = dict.fromkeys(slot for entry in snapshot.entries + snapshot.removed for slot in entry.slots)
        earlier = {slot: slot.fetch.shelf for slot in slots if isinstance(slot.fetch, Stored)}
        archives = {slot: shelf for slot, shelf in earlier.items() if isinstance(shelf, Archive)}
        with atomic_write(self.path) as stream:
            with ZipFile(stream, "w") as archive:
                packing = _Packing(Packer(archive))
                for number, entry in enumerate(snapshot.entries):
                    packing.add(entry, part(progress, *((number + end) / len(snapshot.entries) for end in (0, 1))))
                listing = manifest.encode(snapshot, packing.names, home or self.path.parent)
                packing.packer.put(_MANIFEST, json_bytes(listing | ({"scripted": True} if scripted else {})))
            _rescue([slot for slot in archives if slot not in packing.names], part(progress, 1, 1))
            stream.flush()
            os.fsync(stream.fileno())
            self._check(overwrite)
            self._keep_previous()
            _let_go(archives.values())
        self.stamp = stamp_of(self.path)
        remove_abandoned(self.path)
        saved = self._archive = Archive(self.path)
        for slot, name in packing.names.items():
            slot.fetch = Stored(saved, name)
        return tuple(packing.warnings)

    def _check(self, overwrite: bool) -> None:
        alone, found = self.claim(), stamp_of(self.path)
        if overwrite:
            return
        if found is not None and found != self.stamp:
            raise Conflict(self.path, "has changed on disk since it was opened." if self.stamp else "already exists.")
        if not alone:
            raise Conflict(self.path, "is open in another window.")

    def _keep_previous(self) -> None:
        real, previous = Path(os.path.realpath(self.path)), previous_version(self.path)
        if not real.is_file():
            return
        link = previous.with_name(f".{previous.name}.tmp")
        try:
            link.unlink(missing_ok=True)
            link.hardlink_to(real)
            link.replace(previous)
        except OSError:  # a disk without hard links
            with real.open("rb") as old, atomic_write(previous) as copy:
                shutil.copyfileobj(old, copy)
        finally:
            with suppress(OSError):
                link.unlink()


class _Packing:
    def __init__(self, packer: Packer) -> None:
        self.packer = packer
        self.names: dict[Slot, str] = {}
        self.warnings: list[str] = []

    def add(self, entry: Entry, progress: Progress) -> None:
        if entry.edited:
            self._store(entry, entry.present, part(progress, 0, 0.5))
        elif entry.source and not entry.embedded and entry.source.intact(progress):
            return
        # An unedited take whose file has changed or gone is stored too, as long as it can still be had.
        try:
            self._store(entry, entry.original, part(progress, 0.5, 1))
        except MocapError as error:
            if entry.source is None and not entry.edited:
                raise
            if entry.source is None:
                self.names[entry.original] = self.names[entry.present]
            what = "without its original" if entry.edited else "only as a reference"
            self.warnings.append(f"{entry.name} is saved {what}. {error.__cause__}")

    def _store(self, entry: Entry, slot: Slot, progress: Progress) -> None:
        if slot not in self.names:
            try:
                take = slot.peek(part(progress, 0, 0.5))
            except FileError as error:
                raise MocapError(f"{entry.name} cannot be read. {error} Remove it to save the rest.") from error
            self.names[slot] = self.packer.add(take, part(progress, 0.5, 1))


def _rescue(slots: list[Slot], progress: Progress) -> None:
    """These are in the project that is being left behind but not in the new one, and may be wanted again."""
    for slot in counted(slots, progress):
        with suppress(FileError):
            slot.detach()


def _let_go(archives: Iterable[Archive]) -> None:
    """Windows cannot replace a file that is open."""
    if sys.platform == "win32":
        for archive in archives:
            archive.close()

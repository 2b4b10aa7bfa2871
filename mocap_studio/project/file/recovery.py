"""Unsaved work, mirrored in the user's folder.

New arrays land first, then the list that names them, and only then do the old ones go: whenever the process dies,
the folder holds one whole state.
"""

from __future__ import annotations

import json
import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from mocap_studio.errors import FileError
from mocap_studio.formats.atomic import atomic_write
from mocap_studio.model.take import new_id
from mocap_studio.progress import Progress, silent
from mocap_studio.project.document import Document
from mocap_studio.project.entry import Entry
from mocap_studio.project.file import manifest
from mocap_studio.project.file.archive import ProjectFile, previous_version
from mocap_studio.project.file.checks import Json
from mocap_studio.project.file.manifest import Snapshot
from mocap_studio.project.file.members import json_bytes
from mocap_studio.project.file.packs import Packs
from mocap_studio.project.file.store import Archive, Stored, reading
from mocap_studio.project.slot import Slot
from mocap_studio.project.source import stamp_of
from mocap_studio.user.folder import user_folder
from mocap_studio.user.lock import Lock
from mocap_studio.wording import listed


def recovery_root() -> Path:
    return user_folder() / "recovery"


class Recovery:
    """One document's. Nothing is on disk until there is work to keep. Use it from one thread at a time."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder or recovery_root() / new_id()
        self.listing = self.folder / "recovery.json"
        self.lock = Lock(self.folder.with_suffix(".lock"))
        self._packs = Packs(self.folder)

    def write(self, snapshot: Snapshot, project: ProjectFile | None = None, progress: Progress = silent) -> None:
        """Afterwards every slot that holds work can be fetched from disk, and so may leave memory."""
        if not (snapshot.modified or snapshot.removed or self.folder.exists()):
            return
        try:
            self._prepare()
            fetches = self._stow(snapshot.entries + snapshot.removed, project, progress)
            if snapshot.modified:
                listing = manifest.encode(snapshot, {slot: fetch.name for slot, fetch in fetches.items()}, self.folder)
                listing["project"] = project and {"path": str(project.path), "stamp": project.stamp}
                with atomic_write(self.listing) as stream:
                    stream.write(json_bytes(listing))
            else:
                self.listing.unlink(missing_ok=True)
        except OSError as error:
            raise FileError.failed(self.folder, "written", error) from error
        self._packs.sweep()

    def read(self) -> Json:
        with reading(self.listing):
            data: Json = json.loads(self.listing.read_bytes())
            manifest.check_version(data, self.listing)
            return data

    def restore(self) -> tuple[Document, ProjectFile | None]:
        """The document goes on using this folder, so a second crash loses nothing either."""
        data = self.read()
        with reading(self.listing):
            self._packs.rescan()
            known = data["project"]
            project = known and ProjectFile(Path(known["path"]), tuple(known["stamp"] or ()) or None)
            archives = list(_versions(project.path)) if project else []

            def fetch(name: str) -> Stored:
                holders = (archive for archive in archives if name in archive and not self._packs.has_all_of(name))
                archive = next(holders, None)
                return Stored(archive, name) if archive else self._packs.stored(name)

            document = manifest.decode(data, self.folder, fetch)
        document.path, document.saved_state = project.path if project else None, None
        return document, project

    def discard(self) -> None:
        self._packs.close()
        with suppress(OSError):
            self.listing.unlink()
        shutil.rmtree(self.folder, ignore_errors=True)
        self.lock.release()

    def _prepare(self) -> None:
        """Someone may have cleared the folder since the last write."""
        self.folder.parent.mkdir(parents=True, exist_ok=True)
        if not self.lock.path.exists():
            self.lock.release()
        self.lock.acquire(patience=2)
        self.folder.mkdir(exist_ok=True)

    def _stow(self, entries: tuple[Entry, ...], project: ProjectFile | None, progress: Progress) -> dict[Slot, Stored]:
        damaged = self._packs.rescan()
        fetches: dict[Slot, Stored] = {}
        pending: dict[Slot, None] = {}
        for entry, slot in ((owner, state) for owner in entries for state in owner.slots):
            fetch = slot.fetch
            if not isinstance(fetch, Stored):
                # Edits must outlive a change of the source file, and so must the original that they undo to.
                if fetch is None or entry.has_edits:
                    pending[slot] = None
                continue
            fetches[slot] = fetch
            if fetch.shelf is not self._packs:
                if project is None or fetch.shelf.path != project.path:
                    pending[slot] = None
            elif damaged and not self._packs.has_all_of(fetch.name):
                with suppress(FileError):
                    slot.detach()
                    pending[slot] = None
        return fetches | (self._pack(list(pending), progress) if pending else {})

    def _pack(self, slots: list[Slot], progress: Progress) -> dict[Slot, Stored]:
        names = {}
        with self._packs.adding() as packer:
            for slot in slots:
                with suppress(FileError):  # one take that cannot be read must not cost the others their recovery
                    names[slot] = packer.add(slot.peek(progress), progress)
        fetches = {slot: self._packs.stored(name) for slot, name in names.items()}
        for slot, fetch in fetches.items():
            slot.fetch = fetch
        return fetches


def _versions(project: Path) -> Iterator[Archive]:
    """A save just before the crash may have moved what the list names into the previous version."""
    for path in (project, previous_version(project)):
        with suppress(FileError):
            yield Archive(path)


@dataclass(frozen=True)
class Leftover:
    """The recovery of a window that did not close. It is locked, so that no other window offers it as well."""

    recovery: Recovery
    time: datetime
    title: str


def leftovers() -> list[Leftover]:
    """Newest first."""
    found = []
    for folder in _folders():
        recovery = Recovery(folder)
        with suppress(OSError):
            if not recovery.lock.acquire():
                continue
            if stamp := stamp_of(recovery.listing):
                found.append(Leftover(recovery, datetime.fromtimestamp(stamp[1] / 1e9), _title(recovery)))
            elif not recovery.listing.exists():
                recovery.discard()
    return sorted(found, key=lambda leftover: leftover.time, reverse=True)


def _folders() -> list[Path]:
    try:
        return [folder for folder in recovery_root().iterdir() if folder.is_dir()]
    except OSError:
        return []


def _title(recovery: Recovery) -> str:
    with suppress(FileError), reading(recovery.listing):
        data = recovery.read()
        if data["project"]:
            return Path(data["project"]["path"]).name
        names = [take["name"] for take in [take for take in data["takes"] if take["present"]] or data["takes"]]
        return listed(names, 2) or "a project"
    return "a project"

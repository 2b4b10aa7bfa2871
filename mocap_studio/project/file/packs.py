"""A folder of zips that only ever gains whole ones, and loses those that nothing needs."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from weakref import WeakSet
from zipfile import ZipFile

from mocap_studio.errors import FileError
from mocap_studio.formats.atomic import atomic_write
from mocap_studio.model.take import new_id
from mocap_studio.project.file.members import Packer
from mocap_studio.project.file.store import Archive, Stored, TakeStore, reading


class Packs(TakeStore):
    """One thread writes; any may read."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self._homes: dict[str, Path] = {}
        self._arrays_of: dict[str, list[str]] = {}
        self._handed_out: WeakSet[Stored] = WeakSet()
        self._last_read: Archive | None = None

    def __contains__(self, name: object) -> bool:
        return name in self._homes

    def read(self, name: str) -> bytes:
        home, archive = self._homes[name], self._last_read
        if archive is None or archive.path != home:
            archive = self._last_read = Archive(home)
        return archive.read(name)

    def stored(self, name: str) -> Stored:
        """The take stays on disk for as long as the result is alive."""
        fetch = Stored(self, name)
        self._handed_out.add(fetch)
        return fetch

    def has_all_of(self, name: str) -> bool:
        return name in self and all(array in self for array in self._arrays_in(name))

    def rescan(self) -> bool:
        """Learn what is in the folder. True if something is gone that was there."""
        present, known = set(self.path.glob("*.zip")), set(self._homes.values())
        homes = {name: home for name, home in self._homes.items() if home in present}
        for home in present - known:
            with suppress(FileError):  # what a damaged pack held is reported when it is wanted
                homes = dict.fromkeys(Archive(home).names, home) | homes
        self._homes = homes
        return bool(known - present)

    @contextmanager
    def adding(self) -> Iterator[Packer]:
        home = self.path / f"{new_id()}.zip"
        with atomic_write(home) as stream, ZipFile(stream, "w") as archive:
            packer = Packer(archive, self)
            yield packer
        if packer.written:
            self._homes = self._homes | dict.fromkeys(packer.written, home)
        else:
            with suppress(OSError):
                home.unlink()

    def sweep(self) -> None:
        takes = {fetch.name for fetch in self._handed_out}
        self._arrays_of = {name: self._arrays_in(name) for name in takes}
        wanted = {self._homes.get(name) for name in takes.union(*self._arrays_of.values())}
        unwanted = set(self._homes.values()) - wanted
        self._homes = {name: home for name, home in self._homes.items() if home in wanted}
        self.close()
        for home in unwanted:
            with suppress(OSError):
                home.unlink()

    def close(self) -> None:
        self._last_read = None

    def _arrays_in(self, name: str) -> list[str]:
        if name not in self._arrays_of:
            with suppress(FileError), reading(self.path):
                self._arrays_of[name] = self.description(name)["arrays"]
        return self._arrays_of.get(name, [])

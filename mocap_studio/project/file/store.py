"""Places from which stored takes are read back."""

from __future__ import annotations

import json
import os
import threading
import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from weakref import WeakValueDictionary
from zipfile import BadZipFile, ZipFile

from mocap_studio.errors import FileError
from mocap_studio.maths import Array
from mocap_studio.model.limits import MAX_FILE_BYTES
from mocap_studio.model.take import Take
from mocap_studio.progress import Progress
from mocap_studio.project.file import checks, codec
from mocap_studio.project.file.members import array_from, digest

_MOST_INFLATION = 50
"""We do not compress, but a project may have been zipped again. No member is this many times the size of its file."""


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Whatever goes wrong in the block becomes an error that names the file."""
    try:
        yield
    except OSError as error:
        raise FileError.failed(path, "read", error) from error
    except KeyError as error:
        raise FileError(path, f"is damaged: {error} is missing.") from error
    except (BadZipFile, EOFError, RuntimeError, zlib.error, *checks.MALFORMED) as error:
        raise FileError(path, f"is damaged, or is not a Mocap Studio project ({error}).") from error


class TakeStore(ABC):
    def __init__(self, path: Path) -> None:
        self.path = path
        self._arrays: WeakValueDictionary[str, Array] = WeakValueDictionary()
        """States that share an array on disk share it in memory too."""

    @abstractmethod
    def __contains__(self, name: object) -> bool: ...

    @abstractmethod
    def read(self, name: str) -> bytes: ...

    def description(self, name: str) -> checks.Json:
        return json.loads(self._checked(name))

    def take(self, name: str, progress: Progress) -> Take:
        with reading(self.path):
            described, fetched = self.description(name), set[str]()

            def get(name: str) -> Array:
                progress(min(1, len(fetched) / len(described["arrays"])))
                fetched.add(name)
                array = self._arrays.get(name)
                if array is None:
                    array = self._arrays[name] = array_from(self._checked(name))
                return array

            return codec.decode(described["take"], get)

    def _checked(self, name: str) -> bytes:
        content = self.read(name)
        checks.require(digest(content) == PurePosixPath(name).stem, f"{name} does not match its checksum")
        return content


@dataclass(frozen=True, eq=False)
class Stored:
    """The `fetch` of a slot whose take is on a shelf."""

    shelf: TakeStore
    name: str

    def __call__(self, progress: Progress) -> Take:
        return self.shelf.take(self.name, progress)


class Archive(TakeStore):
    """A zip. It stays open, and so stays readable when the file is moved, removed or replaced."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._guard = threading.Lock()
        with reading(path):
            self._open()

    def __reduce__(self) -> tuple[type[Archive], tuple[Path]]:
        """Another process opens it for itself. Members are named by checksum, so it cannot read other takes."""
        return Archive, (self.path,)

    def _open(self) -> None:
        self._zip = ZipFile(self.path)
        assert self._zip.fp is not None
        self.status = os.fstat(self._zip.fp.fileno())
        self.names = frozenset(self._zip.namelist())

    def __contains__(self, name: object) -> bool:
        return name in self.names

    def read(self, name: str) -> bytes:
        with self._guard:
            if self._zip.fp is None:
                self._open()
            if name not in self.names:
                raise KeyError(name)
            member, size = self._zip.getinfo(name), self.status.st_size
            plausible = member.compress_size <= size and member.file_size <= min(size * _MOST_INFLATION, MAX_FILE_BYTES)
            checks.require(plausible, f"{name} claims to be larger than the file")
            with self._zip.open(member) as stream:
                return stream.read(member.file_size)

    def close(self) -> None:
        """The next read opens whatever is at the path then."""
        with self._guard:
            self._zip.close()

"""The file that a take was read from, and the proof that it is still the same."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from hashlib import file_digest, sha256
from pathlib import Path

from mocap_studio.errors import FileError
from mocap_studio.formats import registry
from mocap_studio.formats.base import FilePreview, MissingSkeleton, ReadOptions
from mocap_studio.model.take import Take
from mocap_studio.progress import Progress, part, silent

_VERBS = ("states ", "names ", "does ", "has ", "holds ", "is ", "ends ")
"""With which a reader's warning goes on from the file's name."""

Stamp = tuple[int, int]
"""A file's size and time of change."""
_CHUNK_BYTES = 1 << 22


def stamp_of(path: Path) -> Stamp | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns


def identity(path: Path) -> str:
    """Equal for two spellings of one path, links included."""
    return os.path.normcase(os.path.realpath(path))


def same_file(a: Path, b: Path) -> bool:
    """As the file system sees it, which may ignore case. False where either is not there."""
    try:
        return a.samefile(b)
    except (OSError, ValueError):
        return False


def file_checksum(path: Path) -> str:
    """SHA-256; empty for what is no readable file."""
    try:
        if not path.is_file():
            return ""
        with path.open("rb") as stream:
            return file_digest(stream, "sha256").hexdigest()
    except OSError:
        return ""


def checksum_of(path: Path, progress: Progress = silent) -> str:
    registry.format_of(path)  # refuses what is missing, too large or no regular file
    total = sha256()
    try:
        with path.open("rb") as stream:
            size = os.fstat(stream.fileno()).st_size
            while chunk := stream.read(_CHUNK_BYTES):
                total.update(chunk)
                progress(stream.tell() / max(size, stream.tell()))
    except OSError as error:
        raise FileError.failed(path, "read", error) from error
    return total.hexdigest()


@dataclass
class Source:
    path: Path
    options: ReadOptions = field(default_factory=ReadOptions)
    warnings: tuple[str, ...] = ()
    """The reader's, once it has been read."""
    checksum: str | None = None
    """SHA-256 of the file when it was first read, or first saved in a project."""
    index: int = 0
    """Which of the file's takes."""
    lacks_skeleton: bool = False
    """The last reading failed for want of a skeleton file."""
    companions: tuple[str, ...] = ()
    """SHA-256 of the files that it is read with, such as an .asf or a .bin, where they are known."""
    _verified: dict[Path, Stamp | None] = field(default_factory=dict, repr=False, compare=False)
    """The file and its companions, as they were when they last matched."""

    def read(self, progress: Progress = silent) -> Take:
        """Always the same take, or an error."""
        path, stamp = self.path, stamp_of(self.path)
        if stamp is None and self.checksum is not None:
            raise FileError(path, "is no longer there. Use File › Relink to find it.")
        checksum = checksum_of(path, part(progress, 0, 0.1))
        if self.checksum not in (None, checksum):
            raise FileError(path, "has changed since it was opened. Use File › Relink to take it as it is now.")
        beside = self._beside()
        companions = tuple(map(file_checksum, beside))
        try:
            reading = registry.read(path, self.options, part(progress, 0.1, 1))
        except MissingSkeleton:
            self.lacks_skeleton = True
            raise
        if stamp_of(path) != stamp:
            raise FileError(path, "changed while it was being read. Try again once it is complete.")
        if self.companions not in ((), companions):
            changed = next((file for file, now in zip(beside, companions) if now not in self.companions), path)
            raise FileError(
                changed, f"has changed since {path.name} was opened. Use File › Relink to take it as it is now."
            )
        if self.index >= len(reading.takes):
            raise FileError(path, f"has no take number {self.index + 1}.")
        self.warnings, self.checksum, self.companions = reading.warnings, checksum, companions
        self._verified = {path: stamp, **beside}
        return reading.takes[self.index]

    @property
    def remark(self) -> str:
        """Its warnings as one message, which names the file once."""
        first, *others = self.warnings or ("",)
        bare = (warning.removeprefix(f"{self.path}: ") for warning in others)
        later = (f"It {text}" if text.startswith(_VERBS) else text[:1].upper() + text[1:] for text in bare)
        return " ".join([first, *later]).replace(str(self.path), self.path.name)

    def glance(self) -> FilePreview:
        """For a listing; it proves nothing about the file."""
        if self.index or self.options.skeleton or self.options.layout:
            return FilePreview.of(registry.read(self.path, self.options).takes[self.index])
        return registry.glance(self.path, self.options)

    def intact(self, progress: Progress = silent) -> bool:
        """Whether `read` would find the file as it was. It fixes the checksum of a file that was never read."""
        if self.path in self._verified and all(stamp_of(file) == was for file, was in self._verified.items()):
            return True
        found = {self.path: stamp_of(self.path), **(beside := self._beside())}
        try:
            checksum = checksum_of(self.path, progress)
        except FileError:
            return False
        companions = tuple(map(file_checksum, beside))
        if self.checksum not in (None, checksum) or self.companions not in ((), companions):
            return False
        self.checksum, self.companions, self._verified = checksum, companions, found
        return True

    def _beside(self) -> dict[Path, Stamp | None]:
        return {file: stamp_of(file) for file in registry.files_read(self.path, self.options) if file != self.path}

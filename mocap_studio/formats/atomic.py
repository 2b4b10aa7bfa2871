"""Writing that leaves either the old file or the whole new one."""

from __future__ import annotations

import errno
import glob
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4

from mocap_studio.errors import FileError, is_in_use, system_cause

_CAUSES = {
    errno.ENOSPC: "the disk is full",
    errno.EDQUOT: "the disk quota is used up",
    errno.EROFS: "the disk is read-only",
    errno.EACCES: "the file or its folder is read-only",
    errno.EPERM: "the file or its folder is read-only",
    errno.ENOENT: "its folder does not exist",
    errno.EISDIR: "it is a folder",
}
_ABANDONED_SECONDS = 3600
_RETRY_SECONDS = (0.02, 0.05, 0.1, 0.2, 0.4, 0.8, 1.5)
_ACCESS_DENIED, _SHARING_VIOLATION = 5, 32


@contextmanager
def atomic_write(path: Path) -> Iterator[BinaryIO]:
    """A stream to a temporary file beside `path`, which replaces it once the block has ended and all is on disk."""
    target = Path(os.path.realpath(path))  # write through a link, rather than over it
    temporary = target.with_name(f".{target.name[:40]}.{uuid4().hex[:8]}.tmp")
    try:
        if target.exists() and not os.access(target, os.W_OK):
            raise PermissionError(errno.EACCES, "read-only")
        with temporary.open("xb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        with suppress(OSError):
            shutil.copymode(target, temporary)
        move_into_place(temporary, target)
        _sync_folder(target.parent)
    except OSError as error:
        cause = system_cause(error) if is_in_use(error) else _CAUSES.get(error.errno or 0) or system_cause(error)
        kept = " The earlier file is unchanged." if os.path.isfile(target) else ""  # noqa: PTH113  (never raises)
        raise FileError(path, f"cannot be written: {cause}.{kept}") from error
    finally:
        with suppress(OSError):
            temporary.unlink()


def move_into_place(draft: Path, target: Path) -> None:
    """Windows refuses while any program has either file open, as indexers and virus scanners do for a moment."""
    for pause in (*_RETRY_SECONDS, None):
        try:
            draft.replace(target)
            return
        except OSError as error:
            # Replacing an open file is "access denied" there, though the draft shows that the folder can be written.
            denied = getattr(error, "winerror", None) == _ACCESS_DENIED
            if denied and target.is_file() and os.access(target, os.W_OK):
                error.winerror = _SHARING_VIOLATION  # type: ignore[attr-defined]
            if pause is None or not is_in_use(error):
                raise
            time.sleep(pause)


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise FileError.failed(folder, "made", error) from error


def remove_abandoned(path: Path) -> None:
    """The temporary files of killed writes of `path`. A recent one may be another process's, and stays."""
    target = Path(os.path.realpath(path))
    with suppress(OSError):
        for temporary in target.parent.glob(f".{glob.escape(target.name[:40])}.{'[0-9a-f]' * 8}.tmp"):
            with suppress(OSError):
                if time.time() - temporary.stat().st_mtime > _ABANDONED_SECONDS:
                    temporary.unlink()


def _sync_folder(folder: Path) -> None:
    """Makes the new name last through a power cut, on systems that can."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)

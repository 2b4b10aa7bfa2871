"""A claim that the system gives up when its process ends, however that happens.

The filelock package leaves its files behind, and these lie beside users' projects.
"""

from __future__ import annotations

import errno
import os
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

if sys.platform == "win32":
    import msvcrt

    def _seize(stream: BinaryIO) -> None:
        msvcrt.locking(stream.fileno(), msvcrt.LK_NBLCK, 1)
else:
    import fcntl

    def _seize(stream: BinaryIO) -> None:
        fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)


class Lock:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._stream: BinaryIO | None = None

    def acquire(self, patience: float = 0) -> bool:
        """False if another still holds it after `patience` seconds. Raises OSError where no lock can be made."""
        deadline = time.monotonic() + patience
        while self._stream is None and not self._try():
            if time.monotonic() >= deadline:
                return False
            time.sleep(0.002)
        return True

    def release(self) -> None:
        stream, self._stream = self._stream, None
        if stream is not None:
            if sys.platform == "win32":  # which cannot remove an open file
                stream.close()
            with suppress(OSError):
                self.path.unlink()
            stream.close()

    def _try(self) -> bool:
        try:
            stream: BinaryIO = self.path.open("ab")
        except PermissionError:  # another user's, on a share
            stream = self.path.open("rb")
        try:
            _seize(stream)
            # The last holder may have removed the file since it was opened here.
            if os.path.samestat(os.fstat(stream.fileno()), self.path.stat()):
                self._stream = stream
        except OSError as error:
            if error.errno not in (errno.EAGAIN, errno.EACCES, errno.ENOENT):
                raise
        finally:
            if self._stream is None:
                stream.close()
        return self._stream is not None

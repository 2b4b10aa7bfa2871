"""Small settings that outlive a window."""

from __future__ import annotations

import json
from contextlib import suppress
from typing import Any

from mocap_studio.errors import FileError
from mocap_studio.formats.atomic import atomic_write
from mocap_studio.user.folder import user_folder
from mocap_studio.user.lock import Lock

VERSION = 1


class Preferences:
    """JSON values by key. Every call reads the file, so that windows see and keep each other's settings."""

    def __init__(self) -> None:
        self.path = user_folder() / "preferences.json"
        self._unwritten: dict[str, Any] = {}

    def get(self, key: str, default: Any = None) -> Any:
        """A value that is not of the default's kind counts as absent."""
        value = (self._read()[1] | self._unwritten).get(key, default)
        kind = (int, float) if isinstance(default, float) else list if isinstance(default, tuple) else type(default)
        return value if default is None or isinstance(value, kind) else default

    def set(self, key: str, value: Any) -> None:
        """Where the file cannot be written, or is a newer program's, the value lasts as long as this object."""
        self._unwritten[key] = json.loads(json.dumps(value))
        lock = Lock(self.path.with_suffix(".lock"))
        with suppress(OSError, FileError):
            self.path.parent.mkdir(parents=True, exist_ok=True)
            try:
                if lock.acquire(patience=0.5):
                    self._write()
            finally:
                lock.release()

    def _write(self) -> None:
        version, values = self._read()
        if version <= VERSION:
            with atomic_write(self.path) as stream:
                stream.write(json.dumps({"version": VERSION, "values": values | self._unwritten}, indent=1).encode())
            self._unwritten.clear()

    def _read(self) -> tuple[int, dict[str, Any]]:
        try:
            stored = json.loads(self.path.read_bytes())
            return int(stored["version"]), dict(stored["values"])
        except (OSError, ValueError, TypeError, KeyError, OverflowError, RecursionError):
            return VERSION, {}

"""Notices that files come to some folders, or leave them."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QFileSystemWatcher, QObject, QTimer, Signal

from mocap_studio.gui.core.jobs import JobQueue
from mocap_studio.progress import Progress, counted

POLLS = sys.platform == "win32"
"""A watch there holds its folder open, so that nobody could rename or delete it, or any folder above it."""
POLL_MS = 3_000


class FolderWatch(QObject):
    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._watcher: QFileSystemWatcher | None = None
        self._polled: Sequence[str] = ()
        self._times: dict[str, int | None] = {}
        self._looking = JobQueue(self)  # a share may be slow to answer
        self._timer = QTimer(self, interval=POLL_MS)
        self._timer.timeout.connect(self._poll)

    def watch(self, folders: Sequence[str]) -> None:
        """In place of those that were watched."""
        if not POLLS:
            self._hold(folders)
            return
        self._polled = folders
        if folders:
            self._timer.start()
            self._poll()
        else:
            self._timer.stop()
            self._looking.cancel_all()

    def _hold(self, folders: Sequence[str]) -> None:
        if self._watcher is None:
            if not folders:
                return
            self._watcher = QFileSystemWatcher(self)
            self._watcher.directoryChanged.connect(self.changed)
        watched = set(self._watcher.directories())
        if gone := watched.difference(folders):
            self._watcher.removePaths(list(gone))
        if new := set(folders) - watched:
            self._watcher.addPaths(list(new))

    def _poll(self) -> None:
        folders = self._polled
        if not self._looking.busy:
            self._looking.submit("Watching", lambda progress: _times(folders, progress), self._compare, lambda _: None)

    def _compare(self, times: dict[str, int | None]) -> None:
        before, self._times = self._times, times
        if any(before.get(folder, time) != time for folder, time in times.items()):
            self.changed.emit()


def _times(folders: Sequence[str], progress: Progress) -> dict[str, int | None]:
    times: dict[str, int | None] = dict.fromkeys(folders)
    for folder in counted(folders, progress):
        with suppress(OSError):
            times[folder] = Path(folder).stat().st_mtime_ns
    return times

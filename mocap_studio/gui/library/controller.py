"""Keeps the library current while the program runs, and makes the user's changes to it."""

from __future__ import annotations

import threading
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from mocap_studio.errors import MocapError
from mocap_studio.gui.core.jobs import JobQueue
from mocap_studio.gui.core.session import Session
from mocap_studio.gui.library.description_form import Change
from mocap_studio.gui.library.indexing import Indexed, index_apart
from mocap_studio.gui.library.watching import FolderWatch
from mocap_studio.library import Library, Record
from mocap_studio.progress import Progress, counted
from mocap_studio.wording import plural

START_MS, QUIET_MS, RESCAN_MS, _NEWS_MS = 3_000, 1_500, 120_000, 2_000


class LibraryController(QObject):
    changed = Signal()
    """The folders, the problems or the index may be different now."""

    def __init__(self, parent: QObject, session: Session, library: Library) -> None:
        super().__init__(parent)
        self.session, self.library = session, library
        self.folders: list[Path] = []
        self.problems: Sequence[str] = ()
        self.indexing, self.writing = JobQueue(self), JobQueue(self)
        self._closed = self._again = False
        self._files_changed = threading.Event()
        self._soon = QTimer(self, singleShot=True)
        self._rescan = QTimer(self, interval=RESCAN_MS)  # shares send no events
        self._news = QTimer(self, interval=_NEWS_MS)
        self._folder_watch = FolderWatch(self)
        self._folder_watch.changed.connect(lambda: self._soon.start(QUIET_MS))
        self._soon.timeout.connect(self.refresh)
        self._rescan.timeout.connect(self.refresh)
        self._news.timeout.connect(self.changed)
        self._read_folders()
        if self.folders:
            self._soon.start(START_MS)
            self._rescan.start()

    def add(self, folders: Sequence[Path]) -> None:
        for folder in folders:
            self._change_folders(partial(self.library.add, folder), f"Added {folder} to the library.")

    def remove(self, folder: Path) -> None:
        self._change_folders(partial(self.library.remove, folder), f"{folder} has left the library. No file changed.")

    def describe(self, records: Sequence[Record], changes: Mapping[str, Change]) -> None:
        def work(progress: Progress) -> list[str]:
            problems = []
            for record in counted(records, progress):
                try:
                    present = self.library.record(record.id) or record
                    self.library.describe(present, **{name: new(present) for name, new in changes.items()})
                except MocapError as error:
                    problems.append(str(error))
            return problems

        def done(problems: list[str]) -> None:
            count = len(records) - len(problems)
            words = [f"Described {plural(count, 'take', commas=True)}.", *dict.fromkeys(problems)]
            self.session.say(" ".join(words), "error" if problems else "info")
            self.changed.emit()

        self.writing.submit("Describing", work, done, self.session.complain)

    def refresh(self) -> None:
        self._soon.stop()
        self._read_folders()
        if self._closed or not self.folders:
            self._rest()
        elif self.indexing.running and not self.indexing.running.cancelled:
            self._again = True
            self._files_changed.set()
        else:
            self._again = False
            self._files_changed.clear()
            work = partial(index_apart, self.library, self._files_changed)
            self.indexing.cancel_all()
            self.indexing.submit("Indexing", work, self._indexed, lambda problem: self._ended([problem]))
            self._news.start()
            self._rescan.start()
        self.changed.emit()

    def pace_news(self, rows: int) -> None:
        """A long list is read again less often while indexing goes on."""
        self._news.setInterval(_NEWS_MS + rows)

    def notice_folders(self) -> None:
        """The command line, or another window, may have changed them."""
        before = self.folders
        self._read_folders()
        if self.folders != before:
            self.refresh()

    def close(self) -> None:
        """Descriptions that are being written are finished."""
        self._closed = True
        self._rest()
        self.writing.finish()

    def _read_folders(self) -> None:
        try:
            self.folders = self.library.folders()
        except MocapError as error:
            self.problems = [str(error)]

    def _change_folders(self, change: Callable[[], object], message: str) -> None:
        def done(_: object) -> None:
            self.session.say(message)
            self.problems = ()
            self.indexing.cancel_all()
            self.refresh()

        self.writing.submit("Changing the library", lambda _: change(), done, self.session.complain)

    def _indexed(self, indexed: Indexed) -> None:
        self._folder_watch.watch(indexed.worth_watching)
        if self._again:
            self._soon.start(QUIET_MS)
        self._ended(indexed.refreshed.problems)

    def _ended(self, problems: Sequence[str]) -> None:
        self.problems = problems
        self._news.stop()
        self._rescan.start()
        self.changed.emit()

    def _rest(self) -> None:
        self.indexing.cancel_all()
        self._folder_watch.watch([])
        for timer in (self._soon, self._rescan, self._news):
            timer.stop()

"""Brings takes, projects and recovered work into the window."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QFileDialog

from mocap_studio.formats import registry
from mocap_studio.formats.base import ReadOptions
from mocap_studio.gui.files.banner import RecoveryBanner
from mocap_studio.gui.files.offer import Offer
from mocap_studio.gui.files.saver import Saver
from mocap_studio.progress import Progress
from mocap_studio.project.document import Document
from mocap_studio.project.file.archive import EXTENSION, ProjectFile, is_project
from mocap_studio.project.file.recovery import Leftover, leftovers
from mocap_studio.project.opening import Listing, is_placeholder, list_takes
from mocap_studio.project.relinking import mark_missing
from mocap_studio.project.source import identity, stamp_of

Opened = tuple[Document, ProjectFile | None]


class Opener(QObject):
    def __init__(self, saver: Saver) -> None:
        super().__init__(saver)
        self.saver, self.session, self.autosave = saver, saver.session, saver.autosave
        self.window, self.queue, self.recent = saver.window, saver.queue, saver.recent
        self.banner = RecoveryBanner(self.window)
        self.last_project = Offer(self.window, "Open it", "Not now")
        self.session.list_changed.connect(self._withdraw_last_project)
        self.banner.restore_requested.connect(self.restore)
        self.banner.discard_requested.connect(self._discard)
        # A second click must not reach work that is being restored.
        self.queue.busy_changed.connect(lambda: self.banner.setEnabled(not self.queue.busy))
        self.autosave.queue.submit("Recovery", lambda progress: leftovers(), self.banner.offer, self.session.complain)

    def offer_last_project(self) -> None:
        """At a start with nothing to open. A share that is offline may take long to answer."""
        paths = [path for path in self.recent.paths if path.suffix.lower() == EXTENSION]

        def offer(path: Path | None) -> None:
            if path is not None:
                self.last_project.show_text(f"You last worked on {path.name}, in {path.parent.name}.")
                self.last_project.accept_button.clicked.connect(lambda: self.open_paths([path]))
                self._withdraw_last_project()

        self.autosave.queue.submit("", lambda _: next(filter(stamp_of, paths[:1]), None), offer, self.session.complain)

    def _withdraw_last_project(self) -> None:
        if self.session.document.entries and not is_placeholder(self.session.document):
            self.last_project.hide()

    def new(self) -> None:
        if self.saver.may_close():
            self.session.set_document(Document())

    def choose_files(self) -> None:
        takes = " ".join(f"*{extension}" for extension in registry.readable_extensions())
        filters = f"Takes and projects ({takes} *{EXTENSION});;Previous versions (*{EXTENSION}.bak);;All files (*)"
        names, _ = QFileDialog.getOpenFileNames(self.window, "Open", str(self.recent.folder), filters)
        self.open_paths([Path(name) for name in names])

    def choose_folder(self) -> None:
        if name := QFileDialog.getExistingDirectory(self.window, "Open a folder of takes", str(self.recent.folder)):
            self.open_paths([Path(name)])

    def open_paths(self, paths: Sequence[Path], options: ReadOptions = ReadOptions()) -> None:
        projects = [path for path in paths if is_project(path) and not path.is_dir()]
        others = [path for path in paths if path not in projects]
        if projects and not self._open_project(projects[0], projects[1:]):
            return
        if others:
            work = partial(self._list, others, options)
            self.queue.submit("Listing takes", work, self._add, self.session.complain)

    def restore(self, leftover: Leftover) -> None:
        def installed() -> str:
            self.autosave.recovery = leftover.recovery
            self.banner.withdraw(leftover)
            return f"Restored the unsaved work on {leftover.title}."

        self._replace_document("Restoring", leftover.recovery.restore, installed)

    def _discard(self, leftover: Leftover) -> None:
        self.banner.withdraw(leftover)
        self.autosave.queue.submit(
            "Recovery", lambda _: leftover.recovery.discard(), lambda _: None, self.session.complain
        )

    def _open_project(self, path: Path, refused: Sequence[Path]) -> bool:
        own = self.autosave.project
        if own and identity(own.path) == identity(path) and own.stamp == stamp_of(path):
            self.session.say(f"{path.name} is already open.")
            return True

        def read() -> Opened:
            project = ProjectFile(path)
            document = project.open()
            self.recent.remember([project.path])
            if path.suffix.lower() == EXTENSION:
                return document, project
            document.path = document.saved_state = None  # a previous version is to be saved under a name of its own
            return document, None

        rest = f" A window holds one project, so {len(refused)} more stayed closed." if refused else ""
        return self._replace_document(f"Opening {path.name}", read, lambda: f"Opened {path.name}.{rest}")

    def _replace_document(self, label: str, read: Callable[[], Opened], installed: Callable[[], str]) -> bool:
        def work(progress: Progress) -> tuple[Opened, int]:
            opened = read()
            return opened, len(mark_missing(opened[0].entries))

        def done(made: tuple[Opened, int]) -> None:
            (document, project), missing = made
            if self.saver.at_risk:  # edited while the other was being read
                QTimer.singleShot(0, self, lambda: self._replace_document(label, read, installed))
                return
            self.session.set_document(document)
            self.autosave.use_project(project)
            notes = [] if project is None or project.claim() else ["It is also open in another window."]
            if missing:
                notes.append(f"No source file was found for {missing} of its takes: use File › Relink.")
            self.session.say(" ".join([installed(), *notes]), "warning" if notes else "info")

        if not self.saver.may_close():
            return False
        self.queue.submit(label, work, done, self.session.complain)
        return True

    def _list(self, paths: Sequence[Path], options: ReadOptions, progress: Progress) -> Listing:
        listing = list_takes(paths, options, list(self.session.document.entries), progress)
        self.recent.remember(listing.opened)
        return listing

    def _add(self, listing: Listing) -> None:
        document, new, known = self.session.document, len(listing.entries), len(listing.already_open)
        if new and is_placeholder(document):
            self.session.set_document(document := Document())
        document.add(listing.entries)
        if known and not new and listing.already_open[0] in document.entries:
            document.set_current(listing.already_open[0])
        words = [f"Opened {new} takes." if new > 1 else f"Opened {listing.entries[0].name}."] if new else []
        if known:
            words.append(f"{known} were already open." if known > 1 else f"{listing.already_open[0].name} is open.")
        self.session.say(" ".join(words + listing.problems), "error" if listing.problems else "info")

"""Saving, and the question before unsaved work is dropped."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QFileDialog, QWidget

from mocap_studio.formats.naming import safe_name
from mocap_studio.gui.core.jobs import Job, JobQueue
from mocap_studio.gui.core.prompts import Button, alert, ask_to_save, wait_for
from mocap_studio.gui.files.autosave import Autosave
from mocap_studio.gui.files.recent import RecentMenu
from mocap_studio.progress import Progress
from mocap_studio.project.document import Document, State
from mocap_studio.project.file.archive import EXTENSION, Conflict, ProjectFile
from mocap_studio.project.file.manifest import Snapshot
from mocap_studio.project.source import identity, stamp_of

Outcome = tuple[str, ...] | Conflict


class Saver(QObject):
    def __init__(self, window: QWidget, autosave: Autosave, queue: JobQueue, recent: RecentMenu) -> None:
        super().__init__(autosave)
        self.window, self.autosave, self.queue, self.recent = window, autosave, queue, recent
        self.session = autosave.session
        self._discarded: tuple[Document, State] | None = None
        self._wanted: tuple[ProjectFile, bool] | None = None
        self._target: ProjectFile | None = None
        self._job: Job | None = None
        self.session.queue.busy_changed.connect(self._advance)
        queue.busy_changed.connect(self._advance)
        self.session.document_replaced.connect(self._forget_discarded)

    @property
    def at_risk(self) -> bool:
        """Whether there is unsaved work that the user has not agreed to drop."""
        document = self.session.document
        return document.modified and self._discarded != (document, document.state())

    def may_close(self) -> bool:
        if not wait_for(self.window, self.session.queue, self.queue):
            return False
        document = self.session.document
        if not document.modified:
            return True
        answer = ask_to_save(self.window, document.path.name if document.path else "this project")
        if answer == Button.Discard:
            self._discarded = (document, document.state())
            return True
        if answer == Button.Save:
            self.save()
            return wait_for(self.window, self.session.queue, self.queue) and not document.modified
        return False

    def save(self) -> None:
        project = self._target if self._job else self.autosave.project
        if project is None:
            self.save_as()
        else:
            self._request(project)

    def save_as(self) -> None:
        document = self.session.document
        entry = document.current
        folder = entry.source.path.parent if entry and entry.source else self.recent.folder
        name = entry.name if entry and len(document.entries) == 1 else folder.name
        start = document.path or folder / (safe_name(name) + EXTENSION)
        text, _ = QFileDialog.getSaveFileName(self.window, "Save project", str(start), f"Projects (*{EXTENSION})")
        if text:
            self.save_to(Path(text))

    def save_to(self, path: Path) -> None:
        """The user has agreed to replace what is at exactly this path."""
        named = path if path.suffix.lower() == EXTENSION else path.with_name(path.name + EXTENSION)
        project = self.autosave.project
        if project is None or identity(project.path) != identity(named):
            project = ProjectFile(named, stamp_of(named) if named == path else None)
        self._request(project)

    def _forget_discarded(self) -> None:
        self._discarded = None

    def _request(self, project: ProjectFile, overwrite: bool = False) -> None:
        self._wanted = (project, overwrite)
        if self.session.queue.busy:
            self.session.say(f"{project.path.name} will be saved once the edit that is running has finished.")
        self._advance()

    def _advance(self) -> None:
        """A save waits for the edits that were asked for before it, and for the save before it."""
        if self._job is not None and self._job.cancelled and self.queue.running is not self._job:
            self._end()
            self.session.say("Saving was cancelled: your changes are not saved.", "warning")
        if self._wanted is None or self._job is not None or self.session.queue.busy:
            return
        (project, overwrite), self._wanted = self._wanted, None
        document, snapshot = self.session.document, Snapshot.of(self.session.document)

        def work(progress: Progress) -> Outcome:
            try:
                warnings = project.save(snapshot, progress, overwrite)
            except Conflict as conflict:
                return conflict
            self.recent.remember([project.path])
            return warnings

        done = partial(self._done, document, snapshot.state, project)
        self._target = project
        self._job = self.queue.submit(f"Saving {project.path.name}", work, done, self._failed)

    def _end(self) -> None:
        if self._target is not None and self._target is not self.autosave.project:
            self._target.close()
        self._job = self._target = None

    def _done(self, document: Document, state: State, project: ProjectFile, outcome: Outcome) -> None:
        if isinstance(outcome, Conflict):
            self.session.complain(f"Not saved. {outcome}")
            offers = {"Save as…": self.save_as, "Overwrite": lambda: self._request(project, overwrite=True)}
            text = f"{outcome}\n\nIf you overwrite it, the version on disk is kept as {project.path.name}.bak."
            alert(self.window, "The project was not saved.", text, offers)
        elif document is self.session.document:
            self.autosave.use_project(project)
            document.mark_saved(project.path, state)
            self.session.say(" ".join([f"Saved {project.path.name}.", *outcome]), "warning" if outcome else "info")
        self._end()

    def _failed(self, problem: str) -> None:
        self._end()
        self.session.complain(f"Not saved. {problem}")
        text = f"{problem}\n\nYour work is still in this window."
        alert(self.window, "The project was not saved.", text, {"Save as…": self.save_as})

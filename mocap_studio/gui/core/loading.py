"""Reads the current take in the background, and tells the session's views when it is there."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from mocap_studio.formats.base import Summary
from mocap_studio.gui.core.jobs import Job
from mocap_studio.model.markers import first_frame_in_view
from mocap_studio.model.take import Take
from mocap_studio.project.entry import Entry

if TYPE_CHECKING:
    from mocap_studio.gui.core.session import Session


class Loading:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.awaited: Entry | None = None
        """A worker may finish reading it at any moment, but the views see its take only once they are told."""
        self._job: Job | None = None
        session.stopped.connect(self._resume_if_waiting)

    @property
    def is_stopped(self) -> bool:
        return self._job is not None and self._job.cancelled

    def start(self) -> None:
        """For the current entry, in place of any earlier one."""
        if self._job is not None:
            self._job.cancel()
        if (entry := self.awaited) is not None:
            entry.problem = ""
            outcomes = partial(self._loaded, entry), partial(self._not_loaded, entry)
            self._job = self.session.queue.submit(f"Loading {entry.name}", entry.load, *outcomes)
        self._skip_empty_start()

    def await_if_unread(self) -> None:
        entry = self.session.entry
        self.awaited = entry if entry and entry.take is None else None

    def _resume_if_waiting(self) -> None:
        """What the user stopped was the work ahead of it."""
        if self.awaited and self.is_stopped:
            if self._job is not self.session.queue.running:
                self.start()
            self.session.shown_changed.emit()

    def _skip_empty_start(self) -> None:
        """Recording often begins before the performer enters the stage."""
        entry, take = self.session.entry, self.session.take
        if entry and take and not len(take.skeleton) and entry.playhead == 0:
            entry.playhead = first_frame_in_view(take)

    def _loaded(self, entry: Entry, take: Take) -> None:
        session, entry.summary, self.awaited = self.session, Summary.of(take), None
        self._skip_empty_start()
        session.entry_changed.emit(entry)
        session.current_changed.emit()
        session.announce()
        if entry.source and entry.source.warnings:
            path = entry.source.path
            session.say(" ".join(entry.source.warnings).replace(str(path), path.name), "warning")

    def _not_loaded(self, entry: Entry, problem: str) -> None:
        entry.problem = problem
        self.session.entry_changed.emit(entry)
        self.session.shown_changed.emit()
        self.session.complain(problem)

"""Renders a sequence again when the takes of its clips have changed."""

from __future__ import annotations

from contextlib import suppress

from PySide6.QtCore import QObject

from mocap_studio.algorithms.sequence.sources import following
from mocap_studio.errors import MocapError
from mocap_studio.gui.core.jobs import Job
from mocap_studio.gui.core.session import Session
from mocap_studio.model.sequence import Sequence
from mocap_studio.model.take import Take
from mocap_studio.operations.sequences.base import overrun_warnings
from mocap_studio.operations.sequences.repairs import rendered_anew
from mocap_studio.progress import Progress
from mocap_studio.project.entry import Entry

_Followed = tuple[Take, Take, tuple[str, ...]]


def entry_of(source: Take, entries: list[Entry]) -> Entry | None:
    """By id; or else by name, for a take that was removed and opened again."""
    plain = [entry for entry in entries if not entry.is_sequence]
    linked = next((entry for entry in plain if entry.id == source.id), None)
    return linked or next((entry for entry in plain if entry.name == source.name), None)


def missing(sequence: Sequence, entries: list[Entry]) -> list[Take]:
    return [source for source in sequence.sources if entry_of(source, entries) is None]


class Follower(QObject):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.session = session
        self._jobs: dict[Entry, Job] = {}
        self._checked: dict[Entry, object] = {}
        for signal in (session.entry_changed, session.list_changed, session.current_changed):
            signal.connect(self._check_all)
        session.document_replaced.connect(self._checked.clear)
        self._message, self._failed = "", False
        self._warnings: dict[Entry, str] = {}
        session.message.connect(self._heard)
        session.current_changed.connect(lambda: self._heard("", "info"))

    def _heard(self, text: str, level: str) -> None:
        self._message, self._failed, self._warnings = text, level == "error", {}

    def _warn(self, entry: Entry, text: str) -> None:
        """After the message that is showing, which tells of the edit that the sequence follows."""
        message, failed, warnings = self._message, self._failed, self._warnings | {entry: text}
        self.session.say("\n".join(filter(None, (message, *warnings.values()))), "error" if failed else "warning")
        self._message, self._failed, self._warnings = message, failed, warnings

    def _state(self, entry: Entry) -> object:
        """Differs whenever the sequence or one of its takes does."""
        entries, sequence = self.session.document.entries, entry.take and entry.take.sequence
        sources = [entry_of(source, entries) for source in sequence.sources] if sequence else entries
        return entry.revision, [source and (source.id, source.name, source.revision) for source in sources]

    def _check_all(self) -> None:
        for entry in self.session.document.entries:
            job = self._jobs.get(entry)
            waiting = job is not None and not job.cancelled
            if entry.is_sequence and not waiting and self._checked.get(entry) != self._state(entry):
                self._check(entry)

    def _check(self, entry: Entry) -> None:
        entries, state = list(self.session.document.entries), self._state(entry)

        def done(followed: _Followed) -> None:
            before, after, lost = followed
            del self._jobs[entry]
            if entry.take is before:
                self._checked[entry] = state
                if after is not before and after.sequence is not None:
                    self.session.document.refresh(entry, after)
                    if warnings := (*lost, *overrun_warnings(after.sequence)):
                        self._warn(entry, f"{entry.name}: {' '.join(warnings)}")
            self._check_all()

        def failed(problem: str) -> None:
            del self._jobs[entry]
            self._checked[entry] = self._state(entry)
            self._warn(entry, f"{entry.name} cannot follow its takes, and stays as it was. {problem}")

        label = f"Updating {entry.name}"
        self._jobs[entry] = self.session.queue.submit(label, lambda p: _followed(entry, entries, p), done, failed)


def _followed(entry: Entry, entries: list[Entry], progress: Progress) -> _Followed:
    """The sequence as it is, and as it should be, and warnings. A take that is gone or unreadable plays its copy."""
    take, present = entry.load(), {}
    if take.sequence is None:
        return take, take, ()
    for source in take.sequence.sources:
        if (found := entry_of(source, entries)) is not None:
            with suppress(MocapError):
                present[source] = found.load()
    sequence = following(take.sequence, present)
    return (take, take, ()) if sequence == take.sequence else (take, *rendered_anew(take, sequence, progress))

"""Brings results into the project, each only once."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from mocap_studio.errors import FileError, MocapError
from mocap_studio.formats.base import ReadOptions
from mocap_studio.gui.core.jobs import JobQueue
from mocap_studio.gui.core.session import Session
from mocap_studio.gui.library.results import Found
from mocap_studio.library import Library, Record
from mocap_studio.library.contents import contents
from mocap_studio.model.annotations import Place
from mocap_studio.progress import Progress, counted, silent
from mocap_studio.project.document import Document
from mocap_studio.project.entry import Entry
from mocap_studio.project.file.archive import is_project
from mocap_studio.project.opening import is_placeholder, list_takes
from mocap_studio.project.source import identity

Opened = list[tuple[Found, Entry]]


class ResultOpener:
    def __init__(self, session: Session, queue: JobQueue, library: Library) -> None:
        self.session, self.queue, self.library = session, queue, library
        self._copies: dict[str, str] = {}
        """The id of the entry for each record that was copied out of another project."""

    def open(self, rows: Sequence[Found]) -> None:
        if rows:
            self.queue.submit("Opening", partial(self._read, rows), self._show, self.session.complain)

    def _read(self, rows: Sequence[Found], progress: Progress) -> tuple[Opened, list[str]]:
        opened: Opened = []
        problems = []
        document = self.session.document
        present = list(document.entries)
        for found in counted(rows, progress):
            try:
                record = found.record
                of_project = is_project(record.path)
                entry = self._of_project(record, document, present) if of_project else _of_file(record, present)
                if not opened:
                    entry.load(progress)  # it will be shown, and its range can be selected only once it is there
                opened.append((found, entry))
            except MocapError as error:
                problems.append(str(error))
        return opened, problems

    def _of_project(self, record: Record, document: Document, present: Sequence[Entry]) -> Entry:
        is_open = document.path is not None and identity(document.path) == identity(record.path)
        for entry in present:
            if entry.id == self._copies.get(record.id) or (is_open and entry.name == record.take):
                return entry
        copy = Entry.holding(self.library.load(record))
        self._copies[record.id] = copy.id
        return copy

    def _show(self, read: tuple[Opened, list[str]]) -> None:
        (opened, problems), session = read, self.session
        words = []
        if opened:
            present = set(session.document.entries)
            new = [entry for _, entry in opened if entry not in present]
            if new and is_placeholder(session.document):
                session.set_document(Document())
            session.document.add(new)
            found, entry = opened[0]
            session.document.set_current(entry)
            words = [f"Opened {len(new):,} takes." if len(new) > 1 else f"Opened {(new or [entry])[0].name}."]
            if found.span and entry.take and entry.take.frames != found.record.frames:
                words.append("Its length has changed since it was indexed, so the match is not selected.")
            elif found.span:
                session.select_range(found.span)
                session.go_to(Place("", *found.span, "moves like the example"))
        session.say(" ".join(words + problems), "error" if problems else "info")


def _of_file(record: Record, present: Sequence[Entry]) -> Entry:
    listing = list_takes([record.path], ReadOptions(), present)
    if listing.problems:
        raise MocapError(listing.problems[0])
    names = list(contents(record.path, silent)) if record.take else [""]
    for entry in (*listing.already_open, *listing.entries):
        if entry.source and record.take in names and entry.source.index == names.index(record.take):
            return entry
    raise FileError(record.path, f"no longer holds the take {record.take}.")

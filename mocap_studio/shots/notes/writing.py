"""The notes of takes as a table, which reads back as it was written."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from mocap_studio.errors import MocapError
from mocap_studio.progress import Progress, counted, silent
from mocap_studio.project.entry import Entry

HEADINGS = ("Take", "Start frame", "End frame", "Timecode in", "Timecode out", "Note")


@dataclass(frozen=True)
class ListedNote:
    take: str
    start: int
    end: int
    timecode_in: str
    timecode_out: str
    text: str


def list_notes(entries: Sequence[Entry], progress: Progress = silent) -> tuple[list[ListedNote], list[str]]:
    """And why any take could not be read. No take stays in memory. Only a take with a timecode of its own gives it."""
    notes, problems = list[ListedNote](), list[str]()
    for entry in counted(entries, progress):
        try:
            take = entry.peek()
        except MocapError as error:
            problems.append(str(error))
            continue
        for note in take.notes:
            first, last = (take.timebase.timecode(f) * take.timebase.has_timecode for f in (note.start, note.end))
            notes.append(ListedNote(entry.name, int(note.start), int(note.end), first, last, note.text))
    return notes, problems


def table_of(notes: Sequence[ListedNote]) -> list[list[str]]:
    return [list(HEADINGS), *([str(value) for value in vars(note).values()] for note in notes)]

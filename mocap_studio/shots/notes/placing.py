"""Finds the take and the frames of each row of notes, and leaves out those that the take already has."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import PureWindowsPath

from mocap_studio.errors import MocapError, did_you_mean
from mocap_studio.maths.spans import Span
from mocap_studio.model.annotations import Note
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.model.timebase import Timebase
from mocap_studio.operations.core.base import Result
from mocap_studio.operations.reviewing.annotations import AddNote
from mocap_studio.progress import Progress, counted, silent
from mocap_studio.project.entry import Entry
from mocap_studio.review.mending import in_turn
from mocap_studio.shots.notes.reading import NoteRow
from mocap_studio.shots.notes.times import frames_meant, is_timecode
from mocap_studio.wording import frames_text, listed, plural


@dataclass
class Placed:
    new: dict[Entry, list[Note]] = field(default_factory=dict)
    known: int = 0
    """Rows that say what a take's notes already say."""
    problems: list[str] = field(default_factory=list)
    """Each names its row."""

    def summary(self) -> str:
        added = plural(sum(map(len, self.new.values())), "new note")
        words = [added + (f" on {plural(len(self.new), 'take')}" if self.new else "")]
        words += [f"{self.known} already there"] if self.known else []
        words += [f"{plural(len(self.problems), 'row')} not placed"] if self.problems else []
        return ", ".join(words) + "."


def with_notes(take: Take, notes: Sequence[Note]) -> Result:
    """Beside any other note on the same frames."""
    steps = ((AddNote(note.text, replacing=""), Selection(start=note.start, end=note.end)) for note in notes)
    return Result(in_turn(take, steps), f"Added {plural(len(notes), 'note')}.")


def place_notes(rows: Sequence[NoteRow], entries: Sequence[Entry], progress: Progress = silent) -> Placed:
    """The takes are read one at a time, and only those that may be meant."""
    placed, takes = Placed(), _Takes(entries)
    for row in counted(rows, progress):
        try:
            if not row.text:
                raise MocapError("it has no note")
            entry = takes.meant_by(row)
            if note := takes.outline(entry).new_note(row):
                placed.new.setdefault(entry, []).append(note)
            else:
                placed.known += 1
        except MocapError as error:
            placed.problems.append(f"{row.where}: {str(error).removesuffix('.')}.".replace("?.", "?"))
    return placed


def _same(text: str) -> str:
    return " ".join(text.split())


@dataclass
class _Outline:
    """As much of a take as notes need."""

    timebase: Timebase
    frames: int
    noted: defaultdict[str, set[Span]]
    """By text: where it stands, and where it was written before a trim or a retime moved it."""

    @classmethod
    def of(cls, take: Take) -> _Outline:
        noted = defaultdict[str, set[Span]](set)
        for note in take.notes:
            noted[_same(note.text)].add((note.start, note.end))
        for values in (step.parameters for step in take.history if step.operation == AddNote.name and step.in_effect):
            if (text := _same(values.get("text", ""))) in noted and values.get("end") is not None:
                noted[text].add((values.get("start") or 0, values["end"]))
        return cls(take.timebase, take.frames, noted)

    def new_note(self, row: NoteRow) -> Note | None:
        """A row without a time is about the whole take."""
        known, meant, refusal = self.noted[_same(row.text)], [], None
        reach = max([self.frames, *(end + 1 for _, end in known)])
        for start, end in row.times:
            with suppress(MocapError):
                if any(_fits(span, *frames_meant(start, end, self.timebase, reach)) for span in known):
                    return None
            try:
                meant.append(frames_meant(start, end, self.timebase, self.frames))
            except MocapError as error:
                refusal = refusal or error
        if refusal:
            raise refusal
        if known and not meant:
            return None
        spans = [(first[0], max(last[0], first[0])) for first, last in meant] or [(0, self.frames - 1)]
        if not all(_fits(spans[0], first, (first[0], self.frames)) for first, _ in meant):
            both = " and ".join(frames_text(*span) for span in spans)
            raise MocapError(f"its times disagree, and mean {both}. Clear the one that is wrong")
        span = spans[0][0], next((own[1] for own in spans if own[1] > own[0]), spans[0][1])
        if span in known:
            return None
        known.add(span)
        return Note(*span, row.text)


def _fits(span: Span, first: Span, last: Span) -> bool:
    return first[0] <= span[0] <= first[1] and last[0] <= span[1] <= last[1]


def _loosely(name: str) -> str:
    """Spreadsheets drop leading zeros, and people type spaces for underscores."""
    return " ".join(word.lstrip("0") or "0" for word in re.findall(r"[^\W_]+", name.casefold()))


class _Takes:
    def __init__(self, entries: Sequence[Entry]) -> None:
        self._entries = entries
        self._outlines: dict[Entry, _Outline | MocapError] = {}
        self._named: dict[str, list[Entry]] = {}

    def outline(self, entry: Entry) -> _Outline:
        if entry not in self._outlines:
            try:
                self._outlines[entry] = _Outline.of(entry.peek())
            except MocapError as error:
                self._outlines[entry] = error
        if isinstance(outline := self._outlines[entry], MocapError):
            raise outline
        return outline

    def meant_by(self, row: NoteRow) -> Entry:
        if row.take and row.take not in self._named:
            self._named[row.take] = self._called(row.take)
        fitting = self._named[row.take] if row.take else list(self._entries)
        if not fitting:
            hint = did_you_mean(row.take, [entry.name for entry in self._entries])
            raise MocapError(f"there is no take “{row.take}”.{hint}")
        if fitting[1:] and (timecode := next((times for times in row.times if is_timecode(times[0])), None)):
            if not (fitting := [entry for entry in fitting if self._holds(entry, timecode)]):
                raise MocapError(f"no take holds the timecode {timecode[0]}")
        elif fitting[1:] and not row.take:
            raise MocapError("it names no take")
        if fitting[1:]:
            raise MocapError(f"it could mean {listed(entry.name for entry in fitting)}. Name its take in full")
        return fitting[0]

    def _called(self, name: str) -> list[Entry]:
        stem, entries = PureWindowsPath(name).stem, self._entries
        return (
            [entry for entry in entries if entry.name == name]
            or [entry for entry in entries if _loosely(entry.name) == _loosely(name)]
            or [entry for entry in entries if _loosely(entry.name) == _loosely(stem)]
            or [entry for entry in entries if entry.source and _loosely(entry.source.path.stem) == _loosely(stem)]
        )

    def _holds(self, entry: Entry, times: tuple[str, str]) -> bool:
        try:
            outline = self.outline(entry)
            frames_meant(*times, outline.timebase, outline.frames)
        except MocapError:
            return False
        return True

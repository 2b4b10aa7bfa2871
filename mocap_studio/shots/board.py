"""Where each shot stands: its takes, its file's name, and what is wrong."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeVar, get_args

from mocap_studio.algorithms.measure.movement import centimetres
from mocap_studio.errors import MocapError
from mocap_studio.formats import naming
from mocap_studio.formats.base import Summary
from mocap_studio.model.annotations import Status
from mocap_studio.progress import Progress, silent
from mocap_studio.project.entry import Entry
from mocap_studio.project.opening import natural_key
from mocap_studio.project.shot_list import quantities
from mocap_studio.project.shot_list.patterns import without_take_word
from mocap_studio.project.shot_list.shots import Shot, ShotList, items
from mocap_studio.shots.file_names import for_shot
from mocap_studio.shots.measures import Captured, Measures, Meeting
from mocap_studio.shots.measuring import Gap
from mocap_studio.wording import plural

State = Literal["missing", "needs retake", "in work", "approved"]
STATES: tuple[State, ...] = get_args(State)
Kind = Literal["value", "name", "file", "unreadable", "short", "stage", "link"]
_PREFERRED: tuple[Status, ...] = ("needs retake", "raw", "in work", "approved")
Value = TypeVar("Value")


class Problem(NamedTuple):
    kind: Kind
    brief: str
    text: str
    field: str = ""
    """The shot's cell that it is about."""


@dataclass(eq=False)
class Row:
    shot: Shot
    takes: list[Entry] = field(default_factory=list)
    """The best first: by status, then the highest take number."""
    state: State = "missing"
    file: str = ""
    """Without its extension."""
    seconds: float | None = None
    """With handles."""
    handles: float = 0.0
    minutes: float | None = None
    planned: quantities.Volume | None = None
    captured: quantities.Volume | None = None
    problems: list[Problem] = field(default_factory=list)

    @property
    def messages(self) -> list[str]:
        return [problem.text for problem in self.problems]

    @property
    def to_capture(self) -> bool:
        return self.state in ("missing", "needs retake")

    def flag(self, kind: Kind, brief: str, text: str, field: str = "") -> None:
        if all(text != problem.text for problem in self.problems):
            self.problems.append(Problem(kind, brief, text, field))


@dataclass(frozen=True)
class Link:
    first: Row
    second: Row
    gap: Gap | None
    """None where a take is missing, or they are not measured."""
    meets: bool | None


class Board:
    """It reads no take: what is not among the measures is listed in `unmeasured`."""

    def __init__(self, shots: ShotList, entries: Sequence[Entry], measures: Measures) -> None:
        self.shots, self._measures, self._matcher = shots, measures, shots.matcher()
        self.rows = [Row(shot) for shot in shots.shots]
        self.strays: list[Entry] = []
        """The takes that match no shot."""
        self.links: list[Link] = []
        self.unmeasured: list[Entry | Meeting] = []
        self._stage = quantities.volume(shots.stage)
        for entry in entries:
            place = self._matcher.place_of(entry.name)
            (self.strays if place is None else self.rows[place].takes).append(entry)
        for row in self.rows:
            self._read_cells(row)
            self._judge_takes(row)
        self._name_files()
        for first, second in self._linked():
            self._judge_link(first, second)

    @classmethod
    def measured(
        cls, shots: ShotList, entries: Sequence[Entry], progress: Progress = silent, known: Measures | None = None
    ) -> Board:
        measures = known or Measures()
        while (board := cls(shots, entries, measures)).unmeasured:  # a take's status may change which take is best
            measures.measure(board.unmeasured, progress)
        return board

    @property
    def approved(self) -> list[Row]:
        return [row for row in self.rows if row.state == "approved"]

    @property
    def counts(self) -> dict[State, int]:
        return {state: sum(row.state == state for row in self.rows) for state in STATES}

    def summary(self) -> str:
        counts = [f"{count} {state}" for state, count in self.counts.items() if count or state != "needs retake"]
        flagged = sum(bool(row.problems) for row in self.rows)
        text = f"{plural(len(self.rows), 'shot')}: {', '.join(counts)}"
        return text + (f"; {flagged} flagged." if flagged else ".")

    def status_of(self, entry: Entry) -> Status:
        summary = self._summary(entry)
        return summary.status if summary else "raw"

    def _summary(self, entry: Entry) -> Summary | None:
        captured = self._measures.captured(entry)
        return captured.summary if isinstance(captured, Captured) else entry.summary

    def _read_cells(self, row: Row) -> None:
        def read(field: str, value: Callable[[], Value]) -> Value | None:
            try:
                return value()
            except MocapError as error:
                row.flag("value", f"unclear {field}", str(error), field)
                return None

        shot = row.shot
        read("rate", lambda: self.shots.rate_of(shot))
        row.handles = read("handles", lambda: self.shots.handles_of(shot)) or 0.0
        row.seconds = read("length", lambda: self.shots.seconds_of(shot))
        row.minutes = read("minutes", lambda: quantities.minutes(shot.minutes))
        row.planned = read("volume", lambda: quantities.volume(shot.volume))
        if row.planned and self._stage and not row.planned.fits(self._stage):
            row.flag(
                "stage", "planned over stage", f"Exceeds the stage: it needs {row.planned} of {self._stage}.", "volume"
            )
        if (first := self._matcher.named(shot.name)) is None:
            row.flag("name", "no name", "It has no name.", "name")
        elif self.rows[first] is not row:
            row.flag("name", "name used twice", f"Shot {first + 1} of the list has the same name.", "name")

    def _judge_takes(self, row: Row) -> None:
        """Only the best take's faults are the shot's. One that is too short or unreadable gives way to its equal."""
        if not row.takes:
            return
        self.unmeasured += [entry for entry in row.takes if self._measures.captured(entry) is None]

        def merit(entry: Entry) -> tuple[int, bool, list[str | int]]:
            usable = not isinstance(self._measures.captured(entry), str) and not self.shortfall(row, entry)
            return _PREFERRED.index(self.status_of(entry)), usable, natural_key(without_take_word(entry.name))

        row.takes.sort(key=merit, reverse=True)
        best = row.takes[0]
        status, captured = self.status_of(best), self._measures.captured(best)
        row.state = "in work" if status == "raw" else status
        if lack := self.shortfall(row, best):
            text = f"{best.name} is {lack:.2f} s short of {row.seconds:.4g} s{' with handles' if row.handles else ''}."
            row.flag("short", f"{lack:.2f} s short", text, "length")
        if isinstance(captured, str):
            row.flag("unreadable", "unreadable take", captured)
        elif captured:
            row.captured = captured.volume
        if row.captured and self._stage and not row.captured.fits(self._stage):
            text = f"{best.name} exceeds the stage: it covers {row.captured} of {self._stage}."
            row.flag("stage", "take over stage", text, "volume")

    def shortfall(self, row: Row, entry: Entry) -> float:
        """Seconds by which a take is too short for the shot and its handles."""
        summary = self._summary(entry)
        if summary is None or row.seconds is None:
            return 0.0
        lack = row.seconds - summary.frames / float(summary.rate)
        return lack if lack > 0.005 else 0.0

    def _name_files(self) -> None:
        for index, row in enumerate(self.rows, 1):
            try:
                pattern = naming.with_fields(for_shot(self.shots.naming, row.shot), {"clip": ""})
            except MocapError as error:
                if row.shot.name:
                    row.flag("file", "no reference", str(error), "reference")
                continue
            if row.takes or "{take}" not in pattern:
                row.file = naming.filled(pattern, row.takes[0].name if row.takes else "", index)
        uses = Counter(row.file.casefold() for row in self.rows if row.file)
        for row in self.rows:
            if uses[row.file.casefold()] > 1 and not any(problem.kind == "name" for problem in row.problems):
                row.flag("file", "file name used twice", f"Another shot is also delivered as {row.file}.")

    def _linked(self) -> list[tuple[Row, Row]]:
        """Each pair once, whichever of the two names the other."""
        pairs = []
        for row in self.rows:
            for column in ("blends_from", "blends_to"):
                cell = getattr(row.shot, column)
                for name in [cell] if self._matcher.named(cell) is not None else items(cell):
                    place = self._matcher.named(name)
                    if place is None and name.lower() not in ("self", "itself", "loop"):
                        text = f"It {column.replace('_', ' ')} {name}, which is not in the list."
                        row.flag("link", f"no shot {name}", text, column)
                    else:
                        other = row if place is None else self.rows[place]
                        pairs.append((other, row) if column == "blends_from" else (row, other))
        return list(dict.fromkeys(pairs))

    def _judge_link(self, first: Row, second: Row) -> None:
        gap, meets, text = None, None, ""
        if first.takes and second.takes:
            meeting = Meeting(first.takes[0], second.takes[0], first.handles, second.handles)
            result = self._measures.gap(meeting)
            pair = f"The loop of {first.shot.name}" if first is second else f"{first.shot.name} → {second.shot.name}"
            if result is None:
                self.unmeasured.append(meeting)
            elif isinstance(result, str):
                text = f"{pair} cannot be compared: {result}."
            else:
                gap, meets = result, result.centimetres <= self.shots.tolerance
                text = "" if meets else f"{pair} is {centimetres(gap.centimetres)} apart, at {gap.joint}."
        if text:
            size = centimetres(gap.centimetres) if gap else "no link"
            partner = "its own start" if first is second else second.shot.name
            first.flag("link", f"{size} to {partner}", text, "blends_to")
            second.flag("link", f"{size} from {first.shot.name}", text, "blends_from")
        self.links.append(Link(first, second, gap, meets))

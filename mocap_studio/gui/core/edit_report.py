"""What the user is told of an edit. Of one to many takes, that is a line, and the shoot's table has the rest."""

from __future__ import annotations

from dataclasses import dataclass

from mocap_studio.algorithms.measure.movement import UNSEEN_CM, Movement, centimetres
from mocap_studio.gui.core.session import Level, Session
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Result
from mocap_studio.project.entry import Entry
from mocap_studio.review.findings import Finding
from mocap_studio.wording import plural


@dataclass(frozen=True)
class TakeResult:
    """What a run did to one take. It holds no curves."""

    entry: Entry
    label: str
    text: str
    level: Level
    revisions: tuple[int, int]
    """The entry's, before and after."""
    movement: Movement | None = None
    faults: tuple[Finding, ...] = ()
    """Those that fail its delivery, on the take's own frames and joints."""

    @property
    def distance(self) -> float:
        return self.movement.distance if self.movement and self.movement.distance >= UNSEEN_CM else 0.0


class EditReport:
    def __init__(self, session: Session, label: str, total: int, tabled: bool = False) -> None:
        """tabled: the table gets the result even of a single take."""
        self.session, self.label, self.total, self._tabled = session, label, total, tabled or total > 1
        self.results: list[TakeResult] = []
        self._before: tuple[int, Take] | None = None
        self._summaries: set[str] = set()

    @property
    def is_finished(self) -> bool:
        return len(self.results) == self.total

    def note_before(self, entry: Entry, take: Take) -> None:
        """Just before its result is committed."""
        self._before = entry.revision, take

    def count(self, entry: Entry, outcome: Result | str) -> None:
        """outcome: the result, or why there is none."""
        (revision, before), self._before = self._before or (entry.revision, None), None
        revisions = revision, entry.revision
        if isinstance(outcome, str):
            told, own = outcome, TakeResult(entry, self.label, outcome, "error", revisions)
        else:
            text = " ".join([*outcome.warnings, outcome.summary or outcome.report])
            level: Level = "warning" if outcome.warnings else "info"
            own = TakeResult(entry, self.label, text, level, revisions, outcome.movement)
            report = outcome.summary if self._tabled and not own.distance else outcome.report
            told = " ".join([f"{self.label}: {report}", *dict.fromkeys(outcome.warnings)])
            self._summaries.add(outcome.summary)
        self.results.append(own)
        if self._tabled:
            self.session.ran_on.emit(own, before)
        if self.total == 1:
            self.session.say(told, own.level)
        elif self.is_finished:
            self._conclude(f"{self.label} ran on {self._done} of {self.total} takes. {self._outline()}")

    def report_stop(self) -> None:
        undo = " Undo takes those back." if self._done else ""
        self._conclude(f"{self.label} was stopped after {self._done} of {self.total} takes.{undo}")

    @property
    def _done(self) -> int:
        return sum(result.level != "error" for result in self.results)

    def _conclude(self, text: str) -> None:
        self.session.run_ended.emit(self.results)
        self.session.say(text.strip())

    def _outline(self) -> str:
        furthest = max(self.results, key=lambda result: result.distance)
        warned, failed = sum(result.level == "warning" for result in self.results), self.total - self._done
        if furthest.distance:
            words = [f"The body moved most in {furthest.entry.name}, by {centimetres(furthest.distance)}."]
        else:
            words = list(self._summaries) if len(self._summaries) == 1 else []
        if remarks := [f"{failed} failed"] * bool(failed) + [f"{plural(warned, 'take')} with warnings"] * bool(warned):
            words.insert(0, f"{', '.join(remarks)}: see Shoot.")
        return " ".join(words)

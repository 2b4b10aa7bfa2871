"""The lines of the table: one for each take, and one for each of its findings and notes. They hold no curves."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from mocap_studio.algorithms.measure.movement import centimetres
from mocap_studio.gui.core.edit_report import TakeResult
from mocap_studio.gui.core.window_words import in_window_words
from mocap_studio.gui.review.rows import Row
from mocap_studio.gui.review.store import Checked
from mocap_studio.model.annotations import STATUSES, Status
from mocap_studio.project.entry import Entry

COLUMNS = ("Take", "Status", "Faults", "Moved", "Kind", "Joint", "Frames", "Size", "Remark")
TAKE, STATUS, FAULTS, MOVED, KIND, JOINT, FRAMES, SIZE, REMARK = range(len(COLUMNS))
OF_TAKES, OF_FINDINGS = (STATUS, FAULTS, MOVED), (KIND, JOINT, FRAMES, SIZE)
_LEVELS = ("error", "warning", "info")


@dataclass(frozen=True, eq=False)
class FindingLine:
    entry: Entry
    name: str
    row: Row
    mark: int
    """The same for a line that is made anew."""

    @property
    def look(self) -> tuple[str, str]:
        return self.row.look

    @property
    def cells(self) -> tuple[str, ...]:
        _, kind, target, frames, size = self.row.cells
        return self.name, "", "", "", kind, target if self.row.finding else "", frames, size, self.row.text

    @cached_property
    def words(self) -> str:
        """What the filter looks in. Not a finding's message, which names other joints and kinds too."""
        finding = self.row.finding
        if finding is None:
            return f"note {self.row.text}".casefold()
        severity = "accepted" if self.row.accepted else "minor" if self.row.folded else finding.severity
        return f"{finding.kind} {finding.target} {severity}".casefold()

    def key(self, column: int) -> tuple[Any, ...]:
        """Where the column is not its own, worst first, as in the Findings panel."""
        return self.row.key(column - KIND + 1 if column in OF_FINDINGS else 0)


@dataclass(frozen=True)
class TakeLine:
    entry: Entry
    name: str
    status: Status
    counts: tuple[int, ...] | None
    """Of open errors, warnings and minor findings; None until it is checked."""
    problem: str
    latest: TakeResult | None
    measured: TakeResult | None
    before: int | None

    @property
    def mark(self) -> int:
        return hash(self.entry)

    @property
    def faults(self) -> int:
        return sum(self.counts[:2]) if self.counts else 0

    @property
    def level(self) -> str:
        return "error" if self.problem else self.latest.level if self.latest else "info"

    @property
    def look(self) -> tuple[str, str]:
        if self.problem or (self.counts and self.counts[0]):
            return "alert-circle", "error"
        if self.counts is None:
            return "timer-sand", "muted"
        return ("alert", "warning") if self.faults else ("check", "good")

    @cached_property
    def cells(self) -> tuple[str, ...]:
        faults = "" if self.problem else "…" if self.counts is None else str(self.faults)
        if self.measured and faults:
            faults = f"{'…' if self.before is None else self.before} → {faults}"
        moved = (centimetres(self.measured.distance) if self.measured.distance else "0 cm") if self.measured else ""
        remark = f"{self.latest.label}: {in_window_words(self.latest.text)}" if self.latest else ""
        return self.name, self.status.capitalize(), faults, moved, "", "", "", "", self.problem or remark

    @cached_property
    def words(self) -> str:
        return f"{self.name} {self.status} {'failed' if self.level == 'error' else ''}".casefold()

    def key(self, column: int) -> tuple[Any, ...]:
        """The most and the worst come first."""
        keys: dict[int, tuple[Any, ...]] = {
            TAKE: (self.name.casefold(),),
            STATUS: (STATUSES.index(self.status),),
            FAULTS: (-self.faults, -(self.before or 0)),
            MOVED: (-self.measured.distance if self.measured else 1,),
            REMARK: (_LEVELS.index(self.level), not self.cells[REMARK], self.cells[REMARK]),
        }
        return keys.get(column, ())


Line = TakeLine | FindingLine


def finding_lines(entry: Entry, checked: Checked | None, latest: TakeResult | None) -> list[FindingLine]:
    """With the faults that only its delivered file has."""
    rows = checked.rows if checked else ()
    delivered = map(Row, latest.faults if latest else ())
    of_the_file = [row for row in delivered if not any(row.is_like(own) and not own.folded for own in rows)]
    return [FindingLine(entry, entry.name, row, hash((entry, row.cells))) for row in (*rows, *of_the_file)]

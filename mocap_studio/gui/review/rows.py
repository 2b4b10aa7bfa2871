"""Findings and notes as the rows of one list."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from mocap_studio.model.annotations import AcceptedFinding, Note, Place
from mocap_studio.model.take import Take, acceptance_of
from mocap_studio.review.findings import SEVERITIES, Finding
from mocap_studio.wording import plural

COLUMNS = ("", "Kind", "Joint", "Frames", "Size")
_LOOKS = (
    ("alert-circle", "error"),
    ("alert", "warning"),
    ("comment-text", "accent"),
    ("information-outline", "muted"),
    ("check", "good"),
)
"""An icon and a colour for each rank."""
_ERROR, _WARNING, _NOTE, _MINOR, _ACCEPTED = range(5)
_RANKS = dict(zip(SEVERITIES, (_ERROR, _WARNING, _MINOR)))


@dataclass(frozen=True)
class Row:
    about: Finding | Note
    accepted: AcceptedFinding | None = None

    @cached_property
    def finding(self) -> Finding | None:
        return self.about if isinstance(self.about, Finding) else None

    @cached_property
    def rank(self) -> int:
        return _NOTE if self.finding is None else _ACCEPTED if self.accepted else _RANKS[self.finding.severity]

    @property
    def look(self) -> tuple[str, str]:
        return _LOOKS[self.rank]

    @cached_property
    def folded(self) -> bool:
        return self.rank >= _MINOR

    @property
    def text(self) -> str:
        if isinstance(self.about, Note):
            return self.about.text
        verdict = f" Accepted: {self.accepted.note}".removesuffix(": ") if self.accepted else ""
        return self.about.message + verdict

    @property
    def place(self) -> Place:
        return Place(self.finding.target if self.finding else "", self.about.start, self.about.end, self.text)

    @cached_property
    def cells(self) -> tuple[str, ...]:
        start, end, finding = self.about.start, self.about.end, self.finding
        frames = str(start) if start == end else f"{start}–{end}"
        if finding is None:
            return "", "note", self.text, frames, ""
        size = f"{finding.size:.{int(finding.size < 10)}f}" + ("°" if finding.unit == "°" else " cm")
        return "", finding.kind, finding.target, frames, size if finding.size else ""

    def key(self, column: int) -> tuple[Any, ...]:
        """For sorting; the largest size comes first."""
        _, kind, target, *_ = self.cells
        size = (finding.unit, -finding.size) if (finding := self.finding) else ("~", 0)
        return (self.rank, kind, target.casefold(), self.about.start, size)[column], self.about.start, kind, target

    def is_like(self, other: Row) -> bool:
        """The same fault, though an edit nearby may have moved its ends."""
        own, theirs = self.about, other.about
        return self.cells[1:3] == other.cells[1:3] and own.start <= theirs.end and theirs.start <= own.end


def rows_of(take: Take, findings: Iterable[Finding]) -> list[Row]:
    return [*(Row(finding, acceptance_of(take, finding)) for finding in findings), *map(Row, take.notes)]


def counted(counts: Iterable[int]) -> str:
    """Such as "2 errors, 1 warning"; minor findings are left out."""
    return ", ".join(plural(n, word) for n, word in zip(counts, SEVERITIES[:2]) if n)

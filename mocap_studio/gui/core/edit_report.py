"""What the user is told of an edit, or of one edit to many takes."""

from __future__ import annotations

from mocap_studio.algorithms.measure.movement import UNSEEN_CM
from mocap_studio.gui.core.session import Session
from mocap_studio.operations.core.base import Result
from mocap_studio.project.entry import Entry
from mocap_studio.wording import listed


class EditReport:
    """Reports one edit, or a batch of them as one message once the last is in."""

    def __init__(self, session: Session, label: str, total: int) -> None:
        self.session, self.label, self.total = session, label, total
        self.results: list[tuple[str, Result]] = []
        self.problems: list[tuple[str, str]] = []

    @property
    def is_finished(self) -> bool:
        return len(self.results) + len(self.problems) == self.total

    def count(self, entry: Entry, outcome: Result | str) -> None:
        if isinstance(outcome, str):
            self.problems.append((entry.name, outcome))
        else:
            self.results.append((entry.name, outcome))
        if self.is_finished:
            self._say(self._summary())

    def report_stop(self) -> None:
        done = len(self.results)
        self._say(
            f"{self.label} was stopped after {done} of {self.total} takes."
            + (" Undo takes those back." if done else "")
        )

    def _say(self, summary: str) -> None:
        warnings = [(name, warning) for name, result in self.results for warning in result.warnings]
        text = " ".join(filter(None, [summary, *self._by_take(self.problems), *self._by_take(warnings)]))
        self.session.say(text, "error" if self.problems else "warning" if warnings else "info")

    def _by_take(self, remarks: list[tuple[str, str]]) -> list[str]:
        """Each once, after the takes that it is about."""
        takes: dict[str, list[str]] = {}
        for name, text in dict.fromkeys(remarks):
            takes.setdefault(text, []).append(name)
        return [
            text
            if self.total == 1 or (text.startswith(f"{names[0]} ") and not names[1:])
            else f"{listed(names, 12)}: {text}"
            for text, names in takes.items()
        ]

    def _summary(self) -> str:
        if not self.results:
            return ""
        if self.total == 1:
            return f"{self.label}: {self.results[0][1].report}"
        name, furthest = max(self.results, key=lambda item: item[1].movement.distance if item[1].movement else 0)
        ran = f"{self.label} ran on {len(self.results)} of {self.total} takes."
        if furthest.movement and furthest.movement.distance >= UNSEEN_CM:
            return f"{ran} Most in {name}: {furthest.movement}"
        if len({result.report for _, result in self.results}) == 1:
            return f"{ran} {furthest.report}"
        return f"{ran} No joint or marker moved."

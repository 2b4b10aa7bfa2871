"""Edits that differ from take to take, and are one thing to the user. Their steps are ordinary operations."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from mocap_studio.gui.core.editor import Editor
from mocap_studio.gui.shoot.lines import FindingLine, Line, TakeLine
from mocap_studio.gui.shoot.listing import Listing
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take, is_accepted
from mocap_studio.operations.core.base import Operation, Result, Scope
from mocap_studio.operations.reviewing.annotations import Accept, Unaccept
from mocap_studio.progress import Progress
from mocap_studio.project.entry import Entry
from mocap_studio.review.findings import Finding
from mocap_studio.review.mending import in_turn, mend_findings, mend_take
from mocap_studio.wording import plural

Work = Callable[[Take, Progress], Result]


def perform_each(editor: Editor, title: str, works: Mapping[Entry, Work]) -> None:
    """Each work gets its take as it is when its turn comes, and records its own steps."""
    by_id = {entry.id: work for entry, work in works.items()}

    class Each(Operation):
        name, label, scope, by_hand, revises = "", title, Scope.NONE, True, True

        def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
            return by_id[take.id](take, progress)

    if works:
        editor.perform(Each(), Selection(), list(works), bulk=True)


class Picked:
    """The selected lines. A take's line stands for all its findings that pass the filter."""

    def __init__(self, listing: Listing, lines: Sequence[Line]) -> None:
        self._listing = listing
        self.entries = list(dict.fromkeys(line.entry for line in lines))
        self._takes = {line.entry for line in lines if isinstance(line, TakeLine)}
        self._lines = {
            entry: list(listing.findings.get(entry, ())) if entry in self._takes else [] for entry in self.entries
        }
        for line in lines:
            if isinstance(line, FindingLine) and line.entry not in self._takes:
                self._lines[line.entry].append(line)

    def findings(self, accepted: bool = False) -> dict[Entry, list[Finding]]:
        found = {
            entry: [line.row.finding for line in own if line.row.finding and bool(line.row.accepted) == accepted]
            for entry, own in self._lines.items()
        }
        # Until an edited take is checked again, its findings may lie on other frames.
        return {entry: own for entry, own in found.items() if own and self._listing.takes[entry].counts}

    def mending(self) -> dict[Entry, Work]:
        """A whole take gets an auto clean; single findings get their own repairs."""
        works: dict[Entry, Work] = {entry: partial(_mend, own) for entry, own in self.findings().items()}
        works |= {entry: mend_take for entry in self._takes if not self._listing.narrowing(entry)}
        return {entry: works[entry] for entry in self.entries if entry in works}

    def accepting(self, why: str) -> dict[Entry, Work]:
        return {entry: partial(_accept, own, why) for entry, own in self.findings().items()}

    def reopening(self) -> dict[Entry, Work]:
        return {entry: partial(_reopen, own) for entry, own in self.findings(accepted=True).items()}


def _mend(findings: Sequence[Finding], take: Take, progress: Progress) -> Result:
    return mend_findings(take, findings, progress)


def _accept(findings: Sequence[Finding], why: str, take: Take, progress: Progress) -> Result:
    steps = ((Accept(one.kind, one.target, why), Selection(start=one.start, end=one.end)) for one in findings)
    return Result(in_turn(take, steps), f"Accepted {plural(len(findings), 'finding')}.")


def _reopen(findings: Sequence[Finding], take: Take, progress: Progress) -> Result:
    for one in findings:
        if is_accepted(take, one):  # one acceptance may cover several
            take = in_turn(take, [(Unaccept(one.kind, one.target), Selection(start=one.start, end=one.end))])
    return Result(take, f"Reopened {plural(len(findings), 'finding')}.")

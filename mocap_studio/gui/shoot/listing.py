"""Which lines the table has, and in which order."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal

from mocap_studio.gui.review.store import FindingStore
from mocap_studio.gui.shoot.lines import OF_FINDINGS, FindingLine, Line, TakeLine, finding_lines
from mocap_studio.gui.shoot.results import RunResults
from mocap_studio.project.entry import Entry

View = Literal["both", "takes", "findings"]
UNSORTED = -1


@dataclass
class _Findings:
    """Of one take, kept until it is checked again."""

    source: tuple[object, ...]
    lines: list[FindingLine]
    names: set[str]
    order: tuple[int, bool] | None = None
    keys: dict[FindingLine, tuple[Any, ...]] = field(default_factory=dict)
    _passing: tuple[object, list[FindingLine]] | None = None

    def passing(self, words: list[str], show_all: bool) -> list[FindingLine]:
        asked = words, show_all, self.order
        if self._passing is None or self._passing[0] != asked:
            lines = [line for line in self.lines if show_all or not line.row.folded]
            for word in words:
                lines = [line for line in lines if word in line.words]
            self._passing = asked, lines
        return self._passing[1]


class Listing:
    def __init__(self, store: FindingStore, results: RunResults) -> None:
        self._store, self._results = store, results
        self.view: View = "both"
        self.filter, self.show_all = "", False
        self.column, self.reversed = UNSORTED, False
        self.lines: list[Line] = []
        self.takes: dict[Entry, TakeLine] = {}
        """All of them, in order."""
        self.findings: dict[Entry, list[FindingLine]] = {}
        """Those that pass the filter, for each take that is listed."""
        self._walk: list[FindingLine] = []
        self._known: dict[Entry, _Findings] = {}
        self._ranks: dict[Entry, tuple[Any, ...]] = {}
        """A take that is mended keeps its place until the user sorts again."""

    def sort_by(self, column: int) -> None:
        """Again, the other way; a third time, as in the project."""
        again = column == self.column
        self.column, self.reversed = (UNSORTED, False) if again and self.reversed else (column, again)
        self.rank_afresh()

    def rank_afresh(self) -> None:
        self._ranks = {}

    @property
    def unchecked(self) -> int:
        """How many takes still wait for their check."""
        return sum(take.counts is None and not take.problem for take in self.takes.values())

    @property
    def joint_names(self) -> set[str]:
        return set[str]().union(*(self._known[entry].names for entry in self.findings))

    def refresh(self) -> None:
        takes = [self._take_line(entry) for entry in self._store.session.document.entries]
        self._ranks = {
            line.entry: self._ranks.get(line.entry) or line.key(self.column) for line in takes if line.counts
        }
        if self.column not in (UNSORTED, *OF_FINDINGS):
            takes.sort(key=lambda line: self._ranks.get(line.entry) or line.key(self.column), reverse=self.reversed)
        self.takes = {line.entry: line for line in takes}
        self._known = {line.entry: self._findings_of(line) for line in takes}
        self.findings = {}
        for take in takes:
            wanted = self.narrowing(take.entry)
            lines = self._known[take.entry].passing(wanted, self.show_all)
            if lines or not wanted:
                self.findings[take.entry] = lines
        self._walk = self._in_order()
        if self.view == "findings":
            self.lines = list(self._walk)
        else:
            under = self.findings if self.view == "both" else {}
            self.lines = [line for entry in self.findings for line in (self.takes[entry], *under.get(entry, ()))]

    def narrowing(self, entry: Entry) -> list[str]:
        """The filter's words that are not about the take, and so pick among its findings."""
        return [word for word in self.filter.casefold().split() if word not in self.takes[entry].words]

    @property
    def mixes_takes(self) -> bool:
        return self.view == "findings" and self.column in OF_FINDINGS

    def walk(self) -> list[FindingLine]:
        """The findings in the table's order, also where it shows only their takes."""
        return self._walk

    def _in_order(self) -> list[FindingLine]:
        lines = [line for own in self.findings.values() for line in own]
        if self.mixes_takes:
            keys: dict[FindingLine, tuple[Any, ...]] = {}
            for entry in self.findings:
                keys.update(self._known[entry].keys)
            lines.sort(key=keys.__getitem__, reverse=self.reversed)
        return lines

    def after(self, line: FindingLine | None, entry: Entry | None, way: int) -> FindingLine | None:
        """The next (1) or the one before (-1). `line` may be mended and gone; without one, from that take on."""
        ahead, places = self.walk()[::way], {own: way * place for place, own in enumerate(self.takes)}
        here = places.get(entry, -len(places)) if entry else -len(places)
        if line is None:
            return next((one for one in ahead if self.mixes_takes or places[one.entry] >= here), None)
        key, rising = line.key(self.column), (way > 0) != self._descending

        def is_ahead(one: FindingLine) -> bool:
            own = one.key(self.column)
            if own == key if self.mixes_takes else one.entry is not line.entry:
                return places[one.entry] > here
            return own > key if rising else own < key

        return next(filter(is_ahead, ahead), None)

    @property
    def _descending(self) -> bool:
        return self.reversed and self.column in OF_FINDINGS

    def _take_line(self, entry: Entry) -> TakeLine:
        checked = self._store.of(entry) if self._store.is_fresh(entry) else None
        status = entry.summary.status if entry.summary else checked.status if checked else "raw"
        measured = self._results.measured(entry)
        before = self._results.faults_before(measured) if measured else None
        counts, problem = (checked.counts, checked.problem) if checked else (None, entry.problem)
        return TakeLine(entry, entry.name, status, counts, problem, self._results.latest(entry), measured, before)

    def _findings_of(self, take: TakeLine) -> _Findings:
        checked, known = self._store.of(take.entry), self._known.get(take.entry)
        source = checked, take.name, take.latest if take.latest and take.latest.faults else None
        if known is None or any(own is not other for own, other in zip(source, known.source)):
            lines = finding_lines(take.entry, checked, take.latest)
            known = _Findings(source, lines, {line.row.finding.target for line in lines if line.row.finding})
        order = self.column if self.column in OF_FINDINGS else UNSORTED, self._descending
        if known.order != order:
            known.order, known.keys = order, {line: line.key(self.column) for line in known.lines}
            known.lines.sort(key=known.keys.__getitem__, reverse=self._descending)
        return known

"""What the runs on several takes did to each, with its faults from before."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from mocap_studio.gui.core.edit_report import TakeResult
from mocap_studio.gui.core.jobs import JobQueue
from mocap_studio.gui.review.store import FindingStore
from mocap_studio.gui.shoot.answers import REJECT
from mocap_studio.model.take import Take
from mocap_studio.project.entry import Entry
from mocap_studio.review.mending import open_faults
from mocap_studio.wording import plural

_KEPT = 20
"""Results of each take, besides its rejections."""


class RunResults(QObject):
    changed = Signal()

    def __init__(self, store: FindingStore) -> None:
        super().__init__(store)
        self._store, self.queue = store, JobQueue(self)
        self._results = defaultdict[Entry, list[TakeResult]](list)
        self._faults: dict[tuple[Entry, int], int] = {}
        """By revision, so that it need not be counted again."""
        store.checked.connect(self._note_faults)
        store.session.ran_on.connect(self._add)
        store.session.document_replaced.connect(self._forget)

    def latest(self, entry: Entry) -> TakeResult | None:
        """A failure or a verdict is of the take as it was, and goes with the next edit."""
        standing = [one for one in self._standing(entry) if _edits(one) or one.revisions[1] == entry.revision]
        for count, one in enumerate(standing):
            if not _rejects(one):  # rejections only amend the run before them
                return replace(one, text=f"{one.text} {plural(count, 'stretch')} rejected since.") if count else one
        return next(iter(standing), None)

    def measured(self, entry: Entry) -> TakeResult | None:
        """The latest that mended something, so that approving or rejecting does not wipe a before and after."""
        edits = (one for one in self._standing(entry) if _edits(one) and not _rejects(one))
        return next((one for one in edits if one.distance or self.faults_before(one) != self._after(one)), None)

    def faults_before(self, result: TakeResult) -> int | None:
        return self._faults.get((result.entry, result.revisions[0]))

    def _after(self, result: TakeResult) -> int | None:
        return self._faults.get((result.entry, result.revisions[1]), self.faults_before(result))

    def _standing(self, entry: Entry) -> list[TakeResult]:
        """Those that are not undone, the latest first."""
        if not (results := self._results.get(entry)):
            return []
        passed = {entry.revision, *(step.revision for step in entry.undo.done)}
        return [result for result in reversed(results) if result.revisions[1] in passed]

    def _add(self, result: TakeResult, before: Take | None) -> None:
        own = self._results[result.entry]
        own.append(result)
        while sum(not _rejects(one) for one in own) > _KEPT:
            del own[0]
        state = result.entry, result.revisions[0]

        def done(count: int) -> None:
            self._faults[state] = count
            self.changed.emit()

        if before is not None and _edits(result) and state not in self._faults:  # the run came before its check
            self.queue.submit("", lambda progress: len(open_faults(before, progress)), done, lambda _: None)
        self.changed.emit()

    def _note_faults(self, entry: Entry) -> None:
        if (known := self._store.of(entry)) and known.slot is entry.present and not known.problem:
            self._faults[entry, entry.revision] = sum(known.counts[:2])

    def _forget(self) -> None:
        self.queue.cancel_all()
        self._results.clear()
        self._faults.clear()


def _rejects(result: TakeResult) -> bool:
    return result.label == REJECT and _edits(result)


def _edits(result: TakeResult) -> bool:
    return result.revisions[0] != result.revisions[1]

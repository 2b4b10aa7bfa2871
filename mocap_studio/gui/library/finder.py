"""Asks the library off the GUI thread; only the latest question gets an answer."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import count

from PySide6.QtCore import QObject, QTimer, Signal

from mocap_studio.gui.core.jobs import JobQueue
from mocap_studio.gui.library.results import Found, in_order
from mocap_studio.library import Library
from mocap_studio.maths.spans import Span
from mocap_studio.model.take import Take
from mocap_studio.progress import Progress

_FIRST_ROWS, _PAGE, _REST_MS = 200, 1000, 300


@dataclass(frozen=True)
class Question:
    text: str = ""
    example: tuple[Take, Span] | None = None
    column: int = -1
    descending: bool = False


class Finder(QObject):
    answered = Signal(object, bool)
    """The rows, and whether they are a newer answer to the question before."""
    refused = Signal(str)

    def __init__(self, parent: QObject, library: Library) -> None:
        super().__init__(parent)
        self.library, self.queue = library, JobQueue(self)
        self.question = Question()
        self.total = 0
        self._answered: Question | None = None
        self._stale = False
        self._rest = QTimer(self, singleShot=True, interval=_REST_MS)
        self._rest.timeout.connect(self.again)

    @property
    def is_behind(self) -> bool:
        return self._answered is not self.question

    def ask(self, question: Question) -> None:
        """The first rows come at once, and the rest when typing pauses."""
        self.question = question
        self.queue.cancel_all()
        self._submit(_FIRST_ROWS if question.column < 0 else None)

    def again(self) -> None:
        """Because the index has changed."""
        if self.queue.busy:
            self._stale = True
        else:
            self._submit(None)

    def _submit(self, limit: int | None) -> None:
        question, library = self.question, self.library
        self._stale = False
        self._rest.stop()

        def work(progress: Progress) -> tuple[list[Found], int]:
            if question.example:
                matches = library.like(*question.example, text=question.text, progress=progress)
                rows = [Found(match.record, (match.start, match.end), match.distance) for match in matches]
            else:
                rows = _found(library, question.text, limit, progress)
            total = library.count(question.text) if len(rows) == limit else len(rows)
            return in_order(rows, question.column, question.descending), total

        def done(answer: tuple[list[Found], int]) -> None:
            rows, self.total = answer
            same, self._answered = self._answered is question, question
            if self._stale or len(rows) < self.total:
                self._rest.start()
            self.answered.emit(rows, same)

        self.queue.submit("Searching", work, done, self.refused.emit)


def _found(library: Library, text: str, limit: int | None, progress: Progress) -> list[Found]:
    """All of them come page by page, so that the next key need not wait for the last page."""
    rows: dict[str, Found] = {}
    for offset in count(0, _PAGE):
        progress(0)
        page = library.search(text, limit or _PAGE, offset)
        rows |= {record.id: Found(record) for record in page}
        if limit or len(page) < _PAGE:
            break
    return list(rows.values())

"""A supervisor's notes come into the window, and go out again."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QFrame, QHBoxLayout, QPlainTextEdit, QToolButton

from mocap_studio.gui.core.commands import Command
from mocap_studio.gui.core.editor import Editor
from mocap_studio.gui.shoot.bulk import perform_each
from mocap_studio.gui.widgets.basic import box
from mocap_studio.model.annotations import Note
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Result
from mocap_studio.progress import Progress
from mocap_studio.shots.notes.placing import Placed, place_notes, with_notes
from mocap_studio.shots.notes.reading import read_notes
from mocap_studio.shots.notes.writing import list_notes, table_of
from mocap_studio.shots.reading import EXTENSIONS
from mocap_studio.shots.writing import write_table
from mocap_studio.wording import plural

_LINES_IN_SIGHT = 4
_KINDS = {"CSV (*.csv)": ".csv", "Excel workbook (*.xlsx)": ".xlsx"}


class NoteTransfers(QFrame):
    """As a widget, it lists the rows that could not be placed, to read and to copy."""

    def __init__(self, editor: Editor, bring_up: Callable[[], None]) -> None:
        super().__init__()
        self._editor, self.session, self._bring_up = editor, editor.session, bring_up
        self._folder: Path | None = None
        self.commands = [
            Command(self, "Import notes…", self._choose_import, icon="comment-arrow-left-outline"),
            Command(self, "Export notes…", self._export, icon="comment-arrow-right-outline"),
        ]
        self.setProperty("card", True)
        self.problems, close = QPlainTextEdit(readOnly=True), QToolButton()
        close.setDefaultAction(Command(self, "Dismiss", self.hide, icon="close"))
        box(QHBoxLayout(self), self.problems, close, margin=2).setAlignment(close, Qt.AlignmentFlag.AlignTop)
        self.hide()
        self.session.document_replaced.connect(self.hide)

    def import_from(self, path: Path) -> None:
        entries, self._folder = list(self.session.document.entries), path.parent

        def work(progress: Progress) -> Placed:
            return place_notes(read_notes(path), entries, progress)

        self.session.queue.submit(f"Reading {path.name}", work, partial(self._add, path), self.session.complain)

    def _add(self, path: Path, placed: Placed) -> None:
        session = self.session
        works = {entry: partial(_noted, own) for entry, own in placed.new.items()}
        perform_each(self._editor, "Import notes", works)
        session.after_jobs(lambda: session.say(f"{path.name}: {placed.summary()}"))
        self.problems.setPlainText("\n".join(f"{path.name}, {problem}" for problem in placed.problems))
        self.problems.setFixedHeight(self.fontMetrics().lineSpacing() * min(len(placed.problems), _LINES_IN_SIGHT) + 16)
        self.setVisible(bool(placed.problems))
        self._bring_up()

    def _choose_import(self) -> None:
        kinds = f"Notes ({' '.join('*' + extension for extension in EXTENSIONS)});;All files (*)"
        if name := QFileDialog.getOpenFileName(self.window(), "Import notes", str(self._start()), kinds)[0]:
            self.import_from(Path(name))

    def _export(self) -> None:
        start = str(self._start() / "notes.csv")
        name, kind = QFileDialog.getSaveFileName(self.window(), "Export notes", start, ";;".join(_KINDS))
        if not name:
            return
        path = Path(name if Path(name).suffix.lower() in _KINDS.values() else name + _KINDS.get(kind, ".csv"))
        if path != Path(name) and path.exists():  # the dialog asked only about the name as typed
            self.session.complain(f"{path.name} already exists. Give its full name to replace it.")
            return
        entries, self._folder = list(self.session.document.entries), path.parent

        def work(progress: Progress) -> tuple[int, list[str]]:
            notes, problems = list_notes(entries, progress)
            write_table(table_of(notes), path, "Notes")
            return len(notes), problems

        def done(written: tuple[int, list[str]]) -> None:
            text = " ".join([f"Wrote {plural(written[0], 'note')} to {path}.", *written[1][:2]])
            self.session.say(text, "warning" if written[1] else "info")

        self.session.queue.submit(f"Writing {path.name}", work, done, self.session.complain)

    def _start(self) -> Path:
        project = self.session.document.path
        return self._folder or (project.parent if project else Path.home())


def _noted(notes: Sequence[Note], take: Take, progress: Progress) -> Result:
    return with_notes(take, notes)

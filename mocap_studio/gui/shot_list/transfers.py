"""The list's ways in and out: import, export, and the schedule."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from mocap_studio.gui.core.jobs import JobQueue
from mocap_studio.gui.core.session import Session
from mocap_studio.gui.shot_list import paper
from mocap_studio.progress import Progress
from mocap_studio.shots.board import Board, Row
from mocap_studio.shots.measures import Measures
from mocap_studio.shots.printing import schedule_html, write_schedule
from mocap_studio.shots.reading import EXTENSIONS, Imported, read_shots
from mocap_studio.shots.writing import write_shots
from mocap_studio.wording import plural

Wanted = Callable[[Row], bool]
_SHOWN = 2


class Transfers:
    def __init__(self, parent: QWidget, session: Session, queue: JobQueue) -> None:
        self.parent, self.session, self.queue = parent, session, queue
        self._folder: Path | None = None

    def choose_import(self) -> None:
        kinds = f"Shot lists ({' '.join('*' + extension for extension in EXTENSIONS)});;All files (*)"
        name, _ = QFileDialog.getOpenFileName(self.parent, "Import a shot list", str(self._start()), kinds)
        if name:
            self.import_from(Path(name))

    def import_from(self, path: Path) -> None:
        def done(imported: Imported) -> None:
            document = self.session.document
            notes = [warning.removeprefix(f"{path.name}: ") for warning in imported.warnings]
            notes = [note[0].upper() + note[1:] for note in notes]
            words = [f"Imported {plural(len(imported.shots), 'shot')} from {path.name}."]
            if document.shots.shots:
                words.append("They replace the earlier list, which Undo brings back.")
            words += notes[:_SHOWN] + ([f"And {len(notes) - _SHOWN} more."] if notes[_SHOWN:] else [])
            document.set_shots(shots := replace(document.shots, shots=imported.shots), "Import shots")
            if shots.relies_on_fps:
                words.append(f"Frames count at {shots.fps:g} fps, as in the list's settings.")
            self.session.say(" ".join(words), "warning" if notes else "info")

        self._folder = path.parent
        self.queue.submit(f"Reading {path.name}", lambda _: read_shots(path), done, self.session.complain)

    def export(self, measures: Measures) -> None:
        if path := self._ask("Export the shot list", "shots", {".xlsx": "Excel workbook", ".csv": "CSV"}):
            self._with_board(measures, f"Wrote {path}.", lambda board: write_shots(board, path))

    def save_schedule(self, measures: Measures, wanted: Wanted) -> None:
        if path := self._ask("Save the capture schedule", "schedule", {".pdf": "PDF", ".html": "Web page"}):
            write = paper.write_pdf if path.suffix.lower() == ".pdf" else write_schedule
            self._with_schedule(measures, wanted, f"Wrote {path}.", lambda html: write(html, path))

    def print_schedule(self, measures: Measures, wanted: Wanted) -> None:
        try:
            from PySide6.QtPrintSupport import QPrintDialog, QPrinter
        except ImportError as error:  # it needs the system's printing library
            self.session.complain(f"This computer cannot print ({error}). Save the schedule as PDF instead.")
            return
        printer = QPrinter()
        paper.set_up(printer)
        if QPrintDialog(printer, self.parent).exec():
            sent = "The schedule was sent to the printer."
            self._with_schedule(measures, wanted, sent, lambda html: paper.print_on(printer, html))

    def _with_schedule(self, measures: Measures, wanted: Wanted, message: str, use: Callable[[str], None]) -> None:
        title = path.stem if (path := self.session.document.path) else ""
        self._with_board(measures, message, lambda b: use(schedule_html(b, list(filter(wanted, b.rows)), title)))

    def _with_board(self, measures: Measures, message: str, use: Callable[[Board], None]) -> None:
        """What leaves the window is measured in full."""
        shots, entries = self.session.document.shots, [replace(entry) for entry in self.session.document.entries]

        def work(progress: Progress) -> None:
            use(Board.measured(shots, entries, progress, measures))

        self.queue.submit("Checking the shots", work, lambda _: self.session.say(message), self.session.complain)

    def _start(self) -> Path:
        project = self.session.document.path
        return self._folder or (project.parent if project else Path.home())

    def _ask(self, title: str, stem: str, kinds: dict[str, str]) -> Path | None:
        filters = {f"{words} (*{extension})": extension for extension, words in kinds.items()}
        start = self._start() / (stem + next(iter(kinds)))
        name, chosen = QFileDialog.getSaveFileName(self.parent, title, str(start), ";;".join(filters))
        if not name:
            return None
        path = Path(name)
        if path.suffix.lower() not in kinds:
            path = Path(name + filters.get(chosen, start.suffix))
            if path.exists():  # the dialog asked only about the name as typed
                self.session.complain(f"{path.name} already exists. Give its full name to replace it.")
                return None
        self._folder = path.parent
        return path

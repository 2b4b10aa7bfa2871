"""The menu items that save a recipe, apply one, and open the batch dialog."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QFileDialog, QWidget

from mocap_studio.algorithms.measure.movement import measure
from mocap_studio.errors import MocapError
from mocap_studio.gui.batch.dialog import RECIPE_FILTER, BatchDialog
from mocap_studio.gui.core.commands import Command
from mocap_studio.gui.core.edit_report import EditReport
from mocap_studio.gui.core.session import Session
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Result
from mocap_studio.pipeline.recipes import recipe as recipes
from mocap_studio.progress import Progress
from mocap_studio.project.entry import Entry
from mocap_studio.review.mending import combined
from mocap_studio.user.preferences import Preferences
from mocap_studio.wording import plural

_Replayed = tuple[Take, list[Take], list[Result], Result]
"""The take, what it becomes, the result of each step, and of all together."""


class RecipeCommands(QObject):
    def __init__(self, window: QWidget, session: Session, preferences: Preferences) -> None:
        super().__init__(window)
        self.window, self.session, self.preferences = window, session, preferences
        self.dialog: BatchDialog | None = None
        self.batch_command = Command(self, "Batch…", self._open_batch)
        self.menu_entries = [
            Command(self, "Save history as recipe…", self._save),
            Command(self, "Apply recipe to the selected takes…", self._apply),
        ]

    def close(self) -> None:
        if self.dialog is not None:
            self.dialog.stop()

    def _open_batch(self) -> None:
        self.dialog = self.dialog or BatchDialog(self.window, self.preferences)
        self.dialog.show()
        self.dialog.raise_()
        self.dialog.activateWindow()

    def _save(self) -> None:
        take, document = self.session.take, self.session.document
        if take is None or not take.history:
            self.session.say("Edit a take first: a recipe is the steps of its history.")
            return
        start = Path(self.preferences.get("recipe", "")).parent / f"clean{recipes.EXTENSION}"
        if not (name := QFileDialog.getSaveFileName(self.window, "Save recipe", str(start), RECIPE_FILTER)[0]):
            return
        path, entries = Path(name), list(document.entries)

        def done(warnings: list[str]) -> None:
            self.preferences.set("recipe", name)
            text = f"Saved {plural(len(take.history), 'step')} as {path.name}."
            self.session.say(" ".join([text, *warnings]), "warning" if warnings else "info")

        self.session.queue.submit(
            "Saving the recipe", lambda _: recipes.save(take, path, entries, document.path), done, self.session.complain
        )

    def _apply(self) -> None:
        if not (entries := self.session.chosen):
            self.session.say("Open a take first.")
            return
        start = self.preferences.get("recipe", "")
        if not (name := QFileDialog.getOpenFileName(self.window, "Apply recipe", start, RECIPE_FILTER)[0]):
            return
        try:
            recipe = recipes.read(Path(name))
        except MocapError as error:
            self.session.complain(str(error))
            return
        self.preferences.set("recipe", name)
        _Application(self.session, recipe, len(entries)).start(entries)


class _Application:
    """A take gets all of a recipe's steps, or none."""

    def __init__(self, session: Session, recipe: recipes.Recipe, total: int) -> None:
        self.session, self.recipe = session, recipe
        self.actions = [session.document.new_action() for _ in recipe.lines]
        self.report = EditReport(session, recipe.path.name, total, tabled=True)

    def start(self, entries: list[Entry]) -> None:
        for entry in entries:
            work, done = partial(self._replay, entry), partial(self._commit, entry)
            failed = partial(self.report.count, entry)
            self.session.queue.submit(f"{self.recipe.path.name} on {entry.name}", work, done, failed)

    def _replay(self, entry: Entry, progress: Progress) -> _Replayed:
        take = entry.load()
        takes, results, warnings = self.recipe.replay(take, progress=progress)
        if not results or any(result.pieces for result in results):
            return (
                take,
                takes,
                results,
                Result(take, f"Made {plural(len(takes), 'take')}." * bool(results), (*warnings,)),
            )
        whole = replace(combined(take, results), warnings=tuple(warnings))
        summary = whole.summary if any(result.summary for result in results) else f"{plural(len(results), 'step')}."
        movement = measure(take, whole.take, whole.source_frames)
        return take, takes, results, replace(whole, summary=summary, movement=movement)

    def _commit(self, entry: Entry, replayed: _Replayed) -> None:
        before, takes, results, whole = replayed
        if entry.take is not before:
            self.start([entry])
            return
        document = self.session.document
        self.report.note_before(entry, before)
        for result, action in zip(results, self.actions):
            if result.pieces or (before.sequence is not None and result.take.sequence is None):
                document.add([Entry.holding(take) for take in takes], self.recipe.path.name, after=entry)
                break
            document.commit(entry, result, action)
        self.report.count(entry, whole)

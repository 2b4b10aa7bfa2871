"""The locomotion panel: a set's clips and settings, and the proof of its last build."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFileDialog, QHBoxLayout, QStackedWidget, QTabBar, QToolButton, QVBoxLayout, QWidget

from mocap_studio.errors import MocapError
from mocap_studio.gui.core import prompts
from mocap_studio.gui.core.commands import Command
from mocap_studio.gui.core.editor import Editor
from mocap_studio.gui.core.jobs import Job, JobQueue
from mocap_studio.gui.core.panel import Area, Panel, PanelContents, Shell
from mocap_studio.gui.core.session import Session
from mocap_studio.gui.locomotion.clip_table import clip_table
from mocap_studio.gui.locomotion.draft import Draft
from mocap_studio.gui.locomotion.driving import KEYS, Driving
from mocap_studio.gui.locomotion.output_form import OutputForm
from mocap_studio.gui.locomotion.tables import ProofTable
from mocap_studio.gui.timeline.playback import Playback
from mocap_studio.gui.widgets.basic import box, menu, plain_tip, scrolling, set_tone, toolbar
from mocap_studio.gui.widgets.elided_label import ElidedLabel
from mocap_studio.pipeline.export.replacing import Protection
from mocap_studio.pipeline.locomotion.proof import CLIP_HEADINGS, JOIN_HEADINGS
from mocap_studio.pipeline.locomotion.running import Outcome, run_set
from mocap_studio.pipeline.locomotion.set_file import LocomotionSet

_FILES = "Locomotion sets (*.toml)"
_SET, _JOINS = 0, 2


class LocomotionPanel(QWidget):
    wanted = Signal()

    def __init__(self, session: Session, queue: JobQueue, playback: Playback) -> None:
        super().__init__()
        self.session, self.queue = session, queue
        self.draft, self.driving = Draft(session, self), Driving(session, playback, self)
        self.table, self.form = clip_table(self.draft), OutputForm(self.draft)
        self.joins, self.clips = ProofTable(JOIN_HEADINGS), ProofTable(CLIP_HEADINGS)
        self.tabs, self.status = QTabBar(drawBase=False, expanding=False), ElidedLabel()
        self.outcome: Outcome | None = None
        self._built: LocomotionSet | None = None
        self._job: Job | None = None
        self._make_commands()
        self._lay_out()
        self.draft.changed.connect(self._refresh)
        self.driving.ended.connect(lambda: self.steer_command.setChecked(False))
        queue.busy_changed.connect(self._refresh)
        self._refresh()

    def _make_commands(self) -> None:
        def command(text: str, run: Callable[[], object], icon: str = "") -> Command:
            return Command(self, text, partial(self._attempt, run), icon=icon)

        self.new_command = command("New locomotion set", self._new, "file-outline")
        self.open_command = command("Open locomotion set…", self._open, "folder-open-outline")
        self.save_command = command("Save locomotion set", self._save, "content-save-outline")
        save_as = command("Save locomotion set as…", partial(self._save, ask=True))
        self.add_command = command("Add the take to the locomotion set", self._add, "playlist-plus")
        self.remove_command = command("Remove the selected clips from the set", self._remove, "playlist-minus")
        self.build_command = command("Build locomotion set", self._build, "hammer-wrench")
        self.steer_command = Command(
            self, "Steer through the set", self._steer, icon="gamepad-variant-outline", checked=False
        )
        self.menu_entries = [self.new_command, self.open_command, self.save_command, save_as, None]
        self.menu_entries += [self.add_command, self.remove_command, None, self.build_command, self.steer_command]

    def _lay_out(self) -> None:
        files, edits = [self.new_command, self.open_command, self.save_command], [self.add_command, self.remove_command]
        bar, pages = toolbar([*files, None, *edits, None, self.build_command, self.steer_command]), QStackedWidget()
        for command, text in ((self.build_command, "Build"), (self.steer_command, "Steer")):
            command.setIconText(text)
            if isinstance(button := bar.widgetForAction(command), QToolButton):
                button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        form = scrolling(box(QVBoxLayout(), self.form))
        for title, page in (("Set", self.table), ("Output", form), ("Joins", self.joins), ("Clips", self.clips)):
            self.tabs.addTab(title)
            pages.addWidget(page)
        self.tabs.currentChanged.connect(pages.setCurrentIndex)
        top = box(QHBoxLayout(), bar, self.status, self.tabs)
        top.setStretch(1, 1)
        box(QVBoxLayout(self), top, pages, spacing=0)

    def _attempt(self, run: Callable[[], object]) -> None:
        self.wanted.emit()
        try:
            run()
        except MocapError as error:
            self.session.complain(str(error))

    def _refresh(self) -> None:
        building = self._job is not None and not self._job.cancelled
        self.build_command.setEnabled(bool(self.draft.set.clips) and not building)
        self.remove_command.setEnabled(bool(self.draft.set.clips))
        self.steer_command.setEnabled(self.outcome is not None)
        name, state, tone = self.draft.name + "*" * self.draft.is_unsaved, "", "muted"
        if building:
            state = "building…"
        elif self.driving.steering:
            name, tone = KEYS, ""
        elif self.outcome and self._built != self.draft.set.moved_to(None, self.draft.entries):
            state, tone = "changed since it was built", "warning"
        elif self.outcome:
            state, tone = self.outcome.proof.verdict, "muted" if self.outcome.proof.passed else "error"
        self.status.set_texts(f"{name}: {state}" if state else name, state or name)
        self.status.setToolTip(
            plain_tip("\n".join([self.status.text(), *(self.outcome.warnings if self.outcome else ())]))
        )
        set_tone(self.status, tone)

    # The set

    def _add(self) -> None:
        self.draft.add_current()
        self.tabs.setCurrentIndex(_SET)
        self.table.setCurrentIndex(self.table.model().index(len(self.draft.set.clips) - 1, 0))

    def _remove(self) -> None:
        if not (rows := {index.row() for index in self.table.selectedIndexes()}):
            raise MocapError("Select the clips to remove.")
        kept = tuple(clip for row, clip in enumerate(self.draft.set.clips) if row not in rows)
        self.draft.edit(replace(self.draft.set, clips=kept))

    def _may_leave(self) -> bool:
        if not self.draft.is_unsaved:
            return True
        answer = prompts.ask_to_save(self, self.draft.name)
        return self._save() if answer == prompts.Button.Save else answer == prompts.Button.Discard

    def _new(self) -> None:
        if self._may_leave():
            self.draft.clear()
            self._forget_build()

    def _open(self) -> None:
        if self._may_leave() and (name := QFileDialog.getOpenFileName(self, "Open a locomotion set", "", _FILES)[0]):
            self.draft.open(Path(name))
            self._forget_build()

    def _save(self, ask: bool = False) -> bool:
        if (path := self.draft.path) is None or ask:
            suggestion = str(path or "locomotion.toml")
            if not (name := QFileDialog.getSaveFileName(self, "Save the locomotion set", suggestion, _FILES)[0]):
                return False
            path = Path(name if Path(name).suffix else f"{name}.toml")
        warning = self.draft.save(path)
        self.session.say(f"Saved {path.name}. {warning}".strip(), "warning" if warning else "info")
        return True

    # Building and steering

    def _forget_build(self) -> None:
        if self._job:
            self._job.cancel()
        self.form.folder.clear()
        self._show_outcome(None)
        self.tabs.setCurrentIndex(_SET)

    def _build(self) -> None:
        self.setFocus()  # It commits a cell that is being typed in.
        locomotion, entries = self.draft.set, self.draft.entries
        locomotion.check()
        if (folder := self.form.output_folder()) is None:
            return
        read = [entry.source.path for entry in entries.values() if entry.source and _uses(locomotion, entry.name)]
        work = partial(
            run_set,
            locomotion,
            folder,
            open_takes={name: entry.peek for name, entry in entries.items()},
            protection=Protection(read=read, advice="Choose another folder, or another name for the clip."),
        )
        done = partial(self._done, locomotion.moved_to(None, entries))
        self._job = self.queue.submit("Building the locomotion set", work, done, self._failed)
        self._refresh()

    def _done(self, locomotion: LocomotionSet, outcome: Outcome) -> None:
        self._built = locomotion
        self._show_outcome(outcome)
        self.tabs.setCurrentIndex(_JOINS)
        level = "error" if not outcome.proof.passed else "warning" if outcome.warnings else "info"
        self.session.message.emit(" ".join([outcome.proof.summary, *outcome.warnings]), level)

    def _failed(self, problem: str) -> None:
        self._job = None
        self.session.complain(problem)

    def _show_outcome(self, outcome: Outcome | None) -> None:
        self.driving.stop()
        self.outcome, self._job = outcome, None
        joins, clips = (outcome.proof.joins, outcome.proof.clips) if outcome else ((), ())
        self.joins.fill([join.cells for join in joins], [row for row, join in enumerate(joins) if join.faults])
        self.clips.fill([clip.cells for clip in clips])
        self._refresh()

    def _steer(self, on: bool) -> None:
        if on and self.outcome:
            self.driving.start(self.outcome.built.clips)
        else:
            self.driving.stop()
        self._refresh()


def _uses(locomotion: LocomotionSet, take: str) -> bool:
    return take == locomotion.character or any(clip.take == take for clip in locomotion.clips)


def _create(session: Session, editor: Editor, shell: Shell) -> PanelContents:
    panel = LocomotionPanel(session, shell.file_queue, shell.find(Playback))
    panel.wanted.connect(lambda: shell.bring_up(LOCOMOTION.id))
    panel.steer_command.toggled.connect(lambda on: shell.focus_viewport() if on else None)
    entries = {"File": [menu(panel, "Locomotion set", panel.menu_entries)]}
    return PanelContents(panel, entries, close=panel.driving.stop)


LOCOMOTION = Panel("Locomotion", "Locomotion", Area.BOTTOM, _create)

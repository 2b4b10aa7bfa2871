"""The review reel: each mended stretch plays round and round, with its ghost, until it is kept or rejected."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from mocap_studio.gui.core.editor import Editor
from mocap_studio.gui.core.going import once_shown
from mocap_studio.gui.core.jobs import JobQueue
from mocap_studio.gui.core.key_hints import key
from mocap_studio.gui.core.session import Preview
from mocap_studio.gui.shoot.answers import REJECT, Answers, Rejection, mark_of
from mocap_studio.gui.shoot.bulk import perform_each
from mocap_studio.gui.timeline.playback import Playback
from mocap_studio.progress import Progress
from mocap_studio.project.entry import Entry
from mocap_studio.review.stretches import Stretch, stretches_of
from mocap_studio.wording import frames_text, listed, plural

_AHEAD = 2
"""Takes that are made ready beyond the one that plays. No others are held."""


class Reel(QObject):
    changed = Signal()

    def __init__(self, editor: Editor, playback: Playback) -> None:
        super().__init__(editor)
        self._editor, self.session, self._playback, self.queue = editor, editor.session, playback, JobQueue(self)
        self.entries: list[Entry] = []
        """The take that plays, and those to come."""
        self.stretch: Stretch | None = None
        """None while the next is made ready."""
        self.number = self.kept = 0
        self._takes: list[Entry] = []
        self._ready: dict[Entry, list[Stretch] | None] = {}
        self._answers = Answers()
        self._closing: Rejection | None = None
        """The one that ended the reel, until the user turns to other work. Undoing it brings the reel back."""
        self._problems: list[str] = []
        self._chosen: list[Entry] = []
        self._own_range: tuple[Entry, tuple[int | None, int | None]] | None = None
        self._own_loop = self._steering = self._through = self._bar_in_sight = False
        self.session.current_changed.connect(self._follow_take)
        self.session.entry_changed.connect(self._follow_edit)
        self.session.list_changed.connect(self._follow_list)
        self.session.document_replaced.connect(self._forget)

    @property
    def is_on(self) -> bool:
        return bool(self.entries)

    @property
    def rejected(self) -> int:
        return sum(one.holds for one in self._answers.rejections)

    @property
    def position(self) -> str:
        if not (self.entries and self.stretch):
            return "Finding the mended stretches…"
        entry = self.entries[0]
        to_come = sum(self._answers.is_open(entry, one) for one in (self._ready[entry] or [])[self.number + 1 :])
        take = f"take {self._takes.index(entry) + 1} of {len(self._takes)}"
        return f"{entry.name}: {self.number + 1} of {self.number + 1 + to_come} · {take}"

    def set_bar_in_sight(self, in_sight: bool) -> None:
        """Without the bar, the viewport says what plays."""
        self._bar_in_sight = in_sight
        self._put_up()

    def start(self) -> None:
        """Of the selected takes if there are several, and else of all."""
        session = self.session
        if session.queue.busy:  # the edits that are under way belong in it
            session.after_jobs(self._begin)
        else:
            self._begin()

    def keep(self, rest_of_take: bool = False) -> None:
        if self.stretch is not None:
            entry = self.entries[0]
            rest = (self._ready[entry] or [])[self.number :] if rest_of_take else [self.stretch]
            kept = [mark_of(entry, stretch) for stretch in rest if self._answers.is_open(entry, stretch)]
            self._answers.kept.update(kept)
            self.kept += len(kept)
            self._play(self.number + 1)

    def reject(self) -> None:
        """The take is worked out again in the background, while the next stretch plays."""
        if (stretch := self.stretch) is not None:
            entry = self.entries[0]
            self._answers.rejections.append(rejection := Rejection(entry, mark_of(entry, stretch)))
            self._play(self.number + 1)
            self._closing = None if self.is_on else rejection
            perform_each(self._editor, REJECT, {entry: partial(rejection.carry_out, stretch)})

    def split(self) -> None:
        if self.stretch and self.stretch.singly and (ready := self._ready[self.entries[0]]):
            ready[self.number : self.number + 1] = self.stretch.singly
            self._play(self.number)

    def stop(self) -> None:
        self._closing = None
        if self.is_on:
            self._end(f"Left the reel: {self.kept} kept, {self.rejected} rejected. {key('F9')} goes on from here.")

    def _begin(self) -> None:
        if self.is_on:
            return
        session = self.session
        entries = session.chosen if len(session.chosen) > 1 else session.document.entries
        self._takes, self._chosen = [entry for entry in entries if entry.edited], session.chosen
        self.kept, self._problems, self._answers = 0, [], Answers(set() if self._through else self._answers.kept)
        self._go_on_with(self._takes)

    def _go_on_with(self, entries: list[Entry]) -> None:
        if not self.is_on:
            self._own_loop, self._playback.loop = self._playback.loop, True
        self.entries, self._closing, self._through = list(dict.fromkeys(entries)), None, False
        self._play(0)

    def _play(self, number: int) -> None:
        """The first from this one on that is still to be answered."""
        self.stretch, self.number = None, number
        while self.entries and (ready := self._ready.get(self.entries[0])) is not None:
            if self.number >= len(ready):
                del self._ready[self.entries.pop(0)]
                self.number = 0
            elif self._answers.is_open(self.entries[0], ready[self.number]):
                break
            else:
                self.number += 1
        if not self.entries:
            self._finish()
            return
        self._prepare()
        if ready := self._ready[entry := self.entries[0]]:
            if entry is not self.session.entry:
                self._give_back()
                self._steering = True
                self.session.go_to_take(entry)
                self._steering = False
            once_shown(self.session, entry, partial(self._show, entry, ready[self.number]))
        self.changed.emit()

    def _prepare(self) -> None:
        def work(entry: Entry, progress: Progress) -> list[Stretch]:
            return stretches_of(entry.load(progress), progress)

        def done(entry: Entry, stretches: list[Stretch]) -> None:
            self._ready[entry] = [one for one in stretches if mark_of(entry, one) not in self._answers.kept]
            if entry is self.entries[0]:
                self._play(0)

        def failed(entry: Entry, problem: str) -> None:
            self._problems.append(f"{entry.name}: {problem}")
            done(entry, [])

        for entry in self.entries[: _AHEAD + 1]:
            if entry not in self._ready:
                self._ready[entry] = None
                self.queue.submit("", *(partial(one, entry) for one in (work, done, failed)))  # type: ignore[arg-type]

    def _show(self, entry: Entry, stretch: Stretch) -> None:
        if not self.entries or entry is not self.entries[0]:
            return
        self.stretch, self._own_range = stretch, self._own_range or (entry, entry.range)
        self._put_up()
        self.session.select_joints(())
        self.session.select_range(stretch.played)
        self.session.go_to(stretch.place)
        self.session.set_playhead(stretch.played[0])
        if not self._playback.playing:
            self._playback.toggle()
        self.changed.emit()

    def _put_up(self) -> None:
        take, stretch = self.session.take, self.stretch
        if take and stretch and take.frames == stretch.ghost.frames:
            caption = f"Ghost: before {stretch.step.label}"
            if not self._bar_in_sight:
                what = f"{stretch.step.label}, {frames_text(stretch.place.start, stretch.place.end)}"
                caption = f"Reel: {what} · Enter keeps, Backspace rejects, Esc leaves"
            preview = Preview(stretch.figure_in(take), stretch.ghost, places=(stretch.place,), caption=caption)
            self.session.show("reel", preview)
        elif stretch:
            self.stop()

    def _follow_edit(self, entry: Entry) -> None:
        if (take := entry.take) is None:
            return
        undone = self._answers.follow(entry, take)
        if undone and (self.is_on or undone is self._closing):
            self._go_on_with([entry, *self.entries])
        elif not self.is_on:
            if not any(take.history is one.after for one in self._answers.rejections):
                self._closing = None
        elif not all(stretch.is_of(take) for stretch in self._ready.get(entry) or ()):
            self.stop()  # its mending was undone
        elif self.stretch and not self._answers.is_open(self.entries[0], self.stretch):
            self._play(self.number)  # its step went with another
        elif entry is self.session.entry:
            self._put_up()
            self.changed.emit()

    def _follow_list(self) -> None:
        if not set(self.entries) <= set(self.session.document.entries):
            self.stop()

    def _follow_take(self) -> None:
        if self._closing or (self.stretch and not self._steering and self.session.entry is not self.entries[0]):
            self.stop()

    def _finish(self) -> None:
        if self.kept or self.rejected or self._answers.kept:
            text = f"The reel is through: {plural(self.kept, 'stretch')} kept, {self.rejected} rejected."
        else:
            text = "No take has a mended stretch to show."
        self._through = True
        self._end(" ".join([text, *([f"Left out: {listed(self._problems, 2)}"] if self._problems else [])]))
        if self.session.entry in self._chosen:  # so that the next key can approve them
            self.session.choose(self._chosen)

    def _end(self, text: str) -> None:
        self.queue.cancel_all()
        self.entries, self._ready, self.stretch = [], {}, None
        self._playback.stop()
        self._playback.loop = self._own_loop
        self._give_back()
        self.session.say(text, "warning" if self._problems else "info")
        self.changed.emit()

    def _give_back(self) -> None:
        self.session.show("reel", None)
        if self._own_range:
            (entry, own), self._own_range = self._own_range, None
            if entry is self.session.entry:
                self.session.select_joints(())
                self.session.select(replace(self.session.selection, start=own[0], end=own[1]))
            entry.range = own

    def _forget(self) -> None:
        self.stop()
        self._answers, self._chosen, self._takes = Answers(), [], []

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
from mocap_studio.gui.shoot.bulk import perform_each
from mocap_studio.gui.timeline.playback import Playback
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Result
from mocap_studio.operations.core.running import run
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
        self.number = self.kept = self.rejected = self._takes = 0
        self._ready: dict[Entry, list[Stretch] | None] = {}
        self._seen: set[tuple[object, ...]] = set()
        """Kept in a reel that was left early, so that the next goes on from there."""
        self._problems: list[str] = []
        self._chosen: list[Entry] = []
        self._own_range: tuple[Entry, tuple[int | None, int | None]] | None = None
        self._own_loop = self._steering = False
        self.session.current_changed.connect(self._follow_take)
        self.session.entry_changed.connect(self._follow_edit)
        self.session.list_changed.connect(self._follow_list)
        self.session.document_replaced.connect(self._forget)

    @property
    def is_on(self) -> bool:
        return bool(self.entries)

    @property
    def position(self) -> str:
        if not (self.entries and self.stretch):
            return "Finding the mended stretches…"
        entry, take = self.entries[0], self._takes - len(self.entries) + 1
        return f"{entry.name}: {self.number + 1} of {len(self._ready[entry] or ())} · take {take} of {self._takes}"

    def start(self) -> None:
        """Of the selected takes if there are several, and else of all."""
        session = self.session
        if session.queue.busy:  # the edits that are under way belong in it
            session.queue.submit("", lambda _: None, lambda _: self._begin(), session.complain)
        else:
            self._begin()

    def keep(self, rest_of_take: bool = False) -> None:
        if self.stretch is not None:
            kept = (self._ready[self.entries[0]] or [])[self.number :] if rest_of_take else [self.stretch]
            self._seen.update(_mark(self.entries[0], stretch) for stretch in kept)
            self.kept += len(kept)
            self._play(self.number + len(kept))

    def reject(self) -> None:
        """The take is worked out again in the background, while the next stretch plays."""
        if (stretch := self.stretch) is not None:
            entry = self.entries[0]
            self.rejected += 1
            self._play(self.number + 1)
            perform_each(self._editor, "Reject", {entry: partial(_rejected, stretch)})

    def split(self) -> None:
        if self.stretch and self.stretch.singly and (ready := self._ready[self.entries[0]]):
            ready[self.number : self.number + 1] = self.stretch.singly
            self._play(self.number)

    def stop(self) -> None:
        if self.is_on:
            self._end(f"Left the reel: {self.kept} kept, {self.rejected} rejected. {key('F9')} goes on from here.")

    def _begin(self) -> None:
        if self.is_on:
            return
        session = self.session
        entries = session.chosen if len(session.chosen) > 1 else session.document.entries
        self.entries = [entry for entry in entries if entry.edited]
        self.kept, self.rejected, self._takes, self._problems = 0, 0, len(self.entries), []
        self._own_loop, self._playback.loop = self._playback.loop, True
        self._chosen = session.chosen
        self._play(0)

    def _play(self, number: int) -> None:
        self.stretch, self.number = None, number
        while self.entries and (ready := self._ready.get(self.entries[0])) is not None and self.number >= len(ready):
            del self._ready[self.entries.pop(0)]
            self.number = 0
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
            self._ready[entry] = [one for one in stretches if _mark(entry, one) not in self._seen]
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
            self.session.show("reel", Preview(take, stretch.ghost, places=(stretch.place,), caption=caption))
        elif stretch:
            self.stop()

    def _follow_edit(self, entry: Entry) -> None:
        steps = len(entry.take.history) if entry.take else None
        if steps is not None and any(stretch.index >= steps for stretch in self._ready.get(entry) or ()):
            self.stop()  # its mending was undone
        elif entry is self.session.entry:
            self._put_up()

    def _follow_list(self) -> None:
        if not set(self.entries) <= set(self.session.document.entries):
            self.stop()

    def _follow_take(self) -> None:
        if self.stretch and not self._steering and self.session.entry is not self.entries[0]:
            self.stop()

    def _finish(self) -> None:
        if self.kept or self.rejected or self._seen:
            text = f"The reel is through: {plural(self.kept, 'stretch')} kept, {self.rejected} rejected."
        else:
            text = "No take has a mended stretch to show."
        self._seen.clear()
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
        self._seen.clear()
        self._chosen = []


def _mark(entry: Entry, stretch: Stretch) -> tuple[object, ...]:
    return entry.id, stretch.index, stretch.place.start, stretch.place.end, stretch.place.text


def _rejected(stretch: Stretch, take: Take, progress: Progress) -> Result:
    operation, selection = stretch.rejection(take)
    result = run(operation, take, selection, progress, measured=False)
    where = frames_text(stretch.place.start, stretch.place.end)
    return replace(result, summary=f"Took back {stretch.step.label} on {where} of {take.name}.", places=())

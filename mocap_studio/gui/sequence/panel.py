"""The Sequence panel: its commands, and takes that are dragged in from the list."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QSizePolicy, QToolButton, QVBoxLayout, QWidget

from mocap_studio.algorithms.sequence.authored_layers import named_keys
from mocap_studio.algorithms.sequence.render import empty_sequence
from mocap_studio.gui.browser.take_browser import TakeBrowser
from mocap_studio.gui.core.commands import DELETE_KEYS, Command
from mocap_studio.gui.core.editor import Editor
from mocap_studio.gui.core.panel import Area, Panel, PanelContents, Shell
from mocap_studio.gui.core.session import Session
from mocap_studio.gui.sequence.clip_form import ClipForm
from mocap_studio.gui.sequence.follower import Follower, entry_of, missing
from mocap_studio.gui.sequence.tracks import Tracks
from mocap_studio.gui.widgets.basic import box, label, toolbar
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Operation
from mocap_studio.operations.core.other_take import OtherTake
from mocap_studio.operations.sequences.arranging import AddClip, JoinClip
from mocap_studio.operations.sequences.clips import NudgeClip, RemoveClip, SplitClip
from mocap_studio.operations.sequences.whole import BakeSequence, SetSequence
from mocap_studio.project.entry import Entry
from mocap_studio.wording import listed

_NUDGES = (
    ("Nudge a frame earlier", "Alt+Left", NudgeClip(frames=-1)),
    ("Nudge a frame later", "Alt+Right", NudgeClip(frames=1)),
    ("Nudge five frames earlier", "Alt+Shift+Left", NudgeClip(frames=-5)),
    ("Nudge five frames later", "Alt+Shift+Right", NudgeClip(frames=5)),
    ("Turn 2° to its left", "Alt+Up", NudgeClip(turn=2)),
    ("Turn 2° to its right", "Alt+Down", NudgeClip(turn=-2)),
)


class SequencePanel(QWidget):
    wanted = Signal(bool)
    """Whether the panel should be in front."""

    def __init__(self, session: Session, editor: Editor) -> None:
        super().__init__()
        self.session, self.editor = session, editor
        self.follower = Follower(session)
        self.tracks, self.form, self.hint = Tracks(session, editor), ClipForm(), label(tone="muted")
        self._on_sequence = False
        self._make_commands()
        bar = toolbar([self.new, None, self.split, self.delete, self.join, None, self.snap, self.lock, None, self.bake])
        for command in (self.new, self.bake):
            if isinstance(button := bar.widgetForAction(command), QToolButton):
                button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.hint.setIndent(8)
        self.hint.setMinimumWidth(1)
        self.hint.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        bar.addWidget(self.hint)
        self.absent = label(tone="warning", wrap=True)
        self.absent.setContentsMargins(8, 2, 8, 2)
        self.form.setContentsMargins(8, 3, 4, 3)
        self.form.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        box(QVBoxLayout(self), bar, self.absent, self.tracks, self.form, spacing=0).setStretch(2, 1)

        self.tracks.changed.connect(self._show)
        self.tracks.hinted.connect(self.hint.setText)
        self.tracks.opened.connect(self._open_take)
        self.form.edited.connect(self._perform)
        session.current_changed.connect(self._come_forward)
        self._show()

    def _make_commands(self) -> None:
        def on_clip(text: str, edit: Callable[[int], Operation], keys: Sequence[str] = (), icon: str = "") -> Command:
            return Command(self, text, lambda: self._perform(edit(self.tracks.selected or 1)), keys, icon)

        self.new = Command(self, "New sequence", self._new, "Ctrl+Shift+N", "movie-open-plus-outline")
        self.split = Command(self, "Split clip at the playhead", self._split, "Ctrl+T", "content-cut")
        self.delete = on_clip(
            "Delete clip and close the gap", lambda n: RemoveClip(n, True), DELETE_KEYS, "delete-outline"
        )
        lift = on_clip("Delete clip and leave a gap", RemoveClip, [f"Shift+{key}" for key in DELETE_KEYS])
        self.join = on_clip(JoinClip.label, JoinClip, icon="auto-fix")
        self.snap = Command(self, "Snap to clips and the playhead", self._set_snapping, icon="magnet", checked=True)
        self.lock = Command(self, "Keep feet planted in transitions", self._set_lock, icon="shoe-print", checked=True)
        self.bake = Command(self, BakeSequence.label, lambda: self._perform(BakeSequence()), icon="export-variant")
        self._of_clip = [Command(self, "Open the clip's take", self._open_take), self.join, self.delete, lift]
        self._of_clip += [Command(self, text, partial(self._nudge, edit), keys) for text, keys, edit in _NUDGES]
        for command in self._of_clip:
            command.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self.tracks.addActions([self.split, *self._of_clip])
        self.tracks.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.add = Command(
            self, "Add takes to the sequence", self._add_chosen, tip="Those selected with it in the list"
        )
        self.menu_entries: list[QAction | None] = [self.new, self.add, self.split, self.bake]

    def _show(self) -> None:
        sequence, clip = self.tracks.sequence, self.tracks.clip
        self.form.show_clip(clip)
        names = ", ".join(take.name for take in missing(sequence, self.session.document.entries)) if sequence else ""
        notes = [f"Not in the project: {names}. The clips play copies that the sequence keeps."] if names else []
        if idle := [repair for repair in (sequence.repairs if sequence else ()) if repair.problem]:
            steps = listed(f"{repair.label} (step {repair.step})" for repair in idle)
            notes.append(f"No longer applied: {steps}. {idle[0].problem}")
        away = [one for one in (sequence.authored if sequence else ()) if one.away]
        notes += [f"{keys} are away, and return with their frames." for keys in named_keys(away)]
        self.absent.setText(" ".join(notes))
        self.absent.setVisible(bool(notes))
        self.new.setEnabled(self.session.entry is not None)
        self.add.setEnabled(sequence is not None)
        for command in (self.split, self.bake, self.lock):
            command.setEnabled(bool(sequence and sequence.clips))
        for command in self._of_clip:
            command.setEnabled(clip is not None)
        self.join.setEnabled(bool(sequence and clip and sequence.before(clip)))
        self.lock.setChecked(sequence is None or sequence.lock_feet)

    def _come_forward(self) -> None:
        on_sequence = self.session.entry is not None and self.session.entry.is_sequence
        if on_sequence or self._on_sequence:
            self.wanted.emit(on_sequence)
        self._on_sequence = on_sequence

    # Commands

    def _perform(self, operation: Operation) -> None:
        self.editor.perform(operation, Selection())

    def _nudge(self, edit: NudgeClip) -> None:
        """The playhead goes to the clip's seam, where the ghosts show what the nudge does."""
        number, playhead = self.tracks.selected or 1, self.session.playhead
        seams = [seam for seam in self.tracks.seams if seam.clips[1] == number]
        if seams and not any(seam.shows(playhead) for seam in seams):
            self.session.set_playhead(seams[0].frame)
        self._perform(replace(edit, clip=number))

    def _set_snapping(self, on: bool) -> None:
        self.tracks.snapping = on

    def _set_lock(self, on: bool) -> None:
        if self.tracks.sequence and on != self.tracks.sequence.lock_feet:
            self._perform(SetSequence(on))

    def _split(self) -> None:
        """The selected clip if the playhead is in it, or else the one that plays."""
        sequence, frame = self.tracks.sequence, self.session.playhead
        if under := [clip for clip in (sequence.clips if sequence else ()) if clip.start < frame < clip.stop]:
            clip = max(under, key=lambda clip: (clip.number == self.tracks.selected, clip.track, clip.start))
            self._perform(SplitClip(clip.number, frame))
        else:
            self.session.say("Put the playhead inside a clip to split it.")

    def _open_take(self) -> None:
        if clip := self.tracks.clip:
            if entry := entry_of(clip.take, self.session.document.entries):
                self.session.document.set_current(entry)
            else:
                self.session.say(f"{clip.take.name} is not in the project. The clip plays its own copy.", "warning")

    def _new(self) -> None:
        """Several selected takes become its clips."""
        chosen = self.session.chosen
        self._start(chosen[0], [entry for entry in chosen if not entry.is_sequence] if len(chosen) > 1 else [])

    def _start(self, like: Entry, clips: list[Entry]) -> None:
        def done(take: Take) -> None:
            self.session.document.add([Entry.holding(take)], "New sequence")
            self._add(clips)

        self.session.queue.submit("New sequence", lambda _: empty_sequence(like.load()), done, self.session.complain)

    def _add_chosen(self) -> None:
        if entries := [entry for entry in self.session.chosen if entry is not self.session.entry]:
            self._add(entries)
        else:
            self.session.say("Ctrl+click takes in the list to select them with the sequence, or drag them to a track.")

    def _add(self, entries: list[Entry], at: int | None = None, track: int = 1) -> None:
        for entry in entries:
            self._perform(AddClip(OtherTake(entry.name, (entry.id, entry.revision), entry.load), at, track))
            at = None

    # Takes from the list

    def hover(self, entries: list[Entry], position: QPoint) -> None:
        self.wanted.emit(True)
        self.tracks.drop = None
        if (place := self._place(position)) is not None:
            (at, track), sequence, summary = place, self.tracks.sequence, entries[0].summary
            row = sequence.on_track(track) if sequence else []
            start = max((clip.stop for clip in row), default=0) if at is None else at
            frames = summary.frames * (sequence.fps / float(summary.rate) if sequence else 1) if summary else 100
            name = entries[0].name if len(entries) == 1 else f"{len(entries)} takes"
            self.tracks.drop = (self.tracks.view.band(start, start + frames, track), name)
            self.hint.setText("Drop to join it where it matches best" if row and at is None else "Drop to add it here")
        self.tracks.update()

    def drop(self, entries: list[Entry], position: QPoint) -> None:
        self.tracks.drop = None
        self.tracks.update()
        self.hint.clear()
        if (place := self._place(position)) is None:
            return
        if nested := next((entry for entry in entries if entry.is_sequence), None):
            self.session.say(f"{nested.name} is a sequence. Bake it to a take to use it as a clip.", "warning")
        elif self.session.entry is not None and self.session.entry.is_sequence:
            self._add(entries, *place)
        else:
            self._start(entries[0], entries)

    def _place(self, position: QPoint) -> tuple[int | None, int] | None:
        """The frame and track for a drop. From the last clip's final quarter on, the frame is None: it is joined."""
        point, view, sequence = self.tracks.mapFromGlobal(position), self.tracks.view, self.tracks.sequence
        if not (self.tracks.isVisible() and self.tracks.rect().contains(point)):
            return None
        if not (sequence and sequence.clips):
            return None, 1
        frame, track = max(view.frame(point.x()), 0), view.track(point.y())
        last = max(sequence.on_track(track), key=lambda clip: clip.stop, default=None)
        if last is not None and frame >= last.stop - last.lap / 4:
            return None, track
        return frame + view.snap([frame], self.tracks.targets())[0], track


def _create(session: Session, editor: Editor, shell: Shell) -> PanelContents:
    panel, takes = SequencePanel(session, editor), shell.find(TakeBrowser).list
    panel.wanted.connect(lambda wanted: shell.bring_up(SEQUENCE.id) if wanted else shell.raise_panel("Curves"))
    takes.dragged.connect(panel.hover)
    takes.dropped.connect(panel.drop)
    return PanelContents(panel, {"Take": [None, *panel.menu_entries]})


SEQUENCE = Panel("Sequence", "Sequence", Area.BOTTOM, _create)

"""What every view shows, as Qt signals: one take, one selection and one playhead."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

from PySide6.QtCore import QObject, Signal

from mocap_studio.algorithms.root_motion.trajectory import RootTrajectory
from mocap_studio.formats.base import Summary
from mocap_studio.gui.core.jobs import Job, JobQueue
from mocap_studio.gui.core.key_hints import key
from mocap_studio.gui.core.window_words import in_window_words
from mocap_studio.maths.spans import Span
from mocap_studio.model.annotations import Place
from mocap_studio.model.layers import Layer
from mocap_studio.model.marker_labels import shared_prefix
from mocap_studio.model.markers import first_frame_in_view
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.project.document import Change, Document
from mocap_studio.project.entry import Entry
from mocap_studio.review.findings import Finding
from mocap_studio.shots.measures import Measures

Level = Literal["info", "warning", "error"]
TimeStyle = Literal["frames", "seconds", "timecode"]


@dataclass(frozen=True)
class Preview:
    """What is shown in place of the present take: a preview, a drag, or the original."""

    shown: Take
    ghost: Take | None = None
    kept: tuple[Span, ...] = ()
    places: tuple[Place, ...] = ()
    caption: str = ""
    on_capture: bool = False
    """It shows a change to the capture's curves, whichever layer is current."""
    trajectory: RootTrajectory | None = None
    """It is a loop, whose laps follow each other along this."""
    new_layer: str | None = None
    """The layer that it adds, whose curves are then the ones to see."""
    of_capsules: bool = False
    """It is about the body's volume."""


class Session(QObject):
    document_replaced = Signal()
    list_changed = Signal()
    entry_changed = Signal(object)
    """An entry was edited or loaded."""
    saved = Signal()
    current_changed = Signal()
    """Another take is current, or it has finished loading. `shown_changed` follows."""
    shown_changed = Signal()
    """`shown` or `ghost` is another value. It fires on every move of a drag, so keep its slots quick."""
    selection_changed = Signal()
    chosen_changed = Signal()
    playhead_changed = Signal(int)
    time_style_changed = Signal()
    marks_changed = Signal()
    revealed = Signal(object)
    """Views should bring this `Place` into sight."""
    stopped = Signal()
    """The user has cancelled the work in progress."""
    ran_on = Signal(object, object)
    """The `TakeResult` of one take in a run on several, and the take as it was before, if it was edited."""
    run_ended = Signal(object)
    """All its `TakeResult`s."""
    message = Signal(str, str)
    """A message for the user, and its `Level`."""

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.document = Document()
        self.document.observers.append(self._observe)
        self.queue = JobQueue(self)
        """Loading and editing, in the order in which the user asked for them."""
        self.shot_measures = Measures()
        """Of the takes in the shot list. They decide which take is a shot's best."""
        self.time_style: TimeStyle = "frames"
        self.visiting = False
        """The selected joint is where `go_to` led, not the user's choice of what to work on."""
        self.visited: Place | None = None
        """That place."""
        self.walked = 0
        """Frames of a loop's preview that have played before the present round."""
        self.walks_on = True
        """False where the camera stands still, and would lose a body that never came back."""
        self._marks: tuple[Finding, ...] = ()
        self._chosen: list[Entry] = []
        self._previews: dict[str, Preview] = {}
        self._compared: tuple[Take, str] | None = None
        self._loading = _Loading(self)
        self._between = 0.0
        """The playhead in the take's frames, which a preview at a higher rate puts between two."""

    def set_document(self, document: Document) -> None:
        self.queue.cancel_all()
        self.document.observers.remove(self._observe)
        self.document, self._chosen, self.shot_measures = document, [], Measures()
        document.observers.append(self._observe)
        self.document_replaced.emit()
        self.list_changed.emit()
        self._observe(Change.CURRENT, document.current)

    def say(self, text: str, level: Level = "info") -> None:
        self.message.emit(in_window_words(text), level)

    def complain(self, text: str) -> None:
        self.say(text, "error")

    def after_jobs(self, action: Callable[[], object]) -> None:
        """In turn, behind the work that is queued now. Stopping that work drops it too."""
        self.queue.submit("", lambda progress: None, lambda _: action(), self.complain)

    # The take

    @property
    def entry(self) -> Entry | None:
        return self.document.current

    @property
    def take(self) -> Take | None:
        """The current take as committed; None while there is none, or it is loading."""
        return self.entry.take if self.entry and self.entry is not self._loading.awaited else None

    @property
    def chosen(self) -> list[Entry]:
        """The takes selected in the browser; at least the current one."""
        if self.entry not in self._chosen:
            return [self.entry] if self.entry else []
        chosen = set(self._chosen)
        return [entry for entry in self.document.entries if entry in chosen]

    def choose(self, entries: Sequence[Entry]) -> None:
        self._chosen = list(entries)
        self.chosen_changed.emit()

    def go_to_take(self, entry: Entry) -> None:
        """It alone is chosen."""
        self.document.set_current(entry)
        self.choose([entry])

    @property
    def preview(self) -> Preview | None:
        """The one that was put up last."""
        return next(reversed(self._previews.values()), None)

    @property
    def unapplied(self) -> str:
        """A warning for whoever writes files while the window shows an edit that they will not hold."""
        preview = self._previews.get("preview")
        if preview is None or preview.shown is self.take:
            return ""
        return "The operation that you are previewing is not applied yet, so the files will not hold it."

    @property
    def shown(self) -> Take | None:
        """The take to draw."""
        return self.preview.shown if self.preview else self.take

    @property
    def ghost(self) -> Take | None:
        """A take to draw dimmed. It has as many frames as `shown`, but may have another skeleton or space."""
        if self.preview:
            return self.preview.ghost
        take, other = self.take, self._compared[0] if self._compared else None
        return other if take and other and other.frames == take.frames else None

    @property
    def caption(self) -> str:
        """What the viewport should call what it shows."""
        if self.preview:
            return self.preview.caption
        return f"Ghost: {self._compared[1]}" if self._compared and self.ghost else ""

    def compare_with(self, other: Take | None, title: str = "") -> None:
        """The ghost for whenever no preview is up. Unlike a preview, it outlasts edits."""
        if other or self._compared:
            self._compared = (other, title) if other else None
            self.shown_changed.emit()

    @property
    def trajectory(self) -> RootTrajectory | None:
        return self.preview.trajectory if self.preview else None

    def show(self, purpose: str, preview: Preview | None) -> None:
        """Put up a preview, or with None take this purpose's down."""
        playhead, self.walked = self.playhead, 0
        if preview is not None:
            self._previews[purpose] = preview
        elif self._previews.pop(purpose, None) is None:
            return
        self.shown_changed.emit()
        if self.playhead != playhead:
            self.playhead_changed.emit(self.playhead)

    @property
    def marks(self) -> tuple[Finding, ...]:
        """The findings that views should mark, worst first; none while other frames than the take's are shown."""
        take, shown = self.take, self.shown
        return self._marks if take and shown and take.frames == shown.frames else ()

    def mark(self, findings: tuple[Finding, ...]) -> None:
        if findings != self._marks:
            self._marks = findings
            self.marks_changed.emit()

    @property
    def empty_text(self) -> str:
        """What an empty view should say."""
        if self.entry is None:
            return f"Drop takes or a folder here, or press {key('Ctrl+O')}."
        if self._loading.is_stopped:
            return f"Loading {self.entry.name} was stopped. Go to another take and back to try again."
        return self.entry.problem or f"Loading {self.entry.name}…"

    # Selection and playhead

    @property
    def selection(self) -> Selection:
        """Exact names only: joints as `Hips`, channels as `Hips.ty`."""
        return self.document.selection

    def select(self, selection: Selection) -> None:
        self.visiting = self.visiting and selection.joints == self.selection.joints and not selection.channels
        self.document.select(selection)

    def select_joints(self, names: Iterable[str]) -> None:
        """The last is the active one. Any choice of channels is dropped."""
        self.select(replace(self.selection, joints=tuple(names), channels=()))

    def select_layer(self, name: str | None) -> None:
        """None is the capture."""
        self.select(replace(self.selection, layer=name, channels=()))

    @property
    def layer(self) -> Layer | None:
        """The layer of `shown` whose curves and keys the views should show; None for the capture's."""
        shown, preview, name = self.shown, self.preview, self.selection.layer
        if preview and (preview.new_layer or preview.on_capture):
            name = preview.new_layer
        return next((layer for layer in shown.layers if layer.name == name), None) if shown else None

    def select_range(self, span: Span | None) -> None:
        if span is not None and self.take is not None:
            first, last = (min(max(frame, 0), self.take.frames - 1) for frame in sorted(span))
            self.select(replace(self.selection, start=first, end=last))
        else:
            self.select(replace(self.selection, start=None, end=None))

    @property
    def span(self) -> Span | None:
        """The selected range, if there is one and it applies to the frames that are shown."""
        take, shown, selection = self.take, self.shown, self.selection
        return selection.span(take) if take and shown and selection.has_range and shown.frames == take.frames else None

    @property
    def playhead(self) -> int:
        """Always a frame of `shown`."""
        if not (self.entry and self.shown):
            return 0
        frame = self._between if round(self._between) == self.entry.playhead else self.entry.playhead
        return min(round(frame * self._resampling), self.shown.frames - 1)

    @property
    def _resampling(self) -> float:
        """Frames shown for each of the take's, so that a preview at another rate shows the same moment."""
        take, shown = self.take, self.shown
        return shown.fps / take.fps if take and shown and shown.frames != take.frames else 1

    def set_playhead(self, frame: int) -> None:
        if self.entry and self.shown and (frame := min(max(frame, 0), self.shown.frames - 1)) != self.playhead:
            self._between = frame / self._resampling
            self.entry.playhead = round(self._between)
            self.playhead_changed.emit(frame)

    def briefly(self, text: str) -> str:
        """For narrow lists: without the subject's prefix on names, where the take's markers have only one."""
        prefix = shared_prefix(self.take.markers) if self.take else ""
        return re.sub(rf"(?<!\w){re.escape(prefix)}(?=\S)", "", text) if prefix else text

    def go_to(self, place: Place) -> None:
        if self.take and (place.joint in self.take.skeleton.indices or place.joint in self.take.non_joint_names):
            self.visiting, self.visited = True, place
            self.document.select(replace(self.selection, joints=(place.joint,), channels=()))
        if place.timed:
            self.set_playhead(place.start)
            self.revealed.emit(place)

    def set_time_style(self, style: TimeStyle) -> None:
        self.time_style = style
        self.time_style_changed.emit()

    def time_text(self, frame: int) -> str:
        """A frame of `shown`, in the user's chosen style."""
        if self.shown is None or self.time_style == "frames":
            return str(frame)
        timebase = self.shown.timebase
        return timebase.timecode(frame) if self.time_style == "timecode" else f"{timebase.seconds(frame):.3f} s"

    # Following the document

    def _observe(self, change: Change, entry: Entry | None) -> None:
        if change is Change.LIST:
            self.list_changed.emit()
        elif change is Change.SAVED:
            self.saved.emit()
        elif change is Change.SELECTION:
            self.selection_changed.emit()
        elif change is Change.CURRENT:
            self.load_current()
        else:
            if entry is self.entry:
                self._loading.await_if_unread()
                self._previews.clear()
                self.announce()
            self.entry_changed.emit(entry)

    def load_current(self) -> None:
        """Show the current entry, reading it first if need be."""
        self._loading.await_if_unread()
        self._previews.clear()
        if self.visiting:
            self.visiting = False
            self.document.forget_joints()
        self._loading.start()
        self.current_changed.emit()
        self.announce()

    def announce(self) -> None:
        self.shown_changed.emit()
        self.selection_changed.emit()
        self.playhead_changed.emit(self.playhead)


class _Loading:
    """Reads the current take in the background, and tells the session's views when it is there."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.awaited: Entry | None = None
        """A worker may finish reading it at any moment, but the views see its take only once they are told."""
        self._job: Job | None = None
        session.stopped.connect(self._resume_if_waiting)

    @property
    def is_stopped(self) -> bool:
        return self._job is not None and self._job.cancelled

    def start(self) -> None:
        """For the current entry, in place of any earlier one."""
        if self._job is not None:
            self._job.cancel()
        if (entry := self.awaited) is not None:
            entry.problem = ""
            outcomes = partial(self._loaded, entry), partial(self._not_loaded, entry)
            self._job = self.session.queue.submit(f"Loading {entry.name}", entry.load, *outcomes)
        self._skip_empty_start()

    def await_if_unread(self) -> None:
        entry = self.session.entry
        self.awaited = entry if entry and entry.take is None else None

    def _resume_if_waiting(self) -> None:
        """What the user stopped was the work ahead of it."""
        if self.awaited and self.is_stopped:
            if self._job is not self.session.queue.running:
                self.start()
            self.session.shown_changed.emit()

    def _skip_empty_start(self) -> None:
        """Recording often begins before the performer enters the stage."""
        entry, take = self.session.entry, self.session.take
        if entry and take and not len(take.skeleton) and entry.playhead == 0:
            entry.playhead = first_frame_in_view(take)

    def _loaded(self, entry: Entry, take: Take) -> None:
        session, entry.summary, self.awaited = self.session, Summary.of(take), None
        self._skip_empty_start()
        session.entry_changed.emit(entry)
        session.current_changed.emit()
        session.announce()
        if entry.source and entry.source.warnings:
            session.say(entry.source.remark, "warning")

    def _not_loaded(self, entry: Entry, problem: str) -> None:
        entry.problem = problem
        self.session.entry_changed.emit(entry)
        self.session.shown_changed.emit()
        self.session.complain(problem)

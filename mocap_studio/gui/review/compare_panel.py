"""Compares the current take with another stage of itself, or with another take."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QPushButton, QSizePolicy, QVBoxLayout, QWidget

from mocap_studio.algorithms.measure.comparing import Comparison, by_capture, by_time, compare
from mocap_studio.gui.core.commands import Command
from mocap_studio.gui.core.editor import Editor
from mocap_studio.gui.core.jobs import JobQueue
from mocap_studio.gui.core.measured import Measured
from mocap_studio.gui.core.panel import Area, Panel, PanelContents, Shell
from mocap_studio.gui.core.session import Session
from mocap_studio.gui.review.distance_plot import DistancePlot
from mocap_studio.gui.widgets.basic import box, label, set_tone
from mocap_studio.maths import Array
from mocap_studio.model.annotations import Place
from mocap_studio.model.take import Take
from mocap_studio.operations.history.replay import stage
from mocap_studio.progress import Progress, part
from mocap_studio.project.entry import Entry
from mocap_studio.project.slot import Fetch
from mocap_studio.project.undo import UndoStep


@dataclass(frozen=True)
class Side:
    key: str
    """Stays the same through edits, undo and renaming."""
    title: str
    load: Fetch
    """For a worker."""
    timing: Callable[[Take, Take], Array] = by_capture
    revision: int = 0
    """Of another take, which may be edited meanwhile."""


def stages_of(entry: Entry, take: Take) -> list[Side]:
    """The original, and the take after each step: by undo and redo where they reach, and else by replay."""
    done, undone = tuple(entry.undo.done), tuple(entry.undo.undone)
    earlier = [done[index:] for index in range(len(done))]
    later = [undone[index:] for index in reversed(range(len(undone)))]
    sides = [Side("original", "Original", entry.original.load)]
    oldest = done[0].patch.shell.history if done else take.history
    for number in range(entry.original_steps + 1, len(oldest) if take.history[: len(oldest)] == oldest else 0):
        title = f"Step {number}: {oldest[number - 1].label}"
        sides.append(Side(f"{entry.id}:step {number}", title, partial(stage, take, number)))
    for steps in (*earlier, (), *later):
        history, revision = (
            (steps[0].patch.shell.history, steps[0].revision) if steps else (take.history, entry.revision)
        )
        if len(history) > entry.original_steps:
            title = f"Step {len(history)}: {history[-1].label}"
            sides.append(Side(f"{entry.id}:{revision}", title, partial(_travelled, take, steps)))
    return sides


def other_takes(entry: Entry, entries: Sequence[Entry]) -> list[Side]:
    return [Side(other.id, other.name, other.load, by_time, other.revision) for other in entries if other is not entry]


def _travelled(take: Take, steps: Sequence[UndoStep], progress: Progress) -> Take:
    for count, step in enumerate(reversed(steps)):
        progress(count / len(steps))
        take = step.patch.applied(take)
    return take


@dataclass(frozen=True)
class _Pair:
    take: Take
    side: Side = field(compare=False)
    version: tuple[str, str, int]
    """Sides are made anew with each listing; this tells whether one has changed."""


def _compare(pair: _Pair, progress: Progress) -> Comparison:
    other = pair.side.load(part(progress, 0, 0.4))
    return compare(pair.take, other, pair.side.timing(pair.take, other), part(progress, 0.4, 1))


class ComparePanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.queue = session, JobQueue(self)
        self.choice, self.summary, self.plot = QComboBox(), label(wrap=True), DistancePlot(session)
        self.furthest = QPushButton("Go to the greatest")
        self._sides: dict[str, Side] = {}
        self._key = ""
        """The user's choice. It outlasts a change of take, so the originals of many can be seen in turn."""
        self._measured = Measured(_compare, lambda pair: pair.side.key, self.queue, self._relist)
        self.choice.setFixedWidth(200)
        self.choice.setMaxVisibleItems(20)
        self.choice.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.furthest.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.summary.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        row = box(QHBoxLayout(), label("Compare with"), self.choice, self.furthest, margin=4)
        row.addWidget(self.summary, 1)
        box(QVBoxLayout(self), row, spacing=0).addWidget(self.plot, 1)
        self.choice.activated.connect(self._choose)
        self.furthest.clicked.connect(self._go_to_furthest)
        session.current_changed.connect(self._start_anew)
        for signal in (session.list_changed, session.entry_changed):
            signal.connect(self._relist)
        self._relist()

    def _choose(self) -> None:
        self._key = self.choice.currentData()
        self._start_anew()

    def _start_anew(self) -> None:
        self._measured.forget()
        self._present(None)
        self._relist()

    def _relist(self) -> None:
        entry, take = self.session.entry, self.session.take
        groups = [stages_of(entry, take), other_takes(entry, self.session.document.entries)] if entry and take else []
        sides = {side.key: side for group in groups for side in group}
        if [(s.key, s.title) for s in sides.values()] != [(s.key, s.title) for s in self._sides.values()] or not sides:
            self._list(groups)
        self._sides = sides
        self.choice.setCurrentIndex(max(self.choice.findData(self._key), 0))
        self.choice.setEnabled(bool(sides))
        self._follow(take, sides.get(self._key))

    def _list(self, groups: list[list[Side]]) -> None:
        with QSignalBlocker(self.choice):
            self.choice.clear()
            self.choice.addItem("Nothing", "")
            for group in filter(None, groups):
                self.choice.insertSeparator(self.choice.count())
                for side in group:
                    self.choice.addItem(side.title, side.key)

    def _follow(self, take: Take | None, side: Side | None) -> None:
        if take is None or side is None:
            self._measured.forget()
            self._present(None)
            return
        pair = _Pair(take, side, (side.key, side.title, side.revision))
        comparison = self._measured.of(pair, interrupt=True)
        if not self._measured.is_of(pair):
            self._tell("Comparing…", "muted")
        elif self._measured.problem:
            self._present(None)
            self._tell(self._measured.problem, "error")
        elif comparison is self.plot.comparison:
            self._tell(str(comparison))
        else:
            self._present(comparison, side.title)

    def _present(self, comparison: Comparison | None, title: str = "") -> None:
        self.plot.present(comparison)
        self.furthest.setEnabled(comparison is not None and comparison.furthest is not None)
        self._tell(str(comparison or ""))
        self.session.compare_with(comparison.other if comparison else None, title)

    def _tell(self, text: str, tone: str = "") -> None:
        self.summary.setText(text)
        set_tone(self.summary, tone)

    def _go_to_furthest(self) -> None:
        if (found := self.plot.comparison) and (frame := found.furthest) is not None:
            self.session.go_to(Place(found.points[frame], frame, frame, "differs most"))


def _create(session: Session, editor: Editor, shell: Shell) -> PanelContents:
    def offer_choice() -> None:
        shell.bring_up(COMPARE.id)
        panel.choice.showPopup()

    panel = ComparePanel(session)
    return PanelContents(panel, {"View": [Command(panel, "Compare with…", offer_choice, "Shift+H")]})


COMPARE = Panel("Compare", "Compare", Area.BOTTOM, _create)

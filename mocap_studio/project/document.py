"""The open project. Views change it only through these methods, on one thread, and observe the rest."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import partial
from itertools import count
from pathlib import Path
from weakref import ref

from mocap_studio.algorithms.body import bodies
from mocap_studio.errors import MocapError
from mocap_studio.formats.base import Summary
from mocap_studio.model.names import free_name
from mocap_studio.model.selection import Selection
from mocap_studio.model.skeleton import Channel
from mocap_studio.model.take import Take, new_id
from mocap_studio.operations.core.base import Result
from mocap_studio.project.entry import Entry
from mocap_studio.project.origins import KeptOrigin
from mocap_studio.project.shot_list.shots import ShotList
from mocap_studio.project.slot import Slot
from mocap_studio.project.undo import Patch, UndoHistory, UndoStep

UNDO_BYTES = 2 << 30
"""For all takes together. Past it the oldest steps go."""

State = tuple[tuple[tuple[str, str, int], ...], ShotList]


class Change(Enum):
    LIST = auto()
    """Takes were added, removed or renamed, or the shot list changed."""
    TAKE = auto()
    """One take's content changed."""
    CURRENT = auto()
    SELECTION = auto()
    SAVED = auto()


@dataclass(frozen=True)
class ListStep:
    """The lists of takes and of shots as they were on the other side of a change."""

    label: str
    entries: tuple[tuple[Entry, str], ...]
    current: Entry | None
    action: int
    shots: ShotList


class Document:
    def __init__(self, entries: Sequence[Entry] = (), path: Path | None = None, shots: ShotList | None = None) -> None:
        self.entries = list(entries)
        self._sibling = partial(_take_named, ref(self))  # weakly, so that a document's files close as it goes
        for entry in self.entries:
            entry.sibling = self._sibling
        self.shots = shots or ShotList()
        self.path = path
        self.current = self.entries[0] if self.entries else None
        self.list_done: list[ListStep] = []
        self.list_undone: list[ListStep] = []
        self.observers: list[Callable[[Change, Entry | None], None]] = []
        self.undo_bytes = UNDO_BYTES
        self._selection = Selection()
        self._serial = count(1)
        self.saved_state: State | None = self.state()
        """None for work that is in no project as it stands, such as recovered work."""

    def notify(self, change: Change, entry: Entry | None = None) -> None:
        for observer in list(self.observers):
            observer(change, entry)

    def state(self) -> State:
        """Equal states hold equal work."""
        return tuple((entry.id, entry.name, entry.revision) for entry in self.entries), self.shots

    @property
    def modified(self) -> bool:
        """Whether closing would lose work. Files that were only opened and looked at are no work."""
        if self.path is None and self.saved_state is not None and not any(entry.edited for entry in self.entries):
            return any(step.label != "Open" for step in self.list_done)
        return self.state() != self.saved_state

    def every_entry(self) -> list[Entry]:
        """Those of the list, and those that undo or redo can bring back to it."""
        others = (entry for step in self.list_done + self.list_undone for entry, _ in step.entries)
        return list(dict.fromkeys([*self.entries, *others]))

    def mark_saved(self, path: Path, state: State) -> None:
        self.path, self.saved_state = path, state
        self.notify(Change.SAVED)

    def new_action(self) -> int:
        return next(self._serial)

    # What the user is looking at

    def set_current(self, entry: Entry | None) -> None:
        if entry is not self.current:
            self.current = entry
            self.notify(Change.CURRENT, entry)

    @property
    def selection(self) -> Selection:
        """The joints carry over from take to take, as far as they exist there; each take keeps its own range."""
        take = self.current.take if self.current else None
        if self.current is None or take is None:
            return Selection()
        start, end = (frame and min(frame, take.frames - 1) for frame in self.current.range)
        layer = next((own.name for own in take.layers if own.name == self._selection.layer), None)
        known = take.non_joint_names | {"", *take.skeleton.names}
        joints = tuple(name for name in self._selection.joints if name in known)
        channels = tuple(text for text in self._selection.channels if Channel.parse(text).target in known)
        return Selection(joints, channels, start, end, layer=layer)

    def select(self, selection: Selection) -> None:
        if self.current is not None and selection != self.selection:
            self._selection, self.current.range = selection, (selection.start, selection.end)
            self.notify(Change.SELECTION)

    def forget_joints(self) -> None:
        self._selection = Selection()

    # Edits of one take

    def commit(self, entry: Entry, result: Result, action: int | None = None) -> None:
        """Make the result of an operation on `entry.take` the present state."""
        before = entry.load()
        if result.pieces:
            self.add([Entry.holding(take) for take in result.pieces], result.pieces[0].history[-1].label, after=entry)
        elif before.sequence is not None and result.take.sequence is None and is_appended(before, result.take):
            baked = replace(result.take, name=f"{entry.name} baked")
            self.add([Entry.holding(baked)], baked.history[-1].label, after=entry)
        elif result.take is not before:
            label, patch = result.label or result.take.history[-1].label, Patch.between(result.take, before)
            entry.undo.done.append(UndoStep(label, patch, entry.revision, action or self.new_action()))
            entry.undo.undone.clear()
            self.list_undone.clear()
            self._cap_undo()
            _follow_origin(entry, result.take)
            self._set_present(entry, result.take, self.new_action())

    def take_back(self, entry: Entry, earlier: Take) -> UndoStep:
        """Undo of a step from before the project was opened. earlier: the take without it, worked out again."""
        present = entry.load()
        action = min((step.action for step in entry.undo.undone), default=0) - 1
        step = UndoStep(present.history[-1].label, Patch.between(present, earlier), self.new_action(), action)
        entry.undo.done.append(step)
        return self.undo(entry)

    def refresh(self, entry: Entry, take: Take) -> None:
        """Replace the present state without making a step, as when a sequence follows its takes."""
        before = entry.load()
        for steps in filter(None, (entry.undo.done, entry.undo.undone)):
            steps[-1] = replace(steps[-1], patch=Patch.between(take, steps[-1].patch.applied(before)))
        if not entry.edited:
            entry.original = Slot(take)
        self._set_present(entry, take, self.new_action())

    def undo(self, entry: Entry) -> UndoStep:
        return self._travel(entry, entry.undo.done, entry.undo.undone)

    def redo(self, entry: Entry) -> UndoStep:
        return self._travel(entry, entry.undo.undone, entry.undo.done)

    def _travel(self, entry: Entry, source: list[UndoStep], target: list[UndoStep]) -> UndoStep:
        present = entry.load()
        step = source.pop()
        other = step.patch.applied(present)
        target.append(replace(step, patch=Patch.between(other, present), revision=entry.revision))
        _follow_origin(entry, other)
        self._set_present(entry, other, step.revision)
        return step

    def _set_present(self, entry: Entry, take: Take, revision: int) -> None:
        before = entry.load()
        if len(take.history) == entry.original_steps:
            entry.original.take = entry.original.take or take
            entry.present = entry.original
        else:
            entry.present = Slot(take)
        if before.frames != take.frames:
            shift = float(before.timebase.start - take.timebase.start) + entry.playhead / before.fps
            entry.playhead, entry.range = min(max(round(shift * take.fps), 0), take.frames - 1), (None, None)
        new_layers = [own.name for own in take.layers if own.name not in {old.name for old in before.layers}]
        if new_layers and entry is self.current:
            self._selection = replace(self._selection, layer=new_layers[-1], channels=())
        if entry is self.current and before.skeleton.names != take.skeleton.names:
            self._selection = _by_role(self._selection, before, take)
        entry.revision, entry.summary = revision, Summary.of(take)
        self.notify(Change.TAKE, entry)

    def _cap_undo(self) -> None:
        size = sum(entry.undo.size for entry in self.entries)
        while size > self.undo_bytes and (deep := [entry.undo for entry in self.entries if len(entry.undo.done) > 1]):
            size -= min(deep, key=lambda history: history.done[0].action).done.pop(0).patch.size

    # Changes to the list of takes

    def add(self, entries: Sequence[Entry], label: str = "Open", after: Entry | None = None, show: bool = True) -> None:
        """With `show`, the first becomes current. Names are made unique."""
        if not entries:
            return
        if self.entries or self.list_done or self.list_undone:
            self._remember_list(label)
        taken = {entry.name for entry in self.entries}
        for entry in entries:
            entry.name, entry.sibling = free_name(entry.name, taken), self._sibling
            taken.add(entry.name)
        place = self.entries.index(after) + 1 if after in self.entries else len(self.entries)
        self.entries[place:place] = entries
        self._list_changed(entries[0] if show else self.current or entries[0])

    def duplicate(self, entries: Sequence[Entry]) -> None:
        copies = [replace(entry, name=f"{entry.name} copy", id=new_id(), undo=UndoHistory()) for entry in entries]
        self.add(copies, "Duplicate", after=entries[-1])

    def remove(self, entries: Iterable[Entry]) -> None:
        """From the project; no file is touched."""
        self._remember_list("Remove")
        gone, current = set(entries), self.current
        if current in gone:
            place = self.entries.index(current)
            current = next((e for e in self.entries[place:] + self.entries[:place][::-1] if e not in gone), None)
        self.entries = [entry for entry in self.entries if entry not in gone]
        self._list_changed(current)

    def rename(self, entry: Entry, name: str) -> None:
        name = name.strip()
        if not name:
            raise MocapError("A take needs a name.")
        if any(other.name == name for other in self.entries if other is not entry):
            raise MocapError(f"Another take is already named {name}.")
        if name != entry.name:
            self._remember_list("Rename")
            entry.name = name
            self._list_changed(self.current)

    def set_shots(self, shots: ShotList, label: str) -> None:
        if shots != self.shots:
            self._remember_list(label)
            self.shots = shots
            self._list_changed(self.current)

    def undo_list(self) -> str:
        return self._travel_list(self.list_done, self.list_undone)

    def redo_list(self) -> str:
        return self._travel_list(self.list_undone, self.list_done)

    def list_is_next_to_undo(self) -> bool:
        """One Undo serves both histories: the list's turn comes when no take has been edited since it changed."""
        edits = (entry.undo.done[-1].action for entry in self.entries if entry.undo.done)
        return bool(self.list_done) and self.list_done[-1].action > max(edits, default=0)

    def list_is_next_to_redo(self) -> bool:
        edits = self.current.undo.undone if self.current else []
        return bool(self.list_undone) and (not edits or self.list_undone[-1].action < edits[-1].action)

    def _list_step(self, label: str, action: int) -> ListStep:
        return ListStep(label, tuple((entry, entry.name) for entry in self.entries), self.current, action, self.shots)

    def _remember_list(self, label: str) -> None:
        self.list_done.append(self._list_step(label, self.new_action()))
        self.list_undone.clear()

    def _travel_list(self, source: list[ListStep], target: list[ListStep]) -> str:
        step = source.pop()
        target.append(self._list_step(step.label, step.action))
        self.entries = [entry for entry, _ in step.entries]
        for entry, name in step.entries:
            entry.name = name
        stays = step.shots != self.shots and self.current in self.entries
        self.shots = step.shots
        self._list_changed(self.current if stays else step.current)
        return step.label

    def _list_changed(self, current: Entry | None) -> None:
        moved, self.current = current is not self.current, current
        self.notify(Change.LIST)
        if moved:
            self.notify(Change.CURRENT, current)


def is_appended(before: Take, after: Take) -> bool:
    """Whether the history has only grown, and was not edited."""
    return len(after.history) > len(before.history) and after.history[: len(before.history)] == before.history


def _take_named(document: ref[Document], name: str) -> Take | None:
    entries = alive.entries if (alive := document()) else ()
    return next((entry.peek() for entry in entries if entry.name == name), None)


def _follow_origin(entry: Entry, take: Take) -> None:
    """Another capture was put beneath the edits, or that was undone."""
    origin = take.origin
    if isinstance(origin, KeptOrigin) and origin.slot is not entry.original:
        with suppress(MocapError):  # no file will hold it from now on
            entry.original.detach()
        entry.original, entry.source, entry.problem = origin.slot, origin.source, ""
        entry.original_steps = len(origin.slot.peek().history)


def _by_role(selection: Selection, before: Take, after: Take) -> Selection:
    """On another skeleton, the left hand stays selected whatever it is called."""
    if not selection.joints or not ((was := bodies(before)) and (now := bodies(after))):
        return selection
    old, new = before.skeleton.names, after.skeleton.names
    heirs = {old[joint]: new[now[0].roles[role]] for role, joint in was[0].roles.items() if role in now[0].roles}
    joints = tuple(dict.fromkeys(name if name in new else heirs.get(name, name) for name in selection.joints))
    return selection if joints == selection.joints else replace(selection, joints=joints, channels=())

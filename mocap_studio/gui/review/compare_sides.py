"""What the current take can be compared with."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from mocap_studio.algorithms.measure.comparing import by_capture, by_time
from mocap_studio.maths import Array
from mocap_studio.model.take import Take
from mocap_studio.progress import Progress
from mocap_studio.project.entry import Entry, Fetch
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
    """The original, and the take after each step that undo or redo can reach."""
    done, undone = tuple(entry.undo.done), tuple(entry.undo.undone)
    earlier = [done[index:] for index in range(len(done))]
    later = [undone[index:] for index in reversed(range(len(undone)))]
    sides = [Side("original", "Original", entry.original.load)]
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

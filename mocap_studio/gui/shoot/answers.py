"""What the user has said to the reel's stretches. It holds no curves."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from mocap_studio.errors import MocapError
from mocap_studio.model.take import Step, Take
from mocap_studio.operations.core.base import Result
from mocap_studio.operations.core.running import run
from mocap_studio.progress import Progress
from mocap_studio.project.entry import Entry
from mocap_studio.review.stretches import Stretch
from mocap_studio.wording import frames_text

REJECT = "Reject"
"""The label of a rejection's edit."""
Mark = tuple[object, ...]


def mark_of(entry: Entry, stretch: Stretch) -> Mark:
    return entry.id, stretch.index, stretch.place.start, stretch.place.end, stretch.place.joint, stretch.place.text


@dataclass(eq=False)
class Rejection:
    entry: Entry
    mark: Mark
    holds: bool = True
    """False once it has failed, and while it is undone."""
    committed: bool = False
    before: tuple[Step, ...] | None = None
    after: tuple[Step, ...] | None = None
    """The take's history on either side of it. Undo and redo bring back the very same tuples."""

    def carry_out(self, stretch: Stretch, take: Take, progress: Progress) -> Result:
        try:
            operation, selection = stretch.rejection(take)
            result = run(operation, take, selection, progress, measured=False)
        except MocapError:
            self.holds = False
            raise
        if result.take is not take:
            self.before, self.after = take.history, result.take.history
        what = f"{stretch.step.label} on {frames_text(stretch.place.start, stretch.place.end)} of {take.name}"
        if stretch.differs(take, result.take):
            return replace(result, summary=f"Took back {what}.", places=())
        stays = "The motion there stays as it is: other steps decide it."
        return replace(result, summary=f"Rejected {what}.", warnings=(stays, *result.warnings), places=())


@dataclass
class Answers:
    kept: set[Mark] = field(default_factory=set)
    """Also in a reel that was left early, so that the next goes on from there."""
    rejections: list[Rejection] = field(default_factory=list)

    def is_open(self, entry: Entry, stretch: Stretch) -> bool:
        """Whether it has no answer yet, and its step still has effect."""
        mark = mark_of(entry, stretch)
        if mark in self.kept or any(one.holds and one.mark == mark for one in self.rejections):
            return False
        return entry.take is None or (stretch.is_of(entry.take) and entry.take.history[stretch.index].in_effect)

    def follow(self, entry: Entry, take: Take) -> Rejection | None:
        """After a change of the take. Gives the rejection that this has undone."""
        undone = None
        for one in (one for one in self.rejections if one.entry is entry):
            if take.history is one.after:
                one.holds = one.committed = True
            elif take.history is one.before and one.committed:
                one.holds, one.committed, undone = False, False, one
        return undone

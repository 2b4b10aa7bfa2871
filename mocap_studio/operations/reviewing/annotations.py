"""What a reviewer says about a take. None of it moves the body."""

from __future__ import annotations

from dataclasses import dataclass, replace

from mocap_studio.errors import MocapError
from mocap_studio.model.annotations import AcceptedFinding, Note, Status
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.operations.core.base import Operation, Result, Scope
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.progress import Progress
from mocap_studio.wording import frames_text, plural


@dataclass(frozen=True)
class _Verdict(Operation):
    group = "Review"
    scope = Scope.RANGE
    by_hand = True
    remembered = False


@dataclass(frozen=True)
class AddNote(_Verdict):
    """Write a note on a frame or a range, in place of any on exactly those frames."""

    name = "add-note"
    label = "Note"
    keeps_capture = True

    text: str = parameter("", "What the note says.")
    replacing: str | None = parameter(None, "Only the note that says this gives way; if empty, none.", unset="any")

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        if not self.text.strip():
            raise MocapError("A note needs some text.")
        span = selection.span(take)
        others = (n for n in take.notes if (n.start, n.end) != span or self.replacing not in (None, n.text))
        notes = tuple(sorted({*others, Note(*span, self.text.strip())}))
        return Result(replace(take, notes=notes), f"Noted on {frames_text(*span)}: “{self.text.strip()}”.")


@dataclass(frozen=True)
class RemoveNote(_Verdict):
    """Remove the notes that lie within the range."""

    name = "remove-note"
    label = "Remove note"
    keeps_capture = True

    text: str = parameter("", "Only the note that says this. Default: any.")

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        start, end = selection.span(take)
        gone = [note for note in take.notes if start <= note.start and note.end <= end and self.text in ("", note.text)]
        if not gone:
            raise MocapError(f"{take.name} has no such note within {frames_text(start, end)}.")
        notes = tuple(note for note in take.notes if note not in gone)
        return Result(replace(take, notes=notes), f"Removed {plural(len(gone), 'note')}.")


@dataclass(frozen=True)
class _OnFault(_Verdict):
    kind: str = parameter("", "The finding's kind, such as pop.")
    target: str = parameter("", "The finding's joint or marker.")

    def fault(self, take: Take, selection: Selection) -> AcceptedFinding:
        if not self.kind:
            raise MocapError(f"{self.name} needs the finding's kind and target, as `mocap-studio check` lists them.")
        return AcceptedFinding(self.kind, self.target, *selection.span(take))

    def describe(self, fault: AcceptedFinding) -> str:
        return f"{fault.kind} of {fault.target or 'the take'} on {frames_text(fault.start, fault.end)}"


@dataclass(frozen=True)
class Accept(_OnFault):
    """Let a fault stay: findings of this kind and target that touch the range no longer count against the take."""

    name = "accept"
    label = "Accept finding"
    keeps_capture = True

    note: str = parameter("", "Why it may stay.")

    @property
    def is_verdict(self) -> bool:
        return True

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        fault = self.fault(take, selection)
        others = (own for own in take.accepted if replace(own, note="") != fault)
        accepted = (*others, replace(fault, note=self.note.strip()))
        return Result(replace(take, accepted=accepted), f"Accepted the {self.describe(fault)}.")


@dataclass(frozen=True)
class Unaccept(_OnFault):
    """Make an accepted fault count again."""

    name = "unaccept"
    label = "Reopen finding"
    keeps_capture = True

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        fault = self.fault(take, selection)
        accepted = tuple(own for own in take.accepted if not own.covers(fault))
        if accepted == take.accepted:
            raise MocapError(f"No {self.describe(fault)} has been accepted.")
        return Result(replace(take, accepted=accepted), f"Reopened the {self.describe(fault)}.")


@dataclass(frozen=True)
class SetStatus(_Verdict):
    """Say where the take stands.

    An edit of the motion puts a raw or an approved take in work.
    """

    name = "set-status"
    label = "Set status"
    scope = Scope.NONE
    keeps_capture = True

    status: Status = parameter("approved", "The new status.")

    @property
    def is_verdict(self) -> bool:
        return self.status == "approved"

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        edited = take if take.status == self.status else replace(take, status=self.status)
        return Result(edited, f"Marked as {self.status}.")

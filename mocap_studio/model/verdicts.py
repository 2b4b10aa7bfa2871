"""What a reviewer has said about a take: notes, accepted faults and its status."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, Protocol, get_args

if TYPE_CHECKING:
    from mocap_studio.model.take import Take

Status = Literal["raw", "in work", "needs retake", "approved"]
STATUSES: tuple[Status, ...] = get_args(Status)


@dataclass(frozen=True, order=True)
class Note:
    start: int
    end: int
    """Included."""
    text: str


@dataclass(frozen=True)
class Accepted:
    """A fault that may stay."""

    kind: str
    target: str
    start: int
    end: int
    """Included."""
    note: str = ""

    def covers(self, fault: Fault) -> bool:
        """Any overlap will do, because a fault's ends shift a little with edits nearby."""
        same = (self.kind, self.target) == (fault.kind, fault.target)
        return same and self.start <= fault.end and fault.start <= self.end


class Fault(Protocol):
    @property
    def kind(self) -> str: ...
    @property
    def target(self) -> str: ...
    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...


def acceptance_of(take: Take, finding: Fault) -> Accepted | None:
    return next((accepted for accepted in take.accepted if accepted.covers(finding)), None)


def is_accepted(take: Take, finding: Fault) -> bool:
    return acceptance_of(take, finding) is not None


def same_motion(take: Take, other: Take) -> bool:
    """Whether the two share all that a client would see. Quick, as it compares no samples."""
    same = all(getattr(take, name) is getattr(other, name) for name in ("skeleton", "analog"))
    same = same and (take.layers, take.timebase, take.space) == (other.layers, other.timebase, other.space)
    same = same and take.curves.keys() == other.curves.keys()
    return same and all(other.curves[channel] is samples for channel, samples in take.curves.items())

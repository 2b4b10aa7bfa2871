"""What is said about a take's frames: named ranges, events, notes, accepted findings and the places of a report."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, Protocol, get_args

from mocap_studio.wording import frames_text

Status = Literal["raw", "in work", "needs retake", "approved"]
STATUSES: tuple[Status, ...] = get_args(Status)


@dataclass(frozen=True, order=True)
class Note:
    start: int
    end: int
    """Included."""
    text: str


@dataclass(frozen=True)
class AcceptedFinding:
    """A fault that may stay."""

    kind: str
    target: str
    start: int
    end: int
    """Included."""
    note: str = ""

    def covers(self, fault: Located) -> bool:
        """Any overlap will do, because a fault's ends shift a little with edits nearby."""
        same = (self.kind, self.target) == (fault.kind, fault.target)
        return same and self.start <= fault.end and fault.start <= self.end


class Located(Protocol):
    @property
    def kind(self) -> str: ...
    @property
    def target(self) -> str: ...
    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...


@dataclass(frozen=True)
class Place:
    """Somewhere that an operation acted or failed to; the panel lists these, and a click goes there."""

    joint: str
    start: int
    end: int
    text: str
    timed: bool = True
    """False where it is about the joint, not about those frames."""

    def __str__(self) -> str:
        if not self.timed:
            return f"{self.joint} {self.text}"
        frames = frames_text(self.start, self.end)
        return f"{self.joint}, {frames}: {self.text}" if self.joint else f"{frames.capitalize()}: {self.text}"


@dataclass(frozen=True)
class NamedRange:
    name: str
    start: int
    end: int
    """Included."""


@dataclass(frozen=True)
class Event:
    label: str
    frame: float
    context: str = ""
    """Such as Left or Right."""
    sync: bool = False
    """It is also a sync marker, by which an engine keeps blended loops in step."""

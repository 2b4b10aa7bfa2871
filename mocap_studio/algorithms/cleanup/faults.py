"""A fault of one actor, as its repair describes it."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from mocap_studio.algorithms.motion.motion import Motion
from mocap_studio.maths.spans import Span


@dataclass(frozen=True)
class Fault:
    kind: str
    """As reports name it, such as "pop"."""
    joint: int
    """The actor's highest joint that causes it."""
    span: Span
    """In the motion's frames."""
    changed: Span
    """The frames that its repair changes."""
    size: float
    unit: Literal["cm", "°"]
    text: str = ""
    """What a report says of it, if not its kind and size."""


class Left(NamedTuple):
    fault: Fault
    reason: str
    """Completes "Left 2 faults…"."""


OUTSIDE = "that the range holds only part of"


@dataclass(frozen=True, eq=False)
class Repair:
    motion: Motion
    mended: list[Fault] = field(default_factory=list)
    left: list[Left] = field(default_factory=list)

    def then(self, later: Repair) -> Repair:
        return Repair(later.motion, self.mended + later.mended, self.left + later.left)

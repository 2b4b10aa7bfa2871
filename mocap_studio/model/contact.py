"""A stretch of frames in which a point of the body rests on something."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

Part = Literal["heel", "toe", "joint"]
PARTS: tuple[Part, ...] = ("heel", "toe", "joint")
Point = tuple[str, Part]


@dataclass(frozen=True, order=True)
class Contact:
    joint: str
    """For a heel or a toe, the leg's ankle."""
    start: int
    end: int
    """Included."""
    part: Part = "joint"

    @property
    def point(self) -> Point:
        return self.joint, self.part

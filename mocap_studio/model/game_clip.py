"""What a game engine is told of a take, besides its motion."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from mocap_studio.maths import Array

FOOTSTEP = "Footstep"
"""The usual name of a foot strike's event."""
Looping = Literal["", "open", "closed"]
"""After the last frame of an open loop comes the first. A closed one ends with its first pose again."""


@dataclass(frozen=True)
class AdditiveReference:
    """The pose that an engine subtracts from the clip. The clip itself holds full poses."""

    clip: str = ""
    """The name of another clip; without one, the pose is the take's own."""
    frame: int = 0


@dataclass(frozen=True)
class GameClip:
    name: str = ""
    """In the written file; without one, the take's."""
    additive: AdditiveReference | None = None
    bones: tuple[str, ...] = ()
    """The only joints that are written with motion; without any, all are."""
    curves: tuple[str, ...] = ()
    """The scalar channels that are plain properties. The others are blend shapes."""

    def retime(self, sources: Array) -> GameClip:
        if self.additive is None or self.additive.clip:
            return self
        return replace(self, additive=AdditiveReference("", int(np.abs(sources - self.additive.frame).argmin())))

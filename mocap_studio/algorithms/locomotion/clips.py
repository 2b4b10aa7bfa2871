"""What a built locomotion set consists of."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, NamedTuple

from mocap_studio.algorithms.locomotion.root_track import RootTrack
from mocap_studio.model.take import Take

Kind = Literal["idle", "loop", "start", "stop", "turn"]
KINDS: tuple[Kind, ...] = ("idle", "loop", "start", "stop", "turn")
CYCLES: tuple[Kind, ...] = ("idle", "loop")
"""The kinds that repeat. The others are transitions, which lead from one of these to another."""


class Join(NamedTuple):
    """The frame of an idle or a loop that a transition begins or ends with."""

    clip: str
    frame: int


@dataclass(frozen=True, eq=False)
class BuiltClip:
    name: str
    kind: Kind
    take: Take
    """With root motion, from the origin. An idle or a loop ends with its first pose again."""
    track: RootTrack
    leaves: Join | None = None
    enters: Join | None = None
    mirror_of: str = ""
    warnings: tuple[str, ...] = ()

    @property
    def last(self) -> int:
        return self.take.frames - 1

    @property
    def speed(self) -> float:
        """The root's mean, in cm/s."""
        return float(self.track.steps.sum()) / self.take.duration

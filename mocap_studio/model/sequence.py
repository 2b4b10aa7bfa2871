"""A sequence: clips of takes on tracks. The take that holds it has its result as curves."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Generic, Literal, Protocol, TypeVar

import numpy as np

from mocap_studio.errors import MocapError
from mocap_studio.maths import Array
from mocap_studio.maths.keys.hermite import Keys
from mocap_studio.maths.spans import ease
from mocap_studio.model.offsets import Chain
from mocap_studio.model.skeleton import Channel

Match = Literal["foot", "root", "none"]
Curve = Literal["smooth", "linear"]
MAX_TRACKS = 4
MAX_REPEATS = 100
SPEEDS = (0.1, 10.0)
MIDDLES = (0.15, 0.85)


class _Playable(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def frames(self) -> int: ...
    @property
    def fps(self) -> float: ...


Source = TypeVar("Source", bound=_Playable)
"""A take. That may itself hold a sequence, so it cannot be named here."""


@dataclass(frozen=True)
class Clip(Generic[Source]):
    number: int
    """Names it for as long as it exists."""
    take: Source
    """Its source as last seen, so that it outlives the source's removal. The id links the two."""
    start: int
    lap: int
    """Frames of the sequence for one repeat."""
    offset: float = 0.0
    """Seconds into the source at which it starts."""
    speed: float = 1.0
    repeats: int = 1
    track: int = 1
    match: Match = "foot"
    """What it shares with the clip before it, which gives it its place and heading."""
    fade: float = 0.3
    """Seconds of easing where no overlap says how long: at a cut, between repeats, and over a lower track."""
    curve: Curve = "smooth"
    middle: float = 0.5
    """How far through its transition it has half the weight."""
    x: float = 0.0
    z: float = 0.0
    turn: float = 0.0
    """Its nudge from where its match puts it: centimetres on the stage, and degrees about the up axis."""
    split_from: int = 0
    """The family of the clip that it was part of."""
    clock_shift: float = 0.0
    """Seconds to add to its source's clock, so that a moment keeps its time when the capture is replaced."""

    @property
    def family(self) -> int:
        """What the parts of a split clip share."""
        return self.split_from or self.number

    @property
    def is_nudged(self) -> bool:
        return bool(self.x or self.z or self.turn)

    @property
    def stop(self) -> int:
        """The frame after its last."""
        return self.start + self.lap * self.repeats

    def weights(self, shares: Array) -> Array:
        """Its weight at these shares of its transition."""
        bent = shares * (1 - self.middle) / (shares * (1 - self.middle) + (1 - shares) * self.middle)
        return ease(bent) if self.curve == "smooth" else bent


@dataclass(frozen=True, eq=False)
class Repair:
    """An edit of a sequence's curves, which is made again on each render."""

    operation: str
    parameters: Mapping[str, Any]
    label: str
    step: int
    """Its number in the history."""
    moments: Array
    """What played on each frame when it was made, which its parameters' frames go by: see `sequence.moments`."""
    problem: str = ""
    """Why it does not apply now. It does again once its frames are back."""


@dataclass(frozen=True, eq=False)
class AuthoredKeys:
    """Curves of a layer as they were last edited. Each render takes them from here, so that none wears them away."""

    layer: str
    mode: str
    curves: Mapping[Channel, Keys]
    """A joint's three of one kind, or the layer's weight."""
    chain: Chain | None
    rig: str
    """A digest of the joints and the space that they were made for."""
    moments: Array
    """As a repair's."""
    headings: Array | None
    """The body's on each of those frames, for curves that point in the world."""
    shown: str = ""
    """A digest of what the layer got on the present render. If it has something else, it has been edited since."""
    away: bool = False
    """Some of the keys are on frames that do not play now."""

    @property
    def channel(self) -> Channel:
        return next(iter(self.curves))


@dataclass(frozen=True)
class Sequence(Generic[Source]):
    fps: float
    clips: tuple[Clip[Source], ...] = ()
    """In the order in which they were made."""
    lock_feet: bool = True
    repairs: tuple[Repair, ...] = ()
    authored: tuple[AuthoredKeys, ...] = ()
    """The oldest first. Curves that were edited while some of their keys were away are here more than once."""

    @property
    def frames(self) -> int:
        return max((clip.stop for clip in self.clips), default=1)

    @property
    def sources(self) -> tuple[Source, ...]:
        return tuple(dict.fromkeys(clip.take for clip in self.clips))

    @property
    def free_number(self) -> int:
        return max((clip.number for clip in self.clips), default=0) + 1

    def clip(self, number: int) -> Clip[Source]:
        for clip in self.clips:
            if clip.number == number:
                return clip
        numbers = ", ".join(str(clip.number) for clip in self.clips) or "none"
        raise MocapError(f"The sequence has no clip {number}. It has {numbers}.")

    def on_track(self, track: int) -> list[Clip]:
        """In order of time."""
        return sorted((clip for clip in self.clips if clip.track == track), key=lambda clip: (clip.start, clip.number))

    def before(self, clip: Clip) -> Clip | None:
        """Its neighbour on its track."""
        row = self.on_track(clip.track)
        return row[row.index(clip) - 1] if row[0] != clip else None

    def after(self, clip: Clip) -> list[Clip]:
        row = self.on_track(clip.track)
        return row[row.index(clip) + 1 :]

    def with_clips(self, *changed: Clip) -> Sequence:
        """In place of those of their numbers, or else added."""
        return replace(self, clips=tuple({clip.number: clip for clip in (*self.clips, *changed)}.values()))

    def without(self, clip: Clip) -> Sequence:
        return replace(self, clips=tuple(own for own in self.clips if own.number != clip.number))

    def shifted(self, clips: Iterable[Clip], frames: int) -> Sequence:
        return self.with_clips(*(replace(clip, start=max(clip.start + frames, 0)) for clip in clips))

    def rippled(self, changed: Clip) -> Sequence:
        """With the later clips of its track following its end, so that their transitions stay."""
        old = self.clip(changed.number)
        return self.shifted(self.after(old), changed.stop - old.stop).with_clips(changed)

    # A clip's time in its source

    def step(self, clip: Clip) -> float:
        """Source frames for each frame of the sequence."""
        return clip.speed * clip.take.fps / self.fps

    def source_span(self, clip: Clip) -> tuple[float, float]:
        first = round(clip.offset * clip.take.fps, 9)
        return first, first + (clip.lap - 1) * self.step(clip)

    def source_frames(self, clip: Clip, frames: Array) -> Array:
        """Of frames counted from the start of a lap. Beyond the source's ends, its end poses hold."""
        return np.clip(self.source_span(clip)[0] + frames * self.step(clip), 0, clip.take.frames - 1)

    def spanning(self, clip: Clip, first: float, last: float) -> Clip:
        """The clip showing these frames of its source."""
        if first > last:
            raise MocapError(f"A clip of {clip.take.name} cannot run from frame {first:g} to frame {last:g}.")
        return replace(clip, offset=first / clip.take.fps, lap=int((last - first) / self.step(clip) + 1e-6) + 1)

    def overruns(self, clip: Clip) -> bool:
        """Whether it asks for frames that its source no longer has."""
        first, last = self.source_span(clip)
        return first < -1 or last > clip.take.frames + self.step(clip)

"""A take's reference files. Video and sound are placed on the timecode's clock, so a trim leaves them in sync."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from mocap_studio.maths import Array
from mocap_studio.model.timebase import Timebase

Kind = Literal["video", "sound"]
VIEWPORT_LENS = 32.0
LENSES = (5.0, 120.0)
_SAME_SECONDS = 1e-9


@dataclass(frozen=True)
class Reference:
    path: str
    """For an image sequence, any one of its images."""
    start: float
    """The time of its first frame or sample on the timecode's clock, in real seconds."""
    fps: float = 24.0
    """Of an image sequence. Other files state their own."""
    time_warp: tuple[tuple[float, float], ...] = ()
    """Once the take is retimed: linear keys of a time on its clock, and the seconds by which the file is ahead."""

    @cached_property
    def _keys(self) -> Array:
        return np.array(self.time_warp or [(0.0, 0.0)]).T.copy()

    def _clock(self, timebase: Timebase, frames: Array) -> Array:
        """When what these frames show was recorded."""
        times = float(timebase.start) + frames / timebase.fps
        return times + np.interp(times, self._keys[0], self._keys[1])

    def times(self, timebase: Timebase, frames: Array) -> Array:
        """How many seconds into the file these frames of the take are."""
        return self._clock(timebase, frames) - self.start

    def seconds_at(self, timebase: Timebase, frame: int) -> float:
        """How far into the file a frame of the take is."""
        return float(self.times(timebase, np.array(frame)))

    def retime(self, old: Timebase, sources: Array, new: Timebase) -> Reference:
        """For the take whose frame n is the old one's at time `sources[n]`."""
        times = float(new.start) + np.arange(len(sources)) / new.fps
        ahead = self._clock(old, sources) - times
        if np.abs(ahead).max() < _SAME_SECONDS:
            return replace(self, time_warp=()) if self.time_warp else self
        bends = np.ones(len(times), bool)
        bends[1:-1] = np.abs(np.diff(ahead, 2)) > _SAME_SECONDS / 10
        return replace(self, time_warp=tuple(zip(times[bends].tolist(), ahead[bends].tolist())))


@dataclass(frozen=True)
class SavedCamera:
    """The view in which the figure lines up with the video: on the stage, in centimetres and degrees."""

    target: tuple[float, ...]
    yaw: float
    pitch: float
    distance: float
    lens: float = VIEWPORT_LENS
    """The video's field of view, from top to bottom."""
    orthographic: bool = False


@dataclass(frozen=True)
class Media:
    video: Reference | None = None
    sound: Reference | None = None
    camera: SavedCamera | None = None
    character: str = ""
    """The path of the FBX or glTF file whose skinned mesh the skeleton wears."""
    scenery: tuple[str, ...] = ()
    """The paths of files of static set geometry."""

    def of(self, kind: Kind) -> Reference | None:
        return self.video if kind == "video" else self.sound

    def retime(self, old: Timebase, sources: Array, new: Timebase) -> Media:
        video, sound = (file and file.retime(old, sources, new) for file in (self.video, self.sound))
        return self if video is self.video and sound is self.sound else replace(self, video=video, sound=sound)

"""A take's reference files. Video and sound are placed on the timecode's clock, so a trim leaves them in sync."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from mocap_studio.model.timebase import Timebase

Kind = Literal["video", "sound"]
VIEWPORT_LENS = 32.0
LENSES = (5.0, 120.0)


@dataclass(frozen=True)
class Reference:
    path: str
    """For an image sequence, any one of its images."""
    start: float
    """The time of its first frame or sample on the timecode's clock, in real seconds."""
    fps: float = 24.0
    """Of an image sequence. Other files state their own."""

    def seconds_at(self, timebase: Timebase, frame: int) -> float:
        """How far into the file a frame of the take is."""
        return float(timebase.start) + timebase.seconds(frame) - self.start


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

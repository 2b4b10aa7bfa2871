"""Adding, removing and reordering frames."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from mocap_studio.algorithms.markers.parenting import carry_markers, find_parents
from mocap_studio.errors import MocapError
from mocap_studio.maths import Array
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.model.time_map import check_length, retime
from mocap_studio.operations.core.base import Operation, Result, Scope
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.operations.curves.bridge import Bridge
from mocap_studio.operations.timing.joins import eased_join
from mocap_studio.progress import Progress


def _with_repeats(take: Take, frame: int, repeats: int) -> Array:
    """Source frames in which one frame is followed by copies of itself."""
    take.check_frame(frame)
    check_length(take, take.frames + repeats)
    return np.r_[: frame + 1, np.full(repeats, frame), frame + 1 : take.frames]


@dataclass(frozen=True)
class Hold(Operation):
    """Hold one frame's pose for extra frames; what follows comes later."""

    name = "hold"
    label = "Hold frame"
    group = "Time"
    scope = Scope.NONE
    reframes = True

    at: int = parameter(0, "The frame to hold.", low=0, playhead=True)
    frames: int = parameter(10, "How many frames to add.", low=1, slider=(1, 240))

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        sources = _with_repeats(take, self.at, self.frames)
        summary = f"Frame {self.at} is held for {self.frames} more frames, {self.frames / take.fps:.2f} s."
        return Result(retime(take, sources), summary, source_frames=sources)


@dataclass(frozen=True)
class InsertFrames(Operation):
    """Insert frames that lead smoothly from one frame to the next, as where a recorder dropped some."""

    name = "insert-frames"
    label = "Insert frames"
    group = "Time"
    scope = Scope.NONE
    reframes = True

    at: int = parameter(0, "The new frames follow this one.", low=0, playhead=True, label="After")
    frames: int = parameter(1, "How many frames to add.", low=1, slider=(1, 60))

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        sources = _with_repeats(take, self.at, self.frames)
        new = Selection(start=self.at + 1, end=self.at + self.frames, feather=0)
        bridged = Bridge().apply(retime(take, sources), new, progress).take
        compared = sources.astype(float)
        compared[new.frames(bridged)] = np.nan
        return Result(bridged, f"{self.frames} new frames follow frame {self.at}.", source_frames=compared)


@dataclass(frozen=True)
class DeleteFrames(Operation):
    """Remove the range and join what is left.

    The two sides ease into each other over the feather time; with a feather of 0 the join is a plain cut.
    """

    name = "delete-frames"
    label = "Delete frames"
    group = "Time"
    scope = Scope.RANGE | Scope.FEATHER
    reframes = True

    close_gap: bool = parameter(True, "Move what follows along the ground, so that the body does not jump.")

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        start, end = selection.span(take)
        sources = np.r_[:start, end + 1 : take.frames]
        if not len(sources):
            raise MocapError("That would delete every frame. Set a range first.")
        shorter = retime(take, sources)
        if start > 0 and end < take.frames - 1:
            eased = eased_join(shorter, start, take, start, selection.feather, self.close_gap)
            shorter = carry_markers(shorter, eased, find_parents(take))
        return Result(shorter, f"Frames {start} to {end} are removed; {len(sources)} are left.", source_frames=sources)


@dataclass(frozen=True)
class Reverse(Operation):
    """Play the take, or the range, backwards.

    A range eases into the frames around it over the feather time, and the body travels on from where it has got to.
    """

    name = "reverse"
    label = "Reverse"
    group = "Time"
    scope = Scope.RANGE | Scope.FEATHER
    reframes = True

    def apply(self, take: Take, selection: Selection, progress: Progress) -> Result:
        start, end = selection.span(take)
        sources = np.r_[:start, np.arange(end, start - 1, -1), end + 1 : take.frames]
        backwards = cut = retime(take, sources)
        for seam in (start, end + 1) if selection.feather else ():
            if 0 < seam < take.frames:
                backwards = eased_join(backwards, seam, backwards, seam - 1, selection.feather, carry_travel=True)
        if backwards is not cut:
            backwards = carry_markers(cut, backwards, find_parents(take))
        return Result(backwards, f"Frames {start} to {end} play backwards.", source_frames=sources)

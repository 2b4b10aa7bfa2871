"""Two takes, or two stages of one, frame for frame: how far apart their bodies are."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from mocap_studio.algorithms.measure.movement import UNSEEN_CM, centimetres, joint_gaps, marker_gaps
from mocap_studio.algorithms.space.space_change import in_space
from mocap_studio.maths import Array
from mocap_studio.model.take import Take
from mocap_studio.model.time_map import aligned, retime
from mocap_studio.progress import Progress, part, silent

_WHOLE = 1e-6


@dataclass(frozen=True, eq=False)
class Comparison:
    other: Take
    """The other side in the take's frames, units and axes. Where it has no frame, it holds the nearest pose."""
    distances: Array
    """For each frame, the centimetres between the two places of the point that differs most; NaN if there is none."""
    points: Array
    """For each frame, the name of that joint or marker."""

    @property
    def compared(self) -> int:
        """How many frames have a distance."""
        return int(np.isfinite(self.distances).sum())

    @property
    def furthest(self) -> int | None:
        """The frame of the greatest distance, if the two differ."""
        known = np.nan_to_num(self.distances)
        return int(known.argmax()) if known.max() >= UNSEEN_CM else None

    def __str__(self) -> str:
        if not self.compared:
            return "They have no joint or marker in common on any frame."
        text = "Every joint and marker that they share is in the same place."
        if (frame := self.furthest) is not None:
            most, mean = centimetres(self.distances[frame]), centimetres(float(np.nanmean(self.distances)))
            text = f"Up to {most} apart, at {self.points[frame]} on frame {frame}; {mean} on average."
        frames = len(self.distances)
        return text + (f" Only {self.compared} of {frames} frames are in both." if self.compared < frames else "")


def by_time(take: Take, other: Take) -> Array:
    """For each frame, the time in the other's frames that is as long after its start; NaN past its end."""
    sources = np.arange(take.frames) * (other.fps / take.fps)
    return np.where(sources <= other.frames - 1 + _WHOLE, sources, np.nan)


def by_capture(take: Take, stage: Take) -> Array:
    """For each frame, the time in another stage of the take that shows the same moment of the capture, or NaN."""
    ours, theirs = (np.arange(t.frames) if t.capture_frames is None else t.capture_frames for t in (take, stage))
    if np.array_equal(ours, theirs, equal_nan=True):
        return np.arange(take.frames, dtype=float)
    known = np.flatnonzero(np.isfinite(theirs))
    moments, first = np.unique(theirs[known], return_index=True)
    if not len(moments):
        return np.full(take.frames, np.nan)
    sources = np.interp(ours, moments, known[first], np.nan, np.nan)
    step = np.median(np.diff(moments)) if len(moments) > 1 else 1
    nearest = theirs[np.nan_to_num(sources).round().astype(int)]
    return np.where(np.abs(nearest - ours) <= step, sources, np.nan)  # not across a cut


def compare(take: Take, other: Take, sources: Array, progress: Progress = silent) -> Comparison:
    """sources: from `by_time` or `by_capture`."""
    frames = np.flatnonzero(np.isfinite(sources))
    beside = in_space(_in_step(take, other, sources, part(progress, 0, 0.3)), take.space)
    distances, points = np.full(take.frames, np.nan), np.full(take.frames, "", object)

    def keep_greater(at: Array, gaps: Array, names: Array) -> None:
        greater = gaps > np.nan_to_num(distances[at], nan=-1)
        distances[at[greater]], points[at[greater]] = gaps[greater], names[greater]

    for apart in joint_gaps(beside, take, frames, frames, part(progress, 0.3, 1)):
        keep_greater(apart.frames, apart.gaps.max(axis=0), np.array(apart.names, object)[apart.gaps.argmax(axis=0)])
    for marker, gaps in marker_gaps(beside, take, frames, frames):
        keep_greater(frames, gaps, np.full(len(frames), marker, object))
    return Comparison(beside, distances, points)


def _in_step(take: Take, other: Take, sources: Array, progress: Progress) -> Take:
    frames, known = np.arange(take.frames), np.flatnonzero(np.isfinite(sources))
    if other.frames == take.frames and np.array_equal(sources, frames):
        return other
    if not (np.abs(sources - sources.round()) > _WHOLE).any():
        return replace(aligned(other, sources), timebase=take.timebase)
    times = np.interp(frames, known, sources[known]).clip(0, other.frames - 1)
    return retime(replace(other, analog=None, events=(), contacts=None), times, take.timebase, progress)

"""Finds where tracks are rough, and tries every shape of fault there."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mocap_studio.algorithms.cleanup.pop_search.fits import FaultFit, Shape, Window, fit
from mocap_studio.algorithms.cleanup.pop_search.geometry import Geometry
from mocap_studio.maths import Array
from mocap_studio.maths.vectors import length, picked

CONTEXT_SECONDS = 0.035
"""Good motion fitted on either side of a fault."""
USUAL_SECONDS = 0.5
"""The stretch of motion that a fault must stand out from."""
FAINT = 0.5
"""The share of the threshold that is enough for a step which undoes a clear one."""
FEWEST_FRAMES = 6
"""In fewer, a pop and an impact are the same curve."""
_PROMINENCE, _CALM = 0.6, 0.3
"""Bounds on third differences that spare the fit most of the windows that it would refuse."""
_SPOILT = 4
"""Third differences that one bad frame spoils."""
_BATCH = 2048


@dataclass(frozen=True)
class Criteria:
    fps: float
    least: float
    """The smallest fault, in the tracks' units or in radians."""
    longest: int
    """Frames in the longest pop."""
    threshold: float
    """The least `Fit.score`."""
    steps: bool = True

    @property
    def context(self) -> int:
        return max(4, round(CONTEXT_SECONDS * self.fps))


@dataclass(frozen=True)
class Suspect:
    track: int
    start: int
    """The first faulty frame, or the first after a step."""
    window: Window
    amounts: Array
    """(3, terms), as in `FaultFit`."""
    score: float


class Search:
    """Over tracks (components, tracks, frames) of at least `FEWEST_FRAMES`."""

    def __init__(self, tracks: Array, geometry: Geometry, criteria: Criteria) -> None:
        tracks = np.ascontiguousarray(tracks)
        self.tracks, self.geometry, self.criteria = tracks, geometry, criteria
        self.frames = tracks.shape[2]
        self.speeds = np.stack([geometry.travel(own[:, :-1], own[:, 1:]) for own in tracks.swapaxes(0, 1)], axis=1)
        jerk = length(np.diff(self.speeds, 2))
        self.usual = np.maximum(_running_median(jerk, criteria.fps), criteria.least / 50)
        # Both by the frame that a jump arrives at, with one more for the frame after the last.
        self.usual, self.jerk = (np.pad(values, ((0, 0), (2, 2)), "edge") for values in (self.usual, jerk))

    def suspects(self, wanted: Array) -> list[Suspect]:
        """All plausible faults near the wanted frames (tracks, frames); many overlap."""
        rows, frames = np.nonzero(wanted & (self.jerk[:, :-1] > self.criteria.least))
        left, peak, right = (self.jerk[rows, np.maximum(frames + step, 0)] for step in (-1, 0, 1))
        prominence = (peak >= np.maximum(left, right)) * peak / (self.criteria.threshold * self.usual[rows, frames])
        found: list[Suspect] = []
        for shapes, share in (([(Shape.STEP, 0)], FAINT), (self._stretches(), 1)):
            kept = prominence > _PROMINENCE * share
            placings = self._around(rows[kept], frames[kept], {width for _, width in shapes})
            for shape, width in shapes:
                for window, tracks, starts in self._windows(shape, width, *placings[width]):
                    found += self._tried(window, tracks, starts)
        return found

    def _stretches(self) -> list[tuple[Shape, int]]:
        longest = self.criteria.longest
        shifts = range(2, max(longest, self.criteria.context) + 1)
        return [(Shape.POP, width) for width in range(1, longest + 1)] + [(Shape.SHIFT, width) for width in shifts]

    def _around(self, rows: Array, frames: Array, widths: set[int]) -> dict[int, tuple[Array, Array]]:
        """By width, the track and start of each stretch that touches a peak, with rough ends and calm beyond them."""
        reach = max(widths) + 3
        near = frames[:, None] + np.arange(-reach, reach + 1)
        jerk = self.jerk[rows[:, None], np.clip(near, 0, self.frames)]
        rough = jerk > np.maximum(self.usual[rows, frames], self.criteria.least / 10)[:, None]
        rough &= (near >= 0) & (near <= self.frames)
        calm = (jerk < _CALM * jerk[:, reach, None]) | (near < 2) | (near >= self.frames - 1)
        placings = {}
        for width in widths:
            at = reach + np.arange(-width - 1, 2)
            opens, closes = calm[:, at - 2] & rough[:, at - 1], rough[:, at + width + 1] & calm[:, at + width + 2]
            peaks, columns = np.nonzero(opens & closes)
            placings[width] = np.divmod(np.unique(rows[peaks] * self.frames + near[peaks, at[columns]]), self.frames)
        return placings

    def _windows(self, shape: Shape, width: int, rows: Array, starts: Array) -> Iterator[tuple[Window, Array, Array]]:
        """Batches that share a window. At an end of the track, one side makes up for what the other lacks."""
        good = min(2 * self.criteria.context, self.frames - width)
        if good < FEWEST_FRAMES - 1:
            return
        befores = np.clip(good // 2, good - (self.frames - width - starts), starts)
        for before in np.unique(befores).tolist():
            members = np.flatnonzero(befores == before)
            for batch in np.array_split(members, ceil(len(members) / _BATCH)):
                yield Window(shape, before, width, good - before), rows[batch], starts[batch]

    def _samples(self, window: Window, rows: Array, starts: Array) -> Array:
        frames = (starts - window.before)[:, None] + np.arange(window.frames)
        if window.shape is Shape.POP:
            values = picked(self.tracks, rows, frames)
            return self.geometry.travel(values[..., window.before - 1, None], values)
        # Summed speeds are blind to a lasting offset, even of a joint that turns meanwhile.
        samples = np.zeros((3, *frames.shape))
        np.cumsum(picked(self.speeds, rows, frames[:, :-1]), axis=2, out=samples[..., 1:])
        return samples

    def _tried(self, window: Window, rows: Array, starts: Array) -> list[Suspect]:
        samples = self._samples(window, rows, starts)
        least_score = self.criteria.threshold * (FAINT if window.shape is Shape.STEP else 1)
        fitted = fit(samples, window, self.criteria.fps, self.usual[rows, starts], least_score)
        if not fitted.score.max() > least_score:
            return []
        return [
            Suspect(int(rows[i]), int(starts[i]), window, fitted.amounts[:, i], float(fitted.score[i]))
            for i in np.flatnonzero(self._plausible(window, samples, fitted))
        ]

    def _plausible(self, window: Window, samples: Array, fitted: FaultFit) -> Array:
        sizes, least, threshold = length(fitted.amounts), self.criteria.least, self.criteria.threshold
        largest = sizes.max(axis=1)
        if window.shape is Shape.STEP:
            if min(window.before, window.after) > 1:
                return (fitted.score > FAINT * threshold) & (largest > least)
            # On an outermost frame only its size tells a jump from an impact.
            pace = np.median(length(np.diff(samples)), axis=1)
            return (fitted.score > 2 * threshold) & (largest > np.maximum(least, 3 * pace))
        clear = (fitted.score > threshold) & (sizes > 3 * fitted.errors)[:, [0, -1]].all(axis=1)
        if window.shape is Shape.SHIFT:
            return clear & (largest > least) & (length(fitted.amounts.sum(axis=2)) < 0.5 * largest)
        # A swell without a jump is motion.
        jumps = length(np.diff(fitted.amounts, prepend=0, append=0)).max(axis=1)
        return clear & (largest > least) & (jumps > 0.6 * largest)


def _running_median(values: Array, fps: float) -> Array:
    """Along the frames, in strides; a little below the median, so that a fault in a very short track cannot set it."""
    frames = values.shape[1]
    size = min(max(25, round(USUAL_SECONDS * fps)), frames)
    if size <= _SPOILT:
        return np.zeros_like(values)
    stride, rank = max(1, size // 4), (size - _SPOILT - 1) // 2
    medians = np.partition(sliding_window_view(values, size, axis=1)[:, ::stride], rank)[..., rank]
    return medians[:, np.clip((np.arange(frames) - (size - stride) // 2) // stride, 0, medians.shape[1] - 1)]

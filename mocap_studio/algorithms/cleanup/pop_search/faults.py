"""Chooses among the suspects, pairs the steps, and works out what undoes each fault."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from mocap_studio.algorithms.cleanup.pop_search.fits import Shape
from mocap_studio.algorithms.cleanup.pop_search.geometry import Geometry
from mocap_studio.algorithms.cleanup.pop_search.search import FEWEST_FRAMES, USUAL_SECONDS, Criteria, Search, Suspect
from mocap_studio.maths import Array
from mocap_studio.maths.spans import Span, ease
from mocap_studio.maths.vectors import length

RETURN_SECONDS = 2.0
"""A step that is undone within this time marks the frames between as off."""
FADE_SECONDS = 0.25
"""A lone step is spread over at most this time on either side."""
_LONE_STRENGTH = 1.25
_LONE_PACE = 0.3
"""Times the threshold: how many frames' travel a lone step must span."""
_PASSES = 4

Kind = Literal["pop", "shift", "step"]


@dataclass(frozen=True, eq=False)
class Fault:
    kind: Kind
    """pop: a few frames are off. shift: more are, between two jumps. step: one jump, from `first` to `last`."""
    first: int
    last: int
    size: float
    """In the track's units, or radians."""
    correction: Array
    """(3, frames): the offsets that undo it, in the track's own axes."""
    start: int
    """The first frame of the correction, which for a step comes before `first`."""

    @property
    def frames(self) -> slice:
        """Those that a mend changes."""
        return slice(self.start, self.start + self.correction.shape[1])

    def shifted(self, frames: int) -> "Fault":
        return replace(self, first=self.first + frames, last=self.last + frames, start=self.start + frames)


def mend(track: Array, faults: Iterable[Fault], geometry: Geometry) -> Array:
    """A copy of a track (components, frames) without these faults, which are in the order found."""
    mended = track.copy()
    for fault in faults:
        mended[:, fault.frames] = geometry.compose(mended[:, fault.frames], geometry.exp(fault.correction))
    return mended


def find(tracks: Array, geometry: Geometry, criteria: Criteria, span: Span | None = None) -> list[list[Fault]]:
    """The faults of each of the tracks (components, tracks, frames). A step in `span` is faded within it.

    One fault can hide its neighbour, so the search is repeated around what it found, as if that were mended.
    """
    _, count, frames = tracks.shape
    found: list[list[Fault]] = [[] for _ in range(count)]
    rows, wanted = np.arange(count), np.full((count, frames), frames >= FEWEST_FRAMES)
    reach = round(USUAL_SECONDS * criteria.fps)
    for repeat in range(_PASSES):
        if not (again := wanted.any(axis=1)).any():
            break
        tracks, rows, wanted = tracks.compress(again, axis=1), rows[again], wanted[again]
        search = Search(tracks, geometry, criteria)
        chosen = _chosen(search.suspects(wanted))
        wanted[:] = False
        for track, suspects in chosen.items():
            faults = list(_Reading(search, track, span or (0, frames - 1)).faults(suspects))
            for fault in faults:
                wanted[track, max(fault.start - reach, 0) : fault.frames.stop + reach] = True
            if repeat == 0:  # the step that undoes a lone one may still be hidden
                faults = [fault for fault in faults if fault.kind != "step"]
            tracks[:, track] = mend(tracks[:, track], faults, geometry)
            found[rows[track]] += faults
    return found


def _chosen(suspects: list[Suspect]) -> dict[int, list[Suspect]]:
    """For each track, the best suspects that keep clear of each other, in order of time."""

    def merit(suspect: Suspect) -> tuple[bool, float]:
        return suspect.window.shape is not Shape.STEP, suspect.score

    chosen, taken = defaultdict(list), set[tuple[int, int]]()
    for suspect in sorted(suspects, key=merit, reverse=True):
        frames = range(suspect.start - 1, suspect.start + suspect.window.width + 1)
        cells = [(suspect.track, frame) for frame in frames]
        if taken.isdisjoint(cells):
            taken.update(cells)
            chosen[suspect.track].append(suspect)
    return {track: sorted(members, key=lambda suspect: suspect.start) for track, members in chosen.items()}


@dataclass(frozen=True, eq=False)
class _Jump:
    frame: int
    """The frame that it arrives at."""
    offset: Array
    """What it adds to the frames from there on, in their own axes."""
    travel: Array
    """The same, as a vector in the parent's axes."""
    strength: float
    """Its score over the threshold."""


class _Reading:
    """Turns one track's suspects into faults."""

    def __init__(self, search: Search, track: int, span: Span) -> None:
        self.values, self.speeds, self.frames = search.tracks[:, track], search.speeds[:, track], search.frames
        self.geometry, self.criteria, self.span = search.geometry, search.criteria, span

    def faults(self, suspects: list[Suspect]) -> Iterator[Fault]:
        found, jumps = [], []
        for suspect in suspects:
            if suspect.window.shape is Shape.POP:
                found.append(self._pop(suspect))
            elif suspect.window.shape is Shape.SHIFT:
                found.append(self._shift(self._jump(suspect, 0), self._jump(suspect, 1)))
            else:
                jumps.append(self._jump(suspect, 0))
        found += self._paired(jumps)
        # Rotations do not commute: a fault within another must be undone first.
        found.sort(key=lambda fault: (fault.kind == "step", fault.last - fault.first))
        return (fault for fault in found if fault.kind == "pop" or self.criteria.steps)

    def _pop(self, suspect: Suspect) -> Fault:
        geometry, start = self.geometry, suspect.start
        anchor, values = self.values[:, start - 1, None], self.values[:, start : start + suspect.window.width]
        mended = geometry.moved(anchor, geometry.travel(anchor, values) - suspect.amounts)
        return self._stretch(start, geometry.log(geometry.between(values, mended)))

    def _stretch(self, start: int, correction: Array) -> Fault:
        width, size = correction.shape[1], float(length(correction).max())
        kind: Kind = "pop" if width <= self.criteria.longest else "shift"
        return Fault(kind, start, start + width - 1, size, correction, start)

    def _jump(self, suspect: Suspect, term: int) -> _Jump:
        frame = suspect.start + term * suspect.window.width
        travel, strength = suspect.amounts[:, term], suspect.score / self.criteria.threshold
        due = self.geometry.moved(self.values[:, frame - 1], self.speeds[:, frame - 1] - travel)
        return _Jump(frame, self.geometry.between(due, self.values[:, frame]), travel, strength)

    def _paired(self, jumps: list[_Jump]) -> Iterator[Fault]:
        waiting = jumps[::-1]
        while waiting:
            jump = waiting.pop()
            if back := self._return_of(jump, reversed(waiting)):
                waiting.remove(back)
                yield self._shift(jump, back)
            elif self._stands_alone(jump):
                yield self._lone(jump)

    def _stands_alone(self, jump: _Jump) -> bool:
        """Nothing confirms a lone step, and its mend changes more frames, so it must stand out further."""
        beside = [frame for frame in (jump.frame - 2, jump.frame) if 0 <= frame < self.frames - 1]
        pace = length(self.speeds[:, beside]).max()
        return bool(
            jump.strength > _LONE_STRENGTH and length(jump.travel) > _LONE_PACE * self.criteria.threshold * pace
        )

    def _return_of(self, jump: _Jump, later: Iterable[_Jump]) -> _Jump | None:
        for other in later:
            if other.frame - jump.frame > RETURN_SECONDS * self.criteria.fps:
                break
            weaker, stronger = sorted([jump.strength, other.strength])
            most = (0.5 if weaker > 1 else 0.3) * self.geometry.size(jump.offset)
            if stronger > 1 and min(self._left(jump, other)) < most:
                return other
        return None

    def _left(self, jump: _Jump, back: _Jump) -> tuple[float, float]:
        """What two jumps leave if the offset rides on the joint, and if, briefly, it is fixed in the parent's axes."""
        brief = back.frame - jump.frame <= USUAL_SECONDS * self.criteria.fps
        own = float(self.geometry.size(self.geometry.compose(jump.offset, back.offset)))
        return own, float(length(jump.travel + back.travel)) if brief else np.inf

    def _shift(self, jump: _Jump, back: _Jump) -> Fault:
        geometry, undo = self.geometry, self.geometry.inverse(jump.offset)
        own, in_parent = self._left(jump, back)
        if 2 * in_parent < own:
            values = self.values[:, jump.frame : back.frame]
            mended = geometry.moved(values, np.linspace(-jump.travel, back.travel, values.shape[1], axis=1))
            return self._stretch(jump.frame, geometry.log(geometry.between(values, mended)))
        drift = geometry.log(geometry.between(undo, back.offset))[:, None] * np.linspace(0, 1, back.frame - jump.frame)
        return self._stretch(jump.frame, geometry.log(geometry.compose(undo[:, None], geometry.exp(drift))))

    def _lone(self, jump: _Jump) -> Fault:
        frame, offset = jump.frame, self.geometry.log(jump.offset)[:, None]
        if min(frame, self.frames - frame) <= self.criteria.longest:  # a pop that the take's end cut short
            if frame <= self.frames - frame:
                return self._stretch(0, offset.repeat(frame, axis=1))
            return self._stretch(frame, -offset.repeat(self.frames - frame, axis=1))
        low, high = self.span if self.span[0] < frame <= self.span[1] else (0, self.frames - 1)
        reach = max(3, round(FADE_SECONDS * self.criteria.fps))
        start, stop = max(frame - reach, low, 1), min(frame + reach, high + 1, self.frames - 1)
        speeds = self.speeds[:, start - 1 : stop].copy()
        speeds[:, frame - start] -= jump.travel
        shares = best_fade(speeds, jump.travel, frame - start, stop - frame)
        used = np.flatnonzero(shares)
        size = float(np.linalg.norm(offset))
        return Fault("step", frame - 1, frame, size, offset * shares[used], start + int(used[0]))


def best_fade(speeds: Array, jump: Array, before: int, after: int) -> Array:
    """The share of the jump (3,) to add to each of the frames before and after it, some of which may need none.

    speeds: (3, before + after + 1), into each of these frames and out of the last, with the jump itself left out.
    A track that drifted and snapped back, or jumped and settled, is wrong on one side only, and the kink there says
    which. So fades on either side compete with an even one, and the one that leaves the least acceleration wins.
    """
    time = np.arange(-before, after)
    fades = [ease((time + before + 1) / (before + after + 1)) - (time >= 0)]
    for room, distance, sign in ((before, -1 - time, 1), (after, time, -1)):
        # Continued across the jump, each of these would reach exactly one.
        nearness = np.maximum(1 - (distance + 1) / (np.arange(3, room + 1)[:, None] + 1), 0) * (distance >= 0)
        fades += [sign * nearness**power for power in (1, 2, 3)]
    table = np.vstack(fades)
    shares = np.diff(table, prepend=0, append=0)
    shares[:, before] += 1
    accelerations = np.diff(speeds[:, None] + jump[:, None, None] * shares)
    return table[np.square(accelerations).sum(axis=(0, 2)).argmin()]

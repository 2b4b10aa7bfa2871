"""Keeping two clips in step as one takes over, wherever they were put and however long they overlap."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from mocap_studio.algorithms.blend.gait_phase import IN_STEP, Gait, gait_at
from mocap_studio.algorithms.sequence.segments import ClipSegment
from mocap_studio.maths import Array
from mocap_studio.maths.spans import Span, ease
from mocap_studio.model.sequence import Sequence

_EASY_CHANGE, _MOST_CHANGE = 0.15, 0.6
"""Of the tempo. For more than the first, catching up spreads beyond the overlap."""
_FURTHEST, _BRIEFEST_FADE = 1.0, 0.15
"""Seconds."""
_STUMBLE = 0.1
"""Strides that a cut can skip or repeat with the feet left to make it up."""
_SLOWING = 1.5
"""How much worse it is than hurrying: at one speed, slower steps are longer, and legs reach only so far."""


@dataclass(frozen=True, eq=False)
class Timed:
    stint: ClipSegment
    frames: Array
    """What it plays on each of its frames, counted from the start of its lap."""
    join: Span
    """The frames of the sequence that are mixed or retimed as it takes over."""

    def plays_as(self, other: Timed) -> bool:
        return (self.stint, self.join) == (other.stint, other.join) and np.array_equal(self.frames, other.frames)


class _Stepping(NamedTuple):
    """A stint's gait on the frames of the sequence."""

    gait: Gait
    first: float
    step: float
    origin: int

    def phase(self, frames: Array) -> Array:
        return self.gait.phase(self.first + (frames - self.origin) * self.step)

    def frames(self, phases: Array) -> Array:
        """Counted from the start of the lap."""
        return (self.gait.frame(phases) - self.first) / self.step


def timed(sequence: Sequence, stints: list[ClipSegment]) -> list[Timed]:
    """A clip's own frames are met again on either side, so nothing else in the sequence moves in time."""
    listed: list[Timed] = []
    for stint, following in zip(stints, [*stints[1:], None]):
        new = Timed(stint, _own_frames(stint), _overlap(stint))
        if listed and listed[-1].stint.stop >= stint.start:
            alone = stint.stop - stint.start - stint.overlap - (following.overlap if following else 0)
            room = (stint.start - listed[-1].join[1] - 2, (alone // 2 if following else alone) - 1)
            put_in_step = _overlap_in_step if stint.overlap > 1 else _cut_in_step
            listed[-1], new = put_in_step(sequence, listed[-1], new, room) or (listed[-1], new)
        listed.append(new)
    return listed


def _own_frames(stint: ClipSegment) -> Array:
    return np.arange(stint.start, stint.stop) - float(stint.origin)


def _overlap(stint: ClipSegment) -> Span:
    return stint.start, stint.start + stint.overlap - 1


def _stepping(sequence: Sequence, stint: ClipSegment, frame: float) -> _Stepping | None:
    first, step = sequence.source_span(stint.clip)[0], sequence.step(stint.clip)
    gait = gait_at(stint.clip.take, first + (frame - stint.origin) * step)
    return gait and _Stepping(gait, first, step, stint.origin)


def _cut_in_step(sequence: Sequence, old: Timed, new: Timed, room: Span) -> tuple[Timed, Timed] | None:
    """A cut from one part of a stride to another becomes an overlap of its fade, in which the two can be in step."""
    cut, half = new.stint.start, min(round(new.stint.clip.fade * sequence.fps / 2), *room)
    if half < 2:
        return None
    ours, theirs, at = _stepping(sequence, old.stint, cut - 1), _stepping(sequence, new.stint, cut), np.array([cut])
    if ours is None or theirs is None or abs((theirs.phase(at) - ours.phase(at) + 0.5)[0] % 1 - 0.5) < _STUMBLE:
        return None
    ending, opening = replace(old.stint, stop=cut + half), replace(new.stint, start=cut - half, overlap=2 * half)
    longer = Timed(ending, np.r_[old.frames, _own_frames(ending)[len(old.frames) :]], old.join)
    earlier = Timed(opening, _own_frames(opening), _overlap(opening))
    return _overlap_in_step(sequence, longer, earlier, (room[0] - half, room[1] - half))


def _overlap_in_step(sequence: Sequence, old: Timed, new: Timed, room: Span) -> tuple[Timed, Timed] | None:
    """Nothing where no retiming helps. room: the frames before and after the overlap that may be retimed."""
    start, end = new.join
    ours, theirs = _stepping(sequence, old.stint, start), _stepping(sequence, new.stint, end)
    if ours is None or theirs is None:
        return None
    overlap = np.arange(start, end + 1)
    apart = theirs.phase(overlap) - ours.phase(overlap)
    if np.abs(apart - np.round(apart.mean())).max() < IN_STEP:
        return None
    options = (
        _caught_up(old, new, ours, theirs, strides, room, sequence.fps)
        for strides in np.floor(apart.mean()) + np.arange(2)
    )
    best = min(filter(None, options), key=lambda option: option[0], default=None)
    return best and best[1:]


def _caught_up(
    old: Timed, new: Timed, ours: _Stepping, theirs: _Stepping, strides: float, room: Span, fps: float
) -> tuple[float, Timed, Timed] | None:
    """What it costs, and both on one phase. strides: how many the second has counted more than the first."""
    (start, end), clip = new.join, new.stint.clip

    def eased(frames: Array) -> tuple[Array, float]:
        """The phase as one tempo gives way to the other, and how far it then is behind the second's."""
        shares = clip.weights(np.clip((frames[1:] - start + 0.5) / (end - start + 2), 0, 1))
        tempo = (1 - shares) * np.diff(ours.phase(frames)) + shares * np.diff(theirs.phase(frames))
        phases = ours.phase(frames[:1]) + np.r_[0, np.cumsum(tempo)]
        return phases, float(theirs.phase(frames[-1:])[0] - strides - phases[-1])

    phases, behind = eased(np.arange(start, end + 1))
    wanted = max(abs(behind) / np.diff(phases).mean() / _EASY_CHANGE - (end - start), 0)
    before, after = (int(np.clip(own, 0, _FURTHEST * fps)) for own in room)
    before = min(before, int(max(wanted / 2, wanted - after)))
    frames = np.arange(start - before, end + min(after, int(wanted - before)) + 1)
    phases, behind = eased(frames)
    shares = np.linspace(0, 1, len(frames))
    hurry = np.cumsum(ease(4 * shares) * ease(4 - 4 * shares))
    if len(frames) < 4 or (change := behind * np.diff(hurry).max() / hurry[-1] / np.diff(phases).min()) < -_MOST_CHANGE:
        return None
    phases = phases + behind * hurry / hurry[-1]
    # The fade shrinks to where both takes have frames.
    both = (phases <= ours.gait.phases[-1] + 1e-9) & (phases + strides >= theirs.gait.phases[0] - 1e-9)
    fade = frames[both & (frames >= start) & (frames <= end)]
    if len(fade) < max(min(_BRIEFEST_FADE * fps, (end - start) / 2), 2) or change > 2 * _MOST_CHANGE:
        return None
    first, last = int(fade[0]), int(fade[-1])
    ending = np.r_[old.frames[: frames[0] - old.stint.start], ours.frames(phases[frames <= last])]
    opening = np.r_[theirs.frames(phases[frames >= first] + strides), new.frames[frames[-1] + 1 - start :]]
    return (
        max(change, -_SLOWING * change) + 0.3 * (1 - len(fade) / (end - start + 1)),
        Timed(replace(old.stint, stop=last + 1), ending, old.join),
        Timed(replace(new.stint, start=first, overlap=len(fade)), opening, (int(frames[0]), int(frames[-1]))),
    )

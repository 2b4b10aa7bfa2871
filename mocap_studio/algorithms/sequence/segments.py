"""Which clip of a sequence plays when, and where one hands over to the next."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import pairwise

from mocap_studio.model.sequence import Clip, Sequence


@dataclass(frozen=True)
class ClipSegment:
    """An unbroken run of one lap of a clip."""

    clip: Clip
    origin: int
    """The frame at which that lap starts."""
    start: int
    stop: int
    overlap: int = 0
    """How many of its first frames the stint before it shares. With none it follows a cut or a gap."""


def stints(sequence: Sequence) -> list[ClipSegment]:
    """In order of time. No frame is in more than two."""
    listed: list[ClipSegment] = []
    runs = _uncovered(sequence)
    for before, stint in zip(runs[:1] + runs, runs):
        if listed and listed[-1].stop == stint.start:
            if _continues(sequence, listed[-1], stint):
                listed[-1] = replace(listed[-1], stop=stint.stop)
                continue
            listed[-1], stint = _overlapped(sequence, listed[-1], before.clip, stint)
        listed.append(stint)
    return listed


def _uncovered(sequence: Sequence) -> list[ClipSegment]:
    """The highest track plays, and on one track the clip that started last."""
    edges = sorted({edge for clip in sequence.clips for edge in range(clip.start, clip.stop + 1, clip.lap)})
    runs: list[ClipSegment] = []
    for start, stop in pairwise(edges):
        if present := [clip for clip in sequence.clips if clip.start <= start < clip.stop]:
            clip = max(present, key=lambda clip: (clip.track, clip.start, clip.number))
            origin = start - (start - clip.start) % clip.lap
            if runs and (runs[-1].clip, runs[-1].origin) == (clip, origin):
                runs[-1] = replace(runs[-1], stop=stop)
            else:
                runs.append(ClipSegment(clip, origin, start, stop))
    return runs


def _continues(sequence: Sequence, old: ClipSegment, new: ClipSegment) -> bool:
    """As the halves of a split clip do."""
    a, b = old.clip, new.clip
    reached = a.offset + (new.origin - old.origin) * a.speed / sequence.fps
    return (a.take, a.speed) == (b.take, b.speed) and not b.is_nudged and abs(reached - b.offset) < 1e-6


def _overlapped(sequence: Sequence, old: ClipSegment, a: Clip, new: ClipSegment) -> tuple[ClipSegment, ClipSegment]:
    """Two stints that meet, with the covered one reaching under the other. a: the clip on which `old` ends."""
    b = new.clip
    if a is b:
        return old, new
    if new.start == b.start:
        whole = a.track == b.track and a.stop <= b.stop
        left = a.stop - new.start if whole else min(a.stop - new.start, round(b.fade * sequence.fps), b.lap // 2)
        frames = max(min(left, old.origin + _reach(sequence, old) - new.start, new.stop - new.start), 0)
        return replace(old, stop=old.stop + frames), replace(new, overlap=frames)
    frames = min(round(a.fade * sequence.fps), new.start - new.origin, old.stop - old.start - old.overlap)
    return old, replace(new, start=new.start - frames, overlap=frames)


def _reach(sequence: Sequence, stint: ClipSegment) -> int:
    """How many frames from its origin a stint can play: its lap, or all that its source has."""
    clip = stint.clip
    return max(clip.lap, int((clip.take.frames - 1 - sequence.source_span(clip)[0]) / sequence.step(clip)) + 1)

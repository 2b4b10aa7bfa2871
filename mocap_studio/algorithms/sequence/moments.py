"""Which moment of which clip plays on each frame, so that a correction can stay with it when the clips change."""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from mocap_studio.algorithms.sequence.segments import stints
from mocap_studio.algorithms.sequence.timing import timed
from mocap_studio.maths import Array
from mocap_studio.model.sequence import Sequence

FAMILY, CLIP, LAP, SECONDS = range(4)
_SAME_SECONDS = 1e-6


def moments(sequence: Sequence) -> Array:
    """(4, frames): the clip's family, number and lap, and its source's clock time. All are 0 in a gap.

    A frame of a transition belongs to the clip that has more of the weight.
    """
    table = np.zeros((4, sequence.frames))
    for own in timed(sequence, stints(sequence)):
        stint, clip = own.stint, own.stint.clip
        skipped = int(stint.overlap * clip.middle)
        frames, played = slice(stint.start + skipped, stint.stop), own.frames[skipped:]
        table[:SECONDS, frames] = [[clip.family], [clip.number], [(stint.origin - clip.start) // clip.lap]]
        start = float(clip.take.timebase.start) + clip.clock_shift
        table[SECONDS, frames] = start + sequence.source_frames(clip, played) / clip.take.fps
    return table


def of_present_clips(table: Array, sequence: Sequence) -> Array:
    """Without the clips that were deleted, whose numbers new ones may get."""
    present = np.isin(table[FAMILY], [0, *(clip.family for clip in sequence.clips)])
    return table if present.all() else np.where(present, table, 0)


def traced(old: Array, new: Array) -> Array:
    """For each frame of the new moments, the time in frames at which the old ones had it; NaN if they did not."""
    sources, olds, news = np.full(new.shape[1], np.nan), _laps(old), _laps(new)
    known = {_name(old, lap) for lap in olds}
    for was in olds:
        name, times = _name(old, was), old[SECONDS, was]
        # A part that was split off has a new number. A lap that was there before has its own corrections.
        heirs = [lap for lap in news if _name(new, lap) == name]
        others = (lap for lap in news if _name(new, lap)[FAMILY] == name[FAMILY] and _name(new, lap) not in known)
        heirs += sorted(others, key=lambda lap: abs(lap[0] - np.interp(new[SECONDS, lap[0]], times, was)))
        ordered, first = np.unique(times, return_index=True)
        free = np.ones(len(ordered), bool)
        for lap in heirs:
            wanted = new[SECONDS, lap]
            inside = (wanted >= ordered[0] - _SAME_SECONDS) & (wanted <= ordered[-1] + _SAME_SECONDS)
            found = inside & (np.interp(wanted, ordered, free) > 0.5) & np.isnan(sources[lap])
            same = len(wanted) == len(times) and np.abs(wanted - times).max() < _SAME_SECONDS
            sources[lap[found]] = (was if same else np.interp(wanted, ordered, was[first]))[found]
            free &= (ordered < wanted.min() - _SAME_SECONDS) | (ordered > wanted.max() + _SAME_SECONDS)
    return sources.round(6)


def _laps(table: Array) -> list[Array]:
    """The frames of each unbroken run of one lap of a clip."""
    edges = [0, *(np.flatnonzero(np.diff(table[:SECONDS]).any(axis=0)) + 1), table.shape[1]]
    return [np.arange(first, stop) for first, stop in pairwise(edges) if table[FAMILY, first]]


def _name(table: Array, lap: Array) -> tuple[float, ...]:
    return tuple(table[:SECONDS, lap[0]])

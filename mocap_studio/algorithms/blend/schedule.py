"""When each take of a blend plays, and with what share."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mocap_studio.algorithms.blend.registration import Registration
from mocap_studio.errors import MocapError
from mocap_studio.maths import Array
from mocap_studio.maths.spans import ease, runs
from mocap_studio.model.take import Take

NO_WEIGHT = 1e-6
_RUN_OUT_SECONDS = 0.3


class Schedule(NamedTuple):
    """(takes, frames of the blend). The current take is the first."""

    sources: Array
    weights: Array


def with_rest(shares: Array) -> Array:
    """The other takes' shares (others, frames), under what is left for the current one. Too much is scaled down."""
    shares = shares / np.maximum(shares.sum(axis=0), 1)
    return np.vstack([np.maximum(1 - shares.sum(axis=0), 0), shares])


def on_own_timing(takes: Sequence[Take], found: Sequence[Registration], shares: Array) -> Schedule:
    """Every frame of the current take. Another take fades in and out where its frames start and end."""
    frames, last = np.arange(takes[0].frames), takes[0].frames - 1
    present = np.ones_like(shares)
    for row, own in zip(present, found):
        reach = min(_RUN_OUT_SECONDS * takes[0].fps, len(own.times) / 3)
        row *= ease((frames - own.start) / reach) if own.start > 0 else 1
        row *= ease((own.end - frames) / reach) if own.end < last else 1
    return Schedule(_clipped(_times(frames, found), takes), with_rest(shares * present))


def on_mixed_timing(takes: Sequence[Take], found: Sequence[Registration], shares: Array) -> Schedule:
    """The longest stretch in which all takes that have weight have frames. One with all of it has its own speed."""
    longest = max(take.frames for take in takes)
    frames = np.arange(-longest, takes[0].frames + longest)
    times, weights = _times(frames, found), with_rest(shares)[:, np.clip(frames, 0, takes[0].frames - 1)]
    playable = ((np.abs(_clipped(times, takes) - times) < 1e-6) | (weights < NO_WEIGHT)).all(axis=0)
    start, end = max(runs(playable), key=lambda span: span[1] - span[0], default=(0, 0))
    if start == end:
        raise MocapError("These takes have no frames in common to blend.")
    times, weights = times[:, start : end + 1], weights[:, start : end + 1]
    rates = (weights[:, 1:] / np.maximum(np.diff(times), 1e-3)).sum(axis=0)
    clock = np.concatenate([[0], np.cumsum(1 / rates)])
    ticks = np.arange(int(clock[-1] + 1e-6) + 1)
    sources, weights = (np.array([np.interp(ticks, clock, row) for row in rows]) for rows in (times, weights))
    return Schedule(_clipped(sources, takes), weights)


def _times(frames: Array, found: Sequence[Registration]) -> Array:
    """Beyond what they share, takes carry on at their own speed."""
    inside = [np.clip(frames, own.start, own.end) for own in found]
    return np.array([frames, *(own.times[at - own.start] + frames - at for own, at in zip(found, inside))], float)


def _clipped(times: Array, takes: Sequence[Take]) -> Array:
    return np.clip(times, 0, [[take.frames - 1] for take in takes])

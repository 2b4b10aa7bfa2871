"""Which stretches of a take make the best loops."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from mocap_studio.algorithms.blend.loops import best_apart, lag_table
from mocap_studio.algorithms.contacts import contacts_of, mask
from mocap_studio.algorithms.contacts.steps import climbs
from mocap_studio.algorithms.measure.point_clouds import Clouds, distances
from mocap_studio.algorithms.measure.pose_distance import WINDOW, pose_clouds, search_frames
from mocap_studio.errors import MocapError
from mocap_studio.maths import Array, vectors
from mocap_studio.maths.spans import Span
from mocap_studio.model.take import Take
from mocap_studio.progress import Progress, silent

Fixed = tuple[int | None, int | None]
"""The start and the seam, where the user has chosen them."""
LEAST_PERIOD = 4
_LIVELY, _IDLE = (0.55, 4.0), (2.0, 10.0)
"""The lengths that are tried, in seconds."""
_IDLE_CM = 6.0
"""An idle's poses stay this close to each other."""
_OFFERED = 5
_PER_SECOND, _PER_CONTACT, _DAWDLING = 1.0, 0.4, 15.0
"""Costs, in centimetres at the seam: of length, of a contact at one end only, and of going slower than the take."""
_ENOUGH_MOTION = 0.7
_WALKING = 20.0
"""cm/s."""


class Loop(NamedTuple):
    start: int
    seam: int
    """The frame that is like the start: the first that is not in the loop."""
    gap: float
    """How unlike the two are, in centimetres."""


def end_clouds(take: Take, starts: Array, seams: Array) -> tuple[Clouds, Clouds]:
    """Near the ends of the take they hold less motion, rather than motion that is guessed."""
    room = max(min(starts.min(), take.frames - 1 - seams.max()), 1)
    window = min(WINDOW, 2 * room / take.fps)
    opening, closing = (pose_clouds(take, ends, window=window, climbing=climbs(take)) for ends in (starts, seams))
    return opening, closing


def measured(take: Take, start: int, seam: int) -> Loop:
    return Loop(start, seam, float(distances(*end_clouds(take, np.array([start]), np.array([seam])))[0, 0]))


def best_loops(
    take: Take,
    span: Span,
    shortest: float | None = None,
    longest: float | None = None,
    progress: Progress = silent,
    fixed: Fixed = (None, None),
) -> list[Loop]:
    """Best first. Lengths are seconds; those not given suit the motion."""
    span = (span[0] if fixed[0] is None else fixed[0], span[1] if fixed[1] is None else fixed[1])
    if span[1] - span[0] < LEAST_PERIOD:
        raise MocapError(f"A loop needs at least {LEAST_PERIOD} frames of the range, and one after them.")
    frames = search_frames(take, *span)
    step = int(frames[1] - frames[0]) if len(frames) > 1 else 1
    clouds, rate = pose_clouds(take, frames, climbing=climbs(take)), take.fps / step
    progress(0.4)
    most = max(longest or _IDLE[1], 2 * (shortest or 0))
    table = lag_table(clouds, min(int(most * rate) + 1, len(frames) - 1))
    progress(0.7)
    reach = np.maximum.accumulate(np.where(np.isfinite(table), table, 0), axis=1)
    usual = float(np.percentile(reach[:, : round(_LIVELY[1] * rate) + 1][:, -1], 90))
    idle = usual < _IDLE_CM
    low, high = _periods(take, span, shortest, longest, idle)
    lags = np.arange(table.shape[1])
    # Were it not for its lack of motion, a pause would be the best loop of any take.
    costs = table + np.maximum(_ENOUGH_MOTION * usual - reach, 0) + _PER_SECOND * lags / rate * (not idle)
    later = np.minimum(np.arange(len(frames))[:, None] + lags, len(frames) - 1)
    costs += _dawdling(clouds, later, rate)
    for resting in mask(take, contacts_of(take)).values():
        costs += _PER_CONTACT * (resting[frames][later] != resting[frames][:, None])
    costs[:, (lags < max(min(low // step, lags[-1]), 1)) | (lags > -(-high // step))] = np.inf
    if fixed[0] is not None:
        costs[1:] = np.inf
    if fixed[1] is not None:
        costs[later < len(frames) - 1] = np.inf
    progress(0.9)
    coarse = [(int(frames[row]), int(frames[row + lag])) for row, lag in best_apart(costs, _OFFERED)]
    return [_refined(take, ends, step, span, (low, high), fixed) for ends in coarse or [span]]


def _periods(take: Take, span: Span, shortest: float | None, longest: float | None, idle: bool) -> tuple[int, int]:
    """The fewest and the most frames of a lap."""
    room, usual = span[1] - span[0], _IDLE if idle else _LIVELY
    if shortest and longest and shortest > longest:
        raise MocapError(f"The shortest loop, {shortest:g} s, is longer than the longest, {longest:g} s.")
    longest = longest or max(usual[1], 2 * (shortest or 0))
    shortest = shortest or min(usual[0], 0.7 * room / take.fps, 0.7 * longest)
    low = max(round(shortest * take.fps), LEAST_PERIOD)
    if low > room:
        raise MocapError(f"A loop of {low / take.fps:.2f} s needs {low + 1} frames, and there are {room + 1}.")
    return low, max(round(longest * take.fps), low)


def _dawdling(clouds: Clouds, later: Array, rate: float) -> Array | float:
    """The first and last steps of a walk may close well, but they are not the walk."""
    walked = np.concatenate([[0], vectors.length(np.diff(clouds.centres)).cumsum()])
    pace = walked[-1] / max(len(walked) - 1, 1)
    if pace * rate < _WALKING:
        return 0.0
    paces = (walked[later] - walked[:, None]) / np.maximum(np.arange(later.shape[1]), 1)
    return _DAWDLING * np.maximum(1 - paces / pace, 0)


def _refined(take: Take, ends: Span, step: int, span: Span, periods: tuple[int, int], fixed: Fixed) -> Loop:
    starts, seams = (
        np.arange(max(end - 2 * step, span[0]), min(end + 2 * step, span[1]) + 1)
        if given is None
        else np.array([given])
        for end, given in zip(ends, fixed)
    )
    gaps, lengths = distances(*end_clouds(take, starts, seams)), seams - starts[:, None]
    allowed = np.where((lengths >= periods[0]) & (lengths <= periods[1]), gaps, np.inf)
    row, column = np.unravel_index(allowed.argmin(), gaps.shape)
    return Loop(int(starts[row]), int(seams[column]), float(gaps[row, column]))

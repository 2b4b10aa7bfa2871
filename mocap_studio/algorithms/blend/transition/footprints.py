"""When a foot is down in a join, where it stands, and how it gets from one place to the next.

Lengths are centimetres on an adult. A place is (x, z, heading), the heading as the arc that the heel makes.
"""

from __future__ import annotations

import numpy as np

from mocap_studio.algorithms.blend.transition.jolts import ALLOWANCE, hardest
from mocap_studio.maths import Array
from mocap_studio.maths.signals import corrections
from mocap_studio.maths.spans import Span, ease, runs

_RESTLESS = 25.0
"""cm/s of a foot's mixed speed, under which it stays down for the take that has it down."""
_BRIEFEST_SWING, _STEP, _GETTING_UNDER_WAY, _PLACING = 0.15, 0.35, 0.1, 0.2
"""Seconds."""
_WORTH_A_STEP, _LEAST_LIFT, _MOST_LIFT = 1.5, 2.0, 5.0
_GENTLER = (0.025, 0.05, 0.1, 0.2)
"""Seconds over which the change to a swing is smoothed, tried in turn."""


def stances(planted: Array, speeds: Array, weights: Array, fps: float) -> Array:
    """(legs, frames), from (legs, takes, frames). A foot steps as soon as a take that steps has any say.

    A vote would keep it down through half of the stepping take's swing, and drag it along.
    """
    unrest = (weights * speeds * ~planted).sum(axis=1)
    support = (weights * planted).sum(axis=1)
    down = (support > 0) & (unrest < _RESTLESS)
    # The body leaves the ground only where the take with more weight does.
    falling = ~down.any(axis=0) & ((weights * planted.any(axis=0)).sum(axis=0) > 0.5)
    for first, last in runs(falling):
        frames = slice(first, last + 1)
        down[unrest[:, frames].sum(axis=1).argmin(), frames] = True
    for own, sources in zip(down, planted):
        for first, last in runs(~own):
            inner = first > 0 and last < len(own) - 1
            if inner and last - first < _BRIEFEST_SWING * fps and sources[:, first : last + 1].any(axis=0).all():
                own[first : last + 1] = (weights * sources)[:, first : last + 1].any()
    return down


def mixed_track(tracks: Array, planted: Array, down: Array, weights: Array, fps: float) -> tuple[Array, Array]:
    """Places (3, frames) from the sum of mixed velocities, and heights. tracks: (takes, place and height, frames).

    A take's swing does not count while the foot is down.
    """
    counts = np.array([ease(corrections.distance_to(down & ~own) / (_GETTING_UNDER_WAY * fps)) for own in planted])
    say = weights * counts
    steps = (np.diff(tracks[:, :3]) * (say[:, None, 1:] + say[:, None, :-1]) / 2).sum(axis=0)
    frames, heights = np.arange(len(down)), np.zeros(len(down))
    for height, own, weight, count in zip(tracks[:, 3], planted, weights, counts):
        level = np.interp(frames, frames[own], height[own]) if own.any() else height
        heights += weight * (level + count * (height - level))
    return np.cumsum(np.pad(steps, ((0, 0), (1, 0))), axis=1), heights


def has_time(gaps: Array, down: Array, free: Span, fps: float) -> bool:
    """Whether the swings in this span can make up the gap between its ends. gaps: (3, frames)."""
    gap = float(np.linalg.norm(gaps[:, free[1]] - gaps[:, free[0]]))
    longest = max((last - first + 1 for first, last in runs(~down[free[0] : free[1] + 1])), default=0)
    return gap < _WORTH_A_STEP or 6 * gap < ALLOWANCE * (longest / fps) ** 2


def widened(down: Array, free: Span) -> Span:
    """To the end of the next swing, or else to the start of the last."""
    swings = runs(~down)
    later = [(free[0], last) for first, last in swings if last > free[1]]
    earlier = [(first, free[1]) for first, last in swings if first < free[0]]
    return max(later[:1] + earlier[-1:], key=lambda span: (~down[span[0] : span[1] + 1]).sum(), default=free)


def with_step(down: Array, others: Array, free: Span, middle: float, fps: float) -> Array:
    """With a step of its own, as near to the middle as another foot carries the body."""
    size = min(round(_STEP * fps), (free[1] - free[0] - 2) // 2)
    if size < 2:
        return down
    starts = np.arange(free[0] + 1, free[1] - size)
    unsupported = np.convolve(~others, np.ones(size + 2), "valid")[starts - 1]
    start = starts[(unsupported * len(down) + np.abs(starts + size / 2 - middle)).argmin()]
    return down & ~np.isin(np.arange(len(down)), np.arange(start, start + size))


def offsets(gaps: Array, down: Array, free: Span, fps: float) -> Array:
    """(3, frames) near the gaps, and the gaps themselves outside the span. They change only while the foot swings."""
    start, end = free
    swings = [(start + a - 1, start + b + 1) for a, b in runs(np.r_[False, ~down[start + 1 : end], False])] or [free]
    edges = np.array([start, *np.ravel(swings), end]).reshape(-1, 2)
    # Least squares: each footprint lies under the body, and each swing gains little acceleration.
    changes = np.diff(np.eye(len(edges)), axis=0)
    stiffness = np.array([(_PLACING * fps / (b - a)) ** 3 for a, b in swings]) * _PLACING * fps / 4
    matrix = changes.T * stiffness @ changes + np.diag(edges[:, 1] - edges[:, 0] + 1.0)
    pull = np.array([gaps[:, a : b + 1].sum(axis=1) for a, b in edges])
    matrix[[0, -1]], pull[[0, -1]] = np.eye(len(edges))[[0, -1]], gaps[:, [start, end]].T
    places, frames = np.linalg.solve(matrix, pull), np.arange(len(down))
    found = places[0][:, None] + sum(
        change[:, None] * _minimum_jerk((frames - a) / (b - a)) for change, (a, b) in zip(changes @ places, swings)
    )
    return np.where((frames < start) | (frames > end), gaps, found)


def lifts(places: Array, heights: Array, down: Array, support: Array, free: Span) -> Array:
    """What a swing needs to clear the floor, as far as it is mixed with a standing foot. support: that foot's share."""
    added = np.zeros(len(down))
    for first, last in runs(~down):
        first, last = first - 1, last + 1
        if first < 0 or last == len(down) or last < free[0] or first > free[1]:
            continue
        frames, shares = slice(first, last + 1), np.linspace(0, 1, last - first + 1)
        arch = ease(shares / 0.4) * ease((1 - shares) / 0.4)
        clearance = heights[frames] - np.interp(shares, [0, 1], heights[[first, last]])
        stride = np.linalg.norm(places[:, last] - places[:, first])
        wanted = min(_LEAST_LIFT + 0.15 * stride, _MOST_LIFT, stride)
        lack = max(wanted - clearance @ arch / (arch @ arch), 0)
        added[frames] = arch * lack * ease(4 * (support[frames] @ arch / arch.sum()) - 0.4)
    return added


def unhurried(path: Array, mixed: Array, usual: float, fixed: Array, fps: float) -> Array:
    """A path (4, frames) whose swings leave the mixed foot and return to it gently enough. usual: in cm/s².

    A foot that is down in one take and high in the other would otherwise shoot up as it is let go.
    """
    trust, tried = np.where(fixed, 1e9, 1.0), [path]
    for seconds in _GENTLER:
        if haste(tried[-1], usual, fps) < 0.5:
            break
        tried.append(mixed + np.array([corrections.smoothed(row, trust, seconds * fps) for row in path - mixed]))
    return min(tried, key=lambda own: haste(own, usual, fps))


def acceleration(paths: Array, fps: float) -> float:
    """The hardest of any path (..., 4, frames), apart from its heading."""
    return float(hardest(paths[..., [0, 1, 3], :], fps).max())


def haste(path: Array, usual: float, fps: float) -> float:
    """By how many allowances it accelerates harder than is usual."""
    return max(acceleration(path, fps) - usual, 0) / ALLOWANCE


def _minimum_jerk(shares: Array) -> Array:
    shares = np.clip(shares, 0, 1)
    return shares**3 * (10 - 15 * shares + 6 * shares**2)

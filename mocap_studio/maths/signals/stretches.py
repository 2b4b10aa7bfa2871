"""The stretches into which wraps and flips cut rotation curves, which are in degrees."""

import numpy as np

from mocap_studio.maths import Array, euler
from mocap_studio.maths.spans import Span

_WRAP_SLACK, _JUMP = 90, 120


def wraps(degrees: Array) -> Array:
    """The frames that one curve reaches by a jump of about whole turns."""
    steps = np.diff(degrees)
    far = np.flatnonzero(np.abs(steps) > 180)
    return far[np.abs(euler.wrap(steps[far])) < _WRAP_SLACK] + 1


def jumps(angles: Array) -> Array:
    """The frames that any of some curves (curves, frames) reaches by a wrap or a flip."""
    return np.flatnonzero((np.abs(np.diff(angles)) > _JUMP).any(axis=0)) + 1


def stretch_at(cuts: Array, frame: int, frames: int) -> Span:
    """From the cut at or before a frame up to the next one, or to the ends."""
    edges, place = np.r_[0, cuts, frames], int(np.searchsorted(cuts, frame, "right"))
    return int(edges[place]), int(edges[place + 1]) - 1


def is_out_of_turn(degrees: Array, cuts: Array, frame: int) -> bool:
    """Whether the wraps leave a frame on another turn than most of its curve."""
    turns = np.r_[0, np.cumsum(np.round((degrees[cuts] - degrees[cuts - 1]) / 360))].astype(int)
    usual = np.bincount(turns - turns.min(), np.diff(np.r_[0, cuts, len(degrees)])).argmax() + turns.min()
    return bool(turns[np.searchsorted(cuts, frame, "right")] != usual)


def other_solution(angles: Array, span: Span) -> Array:
    """The twins of a span of a track (3, frames), on the turns that meet the frame before it, or else after it."""
    twins = euler.twin(angles[:, span[0] : span[1] + 1])
    if span[0] > 0:
        gap = angles[:, span[0] - 1] - twins[:, 0]
    elif span[1] < angles.shape[1] - 1:
        gap = angles[:, span[1] + 1] - twins[:, -1]
    else:
        gap = -twins.mean(axis=1)
    return twins + 360 * np.round(gap / 360)[:, None]

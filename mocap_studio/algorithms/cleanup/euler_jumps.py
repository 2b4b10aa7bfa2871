"""Jumps in one joint's Euler curves (3, frames) that its pose does not make: finding them, and removing them."""

from typing import Literal, NamedTuple

import numpy as np

from mocap_studio.maths import Array, euler
from mocap_studio.maths.spans import runs

LEAST_JUMP = 5.0
"""Degrees of needless travel from one frame to the next that make a fault."""


class Jump(NamedTuple):
    frame: int
    """The first frame after it."""
    kind: Literal["flip", "wrap", "lock"]


def _steady(angles: Array, order: str, hinge: bool) -> Array:
    return euler.unwrap(angles) if hinge else euler.continuous(angles, order)


def find_jumps(angles: Array, order: str, hinge: bool = False) -> list[Jump]:
    """hinge: the joint lacks a channel, so that it has no other solution to flip to."""
    travel = euler.steps(angles)
    if not (travel > LEAST_JUMP).any():
        return []
    needed = euler.steps(_steady(angles, order, hinge)) + LEAST_JUMP
    wrapped = euler.steps(euler.unwrap(angles)) <= needed
    locked = euler.in_lock(angles)
    return [
        Jump(step + 1, "wrap" if wrapped[step] else "lock" if locked[step] or locked[step + 1] else "flip")
        for step in np.flatnonzero(travel > needed).tolist()
    ]


def without_jumps(angles: Array, order: str, hinge: bool = False, anchor: int | None = None) -> Array:
    """The same poses, in the Euler solution of the anchor frame, or else of most frames. Those keep their bits."""
    track = _steady(angles, order, hinge)
    if hinge:
        turns = np.round((angles - track) / 360)
        track = track + 360 * (np.round(np.median(turns, axis=1)) if anchor is None else turns[:, anchor])[:, None]
    else:
        _restore_sound_locks(track, angles)
        track = euler.nearest_solution(track, angles, None if anchor is None else np.arange(angles.shape[1]) == anchor)
    return np.where(np.abs(track - angles) < 1e-9, angles, track)


def _restore_sound_locks(track: Array, angles: Array) -> None:
    """In lock, any sharing of the outer angles is right: keep the curves' own where it has no jump."""
    for start, end in runs(euler.in_lock(angles)):
        around = slice(max(start - 1, 0), end + 2)
        own, steady = angles[:, around], track[:, around]
        if (euler.steps(own) <= euler.steps(steady) + LEAST_JUMP).all():
            track[:, around] = euler.nearest_solution(own, steady, ~euler.in_lock(own))

"""A start, a stop or a turn, faded out of one lap and into another."""

from __future__ import annotations

from dataclasses import replace
from math import ceil
from typing import NamedTuple

import numpy as np

from mocap_studio.algorithms.blend.conforming import conform
from mocap_studio.algorithms.blend.matching_frames import best_moments
from mocap_studio.algorithms.locomotion.fitting import SHARED_FRAMES, End, fitted
from mocap_studio.algorithms.locomotion.laps import Lap
from mocap_studio.algorithms.locomotion.root_track import RootTrack, on_floor
from mocap_studio.algorithms.root_motion import trajectory
from mocap_studio.errors import MocapError
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.operations.blending.transition import Transition
from mocap_studio.operations.core.other_take import OtherTake
from mocap_studio.progress import silent

_FADE, _SEARCHED, _OPENING = 0.4, 0.25, 0.4
"""Seconds."""
_ROOM, _ROOM_TO_SETTLE = 0.07, 0.25
"""Seconds of the lap beyond the fade, in which the feet get to their places. After a stop they have no next step."""


class Made(NamedTuple):
    take: Take
    track: RootTrack
    leaves: int
    enters: int
    """Frames of the two laps."""
    gap: float
    """The centimetres by which the capture and a lap differed, at the worse end."""


def end_velocities(take: Take) -> tuple[complex, complex]:
    """cm/s as it begins and as it ends: ahead + i to the left."""
    count = min(max(round(_OPENING * take.fps), 1), take.frames - 1)

    def over(frames: slice) -> complex:
        path = on_floor(take.space, trajectory.hips_path(take, frames))
        return complex((path[-1] - path[0]) * take.fps / count * np.exp(-1j * trajectory.mean_heading(take, frames)))

    return over(slice(count + 1)), over(slice(take.frames - 1 - count, None))


def between(source: Take, before: Lap, after: Lap) -> Made:
    take = conform(replace(source, loop=""), before.motion.in_place)
    half = min(round(_FADE * take.fps / 2), (take.frames - 4) // 5)
    if half < 1:
        raise MocapError("it has too few frames at this rate. Choose a longer range.")
    room, searched = ceil(1.3 * half) + 1, min(round(_SEARCHED * take.fps), half)

    laps, start = _around(before, room)
    leave, enter, opening_gap = best_moments(laps, take, _choice(before, start, room, -1), (room, room + searched), 1)[
        0
    ]
    first = _join_frame(before, leave - _reach(before, room, -1), -1)
    take = _joined(before.played(first, leave + room), take, leave - first, enter, half)

    (laps, start), last = _around(after, room), take.frames - 1 - room
    leave, enter, closing_gap = best_moments(take, laps, (last - searched, last), _choice(after, start, room, 1), 1)[0]
    final = _join_frame(after, enter + _reach(after, room, 1), 1)
    take = _joined(take, after.played(enter - room, final), leave, room, half)

    opening, closing = End(before, first % before.period), End(after, final % after.period)
    return Made(*fitted(take, opening, closing), opening.frame, closing.frame, max(opening_gap, closing_gap))


def _reach(lap: Lap, room: int, side: int) -> int:
    """The frames from the middle of a fade to the join."""
    seconds = _ROOM_TO_SETTLE if side > 0 and not lap.captured else _ROOM
    return room + max(round(seconds * lap.motion.in_place.fps), SHARED_FRAMES)


def _around(lap: Lap, room: int) -> tuple[Take, int]:
    """Laps to search in, and the first frame of one that has room on both sides."""
    start = ceil(2 * _reach(lap, room, 1) / lap.period) * lap.period
    return lap.played(0, 2 * start + lap.period), start


def _choice(lap: Lap, start: int, room: int, side: int) -> tuple[int, int]:
    """Any moment of a loop may match. An idle's poses are all alike, so its join decides."""
    frame = start - side * _reach(lap, room, side)
    return (start, start + lap.period - 1) if lap.captured else (frame, frame)


def _join_frame(lap: Lap, frame: int, side: int) -> int:
    """The nearest from this frame on, forwards or backwards."""
    return frame + side * min((join - frame) * side % lap.period for join in lap.join_frames)


def _joined(first: Take, second: Take, leave: int, enter: int, half: int) -> Take:
    transition = Transition(OtherTake.of(second), leave, enter, 2 * half / first.fps)
    return transition.apply(first, Selection(), silent).take

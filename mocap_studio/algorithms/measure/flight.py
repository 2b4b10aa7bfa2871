"""When a body is in the air, and how far its centre of mass then is from a ballistic path."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from mocap_studio.algorithms.measure.anatomy import heights
from mocap_studio.algorithms.measure.mass import GRAVITY, centre_of_mass
from mocap_studio.algorithms.motion.motion import Motion
from mocap_studio.maths import Array, vectors
from mocap_studio.maths.spans import Span, around, running_max, runs, widened

_ALOFT_CM, _CLEAR_CM, _FLOOR_REACH_SECONDS = 3.0, 7.0, 1.25
_LINGERING_SPEED, _LINGERING_SHARE = 45.0, 0.4
_LEAST_FALL = 0.15
"""Of gravity. A body that neither rises nor falls does not jump: it hangs on something, or floats."""
_RESTING_SPEED, _BRIEFEST_REST = 22.0, 0.14
_BRIEFEST, _LONGEST = 0.15, 2.5
_LEAST_FRAMES = 5
_ON_PARABOLA = 0.08
"""Of its height."""
_TELLING_ALONE = 3.0
"""The factor by which a single flight's gravity is wrong, from which the whole take is suspected."""
_TELLING_SECONDS, _AGREEING, _PLAUSIBLE = 0.22, 0.2, (0.72, 1.35)
"""A briefer flight says little. Then the share by which flights may differ, and the shares that are right."""


class Flight(NamedTuple):
    span: Span
    off: float
    """Centimetres from the nearest ballistic path."""
    gravity: float
    """cm/s²: that of the parabola that fits best."""


def airborne(motion: Motion) -> list[Span]:
    """Where nothing holds the body up: no part is at the level that it came from, and no hand, foot or seat rests."""
    actor, fps = motion.actor, motion.fps
    if motion.frames < 3 * _LEAST_FRAMES:
        return []
    lowest, aloft = heights(motion).min(axis=0), _ALOFT_CM * actor.stature
    floor = _floor(lowest, fps)
    held = lowest < floor + aloft
    off_floor = _long_enough(~held, fps)
    ends = [actor.hips, *(joint for limb in actor.limbs for joint in (limb.end, limb.toe) if joint is not None)]
    reach = max(round(_BRIEFEST_REST * fps / 2), 1)
    ways = np.pad(motion.positions[:, ends], ((0, 0), (0, 0), (1, 0)), "edge")
    speeds = vectors.length(np.diff(ways)) * fps / actor.stature
    slow = running_max(speeds, reach).min(axis=0) < _RESTING_SPEED
    for first, last in runs(widened(slow, reach)):
        # A foot that rolls off a box still bears the body.
        for end, step in ((first, -1), (last, 1)):
            onward = np.abs(lowest[end::step][: round(fps / 2)] - lowest[end]) < aloft
            held[end::step][: int(np.argmin(np.r_[onward, False]))] = True
        held[first : last + 1] = True
    # Steps on tiptoe, or a turn on one toe, are off the usual level too.
    lingers = speeds.min(axis=0) < _LINGERING_SPEED
    spans = [
        span
        for span in _long_enough(~held, fps)
        if (lowest - floor)[around(span)].max() > _CLEAR_CM * actor.stature
        and lingers[around(span)].mean() < _LINGERING_SHARE
    ]
    # At the top of a jump that plays too slowly, the feet seem to rest.
    missed = [(a, b) for a, b in off_floor if not any(first <= (a + b) / 2 <= last for first, last in spans)]
    slow_jumps = [span for span in missed if _is_thrown(motion.part(around(span)), ends)]
    return sorted([*slow_jumps, *(one for one in spans if not any(a <= one[0] <= b for a, b in slow_jumps))])


def _long_enough(aloft: Array, fps: float) -> list[Span]:
    """The runs that could be flights, with a take-off and a landing."""
    inner = ((first, last) for first, last in runs(aloft) if first > 0 and last < len(aloft) - 1)
    return [(a, b) for a, b in inner if max(_BRIEFEST * fps, _LEAST_FRAMES) <= b + 1 - a <= _LONGEST * fps]


def _is_thrown(motion: Motion, ends: list[int]) -> bool:
    """Whether it rises and falls on one parabola, and leaves none of these joints behind."""
    actor, across = motion.actor, np.linspace(-1, 1, motion.frames)
    if np.ptp(vectors.dot(actor.up, motion.positions[:, ends]), axis=1).min() < _CLEAR_CM * actor.stature:
        return False
    height = actor.up @ centre_of_mass(motion)
    parabola = np.polyfit(across, height, 2)
    rise, off = -parabola[0], np.abs(np.polyval(parabola, across) - height).max()
    return bool(rise > _CLEAR_CM * actor.stature and off < _ON_PARABOLA * rise)


def _floor(lowest: Array, fps: float) -> Array:
    """The level that the lowest joint usually has at about each time. A toe that dips does not lower it."""
    middles, reach = np.arange(0, len(lowest) + fps / 4, fps / 4), _FLOOR_REACH_SECONDS * fps
    windows = (lowest[max(round(middle - reach), 0) : round(middle + reach)] for middle in middles)
    return np.interp(np.arange(len(lowest)), middles, [np.sort(one)[len(one) // 3] for one in windows])


def flights(motion: Motion, gravities: tuple[float, float] = (GRAVITY, GRAVITY)) -> list[Flight]:
    """gravities: the least and the most that are right."""
    if not (spans := airborne(motion)):
        return []
    centre, up, found = centre_of_mass(motion), motion.actor.up, []
    for span in spans:
        path = centre[:, around(span)]
        seconds = np.arange(path.shape[1]) / motion.fps
        gravity = -2 * float(np.polyfit(seconds, up @ path, 2)[0])
        if gravity < _LEAST_FALL * gravities[0]:
            continue
        free = path + np.outer(up, np.clip(gravity, *gravities) / 2 * seconds**2)
        slope, start = np.polyfit(seconds, free.T, 1)[..., None]
        found.append(Flight(span, float(vectors.length(free - start - slope * seconds).max()), gravity))
    return found


def shared_gravity(found: list[Flight], fps: float, gravities: tuple[float, float]) -> float | None:
    """The wrong one that all flights have, if they do. A single one must be far out."""
    own = np.array([one.gravity for one in found if one.span[1] - one.span[0] >= _TELLING_SECONDS * fps])
    if not len(own) or (usual := float(np.median(own))) <= 0 or np.abs(own / usual - 1).max() > _AGREEING:
        return None
    least, most = _PLAUSIBLE if len(own) > 1 else (1 / _TELLING_ALONE, _TELLING_ALONE)
    return None if least * gravities[0] < usual < most * gravities[1] else usual

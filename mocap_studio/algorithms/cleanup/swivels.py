"""Limbs that leap round the line from their root to their end, as a solver does between two solutions.

The offset is taken out. Blurring the leaps would leave a fast, smooth, wrong swing.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations, pairwise
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mocap_studio.algorithms.body import Limb
from mocap_studio.algorithms.cleanup.faults import OUTSIDE, Fault, Left, Repair
from mocap_studio.algorithms.motion.motion import Motion
from mocap_studio.algorithms.motion.region import Region
from mocap_studio.maths import Array, euler, quaternions, vectors
from mocap_studio.maths.signals.windows import Windows
from mocap_studio.maths.spans import Span, around, ease

_LEAST_DEGREES, _LONE_DEGREES, _HALF_TURN = 12.0, 45.0, 120.0
_STANDS_OUT, _LINE_SHARE, _CANCELS = 4.0, 0.15, 0.3
_RETURN_SECONDS, _BRIEF_SECONDS, _LONE_SECONDS = 2.0, 0.25, 1.0
_JOIN_SECONDS = 0.1
_EASY_SPEED = 180.0
"""Degrees a second at which a limb may swivel unnoticed."""
_FASTEST, _RUN_UP = 900.0, 0.3
"""A performer rolls a limb by up to so many degrees a second, and then also on the frames next to the fastest."""
_NEIGHBOURS = 4
_OPENINGS, _MOST_LEAPS = 8, 16


class _Leap(NamedTuple):
    frame: int
    """The one that it arrives at."""
    degrees: float


class _Correction(NamedTuple):
    span: Span
    changed: Span
    size: float
    degrees: Array


def mend_swivels(motion: Motion, region: Region, least: float, longest: int) -> Repair:
    """least: degrees. longest: frames that a limb may stay in the wrong place."""
    repair, least = Repair(motion), max(least, _LEAST_DEGREES, _FASTEST / motion.fps)
    for limb in motion.actor.limbs if motion.frames > 2 * _NEIGHBOURS else ():
        if region.chosen[limb.upper] and region.turns[limb.upper] and limb.upper not in region.partial:
            repair = repair.then(_of_limb(repair.motion, region, limb, least, longest))
    return repair


def _of_limb(motion: Motion, region: Region, limb: Limb, least: float, longest: int) -> Repair:
    line = vectors.unit(motion.positions[:, limb.end] - motion.positions[:, limb.upper])
    own_line = quaternions.rotate(quaternions.inverse(motion.above(limb.upper)), line)
    turns = motion.rotations[:, limb.upper]
    if not (leaps := _leaps(turns, own_line, motion.orientations[:, limb.upper], line, least)):
        return Repair(motion)
    usual = np.linalg.eigh(turns @ turns.T)[1][:, -1:]
    swivel = np.degrees(quaternions.twist(quaternions.multiply(turns, quaternions.inverse(usual)), own_line))
    correction, mended, left = np.zeros(motion.frames), [], []
    for span, changed, size, degrees in _corrections(leaps, swivel, motion.fps):
        fault = Fault("swivel", limb.upper, span, changed, size, "°")
        if changed[1] - changed[0] >= longest:
            continue
        if region.holds(changed):
            correction[around(changed)] += degrees
            mended.append(fault)
        elif region.touches(span):
            left.append(Left(fault, OUTSIDE))
    return Repair(_swivelled(motion, region, limb, own_line, correction) if mended else motion, mended, left)


def _leaps(turns: Array, own_line: Array, orientations: Array, line: Array, least: float) -> list[_Leap]:
    """Both against the trunk and in the world, or it is the trunk that leapt."""
    local, unrest = _sudden(_twists(turns, own_line))
    if not (far := np.abs(local) > np.maximum(least, _STANDS_OUT * unrest)).any():
        return []
    beside = np.pad(local, 1)
    far &= (np.sign(local) * [beside[:-2], beside[2:]]).max(axis=0) < _RUN_UP * np.abs(local)
    world, swing = _sudden(_twists(orientations, line))[0], vectors.length(_sudden(np.degrees(np.diff(own_line)))[0])
    far &= (np.abs(euler.wrap(world - local)) < np.abs(local) / 2) & (swing < _LINE_SHARE * np.abs(local))
    return [_Leap(step + 1, float(local[step])) for step in np.flatnonzero(far).tolist()]


def _twists(turns: Array, line: Array) -> Array:
    """Degrees about the line from each frame to the next, once the line's own swing is undone."""
    step = quaternions.multiply(turns[:, 1:], quaternions.inverse(turns[:, :-1]))
    swing = quaternions.shortest_arc(line[:, :-1], line[:, 1:])
    return np.degrees(quaternions.twist(quaternions.between(swing, step), line[:, :-1]))


def _sudden(steps: Array) -> tuple[Array, Array]:
    """Each step less the median of its neighbours, and how much those differ among themselves."""
    padded = np.pad(steps, [(0, 0)] * (steps.ndim - 1) + [(_NEIGHBOURS, _NEIGHBOURS)], "reflect")
    near = np.sort(sliding_window_view(padded, 2 * _NEIGHBOURS + 1, axis=-1), axis=-1)
    return steps - near[..., _NEIGHBOURS], (near[..., -3] - near[..., 2]) / 2


def _corrections(leaps: list[_Leap], swivel: Array, fps: float) -> Iterator[_Correction]:
    """Half turns pair up either way. Of the likeliest first pairs, the one that leads to the calmest limb is taken."""
    breaks = [row for row in range(1, len(leaps)) if leaps[row].frame - leaps[row - 1].frame > _RETURN_SECONDS * fps]
    for first, stop in pairwise([0, *breaks, len(leaps)]):
        own = leaps[first:stop]
        frames = around((own[0].frame, own[-1].frame), round(_LONE_SECONDS * fps) + 1)
        openings = sorted(_pairs(own, fps), key=lambda pair: pair[1].frame - pair[0].frame)
        plans = [_plan(own, swivel, fps, pair) for pair in (None, *openings[: _OPENINGS * (len(own) <= _MOST_LEAPS)])]
        corrections, swivel = min(plans, key=lambda plan: _unrest(plan[1][frames], fps))
        yield from corrections


def _plan(
    leaps: list[_Leap], swivel: Array, fps: float, opening: tuple[_Leap, _Leap] | None
) -> tuple[list[_Correction], Array]:
    """The corrections, with the likeliest pairs of leaps first, and the swivel that they leave."""
    swivel, corrections = swivel.copy(), []
    while pair := opening or _likeliest(leaps, swivel, fps):
        (away, back), opening = pair, None
        span, degrees = (away.frame, back.frame - 1), _between(away, back)
        swivel[around(span)] = euler.wrap(swivel[around(span)] + degrees)
        leaps = [leap for leap in leaps if leap not in pair]
        corrections.append(_Correction(span, span, abs(away.degrees), degrees))
    for leap in sorted(leaps, key=lambda leap: -abs(leap.degrees)):
        if abs(euler.wrap(swivel[leap.frame] - swivel[leap.frame - 1])) < _LONE_DEGREES:  # it may be redrawn already
            continue
        changed, degrees = _lone(leap, swivel, fps)
        swivel[around(changed)] = euler.wrap(swivel[around(changed)] + degrees)
        corrections.append(_Correction((leap.frame - 1, leap.frame), changed, abs(leap.degrees), degrees))
    return corrections, swivel


def _likeliest(leaps: list[_Leap], swivel: Array, fps: float) -> tuple[_Leap, _Leap] | None:
    pairs = [(gain, pair) for pair in _pairs(leaps, fps) if (gain := _gain(*pair, swivel, fps)) is not None]
    return max(pairs)[1] if pairs else None


def _unrest(swivel: Array, fps: float) -> float:
    """The degrees that a limb travels, and the degree-seconds that it spends away from its usual place."""
    return float(np.abs(euler.wrap(np.diff(swivel))).sum() + np.abs(swivel).sum() / fps)


def _pairs(leaps: list[_Leap], fps: float) -> Iterator[tuple[_Leap, _Leap]]:
    for away, back in combinations(leaps, 2):
        cancels = abs(float(euler.wrap(np.array(away.degrees + back.degrees)))) < _CANCELS * abs(away.degrees)
        # Small leaps are common, and two that lie far apart cancel by chance.
        if cancels and back.frame - away.frame <= _RETURN_SECONDS * fps * min(abs(away.degrees) / _LONE_DEGREES, 1):
            yield away, back


def _between(away: _Leap, back: _Leap) -> Array:
    drift = euler.wrap(np.array(away.degrees + back.degrees))
    return -away.degrees + drift * ease(np.linspace(0, 1, back.frame - away.frame))


def _gain(away: _Leap, back: _Leap, swivel: Array, fps: float) -> float | None:
    """By how much turning the frames between brings the limb nearer to its usual place; None if they are right."""
    present = swivel[away.frame : back.frame]
    gain = float(np.mean(np.abs(present) - np.abs(euler.wrap(present + _between(away, back)))))
    seconds = (back.frame - away.frame) / fps
    if gain < 0 and seconds > _BRIEF_SECONDS and abs(away.degrees) >= _LONE_DEGREES:
        return None
    return gain - _EASY_SPEED * seconds


def _lone(leap: _Leap, swivel: Array, fps: float) -> tuple[Span, Array]:
    """The side further from the usual crept there. It is redrawn as far as where the two sides are near."""
    later = bool(abs(swivel[leap.frame]) > abs(swivel[leap.frame - 1]))
    side = (swivel[leap.frame :] if later else swivel[: leap.frame][::-1])[: round(_LONE_SECONDS * fps)]
    off = euler.unwrap(side) - swivel[leap.frame - later]
    if abs(euler.wrap(off[0])) < _HALF_TURN:  # after a half turn, the way back is through the usual place
        off += euler.wrap(off[0]) - off[0]
    near = np.flatnonzero(np.abs(off) <= _EASY_SPEED * np.arange(len(off)) / fps)
    count = int(near[0]) if len(near) else len(off)
    if count < round(_LONE_SECONDS * fps) and not len(near):  # wrong up to an end of the motion
        degrees = np.full(count, -off[0])
    else:
        left = count - np.arange(count)
        wanted = off[min(count, len(off) - 1)] * ease(1 - left / count)
        degrees = (wanted - off[:count]) * ease(left / min(count, _JOIN_SECONDS * fps))
    if later:
        return (leap.frame, leap.frame + count - 1), degrees
    return (leap.frame - count, leap.frame - 1), degrees[::-1]


def _swivelled(motion: Motion, region: Region, limb: Limb, own_line: Array, degrees: Array) -> Motion:
    """The hand or foot keeps its rotation in the world, unless it went round with the limb."""
    rotations, frames = motion.rotations.copy(), np.flatnonzero(degrees)
    turn = quaternions.exp(own_line[:, frames] * np.radians(degrees[frames]))
    rotations[:, limb.upper, frames] = quaternions.multiply(turn, rotations[:, limb.upper, frames])
    ridden = motion.posed(rotations)
    if not region.turns[limb.end]:
        return ridden
    windows = Windows(degrees != 0, 3)
    held, rides = (quaternions.continuous(m.orientations[:, limb.end, windows.frames]) for m in (motion, ridden))
    frames = windows.frames[(windows.jerk(held) < windows.jerk(rides))[windows.index] & (degrees[windows.frames] != 0)]
    local = quaternions.between(ridden.above(limb.end, frames), motion.orientations[:, limb.end, frames])
    rotations = rotations.copy()
    rotations[:, limb.end, frames] = region.confined(motion, limb.end, local, frames)
    return motion.posed(rotations)

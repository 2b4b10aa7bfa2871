"""Where one foot or hand must be for its points to rest. All is in the world, in the take's units."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from mocap_studio.maths import Array, quaternions, vectors
from mocap_studio.maths.signals import corrections
from mocap_studio.maths.spans import closed, ease, runs

_SETTLING, _RISE_SETTLING, _TURN_SETTLING = 0.08, 0.05, 0.06
"""Seconds."""
_LANDING, _PEEL = 0.1, 0.12
"""The first seconds of a stance, in which the foot may still sink, and the last, in which its ball may rise."""
_HANDOVER, _SHUFFLE = 0.1, 0.15
"""Seconds in which the toe takes over from the heel; and under which two stances are placed as one."""
_DEAD_STILL = 0.1
"""cm/s."""
_STEADY = np.radians(0.5)
_PIVOT = np.radians(12)
"""A foot that turns more than this while heel and toe both rest is meant to."""
_GRAZE_CM, _GIVE_CM, _HEEL_DOUBT_CM, _SHORTEST_SOLE_CM = 0.3, 0.5, 1.5, 4.0


class ContactTrack(NamedTuple):
    """A point that moves with the foot or hand."""

    places: Array
    resting: Array


@dataclass(frozen=True, eq=False)
class Ground:
    fps: float
    up: int
    usual_cm: float
    belt: Array
    """(3, frames): how far it has moved, under a body that walks in place."""
    weights: Array
    floor: float = -np.inf

    @property
    def fixed(self) -> Ground:
        """For what is not a heel or toe, such as a hand on a treadmill's rail."""
        return replace(self, belt=np.zeros_like(self.belt))


def held_foot(
    ankle: Array, toe: ContactTrack, heel: ContactTrack, others: list[ContactTrack], ground: Ground
) -> tuple[Array, Array]:
    """The ankle's new places, and the turn (4, frames) in world axes that keeps a flat foot from twisting."""
    flat, on_heel = _flat_and_heel_pivots(toe, heel, ground)
    turn = _steadying(toe.places - heel.places, flat, ground)
    toe, heel, *others = (
        ContactTrack(ankle + quaternions.rotate(turn, track.places - ankle), track.resting)
        for track in (toe, heel, *others)
    )
    # The heel is an estimate, so it may sink a little.
    lowest = np.minimum(toe.places[ground.up], heel.places[ground.up] + _HEEL_DOUBT_CM * ground.usual_cm)
    tracks = [
        _rolling(toe, heel, flat, on_heel, ground),
        *(ContactTrack(t.places + ground.belt, t.resting) for t in others),
    ]
    return ankle + holding_shift(tracks, ground, ground.floor - lowest, toe.places[ground.up]), turn


def holding_shift(
    tracks: list[ContactTrack], ground: Ground, sunk: Array | None = None, swing: Array | None = None
) -> Array:
    """(3, frames) that stills the first track that rests on each frame, and fades away between stances.

    sunk: the least rise on each frame. swing: the heights of a point that must clear the ground between stances.
    """
    up, planted = ground.up, np.any([track.resting for track in tracks], axis=0)
    level = planted if swing is None else _settled(planted, ground.fps)
    least = np.full(len(planted), -np.inf) if sunk is None else sunk
    shift, say = _undone_slide(tracks, planted, ground), _say(ground.weights)
    for first, last in runs(closed(planted, _SHUFFLE * ground.fps)):
        stance, down = (first + np.flatnonzero(chosen[first : last + 1]) for chosen in (planted, level))
        centre = _mean(shift[:, stance], say[stance])
        centre[up] = _mean(shift[up, down], say[down])
        shift[:, stance] -= centre[:, None]
        if swing is not None and _is_locked(shift[:, stance], shift[up, down], ground):
            shift[:, stance] = 0
        shift[up, down] += max(0, (least[down] - shift[up, down]).max())
    shift *= planted * ground.weights
    known = planted | (ground.weights == 0)
    least = np.minimum(least, np.maximum(least, 0) * ground.weights)
    if swing is not None:
        least = np.maximum(least, _lowest_shift(swing, shift[up], level, ground))
    eased = corrections.faded(shift, known, _SETTLING * ground.fps)
    eased[up] = corrections.faded_above(shift[up], level | (ground.weights == 0), least, _RISE_SETTLING * ground.fps)
    return eased


def _undone_slide(tracks: list[ContactTrack], planted: Array, ground: Ground) -> Array:
    """(3, frames): the sum, from the first frame on, of the steps that cancel those of the resting tracks."""
    steps = np.zeros_like(ground.belt)
    for places, resting in reversed(tracks):
        held = planted[:-1] & resting[1:]
        steps[:, 1:][:, held] = -np.diff(places - ground.belt)[:, held]
    return np.cumsum(steps, axis=1)


def _is_locked(shift: Array, rise: Array, ground: Ground) -> bool:
    """Mostly dead still, and otherwise within the doubt about where its heel is. Locking again would only creep."""
    level, rise = np.delete(shift, ground.up, axis=0) / ground.usual_cm, rise / ground.usual_cm
    still = np.hypot(*np.diff(level)) * ground.fps < _DEAD_STILL
    # A lock lets the foot give for a few frames rather than snap the knee, and that must not count against it.
    small = np.ptp(level, axis=1).max() < _GIVE_CM and np.ptp(np.percentile(rise, [10, 90])) < _HEEL_DOUBT_CM
    return bool(small and 2 * still.sum() > len(still))


def _settled(planted: Array, fps: float) -> Array:
    """The frames whose height is held. To press a heel down as it lands, the hips would have to come down too."""
    level = planted.copy()
    for first, last in runs(planted):
        if first > 0:
            level[first : first + min(round(_LANDING * fps), (last - first) // 3)] = False
        if last < len(planted) - 1:
            level[last + 1 - min(round(_PEEL * fps), (last - first) // 2) : last + 1] = False
    return level


def _rolling(toe: ContactTrack, heel: ContactTrack, flat: Array, on_heel: Array, ground: Ground) -> ContactTrack:
    """One point that moves as the heel while the foot stands on that, and then, with no jolt, as the toe."""
    handover = _HANDOVER * ground.fps
    to_toe = np.minimum(corrections.distance_to(toe.resting & ~heel.resting), len(flat) + handover)
    to_heel = corrections.distance_to((heel.resting & ~toe.resting) | (on_heel & (to_toe > handover)))
    share = np.tile(ease(1 - np.minimum(to_heel, handover) / np.clip(to_heel + to_toe, 1e-9, handover)), (3, 1))
    # A flat foot does not turn, so along the ground its heel and toe move as one.
    share[np.ix_(np.arange(3) != ground.up, flat)] = 0
    share = np.where(toe.resting[:-1] & toe.resting[1:], share[:, 1:] * heel.resting[1:], heel.resting[1:])
    steps = share * np.diff(heel.places) + (1 - share) * np.diff(toe.places)
    return ContactTrack(np.cumsum(np.pad(steps, ((0, 0), (1, 0))), axis=1), toe.resting | heel.resting)


def _lowest_shift(heights: Array, rise: Array, planted: Array, ground: Ground) -> Array:
    """Between stances, a correction must not press the foot below both of them."""
    least = np.full(len(heights), -np.inf)
    for first, last in runs(~planted):
        level = min((heights[n] + rise[n] for n in (first - 1, last + 1) if 0 <= n < len(heights)), default=-np.inf)
        least[first : last + 1] = np.minimum(level - heights[first : last + 1], 0) - _GRAZE_CM * ground.usual_cm
    return least


def _mean(values: Array, say: Array) -> Array:
    return values @ say / say.sum()


def _heading_range(along: Array, up: int) -> float:
    headings = along[up - 1] + 1j * along[up - 2]
    return float(np.ptp(np.angle(headings * headings[0].conjugate())))


def _say(weights: Array) -> Array:
    """How much each frame counts in placing a stance. One that leaves the range stays where it is at the edge."""
    padded = np.pad(weights, 1, mode="edge")
    edge = (weights == 0) & (padded[2:] + padded[:-2] > 0)
    return 1e-9 + 1e-4 * weights + weights * (1 - weights) + edge


def _flat_and_heel_pivots(toe: ContactTrack, heel: ContactTrack, ground: Ground) -> tuple[Array, Array]:
    """The frames on which both rest and the foot should not turn, and those on which it turns about its heel."""
    flat, on_heel = toe.resting & heel.resting, np.zeros_like(toe.resting)
    for first, last in runs(flat):
        both = slice(first, last + 1)
        if _heading_range(toe.places[:, both] - heel.places[:, both], ground.up) > _PIVOT:
            flat[both] = False
            toes, heels = (np.ptp(t.places[:, both] - ground.belt[:, both], axis=1).sum() for t in (toe, heel))
            on_heel[both] = 2 * heels < toes
    return flat, on_heel


def _steadying(along: Array, flat: Array, ground: Ground) -> Array:
    """About the vertical only, so that the roll from heel to toe stays as it was."""
    turns, say = np.zeros_like(along), _say(ground.weights)
    along[ground.up] = 0
    flat = flat & (vectors.length(along) > _SHORTEST_SOLE_CM * ground.usual_cm)
    wanted = along.copy()
    for first, last in runs(flat):
        both = slice(first, last + 1)
        if _heading_range(along[:, both], ground.up) > _STEADY:
            wanted[:, both] = _mean(along[:, both], say[both])[:, None]
    turns[:, flat] = quaternions.log(quaternions.shortest_arc(along[:, flat], wanted[:, flat]))
    known = flat | (ground.weights == 0)
    return quaternions.exp(corrections.faded(turns * ground.weights, known, _TURN_SETTLING * ground.fps))

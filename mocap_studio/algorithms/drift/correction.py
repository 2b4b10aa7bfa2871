"""Whether a body drifts, in which ways, and the rigid move on each frame that takes that out."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, get_args

import numpy as np

from mocap_studio.algorithms.drift import ground, root_path
from mocap_studio.algorithms.drift.footing import Footing
from mocap_studio.algorithms.drift.heading import heading_drift
from mocap_studio.maths import AXES, Array, quaternions, vectors
from mocap_studio.maths.signals import filters
from mocap_studio.maths.spans import around, closed

Kind = Literal["height", "tilt", "travel", "no travel", "in place", "tremble", "heading"]
KINDS: tuple[Kind, ...] = get_args(Kind)
_LEAST_SECONDS, _LEAST_FRAMES = 1.9, 20
_FLICKER_SECONDS, _LEAST_STANDING = 0.25, 0.65
"""A body that is on its feet for less of the time, as in floor work or turns on the spot, cannot be judged by them."""
_NOISE_SHARE = 0.4
_PINNED_CM = 0.05
"""Hips that move less along an axis have no path there."""
_HEIGHT_CM, _CREEP_SPEED, _TREMBLE_CM, _TILT_DEGREES, _TILT_RISE_CM = 8.0, 5.5, 0.25, 1.5, 8.0
_HEADING_DEGREES, _HEADING_SPEED, _LEAST_TRAVEL_CM = 10.0, 0.3, 15.0
"""From which each is drift. A sound capture has less."""
_STRIDE_SLACK, _PACE_SHARE, _BELT_SHARE = 0.15, 0.03, 0.3
"""A stride that is this share off is foot-lock's to mend; and the quicker a body goes, the less its feet tell."""
_CLIMB_SHARE = 0.15
"""Of a climb, by which the levels may be misjudged."""
_LEVEL_HZ, _REBUILT_LEVEL_HZ, _PACE_SECONDS = 0.35, 4.0, 0.4
_SOLE_CM, _ANKLE_CM = (0.0, 3.0), (5.0, 10.0)
"""Between which the lowest point of a foot stands, with toes and without."""


class Drift(NamedTuple):
    kind: Kind
    size: float
    """Centimetres, or degrees for a tilt and a heading."""

    @property
    def is_angle(self) -> bool:
        return self.kind in ("tilt", "heading")


@dataclass(frozen=True, eq=False)
class Correction:
    drifts: tuple[Drift, ...]
    turn: Array
    """(4, frames), about the hips."""
    shift: Array
    """(3, frames) on the stage, in an adult's centimetres."""


def correction(footing: Footing, kinds: Collection[Kind] = KINDS) -> Correction:
    """Of the kinds of drift that the body has, among these."""
    turn, shift = quaternions.identity(footing.frames), np.zeros((3, footing.frames))
    if footing.frames < max(_LEAST_SECONDS * footing.fps, _LEAST_FRAMES):
        return Correction((), turn, shift)
    missing, tremble_cm = np.ptp(footing.hips, axis=1) < _PINNED_CM, _tremble_cm(footing)
    missing[::2] = missing[::2].all()
    found = root_path.estimate(footing, missing, tremble_cm > _TREMBLE_CM)
    stances = ground.stances_of(footing, found.rests)
    resting = closed(found.rests.max(axis=0) > root_path.RESTING, _FLICKER_SECONDS * footing.fps)
    standing = resting.sum() / max((~footing.airborne).sum(), 1)
    if not stances or (standing < _LEAST_STANDING and not missing.any()):
        return Correction((), turn, shift)
    drifts = []
    travel = _travel(footing, found, missing[0])
    held = footing.shifted(found.slow * [[1], [0], [1]] * bool(travel))
    rise = _tilt(held, found, stances) if "tilt" in kinds and not missing[1] else np.zeros(2)
    if rise.any():
        drifts.append(Drift("tilt", float(np.degrees(np.arctan(np.hypot(*rise))))))
    lift, range_cm = _height(held, found, stances, rise, missing[1])
    # Where no planted foot rises or sinks, it may be the floor that is uneven.
    least = _HEIGHT_CM * (0.25 if missing[1] else 1 if np.ptp(found.slow[1]) > _HEIGHT_CM / 2 else 2)
    wanders = range_cm > least
    # A tracker that drifts in one way drifts in the others too, if less than would prove it.
    travel = travel or (_travel(footing, found, False, share=0.4) if wanders or found.tremble.any() else None)
    wanders = wanders or bool(travel and travel.kind != "in place" and range_cm > _HEIGHT_CM / 2)
    if wanders and "height" in kinds:
        drifts.append(Drift("height", range_cm))
        shift[1] = lift
    if travel and travel.kind in kinds:
        drifts.append(travel)
        shift[::2] = found.slow[::2]
    if found.tremble.any() and "tremble" in kinds:
        drifts.append(Drift("tremble", float(vectors.length(found.tremble).max())))
        shift += found.tremble
    path = footing.hips + shift
    if rise.any():
        turn = np.repeat(ground.levelling(rise)[:, None], footing.frames, axis=1)
        pivot = ground.footprints(footing.shifted(shift), stances[:1])
        path = pivot + quaternions.rotate(turn, path - pivot)
        path[1] += _standing(footing, pivot[1, 0]) - pivot[1, 0]
    yaws = heading_drift(footing, found.rests, stances) if "heading" in kinds else np.zeros(1)
    if (degrees := float(np.degrees(np.ptp(yaws)))) > max(_HEADING_DEGREES, _HEADING_SPEED * len(yaws) / footing.fps):
        drifts.append(Drift("heading", degrees))
        turn, path = steered(turn, path, -yaws)
    sized = (one if one.is_angle else one._replace(size=one.size * footing.stature) for one in drifts)
    return Correction(tuple(sized), turn, path - footing.hips)


def steered(turn: Array, path: Array, yaws: Array) -> tuple[Array, Array]:
    """Each step is turned, and the path added up anew: turning it about one point would swing the far end."""
    turns = quaternions.exp(np.outer(AXES[1], yaws))
    steps = quaternions.rotate(turns[:, 1:], np.diff(path))
    return quaternions.multiply(turns, turn), np.concatenate([path[:, :1], steps], axis=1).cumsum(axis=1)


def _tremble_cm(footing: Footing) -> float:
    """How much of the quick sway the feet that bear the body share. A body that sways does so over still feet."""
    if footing.points.shape[1] > 4:  # a gallop sways more than any tracker trembles
        return 0.0
    sway = np.diff(tremble := root_path.tremble_of(footing))
    feet = np.diff(footing.points - filters.butterworth(footing.points, footing.fps, 3.0, 4))
    says = footing.bearing * (vectors.length(filters.gaussian(footing.velocities, 0.08 * footing.fps)) < 30)
    shared = (says * vectors.dot(feet, sway[:, None])).sum() / max((says * vectors.dot(sway, sway)).sum(), 1e-12)
    return 1.48 * float(np.median(vectors.length(tremble))) * (shared > 0.7)


def _travel(footing: Footing, found: root_path.Estimate, missing: bool, share: float = 1.0) -> Drift | None:
    """share: of the creep that proves a drift."""
    creep, pace = (
        filters.gaussian(np.diff(path[::2]), _PACE_SECONDS * footing.fps) * footing.fps
        for path in (found.slow, footing.hips)
    )
    reach = float(vectors.length(found.slow[::2]).max())
    if missing:
        return Drift("no travel", reach) if reach > _LEAST_TRAVEL_CM else None
    stride = np.clip((creep * pace).sum() / max((pace**2).sum(), 1e-9), -_STRIDE_SLACK, _STRIDE_SLACK) * (share == 1)
    usual, speed = (float(np.median(vectors.length(v))) for v in (creep - stride * pace, pace))
    if (
        usual < share * (_CREEP_SPEED + _PACE_SHARE * speed + _NOISE_SHARE * found.noise)
        or reach < share * _LEAST_TRAVEL_CM
    ):
        return None
    stays = float(np.ptp(footing.hips[::2], axis=1).max()) < _BELT_SHARE * reach
    return Drift("in place" if stays and usual > 4 * _CREEP_SPEED else "travel", reach)


def _tilt(footing: Footing, found: root_path.Estimate, stances: list[ground.Stance]) -> Array:
    """Footprints that rise, though no planted foot does."""
    captured = ground.footprints(footing, stances)
    rise = ground.slope(captured)
    held = ground.slope(ground.footprints(footing.shifted(found.slow * [[0], [1], [0]]), stances))
    steep = np.hypot(*rise) > np.tan(np.radians(_TILT_DEGREES)) and np.ptp(rise @ captured[::2]) > _TILT_RISE_CM
    return rise if steep and np.hypot(*(held - rise)) < np.hypot(*rise) / 2 else np.zeros(2)


def _height(
    footing: Footing, found: root_path.Estimate, stances: list[ground.Stance], rise: Array, missing: bool
) -> tuple[Array, float]:
    """The lift that stands each foot on its level, and by how much that changes. rise: the slope of the levels."""
    tilted = np.tensordot(rise, footing.points[::2] - footing.points[::2, :1, :1], 1)
    footing = replace(footing, points=footing.points - AXES[1][:, None, None] * tilted)
    captured = ground.footprints(footing, stances)[1]
    held = ground.footprints(footing.shifted(found.slow), stances)[1]
    quickest = 1.5 * float(np.percentile(np.abs(np.diff(found.slow[1])), 95))
    levels = np.zeros(len(stances)) if missing else ground.levels(stances, held, captured, quickest)
    first = float(captured[0])
    levels += _standing(footing, first + levels.min()) - levels.min() if not rise.any() else first
    soles, rests = ground.soles(footing), found.rests.reshape(-1, 2, footing.frames - 1).max(axis=1)
    pulls, says = np.zeros((2, footing.frames))
    for (foot, span), level in zip(stances, levels):
        says[around(span)] += rests[foot, around(span)]
        pulls[around(span)] += rests[foot, around(span)] * (level - soles[foot, around(span)])
    if missing:
        says = np.pad(footing.bearing.max(axis=0), (0, 1), "edge")
        pulls = says * (levels[0] - soles.min(axis=0))
    cutoff = _REBUILT_LEVEL_HZ if missing else _LEVEL_HZ
    lift = root_path.pinned(found.slow[1], pulls / np.maximum(says, 1e-9), says, footing.fps, cutoff)
    change = float(np.ptp(np.percentile(lift[says > 0], [1, 99])))
    return lift, change * (change > _CLIMB_SHARE * np.ptp(levels))


def _standing(footing: Footing, height: float) -> float:
    """The height nearest to this at which a foot stands on the floor."""
    return float(np.clip(height, *(_SOLE_CM if footing.has_toes else _ANKLE_CM)))

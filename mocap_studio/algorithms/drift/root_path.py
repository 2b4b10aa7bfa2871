"""The shift of the root under which the feet that bear the body stand still: one banded system for each axis."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from mocap_studio.algorithms.drift.footing import Footing
from mocap_studio.maths import Array, vectors
from mocap_studio.maths.signals import filters, whittaker
from mocap_studio.maths.spans import closed

DRIFT_HZ, BODY_HZ = 0.8, 5.0
"""How quickly a drift changes, and how quickly the path of hips does that is wholly missing."""
_SPEED_LIMITS = (40.0, 25.0, 16.0, 11.0, 8.0, 6.0)
"""cm/s, round by round: a point that moves faster has no say."""
_MEDIAN_ROUNDS, _MEDIAN_SLACK = 5, 4.0
_RAISED_SAY = 0.3
"""Of a still point that is not the lowest: on a stair, say."""
_NO_DRIFT, _UNTOLD_PULL, _LONGEST_BRIDGE_SECONDS = 1e-4, 0.1, 0.9
"""The pull towards none: everywhere, and where no foot tells for longer than a jump."""
RESTING = 0.15
_SPEED_SIGMA, _NOISY_SIGMA, _NOISY_SPEED = 0.012, 0.04, 15.0
_TREMBLE_HZ = _CENTRE_HZ = 3.0
_HELD = 300.0
"""A planted foot's say in the trembling, over that of a smooth centre of mass."""


class Estimate(NamedTuple):
    slow: Array
    """(3, frames), from zero."""
    tremble: Array
    """(3, frames), about zero."""
    rests: Array
    """(points, frames - 1) from 0 to 1: how surely each point rests."""
    noise: float
    """cm/s: how fast even the stillest of the low points usually is."""


def tremble_of(footing: Footing) -> Array:
    """(3, frames): the quick sway of the centre of mass, along the way over the floor in which it has most."""
    ground = footing.centre[::2]
    quick = ground - filters.butterworth(ground, footing.fps, _TREMBLE_HZ, 4)
    x, z = np.linalg.eigh(np.clip(quick, -3, 3) @ np.clip(quick, -3, 3).T)[1][:, -1]
    return np.outer([x, 0, z], x * quick[0] + z * quick[1])


def estimate(footing: Footing, missing: Array, trembles: bool) -> Estimate:
    """missing: a mask (3) of the axes along which the root has no path at all."""
    fps, cutoffs = footing.fps, np.where(missing, BODY_HZ, DRIFT_HZ)
    tremble = -tremble_of(footing) if trembles else np.zeros((3, footing.frames))
    ray = vectors.unit(tremble[:, np.abs(tremble).sum(axis=0).argmax()])
    for sigma in (_SPEED_SIGMA * fps, _NOISY_SIGMA * fps):
        smooth = filters.gaussian(footing.velocities, sigma)
        seen, rests = smooth + filters.gaussian(np.diff(tremble), sigma)[:, None] * fps, footing.bearing
        # The median of what the lowest points do needs no guess of the drift, however large that is.
        for _ in range(_MEDIAN_ROUNDS):
            drift = _velocity(seen, rests / max(rests.max(), 1e-9), np.full(3, DRIFT_HZ / 2), fps)
            rests = footing.bearing / np.hypot(vectors.length(seen + drift[:, None]) / _MEDIAN_SLACK, 1)
        if (noise := _noise(vectors.length(seen + drift[:, None]), footing.bearing)) < _NOISY_SPEED:
            break
    say = np.maximum(footing.bearing, _RAISED_SAY * (footing.bearing.max(axis=0) > 0.5))
    for limit in _SPEED_LIMITS:
        seen = smooth + filters.gaussian(np.diff(tremble), sigma)[:, None] * fps
        speeds = vectors.length(seen + drift[:, None])
        rests = say / (1 + (speeds / max(limit, noise)) ** 2) ** 2
        rests *= 1 / (1 + ((speeds - speeds.min(axis=0)) / max(limit / 2, noise)) ** 2)
        told = closed(rests.max(axis=0) > RESTING, _LONGEST_BRIDGE_SECONDS * fps) | footing.airborne
        drift = _velocity(footing.velocities + np.diff(tremble)[:, None] * fps, rests, cutoffs, fps, ~told)
        if trembles:
            tremble = np.outer(ray, _tremble(footing, ray, drift, rests))
    return Estimate(np.pad(drift.cumsum(axis=1) / fps, ((0, 0), (1, 0))), tremble, rests, noise)


def _noise(speeds: Array, bearing: Array) -> float:
    stillest = np.where(bearing > 0.5, speeds, np.inf).min(axis=0)
    return float(np.percentile(stillest[np.isfinite(stillest)], 35)) if np.isfinite(stillest).any() else 0.0


def _velocity(seen: Array, rests: Array, cutoffs: Array, fps: float, untold: Array | bool = False) -> Array:
    """(3, frames - 1): the smooth one that best cancels those of the resting points."""
    from scipy.linalg import solveh_banded

    pulls, says = -(seen * rests).sum(axis=1), rests.sum(axis=0) + _NO_DRIFT + _UNTOLD_PULL * untold
    velocity = np.empty_like(pulls)
    for cutoff in set(cutoffs.tolist()):
        bands = whittaker.difference_bands(len(says), 1) * (fps / (2 * np.pi * cutoff)) ** 2
        bands[0] += says
        velocity[cutoffs == cutoff] = solveh_banded(bands, pulls[cutoffs == cutoff].T, lower=True).T
    return velocity


def _tremble(footing: Footing, ray: Array, drift: Array, rests: Array) -> Array:
    """(frames) along the ray: it holds the resting points, steadies the centre of mass, and goes nowhere."""
    from scipy.linalg import solveh_banded

    fps, frames = footing.fps, footing.frames
    steps = np.tensordot(ray, footing.velocities + drift[:, None], 1) / fps
    held = _HELD * rests**2 * (fps / (2 * np.pi * _CENTRE_HZ)) ** 2
    stiffness = 1 / whittaker.weight_for(_CENTRE_HZ, fps)
    bands = whittaker.difference_bands(frames, whittaker.ORDER) * stiffness
    says, pulls = held.sum(axis=0), (held * steps).sum(axis=0)
    bands[0] += 1 + np.pad(says, (1, 0)) + np.pad(says, (0, 1))
    bands[1, :-1] -= says
    jerks = np.diff(np.pad(np.diff(ray @ footing.centre, 3), 3), 3)
    return solveh_banded(bands, np.diff(np.pad(pulls, 1)) + stiffness * jerks, lower=True)


def pinned(shift: Array, wanted: Array, says: Array, fps: float, cutoff: float) -> Array:
    """(frames): with the steps of the shift, and slowly drawn to where it is wanted."""
    from scipy.linalg import solveh_banded

    bands = whittaker.difference_bands(len(shift), 2) * (fps / (2 * np.pi * cutoff)) ** 4
    bands[:2] += whittaker.difference_bands(len(shift), 1) * (fps / (2 * np.pi * cutoff)) ** 2 * 0.1
    bands[0] += says + 1e-9
    return shift + solveh_banded(bands, says * (wanted - shift), lower=True)

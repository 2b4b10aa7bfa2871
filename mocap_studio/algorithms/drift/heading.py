"""A heading that turns by itself, as a suit's does without its compass."""

from __future__ import annotations

import numpy as np

from mocap_studio.algorithms.drift.footing import Footing
from mocap_studio.algorithms.drift.ground import Stance
from mocap_studio.maths import Array
from mocap_studio.maths.spans import around

_FLAT, _BRIEFEST_SECONDS, _PIECE_SECONDS = 0.05, 0.15, 1.0
_WINDOW_SECONDS, _LEAST_PIECES, _AGREEING = 30.0, 4, 0.85


def heading_drift(footing: Footing, rests: Array, stances: list[Stance]) -> Array:
    """(frames) radians, from zero. Feet pivot both ways, so only a turn that nearly all flat feet share counts."""
    fps, times, rates, feet = footing.fps, [], [], []
    for foot, span in stances:
        flat = span[0] + np.flatnonzero(rests[2 * foot : 2 * foot + 2, around(span)].min(axis=0) > _FLAT)
        if len(flat) >= max(_BRIEFEST_SECONDS * fps, 3):
            for piece in np.array_split(flat, max(round(len(flat) / fps / _PIECE_SECONDS), 1)):
                times.append(piece.mean() / fps)
                rates.append(np.median(footing.yaw_steps[foot, piece]))
                feet.append(foot)
    when, rate, whose = np.array(times), np.array(rates), np.array(feet)

    def shared(second: float) -> float:
        near = np.abs(when - second) <= _WINDOW_SECONDS / 2
        each = [rate[near & (whose == foot)] for foot in range(len(footing.yaw_steps))]
        if min(map(len, each)) < _LEAST_PIECES:
            return 0.0
        usual = float(np.mean([np.median(own) for own in each]))
        return usual if all((own * usual > 0).mean() >= _AGREEING for own in each) else 0.0

    seconds = np.arange(0, footing.frames / fps + 1, 2.0)
    steps = np.interp(np.arange(footing.frames - 1) / fps, seconds, list(map(shared, seconds)))
    return np.r_[0, steps.cumsum()]

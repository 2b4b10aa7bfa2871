"""Blends the guesses at a gap by how they did on the trials, and says what error to expect."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from mocap_studio.algorithms.markers.gap_fill.gaps import Gap, length
from mocap_studio.algorithms.markers.gap_fill.methods import Guess, MarkerCloud
from mocap_studio.maths import Array

_GROWTH = {"spline": 2.0, "pattern": 1.0, "rigid": 0.4, "model": 0.3}
"""The power of a gap's length by which each method's error grows."""
_MODEL_FAVOUR = 3
"""Models hold up better than their trials say, beside the others."""
_DISAGREEMENT = 0.7
"""Guesses that differ more in the gap than in the trials mean harder motion: the error grows by this power."""


class Blend(NamedTuple):
    positions: Array
    error: float
    shares: Array
    """For each guess."""


def blend_guesses(scene: MarkerCloud, holes: list[Gap], tried: list[Guess]) -> Blend:
    """holes: the gap, then its trials."""
    fills = np.array([guess.fills[0] for guess in tried])
    if len(holes) == 1:
        steadiest = int(np.argmin([_GROWTH[guess.method] for guess in tried]))
        return Blend(fills[steadiest], np.inf, np.eye(len(tried))[steadiest])
    truth = scene.marker[:, scene.columns(np.concatenate([hole.wanted for hole in holes[1:]]))]
    tests = np.array([np.concatenate(guess.fills[1:], axis=1) for guess in tried])
    growth = (length(holes[0].span) / length(holes[1].span)) ** np.array([_GROWTH[guess.method] for guess in tried])
    misses = (_apart(tests, truth) + 1e-9) * growth
    shares = (misses.min() / misses) ** 4 * [_MODEL_FAVOUR if guess.method == "model" else 1 for guess in tried]
    shares /= shares.sum()
    fill, test = (_consensus(guesses, shares, 2 * misses.min()) for guesses in (fills, tests))
    here, there = (np.sqrt(shares) @ _apart(a, b) + 1e-6 for a, b in ((fills, fill), (tests, test)))
    harder = np.clip(here / there, 0.1, None) ** _DISAGREEMENT
    return Blend(fill, float(_apart(test, truth) * max(harder, min(harder, 1) * (shares @ growth))), shares)


def _consensus(guesses: Array, shares: Array, near: float) -> Array:
    """Their weighted mean, in which one that strays further than `near` from the rest counts for less."""
    middle = np.tensordot(shares, guesses, 1)
    for _ in range(3):
        weights = shares[:, None] / np.sqrt(((guesses - middle) ** 2).sum(axis=1) + near**2)
        middle = (weights[:, None] * guesses).sum(axis=0) / weights.sum(axis=0)
    return middle


def _apart(paths: Array, other: Array) -> Array:
    return np.asarray(np.linalg.norm(paths - other, axis=-2).mean(axis=-1))

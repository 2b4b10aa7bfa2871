"""Few Hermite keys that follow samples within a tolerance.

Keys are masks (rows, frames): a row for each curve, or one row for all. Misses are errors over their tolerance.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from mocap_studio.maths import Array
from mocap_studio.maths.keys.hermite import Keys
from mocap_studio.maths.keys.hermite_fit import least_squares

Misses = Callable[[Array], Array]
"""For a mask of keys, the misses of their fit, in the same shape."""
_FIRST_SPAN = 12
_SPREADINGS = 4
_AIM = 0.4
"""The miss that spreading aims at. Spans scatter about it, and each one over 1 costs a key."""


def fit_keys(samples: Array, tolerance: float, pinned: ArrayLike = ()) -> list[Keys]:
    """Curves for samples (curves, frames), all keyed on the same frames: the first, the last, the pinned, and more.

    The first, last and pinned samples are kept exactly.
    """
    frames = samples.shape[1]
    if frames == 1:
        return [Keys.constant(value) for value in samples[:, 0]]
    pins = pin_mask(frames, pinned)

    def misses(keyed: Array) -> Array:
        return np.abs(least_squares(samples, keyed, pins).samples - samples).max(axis=0, keepdims=True) / tolerance

    keyed = pins[None]
    if misses(keyed).max() > 1:
        # Halving finds corners and still stretches, and spreading suits smooth motion.
        starts = (refined(start, misses) for start in (keyed, spread(1, pins, misses)))
        keyed = min(starts, key=np.count_nonzero)
        keyed = min(keyed, refined(pruned(keyed, pins, misses), misses), key=np.count_nonzero)
    return least_squares(samples, keyed, pins).curves()


def pin_mask(frames: int, pinned: ArrayLike = ()) -> Array:
    pins = np.zeros(frames, bool)
    pins[np.clip(np.r_[0, np.round(np.asarray(pinned, float)), frames - 1], 0, frames - 1).astype(int)] = True
    return pins


def spread(rows: int, pins: Array, misses: Misses) -> Array:
    """Keys placed so that all spans miss about alike, and mostly by less than 1."""
    fixed = np.tile(pins, (rows, 1))
    keyed = fixed | (np.arange(len(pins)) % _FIRST_SPAN == 0)
    for _ in range(_SPREADINGS):
        starts = np.flatnonzero(keyed)
        worst = np.maximum.reduceat(misses(keyed).ravel(), starts)[:-1]
        # A cubic's error grows as the fourth power of its span.
        needs = np.minimum(np.clip((worst / _AIM) ** 0.25, 0.3, 3), np.diff(starts))
        sections = np.cumsum(fixed.ravel()[starts[:-1]]) - 1
        totals = np.bincount(sections, needs)
        counted = np.r_[0, np.cumsum(needs * (np.maximum(totals.round(), 1) / totals)[sections])]
        keyed = fixed.copy()
        keyed.flat[np.interp(np.arange(round(counted[-1])), counted, starts).round().astype(int)] = True
    return keyed


def split(keyed: Array, faulty: Array) -> Array:
    """With a key in the middle of each span that has a faulty frame; before it, if that span is a single frame."""
    starts = np.flatnonzero(keyed)
    lengths, halved = np.diff(starts, append=keyed.size), np.logical_or.reduceat(faulty.ravel(), starts)
    halved |= np.roll(halved & (lengths == 1), -1)
    more = keyed.copy()
    more.flat[(starts + lengths // 2)[halved]] = True
    return more


def refined(keyed: Array, misses: Misses) -> Array:
    """With keys added until no miss is over 1."""
    while not np.array_equal(more := split(keyed, misses(keyed) > 1), keyed):
        keyed = more
    return keyed


def pruned(keyed: Array, pins: Array, misses: Misses) -> Array:
    """Less the keys that the spans beside them can do without. Spans further off may come to miss slightly."""
    places = np.flatnonzero(keyed & ~pins)
    for tried in (places[::2], places[1::2]):
        keyed = keyed.copy()
        keyed.flat[tried] = False
        starts = np.flatnonzero(keyed)
        worst = np.maximum.reduceat(misses(keyed).ravel(), starts)
        keyed.flat[tried] = worst[np.searchsorted(starts, tried) - 1] > 1
    return keyed

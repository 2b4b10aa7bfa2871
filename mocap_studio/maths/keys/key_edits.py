"""Changes to some of a curve's keys, which `chosen` masks."""

from __future__ import annotations

import numpy as np

from mocap_studio.maths import Array
from mocap_studio.maths.keys.hermite import Keys, Tangent


def within(keys: Keys, start: float | None, end: float | None) -> Array:
    """A key between two frames belongs to the nearer. None leaves that end open."""
    low, high = -np.inf if start is None else start - 0.5, np.inf if end is None else end + 0.5
    return (keys.times >= low) & (keys.times < high)


def nearest_frames(times: Array) -> Array:
    return np.floor(times + 0.5)


def placed(keys: Keys, chosen: Array, times: Array, values: Array, steeper: float = 1.0) -> Keys:
    """The chosen keys at new times and values. They replace any others that they land on."""
    new = times, values, keys.arriving[chosen] * steeper, keys.leaving[chosen] * steeper, keys.modes[chosen]
    t, v, a, b, modes = (np.r_[old[~chosen], own] for old, own in zip(keys.columns, new))
    return Keys.of(t, v, modes, a, b)


def with_mode(keys: Keys, chosen: Array, mode: Tangent) -> Keys:
    leaving = keys.leaving
    if mode == Tangent.SMOOTH:
        leaving = np.where(chosen, (keys.arriving + keys.leaving) / 2, leaving)
    return Keys.of(keys.times, keys.values, np.where(chosen, mode, keys.modes), keys.arriving, leaving)


def with_slopes(keys: Keys, chosen: Array, arriving: float | None, leaving: float | None) -> Keys:
    """None keeps a side as it is. Keys whose sides then differ are broken."""
    a = keys.arriving if arriving is None else np.where(chosen, arriving, keys.arriving)
    b = keys.leaving if leaving is None else np.where(chosen, leaving, keys.leaving)
    free = np.where(a == b, Tangent.SMOOTH, Tangent.BROKEN)
    holding = (keys.modes == Tangent.STEPPED) & (leaving is None)
    return Keys.of(keys.times, keys.values, np.where(chosen & ~holding, free, keys.modes), a, b)

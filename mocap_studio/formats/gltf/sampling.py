"""Keys at any times as samples on frames, and the frame rate that the times suggest."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from mocap_studio.formats.base import RATE_LIMITS
from mocap_studio.formats.gltf.accessors import Accessors
from mocap_studio.formats.gltf.items import Item
from mocap_studio.maths import Array, quaternions, vectors
from mocap_studio.model.timebase import NTSC_RATES, exact_rate

_USUAL_RATES = (*map(Fraction, (30, 24, 25, 60, 50, 120, 100)), *NTSC_RATES)
_SLOWEST_CAPTURE = 10
"""Keys a second. Sparser ones were set by hand, and their spacing is not a frame rate."""
_ON_FRAME = 0.02
_VALUES_PER_KEY = {"LINEAR": 1, "STEP": 1, "CUBICSPLINE": 3}


@dataclass(frozen=True)
class Sampler:
    times: Array
    values: Array
    """(components, keys, 1), or (components, keys, 3) for arriving slope, value and leaving slope."""
    stepped: bool
    turns: bool

    def sampled(self, start: float, fps: float, frames: int) -> Array:
        """(components, frames)."""
        keys, wanted = key_frames(self.times, start, fps), np.arange(frames)
        points = self.values[..., self.values.shape[2] // 2]
        if not np.array_equal(keys, wanted):
            before = np.maximum(np.searchsorted(keys, wanted, "right") - 1, 0)
            after = np.minimum(before + 1, len(keys) - 1)
            span = keys[after] - keys[before]
            share = ((wanted - keys[before]) / np.where(span > 0, span, np.inf)).clip(0, 1) * (not self.stepped)
            points = self._between(self.values[:, before], self.values[:, after], share, span / fps)
        return unit_rotations(points) if self.turns else points

    def _between(self, a: Array, b: Array, share: Array, seconds: Array) -> Array:
        if self.values.shape[2] == 3:
            rest = 1 - share
            leaving = rest**2 * ((1 + 2 * share) * a[..., 1] + share * seconds * a[..., 2])
            return leaving + share**2 * ((1 + 2 * rest) * b[..., 1] - rest * seconds * b[..., 0])
        if self.turns:
            return quaternions.slerp(unit_rotations(a[..., 0]), unit_rotations(b[..., 0]), share)
        return a[..., 0] + share * (b[..., 0] - a[..., 0])


def unit_rotations(turns: Array) -> Array:
    """A quaternion of zeros is no turn."""
    return vectors.unit(np.concatenate([turns[:1] + ~turns.any(axis=0), turns[1:]]))


def read_track(accessors: Accessors, sampler: Item, width: int) -> Sampler:
    """width: 4 for rotations, 3 for vectors, or 1 for any number of weights."""
    times, values = accessors.read(sampler, "input", 1)[:, 0], accessors.read(sampler, "output", width)
    interpolation = sampler.get("interpolation", str, "LINEAR")
    if interpolation not in _VALUES_PER_KEY:
        raise sampler.error(f"has the unknown interpolation {interpolation[:40]!r}.")
    accessors.spend(sampler, len(times), f"{len(times):,} keys")
    if (backwards := np.diff(times) < 0).any():
        raise sampler.error(f"goes back in time at key {backwards.argmax() + 1}.")
    needed = len(times) * _VALUES_PER_KEY[interpolation]
    if len(values) % needed if width == 1 else len(values) != needed:
        raise sampler.error(f"has {len(values)} values for {len(times)} keys.")
    values = values.reshape(len(times), _VALUES_PER_KEY[interpolation], -1).transpose(2, 0, 1)
    return Sampler(times, np.roll(values, 1, axis=0) if width == 4 else values, interpolation == "STEP", width == 4)


def key_frames(times: Array, start: float, fps: float) -> Array:
    """Times in frames; whole ones where only rounding, or the file's single precision, keeps them from it."""
    frames = (times - start) * fps
    return np.where(np.abs(frames - frames.round()) < _ON_FRAME + np.abs(times) * fps * 2e-7, frames.round(), frames)


def on_frames(times: Array, rate: Fraction) -> bool:
    """times: rising."""
    frames = key_frames(times, times[0], float(rate))
    return bool((frames == frames.round()).all())


def recovered_rate(tracks: Sequence[Sampler], times: Array) -> Fraction | None:
    """The steady spacing of the densest track, or else a usual rate that has a frame for all the times."""
    steps = np.diff(np.unique(max((track.times for track in tracks), key=len)))
    if not len(steps):
        return None
    steady = steps[np.abs(steps / np.sort(steps)[len(steps) // 2] - 1) < 0.2]
    fps = 1 / float(steady.mean())
    if len(steady) >= 0.8 * len(steps) and _SLOWEST_CAPTURE * 0.99 < fps < RATE_LIMITS[1]:
        near = (rate for rate in (exact_rate(fps), Fraction(round(fps))) if on_frames(times, rate))
        return next(near, exact_rate(fps))
    return next((rate for rate in _USUAL_RATES if on_frames(times, rate)), Fraction(60))

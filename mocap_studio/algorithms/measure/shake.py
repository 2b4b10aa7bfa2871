"""How far points are from where their own motion would put them. Paths are (components, ..., frames)."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mocap_studio.maths import Array, vectors
from mocap_studio.maths.signals.windows import Windows
from mocap_studio.maths.spans import running_max

BODY_HZ = 15.0
"""A body has next to no motion that is faster."""
_HIGHEST_SHARE, _ORDER = 0.3, 4
_BLOCK = 64
_CACHED_SAMPLES = 24_000
"""Points times frames worked on at once, so that the arrays stay in the cache."""
_QUICK_HZ, _IMPACT_SHARE = 4.0, 0.4
_NEAR_SECONDS = 0.05


def shake(paths: Array, fps: float) -> Array:
    """The distance of each point from its own path below 15 Hz. A heel strike reaches about 1 cm."""
    if paths.shape[-1] < 3:
        return np.zeros(paths.shape[1:], np.float32)
    taps = _kernel(fps)
    return _in_batches(paths, lambda own: vectors.length(_convolved(np.diff(own, 2), taps)))


def window_shakes(paths: Array, windows: Windows, fps: float) -> Array:
    """The most in each window, of paths that are laid end to end."""
    if paths.shape[-1] < 3:
        return np.zeros((*paths.shape[1:-1], len(windows)))
    pushes = np.diff(paths, 2).astype(np.float32) * (windows.index[2:] == windows.index[:-2])
    return windows.maxima(vectors.length(_convolved(pushes, _kernel(fps))))


def reversal(paths: Array, fps: float) -> Array:
    """How much of a point's acceleration is undone within a few frames. An impact, unlike a fault, pushes one way.

    What a rebound, or a quick swing at this speed, would explain is taken off.
    """
    if paths.shape[-1] < 4:
        return np.zeros(paths.shape[1:], np.float32)
    return _in_batches(paths, lambda own: _reversal(own, fps))


def _reversal(paths: Array, fps: float) -> Array:
    steps = np.diff(paths).astype(np.float32, copy=False)
    pushes = np.diff(steps)
    sizes, half = vectors.length(pushes), max(1, round(fps / 60))
    box = np.ones(2 * half + 1, np.float32)
    undone = (_convolved(sizes, box) - vectors.length(_convolved(pushes, box))) / 2
    speeds = vectors.length(steps)
    speeds = np.concatenate([speeds, speeds[..., -1:]], axis=-1)
    sizes[..., 1:] = np.maximum(sizes[..., 1:], vectors.length(pushes[..., 1:] + pushes[..., :-1]))  # between frames
    strongest = np.zeros_like(undone)
    strongest[..., 1:-1] = sizes
    strongest = running_max(strongest, 3)
    swing = float(1 - np.cos(2 * np.pi * min(_QUICK_HZ / fps, 0.25)))
    return np.maximum(running_max(undone, half) - _IMPACT_SHARE * strongest - swing * speeds, 0)


def added_shake(before: Array, after: Array, fps: float) -> Array:
    """By how much each point shakes more than it did at about that time."""
    return shake(after, fps) - running_max(shake(before, fps), max(1, round(_NEAR_SECONDS * fps)))


def added_jolt(before: Array, after: Array, fps: float) -> Array:
    """By how much each point changes its step from one frame to the next more than it did at about that time."""
    was, now = (np.pad(vectors.length(np.diff(paths, 2)), ((0, 0), (1, 1))) for paths in (before, after))
    return now - running_max(was, max(1, round(2 * _NEAR_SECONDS * fps)))


def filter_reach(fps: float) -> int:
    """The frames on either side that `shake` looks at."""
    return len(_kernel(fps)) // 2 + 1


def _in_batches(paths: Array, measure: Callable[[Array], Array]) -> Array:
    if paths.ndim != 3 or paths[0].size <= _CACHED_SAMPLES:
        return measure(paths)
    step = max(1, _CACHED_SAMPLES // paths.shape[2])
    return np.concatenate([measure(paths[:, row : row + step]) for row in range(0, paths.shape[1], step)])


@lru_cache(maxsize=16)
def _kernel(fps: float) -> Array:
    """From second differences to what a Butterworth filter, run both ways, removes. A steady speed leaves nothing."""
    cutoff = min(BODY_HZ / fps, _HIGHEST_SHARE)
    half, size = int(np.ceil(2 / cutoff)) + 2, 4096
    angles = np.pi * np.fft.rfftfreq(size)[1:].clip(max=0.4999)
    removed = 1 - 1 / (1 + (np.tan(angles) / np.tan(np.pi * cutoff)) ** (2 * _ORDER))
    taps = np.roll(np.fft.irfft(np.r_[0, removed / (2 * np.sin(angles)) ** 2]), half)[: 2 * half + 1]
    return (taps - taps.mean()).astype(np.float32)


@lru_cache(maxsize=64)
def _banded(taps: bytes) -> Array:
    padded = np.pad(np.frombuffer(taps, np.float32), _BLOCK - 1)
    return np.ascontiguousarray(sliding_window_view(padded, _BLOCK)[:, ::-1])


def _convolved(values: Array, taps: Array) -> Array:
    """With a symmetric kernel, as products of matrices. The result has one more frame at each end."""
    frames, half = values.shape[-1] + 2, len(taps) // 2
    blocks = -(-frames // _BLOCK)
    padded = np.zeros((values.size // values.shape[-1], blocks * _BLOCK + 2 * half), np.float32)
    padded[:, half + 1 : half + frames - 1] = values.reshape(len(padded), -1)
    windows = sliding_window_view(padded, _BLOCK + 2 * half, axis=1)[:, ::_BLOCK]
    product = windows.reshape(-1, windows.shape[-1]) @ _banded(taps.tobytes())
    return product.reshape(*values.shape[:-1], -1)[..., :frames]

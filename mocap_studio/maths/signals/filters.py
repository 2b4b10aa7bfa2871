"""Zero-phase smoothing along the last axis. Constants and ramps survive, up to the ends and at any length."""

from collections.abc import Callable
from functools import lru_cache
from typing import Literal

import numpy as np

from mocap_studio.maths import Array, quaternions, vectors

Method = Literal["butterworth", "gaussian", "median", "savitzky-golay"]
_LEAST_NORM = 0.9
"""A mean of quaternions that is shorter spans too wide a turn; the running sum of the turns is filtered instead."""
_GAUSSIAN_REACH = 5
"""Sigmas of context that a Gaussian needs."""


def butterworth_gain(frequencies: Array, cutoff: Array | float, order: int = 2) -> Array:
    """The gain of a forward and a backward pass, 0.707 at the cutoff. Frequencies are in cycles a frame."""
    ratio = np.tan(np.pi * frequencies) / np.tan(np.pi * np.minimum(cutoff, 0.5))
    return 1 / (1 + (np.sqrt(2) - 1) * np.minimum(ratio, 1e9) ** (2 * order))


def butterworth(signal: Array, fps: float, cutoff: float, order: int = 2) -> Array:
    """A low-pass that is 3 dB down at `cutoff` Hz. From half the rate on, it changes nothing."""
    if cutoff >= fps / 2:
        return np.array(signal, float)
    period = fps / cutoff
    reach = max(1.5 * order * period, 32)
    return _convolved(signal, lambda size: _butterworth_gains(size, 1 / period, order), reach, 0.6 * period)


@lru_cache(maxsize=4)
def _butterworth_gains(size: int, cutoff: float, order: int) -> Array:
    return butterworth_gain(np.fft.rfftfreq(size), cutoff, order)


def gaussian(signal: Array, sigma_frames: float) -> Array:
    """Never overshoots, so it suits weights and corrections. The first and last samples stay."""
    if sigma_frames < 0.1:
        return np.array(signal, float)

    def gain(size: int) -> Array:
        # The aliases make this the gain of a sampled bell, whose weights are all positive even when it is narrow.
        count = int(1.5 / sigma_frames) + 1
        aliases = np.arange(-count, count + 1)[:, None]
        bell = np.exp(-2 * (np.pi * sigma_frames * (np.fft.rfftfreq(size) + aliases)) ** 2).sum(axis=0)
        return bell / bell[0]

    return _convolved(signal, gain, _GAUSSIAN_REACH * sigma_frames, 0)


def median(signal: Array, window: float) -> Array:
    """The running median of about this many frames, at least three. It keeps steps, and deletes short bursts."""
    from scipy.ndimage import median_filter

    frames = signal.shape[-1]
    half = int(min(max(window / 2, 1), frames - 1))
    padded = np.pad(signal.reshape(-1, frames), ((0, 0), (half, half)), "reflect", reflect_type="odd")
    return np.array([median_filter(row, 2 * half + 1)[half : half + frames] for row in padded]).reshape(signal.shape)


def savitzky_golay(signal: Array, window: float) -> Array:
    """A running cubic fit over about this many frames, at least five. It keeps peaks."""
    from scipy.signal import savgol_filter

    size = 2 * int(min(max(window / 2, 2), (signal.shape[-1] - 1) // 2)) + 1
    start = signal[..., :1]
    return start + savgol_filter(signal - start, size, min(3, size - 2)) if size > 1 else np.array(signal, float)


def low_pass(signal: Array, fps: float, cutoff: float, method: Method) -> Array:
    """Any of the filters, sized to be about 3 dB down at `cutoff` Hz."""
    period = fps / cutoff
    if method == "gaussian":
        return gaussian(signal, 0.1325 * period)
    if method == "median":
        return median(signal, 0.443 * period)
    if method == "savitzky-golay":
        return savitzky_golay(signal, 1.07 * period)
    return butterworth(signal, fps, cutoff)


def on_rotations(q: Array, smooth: Callable[[Array], Array]) -> Array:
    """Rotations (4, frames) through a filter, whatever their signs."""
    q = quaternions.continuous(q)
    filtered = smooth(q)
    if (norms := vectors.length(filtered)).min() > _LEAST_NORM:
        return filtered / norms
    turns = quaternions.log(quaternions.multiply(q[:, 1:], quaternions.inverse(q[:, :-1])))
    path = np.cumsum(np.pad(turns, ((0, 0), (1, 0))), axis=-1)
    return quaternions.multiply(quaternions.exp(smooth(path) - path), q)


def _convolved(signal: Array, gain: Callable[[int], Array], reach: float, end_window: float) -> Array:
    """Filtered by the gains for a transform of some size, with the signal continued by point reflection at both ends.

    end_window: the frames to which each end is fitted, so that it loses its noise but keeps its acceleration.
    """
    frames = signal.shape[-1]
    if frames < 3:
        return np.array(signal, float)
    trend = _trend(signal, int(min(end_window + 1, frames)))
    rest = signal - trend
    rest[..., [0, -1]] = 0
    size = _fast_size(frames + 2 * int(min(reach, frames) + 1))
    if size >= 2 * (frames - 1):
        ring = np.concatenate([rest, -rest[..., -2:0:-1]], axis=-1)
    else:
        after, before = (size - frames) // 2, (size - frames + 1) // 2
        ring = np.concatenate([rest, -rest[..., -2 : -2 - after : -1], -rest[..., before:0:-1]], axis=-1)
    spectrum = np.fft.rfft(ring) * gain(ring.shape[-1])
    return trend + np.fft.irfft(spectrum, ring.shape[-1])[..., :frames]


def _trend(signal: Array, window: int) -> Array:
    """The cubic that has the signal's value and acceleration at both ends. Reflection would flatten the latter."""
    ends = np.concatenate([signal[..., :window], signal[..., : -window - 1 : -1]], axis=-1)
    first = signal[..., :1]
    return first + (ends - first) @ _end_fits(window) @ _end_shapes(signal.shape[-1])


@lru_cache(maxsize=4)
def _end_shapes(frames: int) -> Array:
    """The cubics that have just a value, or just a square term, at the first frame; and then at the last."""
    late = np.linspace(0, 1, frames)
    return np.array([shape for near in (1 - late, late) for shape in (near, (near**3 - near) * (frames - 1) ** 2 / 3)])


@lru_cache(maxsize=256)
def _end_fits(window: int) -> Array:
    """From each end's frames to the constant and the square term of a parabola through them; a line if they are few."""
    weights = np.zeros((3, window))
    terms = min(window, 3 if window > 5 else 2)
    weights[:terms] = np.linalg.pinv(np.vander(np.arange(window), terms, increasing=True))
    return np.kron(np.eye(2), weights[::2].T)


def _fast_size(least: int) -> int:
    """A length of at least this whose Fourier transform is quick."""
    return min(odd << (-(-least // odd) - 1).bit_length() for odd in (1, 3, 5, 9, 15, 25, 27, 45, 75))

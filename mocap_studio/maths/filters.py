"""Zero-phase smoothing along the last axis. Constants and ramps survive, up to the ends and at any length."""

from collections.abc import Callable

import numpy as np

from mocap_studio.maths import Array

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
    return _convolved(signal, lambda frequencies: butterworth_gain(frequencies, 1 / period, order), reach, period / 2)


def gaussian(signal: Array, sigma_frames: float) -> Array:
    """Never overshoots, so it suits weights and corrections. The first and last samples stay."""
    if sigma_frames <= 0:
        return np.array(signal, float)

    def gain(frequencies: Array) -> Array:
        # The aliases make this the gain of a sampled bell, whose weights are all positive even when it is narrow.
        aliases = np.arange(-(count := int(1 / max(sigma_frames, 0.1)) + 1), count + 1)[:, None]
        bell = np.exp(-2 * (np.pi * max(sigma_frames, 0.1) * (frequencies + aliases)) ** 2).sum(axis=0)
        return bell / bell[0]

    return _convolved(signal, gain, _GAUSSIAN_REACH * sigma_frames, 0)


def _convolved(signal: Array, gain: Callable[[Array], Array], reach: float, end_window: float) -> Array:
    """Filtered by a gain for each frequency, with the signal continued by point reflection at both ends.

    end_window: the frames to which each point of reflection is fitted, so that an end's noise is not kept.
    """
    frames = signal.shape[-1]
    if frames < 3:
        return np.array(signal, float)
    window = int(min(end_window + 1, frames))
    first, last = _fitted_start(signal, window), _fitted_start(signal[..., ::-1], window)
    line = first + (last - first) * np.linspace(0, 1, frames)
    rest = signal - line
    rest[..., [0, -1]] = 0
    size = _fast_size(frames + 2 * int(min(reach, frames) + 1))
    if size >= 2 * (frames - 1):
        ring = np.concatenate([rest, -rest[..., -2:0:-1]], axis=-1)
    else:
        after, before = (size - frames) // 2, (size - frames + 1) // 2
        ring = np.concatenate([rest, -rest[..., -2 : -2 - after : -1], -rest[..., before:0:-1]], axis=-1)
    spectrum = np.fft.rfft(ring) * gain(np.fft.rfftfreq(ring.shape[-1]))
    return line + np.fft.irfft(spectrum, ring.shape[-1])[..., :frames]


def _fitted_start(signal: Array, window: int) -> Array:
    """The first sample, (..., 1), of a parabola fitted to the first frames; of a line if they are few."""
    start = signal[..., :1]
    if window < 3:
        return start
    weights = np.linalg.pinv(np.vander(np.linspace(0, 1, window), 3 if window > 5 else 2, increasing=True))[0]
    return start + (signal[..., :window] - start) @ weights[:, None]


def _fast_size(least: int) -> int:
    """A length of at least this whose Fourier transform is quick."""
    return min(odd << (-(-least // odd) - 1).bit_length() for odd in (1, 3, 5, 9, 15, 25, 27, 45, 75))

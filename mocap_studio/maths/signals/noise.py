"""How noisy a signal (components, frames) is, where, and which cutoff suits it. Frequencies are in cycles a frame."""

from functools import lru_cache
from math import comb

import numpy as np

from mocap_studio.maths import Array, vectors
from mocap_studio.maths.signals.filters import butterworth, butterworth_gain
from mocap_studio.maths.spans import Span, runs

LEAST_FRAMES = 16
"""In fewer, noise cannot be told from motion."""
CUTOFFS = np.geomspace(0.0005, 0.49, 140)
LOWEST_HZ, HIGHEST_HZ = 1.0, 20.0
JITTER_SECONDS = 0.15
_NOISE_DEGREES = 0.02
"""The least steady noise that is worth removing."""
_HIGHEST_SHARE = 0.3
"""Of the rate. If the best cutoff is higher, what looked like noise is mostly motion."""
_DIFFERENCES = 6
_BAND_ORDER = 4
_SEGMENT = 513
JITTER_RATIO = 4
_OUTLIER_RATIO = 5


def roughness(signal: Array) -> Array:
    """For each frame, the size of a high difference: motion barely shows in it, and white noise keeps its RMS."""
    rough = np.diff(signal, _DIFFERENCES)
    sizes = np.sqrt((rough * rough).sum(axis=0) / comb(2 * _DIFFERENCES, _DIFFERENCES))
    return np.pad(sizes, [(0, 0)] * (sizes.ndim - 1) + [(_DIFFERENCES // 2,) * 2], "edge")


def roughness_above(signal: Array, frequency: float) -> Array:
    """Like `roughness`, from all that is faster than a frequency: real noise is often weakest at the very top."""
    passed = 1 - butterworth_gain(np.linspace(0, 0.5, 200), frequency, _BAND_ORDER)
    return vectors.length(signal - butterworth(signal, 1, frequency, _BAND_ORDER)) / np.sqrt(np.mean(passed**2))


def level(rough: Array) -> float:
    """The RMS of the steady noise, from `roughness`. Pops and impacts do not raise it."""
    usual = rough[rough <= _OUTLIER_RATIO * np.median(rough)]
    return float(np.sqrt(np.mean(usual * usual)))


def jitter_spans(rough: Array, window: int, floor: float) -> list[Span]:
    """Stretches where most frames in a window are rougher than a floor, and far rougher than the signal's usual."""
    return loud_spans(rough > max(floor, JITTER_RATIO * float(np.median(rough))), window)


def loud_spans(loud: Array, window: int) -> list[Span]:
    """Stretches where most frames in a window are true."""
    half = max(window // 2, 2 * _DIFFERENCES)
    counts: Array = np.cumsum(np.pad(loud, (half + 1, half)))
    spans: list[Span] = []
    for start, end in runs(counts[2 * half + 1 :] - counts[: -2 * half - 1] > half):
        if spans and start - spans[-1][1] <= 2 * half:
            start = spans.pop()[0]
        spans.append((start, end))
    return [(start, end) for start, end in spans if end - start + 1 >= LEAST_FRAMES]


def errors(signal: Array, noise: float) -> Array:
    """For each of `CUTOFFS`, Stein's unbiased estimate of the mean squared error left by a Butterworth filter."""
    frames = signal.shape[-1]
    size = min(frames, _SEGMENT)
    starts = np.linspace(0, frames - size, -(-frames // size)).astype(int)
    pieces = signal[:, starts[:, None] + np.arange(size)]
    pieces -= pieces[..., :1] + (pieces[..., -1:] - pieces[..., :1]) * np.linspace(0, 1, size)
    sines = np.fft.rfft(pieces, 2 * (size - 1)).imag[..., 1:-1]
    power = (sines * sines).sum(axis=0).mean(axis=0) * (2 / (size - 1))
    lost, kept = _responses(size)
    return lost @ power + noise**2 * (2 * kept - 1)


@lru_cache(maxsize=8)
def _responses(size: int) -> tuple[Array, Array]:
    gains = butterworth_gain(np.arange(1, size - 1) / (2 * (size - 1)), CUTOFFS[:, None])
    return (1 - gains) ** 2 / (size - 2), gains.mean(axis=1)


def best_cutoff(estimated_errors: Array) -> float:
    return float(CUTOFFS[estimated_errors.argmin()])


def suited_cutoff(values: Array, rough: Array, fps: float) -> float | None:
    """In Hz, for values in degrees. None where there is no noise to remove, or what looks like it is motion."""
    size = level(rough)
    if size < _NOISE_DEGREES:
        return None
    if _HIGHEST_SHARE * fps > HIGHEST_HZ:
        size = max(size, level(roughness_above(values, HIGHEST_HZ / fps)))
    cutoff = min(max(fps * best_cutoff(errors(values, size)), LOWEST_HZ), HIGHEST_HZ)
    return round(cutoff, 1) if cutoff <= _HIGHEST_SHARE * fps else None

"""Bridging, brushing and joining pieces of curves, (components, frames)."""

from functools import lru_cache

import numpy as np

from mocap_studio.maths import Array, quaternions
from mocap_studio.maths.signals import filters
from mocap_studio.maths.spans import Span, ease
from mocap_studio.maths.vectors import unit

_MOST_CONTEXT, _STIFFNESSES = 240, np.logspace(-4, 10, 29)
_SMOOTH_STEP = np.radians(30)
_BRUSH_VARIANCES = (0, 1 / 16, 1 / 4, 1, 4)
DABS_PER_RADIUS = 4
BRUSH_CONTEXT = 10
"""Sigmas of context that `brushed` needs."""


@lru_cache(maxsize=16)
def _bends(frames: int) -> tuple[Array, Array]:
    """Orthonormal shapes that span everything but parabolas, and the squared third differences of each."""
    _, sizes, shapes = np.linalg.svd(np.diff(np.eye(frames), 3, axis=0), full_matrices=False)
    return shapes, sizes**2


def edge(side: Array) -> tuple[Array, Array]:
    """Value and slope, each (components, 1), at the first of these frames.

    They come from a smoothing spline whose stiffness is the likeliest for the data, so a clean curve is kept.
    """
    side = side[:, :_MOST_CONTEXT]
    if side.shape[1] < 3:
        return side[:, :1], side[:, -1:] - side[:, :1]
    if side.shape[1] > 5:
        shapes, roughness = _bends(side.shape[1])
        parts = (side - side[:, :1]) @ shapes.T
        removed = 1 / (1 + 1 / (_STIFFNESSES[:, None] * roughness))
        unlikeliness = np.log(removed @ (parts**2).sum(axis=0) + 1e-300) - np.log(removed).mean(axis=1)
        side = side - (parts * removed[unlikeliness.argmin()]) @ shapes
    first, second, third = side.T[:3, :, None]
    return first, 2 * (second - first) - (third - first) / 2


def bridge(signal: Array, span: Span, settling: float) -> Array:
    """New samples for a span: a cubic that meets the frames on either side in value and slope.

    With frames on one side only, the curve carries on from there, and slows with a time constant of `settling` frames.
    """
    before, after = signal[:, : span[0]][:, ::-1], signal[:, span[1] + 1 :]
    steps = np.arange(1, span[1] - span[0] + 2)
    if not (before.size and after.size):
        value, slope = edge(before if before.size else after)
        coasting = value + slope * settling * np.expm1(-steps / settling)
        return coasting if before.size else coasting[:, ::-1]
    (start, backwards), (end, onwards) = edge(before), edge(after)
    gap = len(steps) + 1
    share = steps / gap
    bend = gap * share * (1 - share) * (backwards * (1 - share) + onwards * share)
    return start + (end - start) * ease(share) - bend


def bridge_angle(degrees: Array, span: Span, settling: float) -> Array:
    """As `bridge_rotations`, for one angle (1, frames) that may wrap."""
    steady, before, after = np.unwrap(degrees, period=360), max(span[0] - 1, 0), span[1] + 1
    cut = steady[0, before : after + 1]
    if np.radians(np.abs(np.diff(cut))).max() > _SMOOTH_STEP:
        steady[:, after:] -= 360 * np.round((cut[-1] - cut[0]) / 360)
    return bridge(steady, span, settling) + (degrees - steady)[0, before if span[0] else after]


def bridge_rotations(q: Array, span: Span, settling: float) -> Array:
    """As `bridge`. It goes the short way round, unless the cut frames themselves turn smoothly the long way."""
    q = quaternions.continuous(q)
    cut = q[:, max(span[0] - 1, 0) : span[1] + 2]
    if cut[:, 0] @ cut[:, -1] < 0 and quaternions.angle(cut[:, :-1], cut[:, 1:]).max() > _SMOOTH_STEP:
        q[:, span[1] + 1 :] *= -1
    return unit(bridge(q, span, settling))


def stroke_passes(frames: int, dabs: Array, radius: float) -> Array:
    """For each frame, how many times a brush has passed over it. The dabs and the radius are in frames."""
    passes = np.zeros(frames)
    for dab, count in zip(*np.unique(dabs, return_counts=True)):
        near = np.arange(max(0, int(np.ceil(dab - radius))), min(frames, int(dab + radius) + 1))
        passes[near] += count / DABS_PER_RADIUS * ease(1 - np.abs(near - dab) / radius)
    return passes


def brushed(signal: Array, doses: Array, sigma: float) -> Array:
    """Each frame blurred by a Gaussian whose variance is its dose, up to 4, times sigma squared."""
    result = signal.copy()
    for level, variance in enumerate(_BRUSH_VARIANCES[1:], 1):
        weights = np.interp(doses, _BRUSH_VARIANCES, np.eye(len(_BRUSH_VARIANCES))[level])
        if weights.any():
            result += weights * (filters.gaussian(signal, sigma * variance**0.5) - signal)
    return result


def joined(piece: Array, signal: Array, start: int) -> Array:
    """A piece that replaces a signal's frames from `start`, shifted and tilted to run on from the frames around it."""
    count = piece.shape[1]
    stop, inner = start + count, min(1, count - 1)
    gaps = []
    if start > 0:
        gaps.append(signal[:, start - 1] - (2 * piece[:, 0] - piece[:, inner]))
    if stop < signal.shape[1]:
        gaps.append(signal[:, stop] - (2 * piece[:, -1] - piece[:, -1 - inner]))
    if not gaps:
        return piece
    return piece + np.linspace(gaps[0], gaps[-1], count + 2, axis=1)[:, 1:-1]

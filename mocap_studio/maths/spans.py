"""Stretches of frames, and weights that ease in and out of them. A span's end is included."""

import numpy as np

from mocap_studio.maths import Array

Span = tuple[int, int]


def runs(mask: Array) -> list[Span]:
    """First and last frame of each stretch of true values."""
    padded = np.zeros(len(mask) + 2, bool)
    padded[1:-1] = mask
    edges = (padded[1:] != padded[:-1]).nonzero()[0]
    return list(zip(edges[::2].tolist(), (edges[1::2] - 1).tolist()))


def closed(mask: Array, gap: float) -> Array:
    """With the holes filled that are shorter than `gap` frames."""
    filled = mask.copy()
    for first, last in runs(~mask):
        filled[first : last + 1] = first > 0 and last < len(mask) - 1 and last - first + 1 < gap
    return filled


def covered(starts: Array, stops: Array, size: int) -> list[Span]:
    """The whole places from 0 to `size` that lie in any stretch from a start up to, not including, its stop."""
    opened, shut = (np.bincount(x.clip(0, size).astype(int), minlength=size + 1) for x in (starts, stops))
    return runs(np.cumsum(opened - shut) > 0)


def ease(share: Array) -> Array:
    """0 at 0 and 1 at 1, level at both and beyond."""
    share = np.clip(share, 0, 1)
    return share * share * (3 - 2 * share)


def falloff(frames: int, span: Span, reach: float) -> Array:
    """Weights for all frames: 1 in the span, easing to 0 over `reach` frames on either side."""
    weights = np.zeros(frames)
    near = np.arange(max(0, span[0] - int(reach) - 1), min(frames, span[1] + int(reach) + 2))
    weights[near] = ease(1 - np.maximum(span[0] - near, near - span[1]) / (reach + 1))
    return weights


def widened(mask: Array, reach: int) -> Array:
    """Also true within `reach` frames of a true value."""
    return running_max(mask, reach)


def running_max(values: Array, reach: int) -> Array:
    """Along the last axis, the greatest value within `reach` frames."""
    frames = values.shape[-1]
    if (reach := min(reach, frames - 1)) < 1:
        return values.copy()
    # With their ends repeated, the rows can be laid end to end, which numpy goes through much faster.
    padded = np.empty((*values.shape[:-1], frames + 2 * reach), values.dtype)
    padded[..., :reach], padded[..., reach:-reach], padded[..., -reach:] = values[..., :1], values, values[..., -1:]
    most, spare, width = padded.reshape(-1), np.zeros(padded.size, values.dtype), 1
    while width <= 2 * reach:
        step = min(width, 2 * reach + 1 - width)
        np.maximum(most[:-step], most[step:], out=spare[:-step])
        most, spare, width = spare, most, width + step
    return most.reshape(padded.shape)[..., :frames]


def extended(span: Span, reach: int, frames: int) -> Span:
    """With so many more frames on either side, as far as there are any."""
    return max(span[0] - reach, 0), min(span[1] + reach, frames - 1)


def around(span: Span, reach: int = 0) -> slice:
    """The frames of a span, and so many more on either side."""
    return slice(max(span[0] - reach, 0), span[1] + reach + 1)

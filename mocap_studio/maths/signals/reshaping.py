"""New values for a stretch of samples or keys: the sliders' shapes, a retiming, and the join to the rest.

A curve is its times (n) in frames and its values (components, n). `inside` is the stretch, by index.
"""

import numpy as np

from mocap_studio.maths import Array
from mocap_studio.maths.keys.hermite import Keys, Tangent
from mocap_studio.maths.spans import Span, around, falloff

_STEEPEST = 3
"""Times its chord, up to which the slope at the end of a cubic keeps it from turning back."""


def _neighbours(times: Array, values: Array, inside: Span) -> tuple[Array, Array, Array]:
    """The values before and after, and how far between them each time is. A curve's end is its own neighbour."""
    before, after = max(inside[0] - 1, 0), min(inside[1] + 1, len(times) - 1)
    share = (times[around(inside)] - times[before]) / ((times[after] - times[before]) or 1)
    return values[:, [before]], values[:, [after]], share


def to_neighbour(times: Array, values: Array, inside: Span, amount: float) -> Array:
    """-1 is the value before the stretch, and 1 that after it."""
    (before, after, _), own = _neighbours(times, values, inside), values[:, around(inside)]
    return own + abs(amount) * ((before if amount < 0 else after) - own)


def eased(times: Array, values: Array, inside: Span, amount: float) -> Array:
    """-1 leaves the value before the stretch slowly, and 1 settles slowly on that after it."""
    (before, after, share), own = _neighbours(times, values, inside), values[:, around(inside)]
    share = share**3 if amount < 0 else 1 - (1 - share) ** 3
    return own + abs(amount) * (before + (after - before) * share - own)


def pushed(times: Array, values: Array, inside: Span, amount: float) -> Array:
    """-1 is the straight line between the neighbours, and 1 twice as far from it."""
    (before, after, share), own = _neighbours(times, values, inside), values[:, around(inside)]
    return own + amount * (own - before - (after - before) * share)


def relaxed(times: Array, values: Array, inside: Span, width: float) -> Array:
    """Whittaker's smoother, over about `width` frames. It leans on the values outside, so it leaves no seam."""
    from scipy.linalg import solveh_banded

    own, count = around(inside), len(times)
    if count < 3:
        return values[:, own]
    gaps = np.diff(times)
    spans = gaps[:-1] + gaps[1:]
    stencil = np.array([1 / gaps[:-1], -spans / (gaps[:-1] * gaps[1:]), 1 / gaps[1:]]) * width**2 * np.sqrt(2 / spans)
    bends = sum(stencil[place] * values[:, place : count - 2 + place] for place in range(3))
    bands, pull = np.zeros((3, count)), np.zeros(values.shape)
    bands[0] = np.gradient(times)
    for place in range(3):
        pull[:, place : count - 2 + place] += stencil[place] * bends
        for lag in range(3 - place):
            bands[lag, place : count - 2 + place] += stencil[place] * stencil[place + lag]
    return values[:, own] - solveh_banded(bands[: inside[1] - inside[0] + 1, own], pull[:, own].T, lower=True).T


def joining_change(signal: Array, inside: Span, piece: Array, reach: float) -> Array:
    """What to add to a signal to put a piece into it. A step that this makes at an edge fades over `reach` frames.

    A step that the piece only takes away is not spread, so mending a pop leaves the frames beside it alone.
    """
    (first, last), frames = inside, signal.shape[1]
    change, weights = np.zeros(signal.shape), falloff(frames, inside, reach)
    change[:, first : last + 1] = piece - signal[:, first : last + 1]
    for edge, way, outside in ((first, -1, slice(first)), (last, 1, slice(last + 1, None))):
        if 0 <= edge + way < frames:
            beside, step, inner = signal[:, edge + way], change[:, edge], piece[:, ::-way]
            slopes = [beside - signal[:, min(max(edge + 2 * way, 0), frames - 1)]]
            for slope in slopes + ([inner[:, 1] - inner[:, 0]] if first < last else []):  # a mere corner is no step
                step = np.clip(inner[:, 0] - beside - slope, np.minimum(step, 0), np.maximum(step, 0))
            change[:, outside] = step[:, None] * weights[outside]
    return change


def source_frames(span: Span, landing: tuple[float, float], room: int) -> Keys:
    """For each frame, the one that plays there once a span has landed elsewhere.

    The frames beside it stretch and squeeze, back to their own pace `room` frames beyond both places.
    """
    start, stop = min(span[0], np.floor(landing[0])) - room, max(span[1], np.ceil(landing[1])) + room
    new, old = np.array([start, *landing, stop]), np.array([start, *span, stop], float)
    if span[0] == span[1]:
        new, old = np.delete(new, 1), np.delete(old, 1)
    chords = np.diff(old) / np.diff(new)
    pace = chords[1] if len(chords) == 3 else 1.0
    slopes = np.r_[1, np.full(len(new) - 2, pace), 1]
    arriving, leaving = (np.minimum(slopes, _STEEPEST * c) for c in (np.r_[1, chords], np.r_[chords, 1]))
    return Keys.of(new, old, Tangent.BROKEN, arriving, leaving)

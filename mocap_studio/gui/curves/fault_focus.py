"""Which curves carry a fault."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from mocap_studio.gui.curves.traces.traces import Trace
from mocap_studio.maths import Array
from mocap_studio.maths.spans import Span, around
from mocap_studio.model.take import Take

_STANDING_OUT, _LEAST_SHARE, _LEAST_HEIGHT = 3, 0.25, 0.2


def _roughness(values: Array) -> Array:
    return np.nan_to_num(np.abs(np.diff(values, 2)))


def _values(take: Take, trace: Trace, frames: slice) -> Array:
    reading = trace.read(take)
    return np.zeros(0) if reading is None else reading[0][frames] * reading[1]


def _worst(take: Take, trace: Trace, span: Span) -> float:
    return float(_roughness(_values(take, trace, around(span, 2))).max(initial=0))


def carriers(take: Take, traces: Sequence[Trace], span: Span, sight: Span) -> list[Trace]:
    """The curves that jolt on these frames, as many as can share a scale without flattening the worst of them.

    Empty where none stands out from the frames around.
    """
    worst = {trace: _worst(take, trace, span) for trace in traces}
    found, limits = list[Trace](), dict[str, tuple[float, float, float]]()
    for trace in sorted(traces, key=worst.__getitem__, reverse=True):
        sides = slice(sight[0], max(span[0] - 1, 0)), slice(span[1] + 2, sight[1] + 1)
        usual = np.concatenate([_roughness(_values(take, trace, side)) for side in sides])
        standing_out = len(usual) and worst[trace] > _STANDING_OUT * np.percentile(usual, 75) + 1e-6
        if not standing_out or worst[trace] < _LEAST_SHARE * max(worst.values()):
            continue
        values = _values(take, trace, around(sight))
        low, high = np.nanmin(values), np.nanmax(values)
        bottom, top, most = limits.get(trace.unit, (low, high, max(high - low, worst[trace] / _LEAST_HEIGHT / 2)))
        if max(top, high) - min(bottom, low) <= 1.5 * most:
            limits[trace.unit] = min(bottom, low), max(top, high), most
            found.append(trace)
    return found

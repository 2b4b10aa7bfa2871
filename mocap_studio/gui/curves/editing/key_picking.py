"""Where keys and tangent handles lie on the screen."""

from __future__ import annotations

from dataclasses import dataclass
from math import hypot

import numpy as np
from PySide6.QtCore import QPointF

from mocap_studio.gui.curves.traces.traces import Trace
from mocap_studio.gui.curves.view import Lane, View
from mocap_studio.maths import Array
from mocap_studio.maths.keys.hermite import Keys, Tangent
from mocap_studio.maths.keys.key_edits import nearest_frames, within
from mocap_studio.maths.spans import Span

_REACH, _SPACING, _MOST_DRAWN = 7, 5, 4000
_HANDLE, _MOST_HANDLED = 38, 12


@dataclass(frozen=True, eq=False)
class Points:
    """Some keys of one curve."""

    trace: Trace
    keys: Keys
    lane: Lane
    factor: float
    indices: Array
    x: Array
    y: Array

    @property
    def frames(self) -> Array:
        return nearest_frames(self.keys.times[self.indices]).astype(int)

    def only(self, kept: Array) -> Points:
        return Points(self.trace, self.keys, self.lane, self.factor, self.indices[kept], self.x[kept], self.y[kept])


@dataclass(frozen=True)
class Handle:
    key: Points
    leaving: bool
    root: QPointF
    tip: QPointF


def _points(view: View, trace: Trace, lane: Lane, indices: Array) -> Points:
    keys, factor = view.content.keys[trace.key], view.content.series[trace.key].factor
    x, y = view.x(keys.times[indices]), lane.y(keys.values[indices] * factor)
    return Points(trace, keys, lane, factor, indices, x.clip(-1e6, 1e6), y.clip(-1e6, 1e6))


def keys_in_sight(view: View) -> list[Points]:
    """Of the curves whose keys can be told apart."""
    keyed, found = view.content.keys, []
    lanes = view.lanes() if keyed else {}
    for trace, lane in lanes.items():
        if (keys := keyed.get(trace.key)) is not None:
            first, stop = np.searchsorted(keys.times, [max(view.first, -0.5), min(view.last, view.frames - 0.5)])
            if stop - first <= min(view.area.width() / _SPACING, _MOST_DRAWN / len(lanes)):
                found.append(_points(view, trace, lane, np.arange(first, stop)))
    return found


def selected_keys(view: View, span: Span | None) -> list[Points]:
    """Of those same curves, but in sight or not."""
    picked = set(view.content.picked)
    shown = (each for each in keys_in_sight(view) if each.trace in picked) if picked else ()
    found = (_points(view, p.trace, p.lane, np.flatnonzero(within(p.keys, *span or (None, None)))) for p in shown)
    return [points for points in found if len(points.x)]


def key_at(view: View, point: QPointF) -> Points | None:
    """Of keys that coincide, a selected curve's."""
    best, reach, picked = None, float(_REACH), set(view.content.picked)
    for points in keys_in_sight(view):
        distances = np.hypot(points.x - point.x(), points.y - point.y()) - 2 * (points.trace in picked)
        if len(distances) and distances.min() < reach:
            best, reach = points.only(distances.argmin(axis=0, keepdims=True)), distances.min()
    return best


def handles(view: View, selected: list[Points]) -> list[Handle]:
    if sum(len(points.x) for points in selected) > _MOST_HANDLED:
        return []
    found = []
    for key in (points.only(np.array([n])) for points in selected for n in range(len(points.x))):
        keys, index, root = key.keys, key.indices[0], QPointF(key.x[0], key.y[0])
        for leaving, slopes, span in ((False, keys.arriving, index - 1), (True, keys.leaving, index)):
            if 0 <= span < len(keys) - 1 and keys.modes[span] != Tangent.STEPPED:
                rise = float(slopes[index]) * key.factor * view.frames_per_pixel / key.lane.per_pixel
                reach = QPointF(1, -rise) * (_HANDLE / hypot(1, rise))
                found.append(Handle(key, leaving, root, root + reach if leaving else root - reach))
    return found


def is_near(a: QPointF, b: QPointF) -> bool:
    return hypot(a.x() - b.x(), a.y() - b.y()) <= _REACH

"""Which samples lie under the pointer, or in a box."""

from __future__ import annotations

from dataclasses import dataclass
from math import ceil, floor

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from mocap_studio.gui.curves.editing.key_picking import keys_in_sight
from mocap_studio.gui.curves.traces.traces import Trace
from mocap_studio.gui.curves.view import Lane, View
from mocap_studio.maths.signals.stretches import jumps, stretch_at
from mocap_studio.maths.spans import Span
from mocap_studio.model import tracks
from mocap_studio.model.take import Take

REACH = 6.0


@dataclass(frozen=True)
class Hit:
    trace: Trace
    frame: int


def _holds(lane: Lane, top: float, bottom: float) -> bool:
    return top <= lane.top + lane.height and bottom >= lane.top


def nearest(view: View, point: QPointF, reach: float = REACH) -> Hit | None:
    """The nearest sample of the nearest line that passes within `reach` pixels above or below."""
    first, last = view.clamped(floor(view.frame(point.x() - REACH))), view.clamped(ceil(view.frame(point.x() + REACH)))
    x, best, picked = view.x(np.arange(first, last + 1)) - point.x(), None, set(view.content.picked)
    for trace, lane in view.lanes().items():
        if not _holds(lane, point.y(), point.y()):
            continue
        y = lane.y(view.content.series[trace.key].between(first, last)) - point.y()
        if not (np.fmin.reduce(y) <= reach and np.fmax.reduce(y) >= -reach):
            continue
        dx, dy = np.diff(x, append=x[-1]), np.diff(y, append=y[-1])
        dx, dy = np.where(np.isnan(dy), 0, [dx, dy])  # No line leads into a gap.
        along = np.clip(-(x * dx + y * dy) / np.maximum(dx * dx + dy * dy, 1e-12), 0, 1)
        distance = np.nanmin(np.hypot(x + along * dx, y + along * dy)) - 2 * (trace in picked)
        if distance <= reach:
            best = Hit(trace, first + int(np.nanargmin(np.hypot(x, y))))
            reach = max(distance, 0.0)
    return best


def gap_at(view: View, x: float) -> tuple[list[Trace], Span] | None:
    """The gap under or beside the pointer, and the traces that share it."""
    found: dict[Span, list[Trace]] = {}
    for trace in view.lanes():
        gaps = view.content.series[trace.key].gaps
        for first, last in gaps[(view.x(gaps[:, 0] - 0.5) <= x + 2) & (view.x(gaps[:, 1] + 0.5) >= x - 2)].tolist():
            found.setdefault((first, last), []).append(trace)
    span = min(found, key=lambda span: span[1] - span[0], default=None)
    return (found[span], span) if span else None


def jumped_stretch(take: Take, joint: str, frame: int) -> Span | None:
    """From the last wrap or flip of a joint's rotation curves to the next. None if they have none."""
    if joint not in take.skeleton.indices or not len(cuts := jumps(tracks.angles(take, take.skeleton.index(joint)))):
        return None
    return stretch_at(cuts, frame, take.frames)


def boxed(view: View, box: QRectF) -> tuple[list[Trace], Span | None]:
    """The traces with samples in a box, and the frames from the first such sample to the last."""
    first, last = max(0, ceil(view.frame(box.left()))), min(view.frames - 1, floor(view.frame(box.right())))
    traces, ends = [], []
    keyed = {points.trace: points for points in keys_in_sight(view)}
    for trace, lane in view.lanes().items():
        if (points := keyed.get(trace)) is not None:
            across = (points.x >= box.left()) & (points.x <= box.right())
            if len(frames := points.frames[across & (points.y >= box.top()) & (points.y <= box.bottom())]):
                traces.append(trace)
                ends += [int(frames[0]), int(frames[-1])]
        elif first <= last and _holds(lane, box.top(), box.bottom()):
            values = view.content.series[trace.key].between(first, last)
            inside = (values <= lane.value(box.top())) & (values >= lane.value(box.bottom()))
            if inside.any():
                traces.append(trace)
                ends += [first + int(inside.argmax()), last - int(inside[::-1].argmax())]
    return traces, (min(ends), max(ends)) if ends else None

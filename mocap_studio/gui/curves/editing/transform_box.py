"""Where the transform box and its grips lie on the screen."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from mocap_studio.gui.curves.editing.key_picking import is_near, keys_in_sight, selected_keys
from mocap_studio.gui.curves.traces.traces import ChannelTrace, Trace
from mocap_studio.gui.curves.view import Lane, View
from mocap_studio.maths.spans import Span

_MARGIN, _INSET, _FAR = 12, 5, 1e6
INSIDE = "inside"


@dataclass(frozen=True)
class Box:
    tight: QRectF
    """Through the outermost samples or keys."""
    extent: Span
    lanes: dict[Trace, Lane]
    area: QRectF

    @property
    def outline(self) -> QRectF:
        """Its top and bottom stay within reach."""
        edge = self.tight.adjusted(-_MARGIN, -_MARGIN, _MARGIN, _MARGIN)
        return edge.intersected(self.area.adjusted(-2 * _MARGIN, _INSET, 2 * _MARGIN, -_INSET))

    @property
    def grips(self) -> dict[str, QPointF]:
        """The sides scale, and the corners tilt."""
        edge = self.outline
        if edge.isEmpty():
            return {}
        across = {"left": edge.left(), "right": edge.right()}
        down = {"top": edge.top(), "bottom": edge.bottom()}
        found = {side: QPointF(x, edge.center().y()) for side, x in across.items()}
        if self.tight.height() >= 1:
            found |= {side: QPointF(edge.center().x(), y) for side, y in down.items()}
        found |= {f"{end} {side}": QPointF(x, y) for end, y in down.items() for side, x in across.items()}
        return {name: point for name, point in found.items() if self.area.contains(point)}

    def grip_at(self, point: QPointF) -> str | None:
        return next((name for name, grip in self.grips.items() if is_near(grip, point)), None)


def transform_box(view: View, span: Span | None) -> Box | None:
    """Round the selected samples and keys, if they lie on more than one frame."""
    content = view.content
    if content.derivative or not content.picked or not all(isinstance(t, ChannelTrace) for t in content.picked):
        return None
    picked, marked = set(content.picked), {points.trace for points in keys_in_sight(view)}
    lanes = {trace: lane for trace, lane in view.lanes().items() if trace in picked}
    frames, heights = list[float](), list[float]()
    for points in selected_keys(view, span):
        frames += [points.frames.min(), points.frames.max()]
        heights += [points.y.min(), points.y.max()]
    for trace in lanes.keys() - marked if span else ():
        assert span is not None
        if np.isfinite(limits := content.series[trace.key].limits(span)).all():
            frames += span
            heights += lanes[trace].y(limits).clip(-_FAR, _FAR).tolist()
    if not frames or (first := view.clamped(min(frames))) == (last := view.clamped(max(frames))):
        return None
    corners = QPointF(view.x(float(first)), min(heights)), QPointF(view.x(float(last)), max(heights))
    return Box(QRectF(*corners), (first, last), lanes, view.area)

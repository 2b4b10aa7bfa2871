"""Shows which stretches of a marker's curves were filled in."""

from __future__ import annotations

import numpy as np
from pyqtgraph.functions import arrayToQPolygonF
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from mocap_studio.gui.curves.drawing.lines import FEW
from mocap_studio.gui.curves.traces.series import Series
from mocap_studio.gui.curves.view import Lane, View
from mocap_studio.gui.widgets.marker_style import draw_filled_bar
from mocap_studio.gui.widgets.theme import colour
from mocap_studio.maths import Array
from mocap_studio.maths.spans import covered

_BAR, _LEAST_PIXELS, _DOT_SPACING, _FAR = 5, 4, 7, 1e4


def draw_fills(painter: QPainter, view: View) -> None:
    """A wash over a striped bar, however far out the view is; from closer, the curve is dashed and its dots hollow."""
    area, lanes, strips = view.area, view.lanes(), dict[tuple[float, float], list[Array]]()
    filled = [(series, lane) for trace, lane in lanes.items() if len((series := view.content.series[trace.key]).fills)]
    painter.save()
    painter.setClipRect(area)
    for series, lane in filled:
        strips.setdefault((lane.top, min(lane.top + lane.height, area.bottom())), []).append(series.fills)
    for (top, foot), fills in strips.items():
        left, right = view.x(np.vstack(fills) + np.array([-0.5, 0.5])).T - area.left()
        for first, last in covered(left, right + 1, int(area.width())):
            x, width = area.left() + first, last - first + 1
            painter.fillRect(QRectF(x, top, width, foot - top), colour("filled", 0.1))
            draw_filled_bar(painter, QRectF(x, foot - _BAR, width, _BAR))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    for series, lane in filled if len(lanes) <= FEW else ():
        _dashes(painter, view, series, lane)
    painter.restore()


def _dashes(painter: QPainter, view: View, series: Series, lane: Lane) -> None:
    first, last = view.span
    spans = np.column_stack([np.maximum(series.fills[:, 0], first), np.minimum(series.fills[:, 1], last)])
    for start, end in spans[spans[:, 1] - spans[:, 0] + 1 >= _LEAST_PIXELS * view.frames_per_pixel].tolist():
        step = max(int(view.frames_per_pixel), 1)
        x, y = view.x(np.arange(start, end + 1, step)), lane.y(series.between(start, end)[::step]).clip(-_FAR, _FAR)
        x, y = x[np.isfinite(y)], y[np.isfinite(y)]
        for pen in (QPen(colour("canvas"), 2.5), QPen(colour("filled"), 1.8, Qt.PenStyle.DashLine)):
            painter.setPen(pen)
            painter.drawPolyline(arrayToQPolygonF(x, y))
        if view.frames_per_pixel * _DOT_SPACING <= 1:
            painter.setPen(QPen(colour("filled"), 1.3))
            painter.setBrush(colour("canvas"))
            for place in zip(x.tolist(), y.tolist()):
                painter.drawEllipse(QPointF(*place), 2.6, 2.6)

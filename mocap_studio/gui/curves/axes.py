"""The ruler, the value scales and the grid behind the curves."""

from __future__ import annotations

from math import ceil, floor, log10

from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QPainter

from mocap_studio.gui.curves.traces.traces import Trace
from mocap_studio.gui.curves.view import GUTTER, RULER, Lane, View
from mocap_studio.gui.timeview.painting import draw_ruler
from mocap_studio.gui.widgets.theme import colour

_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter


def value_ticks(lane: Lane, spacing: float) -> list[tuple[float, str]]:
    """Round values at least `spacing` pixels apart, with their labels."""
    step = lane.round_step(spacing)
    values = (count * step for count in range(ceil(lane.low / step), floor(lane.high / step) + 1))
    if step >= 1000:
        return [(value, f"{value / 1000:.10g}k" if value else "0") for value in values]
    return [(value, f"{value:.{max(0, -floor(log10(step) + 1e-9))}f}") for value in values]


def draw_axes(painter: QPainter, view: View, lanes: dict[Trace, Lane]) -> None:
    area = view.area
    painter.fillRect(area, colour("window", 0.7))
    painter.fillRect(view.strip(0, view.frames - 1), colour("canvas"))
    lines = [(area.top(), area.bottom(), "grid"), (RULER - 4, RULER, "muted")]
    draw_ruler(painter, view.session, view.axis, RULER - 8, lines, centred=True, right=area.right())
    painter.save()
    painter.setClipRect(QRectF(0, area.top(), area.right() + view.names, area.height()))
    if view.layout == "stacked":
        _stacked_scales(painter, view, lanes)
    elif view.layout == "normalised":
        _scale(painter, view, view.percent_lane, "%")
    else:
        by_unit = {view.content.unit(trace): lane for trace, lane in lanes.items()}
        for side, unit in enumerate(sorted(by_unit, key=lambda unit: "°c×".find(unit[:1] or "?") % 4)[:2]):
            _scale(painter, view, by_unit[unit], unit, right=side == 1)
    painter.restore()
    painter.setPen(colour("border"))
    painter.drawLine(QLineF(0, RULER - 1, area.right() + view.names, RULER - 1))


def _scale(painter: QPainter, view: View, lane: Lane, unit: str, right: bool = False, spacing: float = 26) -> None:
    area = view.area
    for value, text in value_ticks(lane, spacing):
        y = round(lane.y(value))
        if not right:
            painter.setPen(colour("border" if value == 0 and unit else "grid"))
            painter.drawLine(QLineF(area.left(), y, area.right(), y))
        if lane.top + 5 <= y <= lane.top + lane.height - 5:
            painter.setPen(colour("muted"))
            place = QRectF(area.right() + 6 if right else 0, y - 8, GUTTER - 6, 16)
            painter.drawText(place, _LEFT if right else _RIGHT, text)
    if unit:
        painter.save()
        painter.setClipping(False)
        painter.setPen(colour("muted"))
        place = QRectF(area.right() + 6 if right else 0, 0, GUTTER - 6, RULER - 2)
        painter.drawText(place, _LEFT if right else _RIGHT, unit.replace("°", "deg"))
        painter.restore()


def _stacked_scales(painter: QPainter, view: View, lanes: dict[Trace, Lane]) -> None:
    area = view.area
    for trace, lane in lanes.items():
        _scale(painter, view, lane, "", spacing=12 if lane.height < 60 else 20)
        painter.setPen(colour("border"))
        bottom = round(lane.top + lane.height)
        painter.drawLine(QLineF(0, bottom, area.right() + view.names, bottom))
        name = painter.fontMetrics().elidedText(trace.group, Qt.TextElideMode.ElideLeft, view.names - 16)
        place = QRectF(area.right() + 8, lane.top + lane.height / 2 - 13, view.names - 16, 13)
        painter.setPen(colour("muted"))
        painter.drawText(place, _LEFT | Qt.TextFlag.TextDontClip, name)
        painter.setPen(trace.colour())
        painter.drawText(place.translated(0, 13), _LEFT | Qt.TextFlag.TextDontClip, trace.label)
    if view.overflow:
        share = area.height() / (area.height() + view.overflow)
        length = max(area.height() * share, 16)
        top = area.top() + (area.height() - length) * view.scroll / view.overflow
        painter.fillRect(QRectF(area.right() + view.names - 5, top, 3, length), colour("ghost"))

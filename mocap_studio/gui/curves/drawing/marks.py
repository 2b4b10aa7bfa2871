"""What is drawn over the curves' picture: ranges, places, the playhead and readouts."""

from __future__ import annotations

import numpy as np
from pyqtgraph.functions import arrayToQPolygonF
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from mocap_studio.gui.curves.editing.picking import Hit
from mocap_studio.gui.curves.view import RULER, View
from mocap_studio.gui.timeview.painting import draw_plate
from mocap_studio.gui.widgets.theme import colour
from mocap_studio.maths import Array
from mocap_studio.maths.spans import Span, covered, ease

_FALLOFF_HEIGHT = 22


def draw_range(painter: QPainter, view: View, span: Span) -> None:
    strip = view.strip(*span)
    if not strip.isEmpty():
        painter.fillRect(strip, colour("accent", 0.1))
        painter.fillRect(QRectF(strip.left(), RULER - 3, strip.width(), 3), colour("accent"))
        for x in (strip.left(), strip.right() - 1):
            painter.fillRect(QRectF(round(x), strip.top(), 1, strip.height()), colour("accent", 0.45))


def draw_dropped(painter: QPainter, view: View, kept: tuple[Span, ...]) -> None:
    """Veils what a trim or split leaves out, and marks each cut."""
    start = 0
    for first, last in [*sorted(kept), (view.frames, view.frames)]:
        if first > start:
            painter.fillRect(view.strip(start, first - 1), colour("window", 0.75))
        start = max(start, last + 1)
    painter.setPen(QPen(colour("warning"), 1, Qt.PenStyle.DashLine))
    for x in {view.x(cut) for first, last in kept for cut in (first - 0.5, last + 0.5)}:
        if view.area.left() <= x <= view.area.right():
            painter.drawLine(QLineF(x, view.area.top(), x, view.area.bottom()))


def place_marks(view: View) -> list[QRectF]:
    """A small bar for each place of the preview that concerns a shown joint; one for those that coincide."""
    preview, joints = view.content.session.preview, {"", *(trace.group for trace in view.content.visible)}
    places = [p for p in (preview.places if preview else ()) if p.joint in joints]
    ends = np.array([(p.start, p.end) for p in places if p.end >= view.first and p.start <= view.last], float)
    pixels = view.x(ends).clip(view.area.left() + 2, view.area.right()).round().tolist()
    return [QRectF(left - 2, RULER + 2, right - left + 5, 4) for left, right in set(map(tuple, pixels))]


def draw_findings(painter: QPainter, view: View) -> None:
    """A wash over each finding of a shown joint, under a bar of its severity's colour."""
    area, joints = view.area, {trace.group for trace in view.content.visible}
    shown = [finding for finding in view.content.session.marks if finding.target in joints]
    for severity in ("warning", "error"):
        spans = [(finding.start, finding.end) for finding in shown if finding.severity == severity]
        if not spans:
            continue
        left, right = view.x(np.array(spans) + np.array([-0.5, 0.5])).T - area.left()
        wash, bar = colour(severity, 0.09), colour(severity)
        for first, last in covered(left - 1, right + 2, int(area.width())):  # A long take has thousands.
            painter.fillRect(QRectF(area.left() + first, area.top(), last - first + 1, area.height()), wash)
            painter.fillRect(QRectF(area.left() + first, RULER, last - first + 1, 2), bar)


def gap_marks(view: View) -> list[QRectF]:
    """A bar under each gap, at the foot of its lane, and at least a pixel wide however far out the view is."""
    area, feet = view.area, dict[float, list[Array]]()
    for trace, lane in view.lanes().items():
        feet.setdefault(min(lane.top + lane.height, area.bottom()), []).append(view.content.series[trace.key].gaps)
    found, width = [], int(area.width())
    for foot, gaps in feet.items():
        left, right = view.x(np.vstack(gaps) + np.array([-0.5, 0.5])).T - area.left()
        bars = covered(left, right + 1, width)
        found += [QRectF(area.left() + first, foot - 4, last - first + 1, 4) for first, last in bars]
    return found


def draw_falloff(painter: QPainter, view: View, span: Span, reach: float) -> None:
    """The weights of a drag, as a low hill along the bottom. reach: in frames."""
    share = np.linspace(0, 1, 16)
    frames = np.r_[span[0] - (reach + 1) * share[::-1], span[1] + (reach + 1) * share]
    heights = _FALLOFF_HEIGHT * ease(np.r_[share, share[::-1]])
    painter.save()
    painter.setClipRect(view.area)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(colour("selected", 0.7))
    painter.setBrush(colour("selected", 0.14))
    x = view.x(frames).clip(-1e4, 3e4)
    painter.drawPolygon(arrayToQPolygonF(x, view.area.bottom() + 1 - heights))
    painter.restore()


def draw_readout(painter: QPainter, view: View, hit: Hit, extra: str = "") -> None:
    """A ring round a sample, with its name, time and value."""
    content, lane = view.content, view.lanes().get(hit.trace)
    if lane is None or hit.frame >= view.frames:
        return
    value, area = content.series[hit.trace.key].at(hit.frame), view.area
    if np.isnan(value):
        return
    point = QPointF(view.x(float(hit.frame)), min(max(lane.y(value), area.top()), area.bottom()))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(colour("text"), 1.4))
    painter.setBrush(hit.trace.colour())
    painter.drawEllipse(point, 4, 4)
    when = ("frame " if content.session.time_style == "frames" else "") + content.session.time_text(hit.frame)
    parts = [f"{hit.trace.group} {hit.trace.label}", when, content.text(hit.trace, value), extra]
    fills = content.series[hit.trace.key].fills
    parts.append("filled" if ((fills[:, 0] <= hit.frame) & (hit.frame <= fills[:, 1])).any() else "")
    draw_tip(painter, view, point, "  ·  ".join(filter(None, parts)))


def draw_tip(painter: QPainter, view: View, point: QPointF, text: str) -> None:
    """Beside a point, and always in the plot."""
    area = view.area
    width = painter.fontMetrics().horizontalAdvance(text) + 14
    left = max(area.left(), min(point.x() + 12, area.right() - width - 2))
    top = point.y() - 32 if point.y() - 34 > area.top() else point.y() + 14
    top = min(max(top, area.top()), area.bottom() - 20)
    draw_plate(painter, QRectF(round(left), round(top), width, 20), text, "raised", "text")


def draw_hint(painter: QPainter, view: View, text: str) -> None:
    width = painter.fontMetrics().horizontalAdvance(text) + 16
    draw_plate(
        painter, QRectF(view.area.right() - width - 8, view.area.bottom() - 26, width, 20), text, "raised", "muted"
    )

"""Draws curves quickly: as lines while that is cheap, and as bands of pixel columns where they are dense."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np
from pyqtgraph.functions import arrayToQPolygonF
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from mocap_studio.gui.curves.traces.series import Series
from mocap_studio.gui.curves.view import Lane, View
from mocap_studio.maths import Array
from mocap_studio.maths.spans import Span, runs

_INK, _INK_A_LINE = 120_000, 16_000
"""Pixels of line that all curves, and one curve, may cost before they are drawn as bands."""
FEW = 24
"""More curves than this are drawn thin, and without dots."""
_DOT_SPACING, _FAR = 7, 1e6


@dataclass(frozen=True)
class Line:
    series: Series
    lane: Lane
    rgba: int
    square: bool = False
    dots: bool = True
    span: Span | None = None
    """Draw only these frames."""
    dashed: bool = False
    thick: bool = False


def draw_lines(painter: QPainter, view: View, lines: Sequence[Line]) -> None:
    bands: dict[int, list[Array]] = defaultdict(list)
    few, ink = len(lines) <= FEW, min(_INK_A_LINE, _INK / max(len(lines), 1))
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    for line in lines:
        x, tops, bottoms = _outline(view, line)
        if not len(x):
            continue
        travel = float(2 * np.nansum(bottoms - tops) + np.nansum(np.abs(tops[1:] - tops[:-1]))) + len(x)
        if tops is not bottoms and travel > ink:
            bands[line.rgba].append(_band(view, line.lane, x, tops, bottoms))
            continue
        painter.setClipRect(_clip(view, line.lane))
        for first, last in runs(~np.isnan(tops)) if len(line.series.gaps) else [(0, len(x) - 1)]:
            xs, ys = x[first : last + 1], tops[first : last + 1]
            if tops is bottoms:
                _stroke(painter, view, line, xs, ys, few and travel < 2 * ink, few or travel < ink)
            else:
                _stroke(painter, view, line, np.repeat(xs, 2), _zigzag(ys, bottoms[first : last + 1]), few, True)
            if few and line.dots and (view.frames_per_pixel * _DOT_SPACING <= 1 or first == last):
                _dots(painter, line, xs, ys, 6.5 if line.thick else 4.0)
    painter.setClipRect(view.area)
    for rgba, columns in bands.items():
        _fill_bands(painter, view, columns, rgba)
    painter.restore()


def _clip(view: View, lane: Lane) -> QRectF:
    return QRectF(view.area.left(), lane.top, view.area.width(), lane.height).intersected(view.area)


def _outline(view: View, line: Line) -> tuple[Array, Array, Array]:
    """x, and the top and bottom y there: one and the same array where each point is a sample."""
    first, last = view.span
    if line.span:
        first, last = max(first, line.span[0]), min(last, line.span[1])
    step = view.step
    if step < 2 or last - first < 2 * step:
        y = line.lane.y(line.series.between(first, last)).clip(-_FAR, _FAR)
        return view.x(np.arange(first, first + len(y))), y, y
    column, limits = view.columns(line.series)
    if line.span:
        skipped = max(int(first / step) - column, 0)
        column, limits = column + skipped, limits[:, skipped : int(last / step) - column + 1]
    bottoms, tops = line.lane.y(limits).clip(-_FAR, _FAR)
    return view.x((column + 0.5) * step) + np.arange(len(tops)) / view.pixel_ratio, tops, bottoms


def _zigzag(tops: Array, bottoms: Array) -> Array:
    """Both ends of each column, in the order in which the curve runs."""
    falling = np.gradient(tops + bottoms) > 0 if len(tops) > 1 else True
    return np.stack([np.where(falling, tops, bottoms), np.where(falling, bottoms, tops)], axis=1).ravel()


def _stroke(painter: QPainter, view: View, line: Line, x: Array, y: Array, bold: bool, smooth: bool) -> None:
    """Qt draws pens wider than a pixel ten times more slowly, so a bold line is several thin ones."""
    polygon, ratio = arrayToQPolygonF(x, y), view.pixel_ratio
    pen = QPen(QColor.fromRgba(line.rgba), 0, Qt.PenStyle.DashLine if line.dashed else Qt.PenStyle.SolidLine)
    painter.setPen(pen)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, smooth)
    spread = 1.1 if line.thick else 0.3 if ratio < 1.5 else 0.35
    shifts = [(-1, -1), (1, 1), (-1, 1), (1, -1)] if ratio >= 1.5 else [(-0.9, -0.6), (0.9, -0.6), (0, 1)]
    for across, down in shifts if bold and not line.dashed else [(0, 0)]:
        shift = QPointF(across * spread, down * spread)
        painter.translate(shift)
        painter.drawPolyline(polygon)
        painter.translate(-shift)


def _dots(painter: QPainter, line: Line, x: Array, y: Array, size: float) -> None:
    pen = QPen(QColor.fromRgba(line.rgba), size - 0.5 * line.square)
    pen.setCapStyle(Qt.PenCapStyle.SquareCap if line.square else Qt.PenCapStyle.RoundCap)
    painter.setPen(pen)
    painter.drawPoints(arrayToQPolygonF(x, y))


def _band(view: View, lane: Lane, x: Array, tops: Array, bottoms: Array) -> Array:
    """(2, columns of the plot): the first pixel row of each, and how many. Each reaches to the one before."""
    area, ratio, clip = view.area, view.pixel_ratio, _clip(view, lane)
    rows = np.array([tops, bottoms])
    np.fmin(tops[1:], bottoms[:-1], out=rows[0, 1:])
    np.fmax(bottoms[1:], tops[:-1], out=rows[1, 1:])
    rows[1] += 1
    rows[:, np.isnan(tops)] = clip.top()
    rows = ((rows.clip(clip.top(), clip.bottom()) - area.top()) * ratio).astype(np.uint16)
    rows[1] -= rows[0]
    band = np.zeros((2, ceil(area.width() * ratio)), np.uint16)
    start = int(np.floor((x[0] - area.left()) * ratio))
    rows = rows[:, max(-start, 0) : max(band.shape[1] - start, 0)]
    band[:, max(start, 0) : max(start, 0) + rows.shape[1]] = rows
    return band


def _fill_bands(painter: QPainter, view: View, bands: list[Array], rgba: int) -> None:
    """Faint inside a bright outline, so that bands show through each other and a thin spike stands out."""
    area, ratio = view.area, view.pixel_ratio
    rows = np.arange(ceil(area.height() * ratio), dtype=np.uint16)[:, None]
    covered = np.zeros((len(rows), bands[0].shape[1]), bool)
    for tops, heights in bands:
        reached = slice(tops.min(where=heights > 0, initial=len(rows)), (tops + heights).max())
        covered[reached] |= rows[reached] - tops < heights  # unsigned, so rows above the top wrap round to huge
    inner = covered[:-2, 1:-1] & covered[2:, 1:-1] & covered[1:-1, :-2] & covered[1:-1, 2:]
    pixels, (height, width) = covered.view(np.uint8), covered.shape
    pixels[1:-1, 1:-1] += inner.view(np.uint8)
    image = QImage(pixels.data, width, height, width, QImage.Format.Format_Indexed8)
    shade = QColor.fromRgba(rgba)
    shade.setAlphaF(shade.alphaF() * 0.22)
    image.setColorTable([0, rgba, shade.rgba()])
    image.setDevicePixelRatio(ratio)
    painter.drawImage(area.topLeft(), image)

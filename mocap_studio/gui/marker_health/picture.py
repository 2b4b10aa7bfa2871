"""Draws the chart's rows, names and ruler, and the legend's swatches."""

from __future__ import annotations

from collections.abc import Sequence
from math import ceil

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QPainter

from mocap_studio.gui.core.session import Session
from mocap_studio.gui.marker_health.layout import RULER, Layout
from mocap_studio.gui.marker_health.rows import Mode, Row
from mocap_studio.gui.timeview.painting import draw_ruler
from mocap_studio.gui.widgets.marker_style import RESIDUAL_TONES, draw_filled_bar, residual_grades
from mocap_studio.gui.widgets.theme import colour
from mocap_studio.maths import Array
from mocap_studio.maths.spans import covered

_LEAST_BAR = 2
_OPACITIES = {"measured": 0.16, "good": 0.3}
_MIDDLE = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip


def draw_chart(painter: QPainter, session: Session, layout: Layout, rows: Sequence[Row], mode: Mode) -> None:
    area = layout.area
    painter.fillRect(area, colour("canvas"))
    painter.setPen(colour("muted"))
    title = "Frames seen" if mode == "gaps" else "RMS in cm"
    painter.drawText(QRectF(5, 0, area.left(), RULER), _MIDDLE, title if layout.figures else "Markers")
    draw_ruler(painter, session, layout.axis, RULER - 6, [(RULER - 4, area.bottom(), "border")], centred=True)
    painter.setClipRect(QRectF(0, RULER, area.right(), area.height()))
    for index in layout.in_sight:
        if index % (2 * layout.abreast) == 0:
            painter.fillRect(QRectF(0, layout.name_box(index).top(), area.right(), layout.line), colour("text", 0.06))
        _name(painter, layout.name_box(index), rows[index], mode, layout.figures)
    for column in range(1, layout.abreast + 1):
        painter.fillRect(QRectF(round(column * layout.cell) - 1, RULER, 1, area.height()), colour("border"))
    painter.setClipRect(area)
    for index in layout.in_sight:
        _row(painter, layout, layout.strip(index), rows[index], mode)


def draw_bar(painter: QPainter, bar: QRectF, kind: str) -> None:
    """kind: measured, one of a row's stretches, or a residual's tone."""
    if kind == "filled":
        draw_filled_bar(painter, bar)
    elif kind == "swap":  # a line between two posts, which leaves the gaps in it in sight
        painter.fillRect(bar, colour("warning", 0.3))
        painter.fillRect(QRectF(bar.left(), int(bar.center().y()), bar.width(), 1), colour("warning"))
        for x in (bar.left(), bar.right() - 2):
            painter.fillRect(QRectF(x, bar.top() - 2, 2, bar.height() + 4), colour("warning"))
    else:
        painter.fillRect(bar, colour({"gap": "error", "measured": "muted"}.get(kind, kind), _OPACITIES.get(kind, 1)))


def _name(painter: QPainter, box: QRectF, row: Row, mode: Mode, with_figure: bool) -> None:
    health, box, metrics = row.health, box.adjusted(5, 0, -7, 0), painter.fontMetrics()
    tone = "warning" if len(row.swaps) else "error" if health.missing else "filled" if health.filled else "muted"
    if mode == "residuals":
        tone = ("muted", *RESIDUAL_TONES[1:])[int(residual_grades(np.array(health.rms or 0)))]
    figure = row.figure(mode) if with_figure else ""
    painter.setPen(colour(tone))
    painter.drawText(box, Qt.AlignmentFlag.AlignRight | _MIDDLE, figure)
    painter.setPen(colour("text" if figure and tone != "muted" else tone))
    room = int(box.width()) - metrics.horizontalAdvance(figure)
    painter.drawText(box, _MIDDLE, metrics.elidedText(row.label, Qt.TextElideMode.ElideMiddle, room))


def _row(painter: QPainter, layout: Layout, strip: QRectF, row: Row, mode: Mode) -> None:
    strip = strip.adjusted(0, 0, 0, -1 if strip.height() > 2 else 0)
    if mode == "residuals":
        if row.health.residuals is not None:
            _residuals(painter, layout, strip, row.health.residuals)
        strip.setTop(strip.bottom() - max(strip.height() // 3, 1))
        kinds = {"filled": row.health.fills}
    else:
        whole = np.array([[0, row.health.frames - 1]])
        kinds = {"measured": whole, "swap": row.swaps, "filled": row.health.fills, "gap": row.health.gaps}
    wide = strip.adjusted(-_LEAST_BAR, 0, _LEAST_BAR, 0)  # so that a bar which runs out of sight shows no end
    for kind, spans in kinds.items():
        spans = spans[(spans[:, 1] + 0.5 >= layout.first) & (spans[:, 0] - 0.5 <= layout.last)]
        left, right = layout.axis.x(spans + np.array([-0.5, 0.5])).T - wide.left()
        for first, last in covered(left, np.maximum(right, left + _LEAST_BAR), int(wide.width())) if len(left) else ():
            draw_bar(painter, QRectF(wide.left() + first, strip.top(), last - first + 1, strip.height()), kind)


def _residuals(painter: QPainter, layout: Layout, strip: QRectF, residuals: Array) -> None:
    """Each column of pixels shows its worst frame."""
    edges = np.floor(layout.first + 0.5 + np.arange(ceil(strip.width()) + 1) * layout.axis.frames_per_pixel).astype(int)
    inside = (edges[1:] >= 0) & (edges[:-1] < len(residuals))
    stop = min(max(edges[-1], 0) + 1, len(residuals))
    worst = np.fmax.reduceat(residuals[:stop], edges[:-1].clip(0, stop - 1))
    pixels = np.where(inside & np.isfinite(worst), residual_grades(worst) + 1, 0).astype(np.uint8)
    image = QImage(pixels.data, len(pixels), 1, len(pixels), QImage.Format.Format_Indexed8)
    image.setColorTable([0, *(colour(tone, _OPACITIES.get(tone, 1)).rgba() for tone in RESIDUAL_TONES)])
    painter.drawImage(strip, image)

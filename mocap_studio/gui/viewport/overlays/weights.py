"""Scalar channels as bars over the view: all of a face's weights, or beside a body the selected ones."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import ceil, isnan

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from mocap_studio.gui.viewport.camera.camera import Camera
from mocap_studio.gui.viewport.scene.cloud import has_body
from mocap_studio.gui.widgets.theme import colour
from mocap_studio.model.channels import VALUE
from mocap_studio.model.skeleton import Channel
from mocap_studio.model.take import Take

_ROW, _NARROWEST, _WIDEST, _MARGIN, _TOP, _BOTTOM = 20, 150, 230, 10, 38, 76
_ACTIVE = 0.02
_SIDE_SHARE = 0.6
"""Of the view's width, where the stage has something to show too."""


@dataclass(frozen=True)
class Bar:
    name: str
    box: QRectF
    value: float
    share: float
    """Of the channel's full scale, from 0 to 1."""


@lru_cache(maxsize=2)
def _scales(take: Take) -> dict[str, float]:
    return {n: float(np.fmax.reduce(np.abs(take.curves[Channel(n, VALUE)]), initial=1)) for n in take.scalars}


def bars(take: Take, frame: int, selected: Sequence[str], camera: Camera) -> list[Bar]:
    """In the take's order. If not all fit, the selected and the most active ones do."""
    scales, chosen = _scales(take), set(selected)
    names = [name for name in take.scalars if name in chosen] if has_body(take) or take.markers else take.scalars
    alone = not (len(take.skeleton) or take.markers)
    room = (camera.width - _MARGIN) * (1 if alone else _SIDE_SHARE)
    rows = max((camera.height - _TOP - (_MARGIN if alone else _BOTTOM)) // _ROW, 1)
    columns = max(min(ceil(len(names) / rows), int(room // _NARROWEST)), 1)
    values = {name: float(take.curves[Channel(name, VALUE)][frame]) for name in names}
    shares = {name: 0.0 if isnan(value) else abs(value) / scales[name] for name, value in values.items()}
    fitting = set(sorted(names, key=lambda name: (name not in chosen, -shares[name]))[: rows * columns])
    rows, width = ceil(len(fitting) / columns), min(room / columns, _WIDEST)
    left = (camera.width - width * columns) / 2 + 3 if alone else _MARGIN
    boxes = (QRectF(left + n // rows * width, _TOP + n % rows * _ROW, width - 6, _ROW - 3) for n in range(len(fitting)))
    return [Bar(name, box, values[name], shares[name]) for name, box in zip((n for n in names if n in fitting), boxes)]


def bar_at(shown: Sequence[Bar], place: QPointF) -> str | None:
    return next((bar.name for bar in shown if bar.box.contains(place)), None)


def draw(painter: QPainter, shown: Sequence[Bar], selected: Sequence[str]) -> None:
    metrics, chosen, middle = painter.fontMetrics(), set(selected), Qt.AlignmentFlag.AlignVCenter
    for bar in shown:
        box, inner = bar.box, bar.box.adjusted(5, 0, -5, 0)
        painter.fillRect(box, colour("window", 0.85))
        tone = "selected" if bar.name in chosen else "accent" if bar.value >= 0 else "right"
        painter.fillRect(box.adjusted(0, 0, (bar.share - 1) * box.width(), 0), colour(tone, 0.45))
        number = "gap" if isnan(bar.value) else f"{bar.value:z.2f}"
        room = int(inner.width()) - metrics.horizontalAdvance(number) - 4
        painter.setPen(colour("selected" if bar.name in chosen else "text" if bar.share > _ACTIVE else "muted"))
        painter.drawText(inner, middle, metrics.elidedText(bar.name, Qt.TextElideMode.ElideMiddle, room))
        painter.drawText(inner, middle | Qt.AlignmentFlag.AlignRight, number)

"""Many lines, dots or rings at once, from places on the screen. Those that are NaN are left out."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QPainter, QPen

from mocap_studio.gui.widgets.theme import colour
from mocap_studio.maths import Array

_OFF_SCREEN = 4000
"""Pixels. Lines that reach further out are left off, as they are slow to dash."""


def lines(painter: QPainter, starts: Array, ends: Array) -> None:
    rows = np.vstack([starts[:2], ends[:2]])
    near = (np.abs(rows) < _OFF_SCREEN + painter.window().width()).all(axis=0)
    if near.any():
        painter.drawLines([QLineF(*line) for line in rows[:, near].T.tolist()])


def dots(painter: QPainter, places: Array, tone: str, opacity: float, size: float) -> None:
    x, y = np.ascontiguousarray(places[:2, np.isfinite(places[0])])
    if len(x):
        # Round dots are slow, and small ones look the same square.
        cap = Qt.PenCapStyle.RoundCap if size > 3 else Qt.PenCapStyle.SquareCap
        painter.setPen(QPen(colour(tone, opacity), size, c=cap))
        painter.drawPointsNp(x, y)


def rings(painter: QPainter, places: Array, radii: Array) -> None:
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for x, y, radius in np.vstack([places[:2], radii])[:, np.isfinite(places[0])].T.tolist():
        painter.drawEllipse(QPointF(x, y), radius, radius)

"""How filled samples and residuals look, in every view."""

from __future__ import annotations

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QBrush, QPainter

from mocap_studio.gui.widgets.theme import colour
from mocap_studio.maths import Array

RESIDUAL_STEPS_CM = (1.0, 2.5)
RESIDUAL_TONES = ("good", "warning", "error")


def residual_grades(centimetres: Array) -> Array:
    """Indices of `RESIDUAL_TONES`."""
    return np.digitize(centimetres, RESIDUAL_STEPS_CM)


def draw_filled_bar(painter: QPainter, bar: QRectF) -> None:
    """Striped, so that it differs from a gap's bar in more than colour."""
    painter.fillRect(bar, colour("filled"))
    if bar.width() > 4:
        painter.fillRect(bar.adjusted(1, 0, -1, 0), QBrush(colour("canvas"), Qt.BrushStyle.BDiagPattern))

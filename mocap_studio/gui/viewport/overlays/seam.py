"""How well two clips match, while the playhead is at their seam."""

from __future__ import annotations

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from mocap_studio.algorithms.sequence.seams import GOOD_CM, POOR_CM, Seam
from mocap_studio.gui.viewport.camera.camera import Camera
from mocap_studio.gui.viewport.overlays import marks
from mocap_studio.gui.viewport.overlays.base import ViewportOverlay
from mocap_studio.gui.viewport.scene.scene import SEAM_TONES, Scene

_MARGIN, _GAP = 10, 2


def match_tone(seam: Seam) -> str:
    return "good" if seam.pose_cm <= GOOD_CM else "warning" if seam.pose_cm <= POOR_CM else "error"


def _draw(painter: QPainter, scene: Scene, camera: Camera) -> None:
    if (seam := scene.seam) is None:
        return
    lines = [
        (f"Clip {seam.clips[0]} ends", SEAM_TONES[0]),
        (f"Clip {seam.clips[1]} starts", SEAM_TONES[1]),
        (f"Poses differ by {seam.pose_cm:.1f} cm", match_tone(seam)),
        (f"{seam.apart_cm:.1f} cm apart on the floor", "text"),
    ]
    height = painter.fontMetrics().height() + 4
    for row, (text, tone) in enumerate(lines):
        width = painter.fontMetrics().horizontalAdvance(text) + 14
        marks.tag(
            painter, QRectF(camera.width - _MARGIN - width, _MARGIN + row * (height + _GAP), width, height), text, tone
        )


SEAMS = ViewportOverlay("seams", "Ghosts at seams", _draw, default=True, tip="Both clips of a sequence where they meet")

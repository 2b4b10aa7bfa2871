"""Draws a take's frames as the viewport would follow them, with no window and no OpenGL, on any one thread."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF, QRect, Qt
from PySide6.QtGui import QFontDatabase, QImage, QPainter, QPen

from mocap_studio.gui.core.session import Session
from mocap_studio.gui.viewport.camera.camera import Camera
from mocap_studio.gui.viewport.camera.controller import Angle, CameraController
from mocap_studio.gui.viewport.overlays import weights
from mocap_studio.gui.viewport.overlays.registry import default_options, draw_overlays
from mocap_studio.gui.viewport.overlays.seam import SEAMS
from mocap_studio.gui.viewport.render import painter_renderer
from mocap_studio.gui.viewport.scene.composer import Composer
from mocap_studio.gui.viewport.scene.floor import shadows_of
from mocap_studio.gui.viewport.scene.scene import OverlayOptions, Scene
from mocap_studio.gui.widgets.theme import colour
from mocap_studio.model.take import Take
from mocap_studio.project.entry import Entry

_ROOM = 0.88
"""The figure is framed a little smaller than in the viewport, since nobody can zoom out of a film."""


@dataclass
class _Unattended:
    session: Session
    dragging: bool = False


class Stills:
    def __init__(self, take: Take, width: int, height: int, view: Angle) -> None:
        self._take, self._session = take, Session()
        self._session.document.add([Entry.holding(take)])
        self._composer = Composer(self._session)
        self._controller = controller = CameraController(_Unattended(self._session), self._composer)
        self._strip = max(height // 18, 18)
        controller.resize(width, height - self._strip)
        controller.angle = view
        controller.keep_up()
        controller.look(controller.camera.zoomed(_ROOM))

    def at(self, frame: int) -> QImage:
        self._session.set_playhead(frame)
        self._controller.keep_up()
        options = OverlayOptions(default_options().shown - {SEAMS.id})  # an aid to cutting, and no part of the shot
        scene, camera = self._composer.compose(options, None), self._controller.camera
        image = QImage(camera.width, camera.height + self._strip, QImage.Format.Format_RGB32)
        with QPainter(image) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter_renderer.ground(painter, camera)
            _shadow(painter, scene, camera)
            painter_renderer.bodies(painter, scene, camera)
            draw_overlays(painter, scene, camera, options)
            if self._take.scalars and not (scene.figure or scene.markers):
                weights.draw(painter, weights.bars(self._take, frame, (), camera), ())
            self._burn_in(painter, QRect(0, camera.height, camera.width, self._strip), frame)
        return image

    def _burn_in(self, painter: QPainter, strip: QRect, frame: int) -> None:
        font, middle = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont), Qt.AlignmentFlag.AlignVCenter
        font.setPixelSize(round(strip.height() * 0.6))
        painter.setFont(font)
        painter.fillRect(strip, colour("window"))
        painter.setPen(colour("text"))
        room, metrics = strip.adjusted(strip.height() // 2, 0, -strip.height() // 2, 0), painter.fontMetrics()
        time = f"  {self._take.timebase.timecode(frame)}  {frame:>{len(str(self._take.frames - 1))}}"
        left = room.width() - metrics.horizontalAdvance(time)
        painter.drawText(room, middle, metrics.elidedText(self._take.name, Qt.TextElideMode.ElideMiddle, left))
        painter.drawText(room, middle | Qt.AlignmentFlag.AlignRight, time)


def _shadow(painter: QPainter, scene: Scene, camera: Camera) -> None:
    """It shows whether the feet are on the floor."""
    if camera.orthographic:
        return
    bones = scene.solid.bones.T
    lines = np.vstack([camera.project(shadows_of(end))[:2] for end in (bones[9:12], bones[9:12] + bones[3:6])])
    shade = colour("sky").darker(135)
    painter.setPen(QPen(shade, camera.height / 70, c=Qt.PenCapStyle.RoundCap))
    painter.drawLines([QLineF(*line) for line in lines[:, np.isfinite(lines).all(axis=0)].T.tolist()])

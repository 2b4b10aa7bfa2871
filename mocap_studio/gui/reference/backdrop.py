"""Puts the reference video behind the figure, seen through the take's saved camera."""

from __future__ import annotations

from dataclasses import replace
from math import degrees, radians, tan

import numpy as np
from PySide6.QtCore import QObject, QRectF
from PySide6.QtGui import QImage, QPainter

from mocap_studio.gui.reference.feed import Feed
from mocap_studio.gui.viewport.camera.camera import HALF_FIELD, Camera
from mocap_studio.gui.viewport.panel import ViewportPanel
from mocap_studio.gui.widgets.theme import colour
from mocap_studio.model.media import VIEWPORT_LENS
from mocap_studio.operations.media import SaveCamera


def draw_centred(painter: QPainter, image: QImage, room: QRectF, height: float) -> None:
    place = QRectF(0, 0, height * image.width() / image.height(), height)
    place.moveCenter(room.center())
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    painter.drawImage(place, image)


class Backdrop(QObject):
    def __init__(self, viewport: ViewportPanel, feed: Feed) -> None:
        super().__init__(viewport)
        self._view, self._follow, self._feed, self._session = viewport.view, viewport.follow, feed, feed.session
        self._wanted, self._was_following, self._lens = False, True, VIEWPORT_LENS
        self._looked: object = None
        feed.changed.connect(self._repaint)
        self._session.shown_changed.connect(self._catch_up)

    def show(self, wanted: bool) -> None:
        self._wanted = wanted
        self._catch_up()

    def set_lens(self, lens: float) -> None:
        self._lens = lens
        self._repaint()

    def saving(self) -> SaveCamera:
        """The operation that keeps the present view."""
        camera = self._view.camera
        angles = degrees(camera.yaw), degrees(camera.pitch)
        return SaveCamera(tuple(camera.target), *angles, camera.distance, self._lens, camera.orthographic)

    def _repaint(self) -> None:
        if self._view.backdrop:
            self._view.update()

    def _catch_up(self) -> None:
        """The video's camera stood still, so the viewport's stops following for as long as the video shows."""
        take, view = self._session.take, self._view
        showing = self._wanted and take is not None and take.media.video is not None
        if showing != (view.backdrop is not None):
            view.backdrop = self._paint if showing else None
            if showing:
                self._was_following = self._follow.isChecked()
            self._follow.setChecked(self._was_following and not showing)
            view.update()
        saved = take.media.camera if take and showing else None
        if (self._session.entry, saved) != self._looked:
            self._looked = self._session.entry, saved
            if saved:
                turned = replace(view.camera, yaw=radians(saved.yaw), pitch=radians(saved.pitch))
                target = np.array(saved.target)
                view.look(replace(turned, target=target, distance=saved.distance, orthographic=saved.orthographic))

    def _paint(self, painter: QPainter, camera: Camera) -> None:
        """The viewport's own lens is fixed, so a wider video is drawn larger: the perspective is then the same."""
        room = QRectF(0, 0, camera.width, camera.height)
        painter.fillRect(room, colour("sky"))
        if self._feed.image is not None:
            draw_centred(painter, self._feed.image, room, camera.height * tan(radians(self._lens / 2)) / HALF_FIELD)

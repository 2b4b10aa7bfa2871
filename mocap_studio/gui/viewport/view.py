"""The widget: it joins the session, the camera, the picture and the tools."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt, Signal
from PySide6.QtGui import (
    QImage,
    QKeyEvent,
    QMouseEvent,
    QNativeGestureEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QWidget

from mocap_studio.gui.core.commands import DELETE_KEY_CODES
from mocap_studio.gui.core.editor import Editor
from mocap_studio.gui.core.jobs import JobQueue
from mocap_studio.gui.core.session import Session
from mocap_studio.gui.viewport.camera.camera import Camera
from mocap_studio.gui.viewport.camera.controller import Angle, CameraController
from mocap_studio.gui.viewport.overlays import footprints, hud, marks, weights
from mocap_studio.gui.viewport.overlays.registry import default_options, draw_overlays
from mocap_studio.gui.viewport.render import painter_renderer
from mocap_studio.gui.viewport.render.surface import Surface
from mocap_studio.gui.viewport.scene.cloud import has_body
from mocap_studio.gui.viewport.scene.composer import Composer
from mocap_studio.gui.viewport.scene.other_takes import OtherTakes
from mocap_studio.gui.viewport.scene.scene import Scene
from mocap_studio.gui.viewport.tools.offset_handles import OffsetHandles
from mocap_studio.gui.viewport.tools.posing import Posing
from mocap_studio.gui.viewport.tools.tools import Navigation, Selecting, Tool
from mocap_studio.gui.viewport.tools.trail_dragging import TrailDragging
from mocap_studio.gui.widgets.theme import colour, theme
from mocap_studio.model.annotations import Place


class View(QWidget):
    """Changes only mark the scene as stale, so that many of them cost one pose and one picture."""

    angle_changed = Signal(str)
    option_changed = Signal(str, object)
    opengl_failed = Signal(str)
    posing_started = Signal()
    menu_wanted = Signal(QPoint, str)
    """Where on the screen, and the name of what is there, if anything."""

    def __init__(self, session: Session, editor: Editor) -> None:
        super().__init__()
        self.session, self.options, self.surface = session, default_options(), Surface(self)
        self.queue = JobQueue()
        self._composer = Composer(session, self.queue, self._refresh)
        self.other_takes, self._contacts = OtherTakes(session), editor.contacts
        self._controller = CameraController(editor, self._composer)
        self.navigation = Navigation(self)
        self.posing = Posing(self, editor)
        self.offsets = OffsetHandles(self, editor)
        self.tools: list[Tool] = [
            self.navigation,
            self.offsets,
            self.posing,
            TrailDragging(self, editor),
            Selecting(self),
        ]
        self._gesture: tuple[Tool, Qt.MouseButton] | None = None
        self.backdrop: Callable[[QPainter, Camera], None] | None = None
        """Paints in place of the sky and the floor. The figure is then drawn flat, over it."""
        self._hovered: str | None = None
        self._scene: Scene | None = None
        self._picture: QImage | None = None
        self._pictured: tuple[Scene, Camera, float] | None = None
        self.setMinimumSize(160, 120)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setAccessibleName("Viewport")
        for signal in (session.shown_changed, session.selection_changed, session.marks_changed, theme.changed):
            signal.connect(self._refresh)
        session.playhead_changed.connect(self._time_passed)
        session.current_changed.connect(self._take_changed)
        session.revealed.connect(self._reveal)
        editor.contacts.changed.connect(self.update)
        self.other_takes.changed.connect(self._refresh)
        self.other_takes.regrouped.connect(self.frame_all)

    @property
    def scene(self) -> Scene:
        return self._caught_up()

    @property
    def camera(self) -> Camera:
        self._caught_up()
        return self._controller.camera

    def bars(self) -> list[weights.Bar]:
        take, session = self.session.shown, self.session
        return (
            weights.bars(take, session.playhead, session.selection.joints, self.camera) if take and take.scalars else []
        )

    def _caught_up(self) -> Scene:
        if self._scene is None:
            self._controller.keep_up()
            self._scene = self._composer.compose(self.options, self._hovered)
            if (take := self.session.shown) and (figure := self._scene.figure):
                across = self._controller.camera.axes[0]
                self._scene = self._scene.joined_by(
                    self.other_takes.secondary_takes(take, figure.anatomy, self._scene.frame, across)
                )
        return self._scene

    def _refresh(self) -> None:
        self._scene = None
        self.update()

    def _time_passed(self) -> None:
        self._hovered = None
        self._refresh()

    def _take_changed(self) -> None:
        self._composer.forget()
        self._controller.start_afresh()
        self._refresh()

    def set_option(self, name: str, value: Any) -> None:
        self.options = replace(self.options, **{name: value})
        self.option_changed.emit(name, value)
        self._refresh()

    def show_overlay(self, id: str, on: bool) -> None:
        self.set_option("shown", self.options.shown | {id} if on else self.options.shown - {id})

    def begin_posing(self) -> None:
        self.posing_started.emit()

    def set_hovered(self, name: str | None) -> None:
        if name != self._hovered:
            self._hovered = name
            self._refresh()

    # The camera

    def _moving_camera(self) -> CameraController:
        """For a move of the camera, which is then drawn."""
        if self._caught_up().secondary_takes and self.other_takes.arrangement == "beside":
            self._scene = None  # The row turns with the camera, so that nobody hides another.
        self.update()
        return self._controller

    def look(self, camera: Camera) -> None:
        angle = self._controller.angle
        self._moving_camera().look(camera)
        if angle != self._controller.angle:
            self.angle_changed.emit(self._controller.angle)

    def turn_to(self, angle: Angle) -> None:
        self._moving_camera().turn_to(angle)

    def set_following(self, following: bool) -> None:
        self._moving_camera().set_following(following)

    def frame_selection(self) -> None:
        scene, take = self.scene, self.session.shown
        markers = scene.markers.points[:, list(scene.markers.selected)] if scene.markers else np.empty((3, 0))
        markers = markers[:, np.isfinite(markers[0])]
        if markers.size or (scene.selected and take and not has_body(take)):
            joints = [scene.figure.joints[:, list(scene.selected)]] if scene.figure else []
            self._moving_camera().frame_points(np.hstack([markers, *joints]))
        else:
            self._moving_camera().frame_joints(list(scene.selected))

    def frame_all(self) -> None:
        others = [secondary.figure.body for secondary in self.scene.secondary_takes]
        self._moving_camera().frame_all(others, self.other_takes.paths())

    def _reveal(self, place: Place) -> None:
        if (markers := self.scene.markers) and place.joint in markers.roster.indices:
            if np.isfinite(point := markers.points[:, [markers.roster.indices[place.joint]]]).all():
                self._moving_camera().reveal(point)
        elif figure := self.scene.figure:
            joint = figure.anatomy.skeleton.indices.get(place.joint, figure.anatomy.hips)
            self._moving_camera().reveal(figure.joints[:, [joint]])

    # Drawing

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._controller.resize(self.width(), self.height())
        self._refresh()

    def paintEvent(self, event: QPaintEvent) -> None:
        scene, camera, caption = self.scene, self.camera, self.session.caption
        picture = None if self.backdrop else self._picture_of(scene, camera)
        with QPainter(self) as painter:
            if picture is not None:
                painter.drawImage(0, 0, picture)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if picture is None:
                (self.backdrop or painter_renderer.ground)(painter, camera)
                painter_renderer.bodies(painter, scene, camera)
            state = None if self.session.walked else self._contacts.state  # Its marks are of the first round.
            if state and (take := self.session.shown) and scene.figure:
                footprints.draw(painter, state, camera, scene.frame, take.fps, scene.figure.anatomy.height)
            draw_overlays(painter, scene, camera, self.options)
            if scene.secondary_takes and self.session.entry:
                marks.take_names(painter, scene, camera, self.session.entry.name)
            for tool in reversed(self.tools):
                tool.paint(painter)
            self._paint_hud(painter, scene, camera)
            if caption:
                hud.badge(painter, camera, caption)

    def _paint_hud(self, painter: QPainter, scene: Scene, camera: Camera) -> None:
        take = self.session.shown
        if take is None:
            hud.message(painter, camera, self.session.empty_text)
            return
        if scene.figure or scene.markers:
            hud.axis_gizmo(painter, camera, scene.space)
        elif take.scalars:
            painter.fillRect(self.rect(), colour("sky"))
        else:
            hud.message(painter, camera, "This take has no joints or markers.")
        if scene.figure and has_body(take):
            hud.floor_note(painter, camera, scene.figure)
        elif scene.markers:
            hud.unseen_note(painter, camera, scene.markers)
        if take.scalars:
            weights.draw(painter, self.bars(), self.session.selection.joints)

    def _picture_of(self, scene: Scene, camera: Camera) -> QImage | None:
        wanted = (scene, camera, self.devicePixelRatioF())
        if wanted != self._pictured and not self.surface.problem:
            self._picture, self._pictured = self.surface.picture(*wanted), wanted
            if self.surface.problem:
                self.opengl_failed.emit(self.surface.problem)
        return self._picture

    # Input

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._gesture is None or not event.buttons() & self._gesture[1]:
            tool = next((tool for tool in self.tools if tool.press(event)), None)
            self._gesture = None if tool is None else (tool, event.button())
            if tool is None and event.button() == Qt.MouseButton.RightButton and self.session.shown is not None:
                self.menu_wanted.emit(event.globalPosition().toPoint(), Selecting(self).name_at(event.position()) or "")

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._gesture is not None:
            self._gesture[0].drag(event)
        else:
            any(tool.hover(event.position()) for tool in self.tools)
            if self.offsets.pointed:  # Delete is then meant for it, and not for the list of takes
                self.setFocus()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._gesture is not None and event.button() == self._gesture[1]:
            (tool, _), self._gesture = self._gesture, None
            tool.release(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if not (self._gesture and self._gesture[0].turn_wheel(event)):
            self.navigation.scroll(event)

    def leaveEvent(self, event: QEvent) -> None:
        self.set_hovered(None)
        self.offsets.hover(QPointF(-100, -100))

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QNativeGestureEvent) and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
            self.navigation.zoom(max(1 + event.value(), 0.1), event.position())
            return True
        if isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape and self._gesture is not None:
            # Accepting the shortcut override keeps the window's own Esc from cancelling a preview as well.
            event.accept()
            if event.type() == QEvent.Type.KeyPress:
                (tool, _), self._gesture = self._gesture, None
                tool.cancel()
            return True
        if isinstance(event, QKeyEvent) and event.key() in DELETE_KEY_CODES and self.offsets.pointed:
            event.accept()
            if event.type() == QEvent.Type.KeyPress:
                self.offsets.delete()
            return True
        return super().event(event)

"""What the mouse does in the view."""

from __future__ import annotations

from collections.abc import Iterable
from math import exp
from typing import Protocol

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QInputDevice, QMouseEvent, QPainter, QPen, QWheelEvent
from PySide6.QtWidgets import QApplication

from mocap_studio.gui.core.session import Session
from mocap_studio.gui.viewport.camera.camera import Camera
from mocap_studio.gui.viewport.overlays import weights
from mocap_studio.gui.viewport.scene.scene import Scene
from mocap_studio.gui.viewport.tools import picking
from mocap_studio.gui.widgets.theme import colour

_Button, _Key = Qt.MouseButton, Qt.KeyboardModifier
_ZOOM_PER_PIXEL = 0.006
_ZOOM_PER_WHEEL_UNIT = 0.0013


class Viewport(Protocol):
    """The view as its tools see it."""

    session: Session

    @property
    def scene(self) -> Scene: ...

    @property
    def camera(self) -> Camera: ...

    def bars(self) -> list[weights.Bar]: ...

    def look(self, camera: Camera) -> None: ...

    def set_hovered(self, name: str | None) -> None: ...

    def begin_posing(self) -> None: ...

    def width(self) -> int: ...

    def update(self) -> None: ...


class Tool:
    """`View.tools` are offered each press in turn. The first to take it gets the rest of the gesture."""

    def __init__(self, view: Viewport) -> None:
        self.view = view

    def press(self, event: QMouseEvent) -> bool:
        """Also gets the second press of a double click."""
        return False

    def drag(self, event: QMouseEvent) -> None:
        """The pointer moved during this tool's gesture."""

    def release(self, event: QMouseEvent) -> None:
        """The gesture is complete."""

    def cancel(self) -> None:
        """The user pressed Esc during the gesture."""

    def turn_wheel(self, event: QWheelEvent) -> bool:
        """During the gesture. True keeps it from zooming."""
        return False

    def hover(self, place: QPointF) -> bool:
        """True hides the pointer from the tools after this one."""
        return False

    def paint(self, painter: QPainter) -> None:
        """Draws over the scene, in logical pixels."""


class Navigation(Tool):
    """Maya's and Blender's habits at once."""

    orbit_speed = zoom_speed = 1.0
    inverts_orbit = inverts_wheel = False

    def press(self, event: QMouseEvent) -> bool:
        button, keys = event.button(), event.modifiers()
        if not (keys & _Key.AltModifier or button == _Button.MiddleButton):
            return False
        self._zooms = button == _Button.RightButton or bool(keys & _Key.ControlModifier)
        self._pans = bool(keys & _Key.ShiftModifier or (button == _Button.MiddleButton and keys & _Key.AltModifier))
        self._last = event.position()
        return True

    def drag(self, event: QMouseEvent) -> None:
        step, self._last, camera = event.position() - self._last, event.position(), self.view.camera
        if self._zooms:
            self.view.look(camera.zoomed(exp((step.x() - step.y()) * _ZOOM_PER_PIXEL * self.zoom_speed)))
        else:
            self.view.look((camera.panned if self._pans else self._orbited)(step.x(), step.y()))

    def scroll(self, event: QWheelEvent) -> None:
        """A wheel zooms. Two fingers on a trackpad orbit, pan with Shift, and zoom with Ctrl."""
        camera, keys, swipe = self.view.camera, event.modifiers(), event.pixelDelta()
        on_trackpad = event.deviceType() == QInputDevice.DeviceType.TouchPad and not swipe.isNull()
        if on_trackpad and not keys & _Key.ControlModifier:
            pans = keys & _Key.ShiftModifier or camera.orthographic
            self.view.look((camera.panned if pans else self._orbited)(swipe.x(), swipe.y()))
        else:
            turn = event.angleDelta().y() or event.angleDelta().x()
            speed = -self.zoom_speed if self.inverts_wheel else self.zoom_speed
            self.zoom(exp(turn * _ZOOM_PER_WHEEL_UNIT * speed), event.position())

    def _orbited(self, dx: float, dy: float) -> Camera:
        return self.view.camera.orbited(dx * self.orbit_speed, (-dy if self.inverts_orbit else dy) * self.orbit_speed)

    def zoom(self, factor: float, place: QPointF) -> None:
        self.view.look(self.view.camera.zoomed(factor, (place.x(), place.y())))


class Selecting(Tool):
    """A click picks one, a double click its branch or subject, and a drag all in a box. Shift adds; Ctrl toggles."""

    def __init__(self, view: Viewport) -> None:
        super().__init__(view)
        self._box: QRectF | None = None
        self._before: tuple[str, ...] = ()

    def press(self, event: QMouseEvent) -> bool:
        if event.button() != _Button.LeftButton:
            return False
        self._start, self._twice = event.position(), event.type() == QMouseEvent.Type.MouseButtonDblClick
        # Picked now, as a playing body will have moved on by the release.
        self._pressed = self.name_at(self._start)
        if not self._twice:
            self._before = self.view.session.selection.joints
        return True

    def drag(self, event: QMouseEvent) -> None:
        if (
            self._box is not None
            or (event.position() - self._start).manhattanLength() > QApplication.startDragDistance()
        ):
            self._box = QRectF(self._start, event.position()).normalized()
            self.view.update()

    def release(self, event: QMouseEvent) -> None:
        take, box = self.view.session.shown, self._box
        self.cancel()
        if take is None:
            return
        names = [] if self._pressed is None else [self._pressed]
        if box is not None:
            names = self._names_in(box)
        elif self._twice and self._pressed in take.skeleton.indices:
            names = [take.skeleton.names[j] for j in take.skeleton.branch(take.skeleton.index(self._pressed))[::-1]]
        elif self._twice and self._pressed in take.markers:
            subject = self._pressed.rpartition(":")[0]
            names = [n for n in take.markers if n.rpartition(":")[0] == subject and n != self._pressed] + names
        self._select(names, event.modifiers())

    def cancel(self) -> None:
        self._box = None
        self.view.update()

    def hover(self, place: QPointF) -> bool:
        name = self.name_at(place)
        self.view.set_hovered(name)
        return name is not None

    def paint(self, painter: QPainter) -> None:
        if self._box is not None:
            painter.setPen(QPen(colour("accent"), 0))
            painter.setBrush(colour("accent", 0.12))
            painter.drawRect(self._box.translated(0.5, 0.5))

    def name_at(self, place: QPointF) -> str | None:
        """A marker lies on the body, so a direct hit on it comes before the bone beneath."""
        scene, pointer = self.view.scene, (self.view.camera, place.x(), place.y())
        if bar := weights.bar_at(self.view.bars(), place):
            return bar
        joint = picking.joint_at(scene.figure, *pointer) if scene.figure else None
        slack = picking.SLACK_PIXELS if joint is None else 0
        if scene.markers and (marker := picking.marker_at(scene.markers, *pointer, slack)) is not None:
            return scene.markers.roster.names[marker]
        return scene.figure.anatomy.skeleton.names[joint] if scene.figure and joint is not None else None

    def _names_in(self, box: QRectF) -> list[str]:
        scene, edges = self.view.scene, (self.view.camera, box.left(), box.top(), box.right(), box.bottom())
        names = [bar.name for bar in self.view.bars() if box.intersects(bar.box)]
        if figure := scene.figure:
            names += [figure.anatomy.skeleton.names[joint] for joint in picking.points_in(figure.joints, *edges)]
        if markers := scene.markers:
            names += [markers.roster.names[marker] for marker in picking.points_in(markers.points, *edges)]
        return names

    def _select(self, picked: Iterable[str], keys: Qt.KeyboardModifier) -> None:
        names = list(picked)
        new, old = set(names), set(self._before)
        kept = [name for name in self._before if name not in new]
        if keys & _Key.ControlModifier:
            names = kept + [name for name in names if name not in old]
        elif keys & _Key.ShiftModifier:
            names = kept + names
        if tuple(names) != self.view.session.selection.joints:
            self.view.session.select_joints(names)

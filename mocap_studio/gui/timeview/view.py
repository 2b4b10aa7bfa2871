"""The base of every widget that lays frames from left to right."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPixmap, QWheelEvent
from PySide6.QtWidgets import QWidget

from mocap_studio.gui.core.session import Session
from mocap_studio.gui.timeview.gestures import Gesture
from mocap_studio.gui.timeview.time_axis import TimeAxis
from mocap_studio.gui.widgets.theme import colour

ZOOM_A_NOTCH = 0.8
FEWEST_FRAMES = 10


class TimeView(QWidget):
    """It hands the mouse to gestures, and pans and zooms with the wheel.

    A subclass gives `axis`, `show_time` and `gesture_for`.
    """

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.gesture: Gesture | None = None
        self._button = Qt.MouseButton.NoButton
        self._backdrop: QPixmap | None = None
        self.setMouseTracking(True)

    @property
    def axis(self) -> TimeAxis:
        raise NotImplementedError

    def show_time(self, first: float, last: float) -> None:
        """As nearly as the view's limits allow."""
        raise NotImplementedError

    def zoom_time(self, factor: float, x: float) -> None:
        self.show_time(*self.axis.zoomed(factor, x, FEWEST_FRAMES))

    @property
    def pixels_a_notch(self) -> float:
        """How far the wheel pans."""
        return self.axis.width / 10

    # Painting

    def redraw(self) -> None:
        self._backdrop = None
        self.update()

    def backdrop(self, paint: Callable[[QPainter], None], ground: str = "canvas") -> QPixmap:
        """What stands still while the playhead moves. It is kept until `redraw`."""
        ratio = self.devicePixelRatioF()
        if self._backdrop is None or self._backdrop.size() != self.size() * ratio:
            self._backdrop = QPixmap(self.size() * ratio)
            self._backdrop.setDevicePixelRatio(ratio)
            self._backdrop.fill(colour(ground))
            with QPainter(self._backdrop) as painter:
                paint(painter)
        return self._backdrop

    # The mouse

    def gesture_for(self, point: QPointF, button: Qt.MouseButton, keys: Qt.KeyboardModifier) -> Gesture | None:
        """On a press. It may also act on the click itself."""
        raise NotImplementedError

    def hover(self, point: QPointF | None) -> None:
        """Outside a gesture. None when the pointer has left, or a button is held."""

    def begin_gesture(self, gesture: Gesture) -> None:
        self.gesture = gesture
        gesture.begin()

    def end_gesture(self) -> None:
        self.gesture = None
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.gesture is not None and event.button() != self._button:
            return
        if gesture := self.gesture_for(event.position(), event.button(), event.modifiers()):
            self._button = event.button()
            self.begin_gesture(gesture)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.gesture is None:
            self.hover(None if event.buttons() else event.position())
        elif self.gesture.cancelled:
            self.end_gesture()
        else:
            self.gesture.modifiers = event.modifiers()
            self.gesture.move_to(event.position())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        gesture = self.gesture
        if gesture is not None and event.button() == self._button:
            self.end_gesture()
            if not gesture.cancelled:
                gesture.finish()

    def leaveEvent(self, event: QEvent) -> None:
        if self.gesture is None:
            self.hover(None)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.turn_wheel(event.position().x(), event)

    def turn_wheel(self, x: float, event: QWheelEvent) -> None:
        """It zooms about x. Sideways, or with Shift, it pans."""
        across, notches = event.angleDelta().x() / 120, event.angleDelta().y() / 120
        if Qt.KeyboardModifier.ShiftModifier in event.modifiers() or abs(across) > abs(notches):
            self.show_time(*self.axis.panned((across or notches) * self.pixels_a_notch))
        else:
            self.zoom_time(ZOOM_A_NOTCH**notches, x)

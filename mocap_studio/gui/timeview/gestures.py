"""What the mouse does from a press to its release, and the gestures that every time view has."""

from __future__ import annotations

from math import ceil, floor
from typing import Generic, Protocol, TypeVar

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter

from mocap_studio.gui.core.session import Session
from mocap_studio.gui.timeview.time_axis import TimeAxis


class HasTimeAxis(Protocol):
    session: Session

    @property
    def axis(self) -> TimeAxis: ...

    def show_time(self, first: float, last: float) -> None: ...


View = TypeVar("View", bound=HasTimeAxis)


class Gesture(Generic[View]):
    cursor = Qt.CursorShape.ArrowCursor
    navigates = False
    click_pixels = 3
    """The pointer may stray this far in a click."""

    def __init__(self, view: View, start: QPointF) -> None:
        self.view, self.session = view, view.session
        self.start = self.point = start
        self.travelled = False
        self.modifiers = Qt.KeyboardModifier.NoModifier

    @property
    def cancelled(self) -> bool:
        return False

    @property
    def pointer_frame(self) -> int:
        return round(self.view.axis.frame(self.point.x()))

    def move_to(self, point: QPointF) -> None:
        self.travelled = self.travelled or (point - self.start).manhattanLength() > self.click_pixels
        if self.travelled:
            previous, self.point = self.point, point
            self.moved(point - previous)

    def begin(self) -> None:
        """On the press."""

    def moved(self, by: QPointF) -> None:
        """Once it is more than a click."""

    def turn_wheel(self, notches: float) -> None:
        """While the button is held."""

    def finish(self) -> None:
        """On the release."""

    def paint(self, painter: QPainter) -> None:
        """Over everything else."""


class Pan(Gesture[View]):
    cursor = Qt.CursorShape.ClosedHandCursor
    navigates = True

    def moved(self, by: QPointF) -> None:
        self.view.show_time(*self.view.axis.panned(by.x()))


class Scrub(Gesture[View]):
    cursor = Qt.CursorShape.SizeHorCursor

    def __init__(self, view: View, start: QPointF, confined: bool = True, snapped: bool = False) -> None:
        """confined: to the frames in sight. snapped: the press has placed the playhead, and only a drag moves it."""
        super().__init__(view, start)
        self._confined, self.travelled = confined, not snapped

    def begin(self) -> None:
        self.move_to(self.start)

    def moved(self, by: QPointF) -> None:
        axis, frame = self.view.axis, self.pointer_frame
        self.session.set_playhead(min(max(frame, ceil(axis.first)), floor(axis.last)) if self._confined else frame)


class SelectRange(Gesture[View]):
    """From the press, or from `anchor` when an end of the range is dragged."""

    cursor = Qt.CursorShape.SizeHorCursor

    def __init__(self, view: View, start: QPointF, anchor: int | None = None) -> None:
        super().__init__(view, start)
        self.anchor = self.pointer_frame if anchor is None else anchor

    def moved(self, by: QPointF) -> None:
        self.session.select_range((self.anchor, self.pointer_frame))

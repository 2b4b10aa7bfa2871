"""What the mouse does from a press to its release: navigating and selecting."""

from __future__ import annotations

from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from mocap_studio.gui.core.editor import Editor
from mocap_studio.gui.curves.editing.picking import boxed
from mocap_studio.gui.curves.tools import Tools
from mocap_studio.gui.curves.view import View
from mocap_studio.gui.widgets.theme import colour

_CLICK_PIXELS = 3


@dataclass(frozen=True)
class Stage:
    """What gestures act on."""

    view: View
    editor: Editor
    tools: Tools


class Gesture:
    cursor = Qt.CursorShape.ArrowCursor
    navigates = False

    def __init__(self, stage: Stage, start: QPointF) -> None:
        self.stage, self.view, self.session = stage, stage.view, stage.editor.session
        self.start = self.point = start
        self.travelled = False
        self.modifiers = Qt.KeyboardModifier.NoModifier

    @property
    def cancelled(self) -> bool:
        return False

    def move_to(self, point: QPointF) -> None:
        self.travelled = self.travelled or (point - self.start).manhattanLength() > _CLICK_PIXELS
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


class Pan(Gesture):
    cursor = Qt.CursorShape.ClosedHandCursor
    navigates = True
    _vertical = False

    def moved(self, by: QPointF) -> None:
        self.view.pan_time(by.x())
        self._vertical = self._vertical or abs(self.point.y() - self.start.y()) > 8
        if self.view.overflow:
            self.view.scroll_by(-by.y())
        elif self._vertical:
            self.view.move_values(self.start, pixels=by.y())


class Zoom(Gesture):
    cursor = Qt.CursorShape.SizeAllCursor
    navigates = True

    def moved(self, by: QPointF) -> None:
        self.view.zoom_time(0.99 ** by.x(), self.start.x())
        if by.y():
            self.view.move_values(self.start, 1.01 ** by.y())


class Scrub(Gesture):
    cursor = Qt.CursorShape.SizeHorCursor

    def begin(self) -> None:
        self.move_to(self.start)

    def move_to(self, point: QPointF) -> None:
        x = min(max(point.x(), self.view.area.left()), self.view.area.right())
        self.session.set_playhead(round(self.view.frame(x)))


class SelectRange(Gesture):
    """From the press, or from `anchor` when an end of the range is dragged."""

    cursor = Qt.CursorShape.SizeHorCursor

    def __init__(self, stage: Stage, start: QPointF, anchor: int | None = None) -> None:
        super().__init__(stage, start)
        self.anchor = round(self.view.frame(start.x())) if anchor is None else anchor

    def moved(self, by: QPointF) -> None:
        self.session.select_range((self.anchor, round(self.view.frame(self.point.x()))))


class SelectBox(Gesture):
    """A click, or an empty box, selects nothing."""

    cursor = Qt.CursorShape.CrossCursor

    def __init__(self, stage: Stage, start: QPointF, adding: bool) -> None:
        super().__init__(stage, start)
        self.adding = adding

    @property
    def box(self) -> QRectF:
        return QRectF(self.start, self.point).normalized().intersected(self.view.area)

    def finish(self) -> None:
        content = self.view.content
        reach = self.box if self.travelled else QRectF(self.start, self.start).adjusted(-4, -4, 4, 4)
        traces, span = boxed(self.view, reach) if self.travelled or self.adding else ([], None)
        if self.adding and content.picked:
            ends = [*(span or ()), *(content.span or ())]
            traces, span = [*content.picked, *traces], (min(ends), max(ends)) if ends else None
        content.pick(traces, span)

    def paint(self, painter: QPainter) -> None:
        if self.travelled:
            painter.setPen(colour("selected", 0.9))
            painter.setBrush(colour("selected", 0.08))
            painter.drawRect(self.box.toRect())

"""The curve editor's own gestures for navigating and selecting."""

from __future__ import annotations

from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from mocap_studio.gui.core.editor import Editor
from mocap_studio.gui.curves.editing.picking import boxed
from mocap_studio.gui.curves.tools import Tools
from mocap_studio.gui.curves.view import View
from mocap_studio.gui.timeview.gestures import Gesture, Pan
from mocap_studio.gui.widgets.theme import colour


@dataclass(frozen=True)
class Stage:
    """What gestures act on."""

    view: View
    editor: Editor
    tools: Tools


class CurveGesture(Gesture[View]):
    def __init__(self, stage: Stage, start: QPointF) -> None:
        super().__init__(stage.view, start)
        self.stage = stage


class PanBothWays(Pan[View]):
    _vertical = False

    def moved(self, by: QPointF) -> None:
        super().moved(by)
        self._vertical = self._vertical or abs(self.point.y() - self.start.y()) > 8
        if self.view.overflow:
            self.view.scroll_by(-by.y())
        elif self._vertical:
            self.view.move_values(self.start, pixels=by.y())


class Zoom(CurveGesture):
    cursor = Qt.CursorShape.SizeAllCursor
    navigates = True

    def moved(self, by: QPointF) -> None:
        self.view.zoom_time(0.99 ** by.x(), self.start.x())
        if by.y():
            self.view.move_values(self.start, 1.01 ** by.y())


class SelectBox(CurveGesture):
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

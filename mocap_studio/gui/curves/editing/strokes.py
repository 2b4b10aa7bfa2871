"""The brushes and the pencil."""

from __future__ import annotations

from math import copysign

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QLinearGradient, QPainter

from mocap_studio.gui.core.editor import Request
from mocap_studio.gui.curves.drawing.marks import draw_tip
from mocap_studio.gui.curves.editing.editing_gestures import Edit
from mocap_studio.gui.curves.editing.picking import nearest
from mocap_studio.gui.curves.gestures import Stage
from mocap_studio.gui.curves.traces.traces import Trace
from mocap_studio.gui.curves.view import View
from mocap_studio.gui.widgets.theme import colour
from mocap_studio.maths.signals.curve_edits import DABS_PER_RADIUS
from mocap_studio.operations.curves.brush import LARGEST_RADIUS, Brush
from mocap_studio.operations.curves.redraw import Redraw
from mocap_studio.operations.curves.values import LARGEST
from mocap_studio.operations.history.restore import RestoreBrush

_POINT_PIXELS = 6
"""Between the points of a pencil's stroke. Closer ones would trace the steps of the screen's pixels."""


class BrushStroke(Edit):
    """Smooths or restores the selected curves, or else the shown curves of the joint nearest to the press."""

    cursor = Qt.CursorShape.CrossCursor

    def begin(self) -> None:
        content, hit = self.view.content, nearest(self.view, self.start, reach=1e9)
        self.traces = content.picked or [t for t in content.visible if hit and t.group == hit.trace.group]
        self.radius = min(max(self.stage.tools.radius * self.view.frames_per_pixel, 1.5) / self.fps, LARGEST_RADIUS)
        self.dabs = [round(self.view.frame(self.start.x()), 2)]
        self._dab()

    def moved(self, by: QPointF) -> None:
        x = min(max(self.point.x(), self.view.area.left()), self.view.area.right())
        frame, spacing, count = self.view.frame(x), self.radius * self.fps / DABS_PER_RADIUS, len(self.dabs)
        while abs(frame - self.dabs[-1]) >= spacing:
            self.dabs.append(round(self.dabs[-1] + copysign(spacing, frame - self.dabs[-1]), 2))
        if len(self.dabs) > count:
            self._dab()

    def _dab(self) -> None:
        if not self.traces:
            return
        tools, dabs, radius = self.stage.tools, tuple(self.dabs), float(f"{self.radius:.4g}")
        self.session.set_playhead(round(dabs[-1]))
        if tools.tool == "brush":
            self.show(self.traces[0].edit(Brush(dabs, radius, tools.strength), self.traces))
        elif captured := self.view.content.captured(self.traces):
            self.show(Request(RestoreBrush(dabs=dabs, radius=radius, strength=tools.recovery), captured))

    def paint(self, painter: QPainter) -> None:
        draw_brush(painter, self.view, self.point.x(), self.stage.tools.radius)


def draw_brush(painter: QPainter, view: View, x: float, radius: float) -> None:
    glow = QLinearGradient(x - radius, 0, x + radius, 0)
    for place, opacity in ((0, 0.03), (0.5, 0.22), (1, 0.03)):
        glow.setColorAt(place, colour("selected", opacity))
    painter.fillRect(QRectF(x - radius, view.area.top(), 2 * radius, view.area.height()).intersected(view.area), glow)


def pencil_target(view: View, point: QPointF) -> Trace | None:
    """The only selected curve, or else the nearest."""
    if len(picked := view.content.picked) == 1 and picked[0] in view.lanes():
        return picked[0]
    hit = nearest(view, point, reach=1e9)
    return hit.trace if hit else None


class PencilStroke(Edit):
    """Going back over the stroke draws that part anew."""

    cursor = Qt.CursorShape.CrossCursor

    def __init__(self, stage: Stage, start: QPointF, trace: Trace) -> None:
        super().__init__(stage, start)
        self.trace, self.lane = trace, self.view.lanes()[trace]
        self.last, value = self._place(start)
        self.points = {self.last: value}

    def _place(self, point: QPointF) -> tuple[int, float]:
        area = self.view.area
        frame = self.view.clamped(self.view.frame(min(max(point.x(), area.left()), area.right())))
        return frame, min(max(round(self.lane.value(point.y()), 4), -LARGEST), LARGEST)

    def moved(self, by: QPointF) -> None:
        (frame, value), spacing = self._place(self.point), _POINT_PIXELS * self.view.frames_per_pixel
        low, high = sorted((self.last, frame))
        kept = {at: old for at, old in self.points.items() if at == self.last or not low <= at <= high}
        drawn = kept | {frame: value}
        if abs(frame - self.last) >= spacing:
            self.points, self.last = drawn, frame
        self.session.set_playhead(frame)
        at, values = zip(*sorted(drawn.items()))
        self.show(
            Request(Redraw(at, values, self.stage.tools.falloff), self.view.content.key_selection([self.trace], None))
        )

    def paint(self, painter: QPainter) -> None:
        draw_tip(painter, self.view, self.point, f"{self.trace.group} {self.trace.label}")

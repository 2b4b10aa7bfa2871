"""The gestures that change curves. Each shows its whole effect so far as one operation."""

from __future__ import annotations

from math import copysign

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QLinearGradient, QPainter

from mocap_studio.gui.core.editor import Request
from mocap_studio.gui.curves.drawing.marks import draw_readout
from mocap_studio.gui.curves.editing.picking import Hit, nearest
from mocap_studio.gui.curves.gestures import CurveGesture, Stage
from mocap_studio.gui.curves.view import View
from mocap_studio.gui.widgets.theme import colour
from mocap_studio.maths.signals.curve_edits import DABS_PER_RADIUS
from mocap_studio.operations.curves.brush import LARGEST_RADIUS, Brush
from mocap_studio.operations.curves.values import LARGEST


class Edit(CurveGesture):
    _shown = False

    @property
    def cancelled(self) -> bool:
        return self._shown and not self.stage.editor.dragging

    @property
    def fps(self) -> float:
        assert self.session.shown is not None
        return self.session.shown.fps

    def show(self, request: Request) -> None:
        self.stage.editor.drag(request.operation, request.selection)
        self._shown = self.stage.editor.dragging

    def finish(self) -> None:
        self._shown = False
        self.stage.editor.finish_drag()


class DragSamples(Edit):
    """Moves the selected samples if one of them is grabbed; otherwise that curve's part of the range, or one sample."""

    cursor = Qt.CursorShape.SizeVerCursor

    def __init__(self, stage: Stage, start: QPointF, hit: Hit) -> None:
        super().__init__(stage, start)
        content, self.hit, self.amount = self.view.content, hit, 0.0
        self.per_pixel = self.view.lanes()[hit.trace].per_pixel
        picked = hit.trace in content.picked
        span = content.span or ((0, self.view.frames - 1) if picked else None)
        if span is not None and span[0] <= hit.frame <= span[1]:
            self.traces, self.span = content.picked if picked else [hit.trace], span
        else:
            self.traces, self.span = [hit.trace], (hit.frame, hit.frame)

    def begin(self) -> None:
        self.view.content.pick(self.traces, self.span)
        if not self.span[0] <= self.session.playhead <= self.span[1]:
            self.session.set_playhead(self.hit.frame)

    def moved(self, by: QPointF) -> None:
        amount = float(f"{(self.start.y() - self.point.y()) * self.per_pixel:.4g}")
        self.amount = min(max(amount, -LARGEST), LARGEST)
        self.show(self.hit.trace.moved(self.amount, self.stage.tools.falloff, self.traces, self.span))

    def turn_wheel(self, notches: float) -> None:
        tools, frame = self.stage.tools, max(1 / self.fps, 0.004)
        tools.adjust("falloff", (tools.falloff + 4 * frame) * 1.2**notches - 4 * frame)
        if self.travelled:
            self.moved(QPointF())

    def finish(self) -> None:
        super().finish()
        if not self.travelled:
            self.view.content.pick([self.hit.trace], (self.hit.frame, self.hit.frame))
            self.session.set_playhead(self.hit.frame)

    def paint(self, painter: QPainter) -> None:
        change = self.view.content.text(self.hit.trace, self.amount, "+")
        extra = f"{change}, falloff {self.stage.tools.falloff:.2f} s (wheel)" if self.travelled else ""
        draw_readout(painter, self.view, self.hit, extra)


class BrushStroke(Edit):
    """Smooths the selected curves, or else the shown curves of the joint nearest to the press."""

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
        if self.traces:
            brush = Brush(tuple(self.dabs), float(f"{self.radius:.4g}"), self.stage.tools.strength)
            self.session.set_playhead(round(self.dabs[-1]))
            self.show(self.traces[0].edit(brush, self.traces))

    def paint(self, painter: QPainter) -> None:
        draw_brush(painter, self.view, self.point.x(), self.stage.tools.radius)


def draw_brush(painter: QPainter, view: View, x: float, radius: float) -> None:
    glow = QLinearGradient(x - radius, 0, x + radius, 0)
    for place, opacity in ((0, 0.03), (0.5, 0.22), (1, 0.03)):
        glow.setColorAt(place, colour("selected", opacity))
    painter.fillRect(QRectF(x - radius, view.area.top(), 2 * radius, view.area.height()).intersected(view.area), glow)

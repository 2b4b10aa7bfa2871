"""The gestures that change curves. Each shows its whole effect so far as one operation."""

from __future__ import annotations

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter

from mocap_studio.gui.core.editor import Request
from mocap_studio.gui.curves.drawing.marks import draw_readout, draw_tip
from mocap_studio.gui.curves.editing.picking import Hit
from mocap_studio.gui.curves.editing.snapping import is_angle, snapped_amount, tidy
from mocap_studio.gui.curves.gestures import CurveGesture, Stage
from mocap_studio.gui.curves.traces.traces import Trace
from mocap_studio.maths.spans import Span
from mocap_studio.operations.keys.editing import MoveKeys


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
        self.stage.editor.drag(self.stage.tools.held(request.operation), request.selection)
        self._shown = self.stage.editor.dragging

    def finish(self) -> None:
        self._shown = False
        self.stage.editor.finish_drag()


class SampleGesture(Edit):
    """A click selects the sample."""

    cursor = Qt.CursorShape.SizeVerCursor
    hit: Hit

    def finish(self) -> None:
        super().finish()
        if not self.travelled:
            self.view.content.pick([self.hit.trace], (self.hit.frame, self.hit.frame))
            self.session.set_playhead(self.hit.frame)


class DragSamples(SampleGesture):
    """Moves the selected samples if one of them is grabbed; otherwise that curve's part of the range, or one sample."""

    def __init__(self, stage: Stage, start: QPointF, hit: Hit) -> None:
        super().__init__(stage, start)
        content, self.hit, self.amount = self.view.content, hit, 0.0
        self.lane, self.value = self.view.lanes()[hit.trace], content.series[hit.trace.key].at(hit.frame)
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
        amount, angles = (self.start.y() - self.point.y()) * self.lane.per_pixel, all(map(is_angle, self.traces))
        self.amount = snapped_amount(self.stage, self.lane, amount, self.value, angles)
        whole_turns = angles and self.amount and not self.amount % 360
        self.show(
            self.hit.trace.moved(self.amount, 0 if whole_turns else self.stage.tools.falloff, self.traces, self.span)
        )

    def turn_wheel(self, notches: float) -> None:
        tools, frame = self.stage.tools, max(1 / self.fps, 0.004)
        tools.adjust("falloff", (tools.falloff + 4 * frame) * 1.2**notches - 4 * frame)
        if self.travelled:
            self.moved(QPointF())

    def paint(self, painter: QPainter) -> None:
        change = self.view.content.text(self.hit.trace, self.amount, "+")
        extra = f"{change}, falloff {self.stage.tools.falloff:.2f} s (wheel)" if self.travelled else ""
        draw_readout(painter, self.view, self.hit, extra)


class DragTurns(SampleGesture):
    """Moves a wrapped stretch by whole turns, with no falloff, so that no pose changes."""

    def __init__(self, stage: Stage, start: QPointF, hit: Hit, traces: list[Trace], span: Span) -> None:
        super().__init__(stage, start)
        self.hit, self.traces, self.span, self.turns = hit, traces, span, 0
        self.per_pixel = self.view.lanes()[hit.trace].per_pixel

    def moved(self, by: QPointF) -> None:
        content = self.view.content
        if (content.picked, content.span) != (self.traces, self.span):
            content.pick(self.traces, self.span)
        self.turns = round(tidy((self.start.y() - self.point.y()) * self.per_pixel, 1e6) / 360)
        if content.keyed(self.traces) == self.traces:
            self.show(Request(MoveKeys(amount=360 * self.turns), content.key_selection(self.traces, self.span)))
        else:
            self.show(self.hit.trace.moved(360 * self.turns, 0, self.traces, self.span))

    def paint(self, painter: QPainter) -> None:
        if self.travelled:
            draw_tip(painter, self.view, self.point, f"Wrapped stretch, by whole turns: {360 * self.turns:+d}°")

"""Dragging keys, their tangents, and the box that scales them."""

from __future__ import annotations

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter

from mocap_studio.gui.core.editor import Request
from mocap_studio.gui.curves.drawing.marks import draw_readout
from mocap_studio.gui.curves.editing import key_picking
from mocap_studio.gui.curves.editing.editing_gestures import Edit
from mocap_studio.gui.curves.editing.key_picking import Handle, Points
from mocap_studio.gui.curves.editing.picking import Hit
from mocap_studio.gui.curves.gestures import CurveGesture, Stage
from mocap_studio.gui.curves.traces.traces import Trace
from mocap_studio.maths.keys.hermite import Tangent
from mocap_studio.maths.spans import Span
from mocap_studio.operations.core.base import Operation
from mocap_studio.operations.curves.values import LARGEST
from mocap_studio.operations.keys.editing import MoveKeys, ScaleKeys, SetSlopes

Key = Qt.KeyboardModifier


def _tidy(number: float, limit: float = LARGEST) -> float:
    return min(max(float(f"{number:.4g}"), -limit), limit)


def _extent(selected: list[Points]) -> Span:
    frames = np.concatenate([points.frames for points in selected])
    return int(frames.min()), int(frames.max())


class KeyGesture(Edit):
    def __init__(self, stage: Stage, start: QPointF, traces: list[Trace], span: Span | None) -> None:
        super().__init__(stage, start)
        self.traces, self.span = traces, span
        self.landing = self.view.content.span
        """The range that holds the selected keys, where they are now."""

    def change(self, operation: Operation) -> None:
        self.show(Request(operation, self.view.content.key_selection(self.traces, self.span)))

    def land(self, first: int, last: int) -> None:
        self.landing = self.span and (self.view.clamped(first), self.view.clamped(last))

    def finish(self) -> None:
        super().finish()
        self.session.select_range(self.landing)


class DragKeys(KeyGesture):
    """Moves the selected keys if one of them is grabbed, and otherwise that key."""

    cursor = Qt.CursorShape.SizeAllCursor

    def __init__(self, stage: Stage, start: QPointF, key: Points) -> None:
        content, self.key, self.frame = stage.view.content, key, int(key.frames[0])
        selected = key_picking.selected_keys(stage.view, content.span)
        if any(points.trace == key.trace and key.indices[0] in points.indices for points in selected):
            super().__init__(stage, start, content.keyed(content.picked), content.span)
        else:
            super().__init__(stage, start, [key.trace], (self.frame, self.frame))
            selected = [key]
        self.extent, self.landing, self.move = _extent(selected), self.span, MoveKeys()

    def begin(self) -> None:
        self.view.content.pick(self.traces, self.span)
        self.session.set_playhead(self.frame)

    def moved(self, by: QPointF) -> None:
        across, down = self.point.x() - self.start.x(), self.point.y() - self.start.y()
        if Key.ShiftModifier in self.modifiers:
            across, down = (across, 0) if abs(across) > abs(down) else (0, down)
        first, last = self.extent
        frames = min(
            max(round(across * self.view.frames_per_pixel), min(-first, 0)), max(self.view.frames - 1 - last, 0)
        )
        self.move = MoveKeys(frames, _tidy(-down * self.key.lane.per_pixel))
        self.land(first + frames, last + frames)
        self.change(self.move)
        self.session.set_playhead(self.frame + frames)

    def finish(self) -> None:
        super().finish()
        if not self.travelled:
            self.view.content.pick([self.key.trace], (self.frame, self.frame))

    def paint(self, painter: QPainter) -> None:
        if self.travelled:
            change = f"{self.move.frames:+g} frames, {self.view.content.text(self.key.trace, self.move.amount, '+')}"
            draw_readout(painter, self.view, Hit(self.key.trace, self.frame + int(self.move.frames)), change)


class DragTangent(KeyGesture):
    """Turns both sides together, unless they are apart already or Ctrl is held."""

    cursor = Qt.CursorShape.CrossCursor

    def __init__(self, stage: Stage, start: QPointF, handle: Handle) -> None:
        self.handle, frame = handle, int(handle.key.frames[0])
        super().__init__(stage, start, [handle.key.trace], (frame, frame))

    def moved(self, by: QPointF) -> None:
        handle, key, reach = self.handle, self.handle.key, self.point - self.handle.root
        across = max(reach.x(), 1) if handle.leaving else min(reach.x(), -1)
        slope = _tidy(-reach.y() * key.lane.per_pixel / (across * self.view.frames_per_pixel) * self.fps)
        apart = key.keys.modes[key.indices[0]] in (Tangent.BROKEN, Tangent.STEPPED)
        other = None if apart or Key.ControlModifier in self.modifiers else slope
        self.change(SetSlopes(other, slope) if handle.leaving else SetSlopes(slope, other))


class ScaleBox(KeyGesture):
    """The side opposite the grip stays."""

    def __init__(self, stage: Stage, start: QPointF, selected: list[Points], grip: str) -> None:
        content, box = stage.view.content, key_picking.bounds(selected)
        assert box is not None
        super().__init__(stage, start, content.keyed(content.picked), content.span)
        self.grip, self.box, self.lane, self.extent = grip, box, selected[0].lane, _extent(selected)
        self.cursor = Qt.CursorShape.SizeHorCursor if grip in ("left", "right") else Qt.CursorShape.SizeVerCursor

    def moved(self, by: QPointF) -> None:
        travel, box = self.point - self.start, self.box
        if self.grip in ("top", "bottom"):
            pivot, growth = (box.bottom(), -travel.y()) if self.grip == "top" else (box.top(), travel.y())
            level = round(self.lane.value(pivot), 6)
            self.change(ScaleKeys(value=_tidy(1 + growth / box.height(), 1e4), about_value=level))
            return
        fixed, loose = self.extent if self.grip == "right" else self.extent[::-1]
        wanted = self.view.clamped(loose + travel.x() * self.view.frames_per_pixel)
        wanted = max(wanted, fixed + 1) if self.grip == "right" else min(wanted, fixed - 1)
        if loose != fixed:
            self.land(min(fixed, wanted), max(fixed, wanted))
            self.change(ScaleKeys(time=min(max((wanted - fixed) / (loose - fixed), 0.001), 1e3), about_frame=fixed))


def key_gesture(stage: Stage, point: QPointF, modifiers: Key) -> CurveGesture | None:
    """For a press on a key, a tangent handle or a grip. Ctrl on a key is left to add it to the selection."""
    view = stage.view
    selected, key = key_picking.selected_keys(view, view.content.span), key_picking.key_at(view, point)
    for handle in key_picking.handles(view, selected):
        if key_picking.is_near(handle.tip, point):
            return DragTangent(stage, point, handle)
    if key is not None:
        return None if Key.ControlModifier in modifiers else DragKeys(stage, point, key)
    grips = key_picking.grips(selected).items()
    return next((ScaleBox(stage, point, selected, name) for name, at in grips if key_picking.is_near(at, point)), None)

"""Dragging keys and their tangents."""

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
from mocap_studio.gui.curves.editing.snapping import is_angle, snapped_amount, snapped_frames, tidy
from mocap_studio.gui.curves.gestures import CurveGesture, Stage
from mocap_studio.gui.curves.traces.traces import Trace
from mocap_studio.maths.keys.hermite import Tangent
from mocap_studio.maths.spans import Span
from mocap_studio.operations.core.base import Operation
from mocap_studio.operations.keys.editing import MoveKeys, SetSlopes

Key = Qt.KeyboardModifier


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

    def land(self, first: float, last: float) -> None:
        self.landing = self.span and (self.view.clamped(first), self.view.clamped(last))
        self.view.content.landing = self.landing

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
        frames = snapped_frames(self.stage, across * self.view.frames_per_pixel)
        frames = min(max(frames, min(-first, 0)), max(self.view.frames - 1 - last, 0))
        key, angles = self.key, all(map(is_angle, self.traces))
        value = float(key.keys.values[key.indices[0]]) * key.factor
        amount = snapped_amount(self.stage, key.lane, -down * key.lane.per_pixel, value, angles)
        self.move = MoveKeys(frames, amount, self.stage.tools.snap_frames)
        self.land(first + frames, last + frames)
        self.change(self.move)
        self.session.set_playhead(round(self.frame + frames))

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
        slope = tidy(-reach.y() * key.lane.per_pixel / (across * self.view.frames_per_pixel) * self.fps)
        apart = key.keys.modes[key.indices[0]] in (Tangent.BROKEN, Tangent.STEPPED)
        other = None if apart or Key.ControlModifier in self.modifiers else slope
        self.change(SetSlopes(other, slope) if handle.leaving else SetSlopes(slope, other))


def key_gesture(stage: Stage, point: QPointF, modifiers: Key) -> CurveGesture | None:
    """For a press on a key or a tangent handle. Ctrl on a key is left to add it to the selection."""
    view = stage.view
    selected, key = key_picking.selected_keys(view, view.content.span), key_picking.key_at(view, point)
    for handle in key_picking.handles(view, selected):
        if key_picking.is_near(handle.tip, point):
            return DragTangent(stage, point, handle)
    return None if key is None or Key.ControlModifier in modifiers else DragKeys(stage, point, key)

"""Reshapes a path by dragging a dot of its trail."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPen, QWheelEvent
from PySide6.QtWidgets import QApplication

from mocap_studio.algorithms.body import body_of
from mocap_studio.gui.core.editor import Editor
from mocap_studio.gui.viewport.overlays import marks
from mocap_studio.gui.viewport.tools.tools import Tool, Viewport
from mocap_studio.gui.widgets.theme import colour
from mocap_studio.maths import Array
from mocap_studio.maths.spans import Span, falloff
from mocap_studio.model.selection import Selection
from mocap_studio.operations.paths.following import has_path_to_edit
from mocap_studio.operations.paths.moving import MovePath
from mocap_studio.operations.posing.offsets import OffsetLimb

_GRAB_PIXELS = 6
_FALLOFF_LIMITS, _FALLOFF_A_NOTCH = (0.02, 10.0), 1.2


@dataclass(frozen=True)
class _Dot:
    trail: int
    """Its place among the scene's trails, ghosts aside. A joint and its end site can each have one."""
    joint: str
    frame: int
    pixels_per_cm: float


class TrailDragging(Tool):
    """A drag moves the dot in the plane of the view; a click goes to its frame."""

    def __init__(self, view: Viewport, editor: Editor) -> None:
        super().__init__(view)
        self.editor, self.falloff = editor, MovePath.falloff
        self._dot: _Dot | None = None
        self._start: QPointF | None = None
        self._shift: Array | None = None
        view.session.playhead_changed.connect(self._forget_hover)
        view.session.selection_changed.connect(self._forget_hover)
        view.session.current_changed.connect(self.cancel)

    def hover(self, place: QPointF) -> bool:
        dot = self._dot_at(place)
        if dot != self._dot:
            self._dot = dot
            self.view.update()
        if dot is not None:
            self.view.set_hovered(None)
        return dot is not None

    def press(self, event: QMouseEvent) -> bool:
        plain = event.button() == Qt.MouseButton.LeftButton and not event.modifiers()
        self._dot = self._dot_at(event.position()) if plain else None
        self._start = None if self._dot is None else event.position()
        return self._dot is not None

    def drag(self, event: QMouseEvent) -> None:
        if self._dot is None or self._start is None:
            return
        by = event.position() - self._start
        if self._shift is not None or by.manhattanLength() > QApplication.startDragDistance() / 2:
            right, up, _ = self.view.camera.axes
            self._shift = ((right * by.x() - up * by.y()) / self._dot.pixels_per_cm).round(3) + 0.0
            self._show()

    def turn_wheel(self, event: QWheelEvent) -> bool:
        low, high = _FALLOFF_LIMITS
        self.falloff = round(min(max(self.falloff * _FALLOFF_A_NOTCH ** (event.angleDelta().y() / 120), low), high), 3)
        self._show()
        return True

    def release(self, event: QMouseEvent) -> None:
        dot, dragged = self._dot, self._shift is not None
        self._let_go()
        if dragged:
            self.editor.finish_drag()
        elif dot is not None:
            self.view.session.set_playhead(dot.frame)

    def cancel(self) -> None:
        if self._shift is not None:
            self.editor.cancel_drag()
        self._let_go()

    def paint(self, painter: QPainter) -> None:
        dot, take = self._dot, self.view.session.shown
        trails = [trail for trail in self.view.scene.trails if trail.tone != "ghost"]
        if dot is None or take is None or dot.trail >= len(trails):
            return
        frames, (x, y, _) = trails[dot.trail].frames, self.view.camera.project(trails[dot.trail].points)
        weights = falloff(take.frames, self._span(dot), self.falloff * take.fps)[frames] * np.isfinite(x)
        for n in np.flatnonzero(weights[:-1] * weights[1:] > 0):
            painter.setPen(QPen(colour("accent", 0.35 + 0.65 * weights[n]), 1.5 + 2 * weights[n]))
            painter.drawLine(QLineF(x[n], y[n], x[n + 1], y[n + 1]))
        for n in np.flatnonzero((frames == dot.frame) & (weights > 0)):
            self._paint_handle(painter, dot, QPointF(x[n], y[n]))

    def _paint_handle(self, painter: QPainter, dot: _Dot, place: QPointF) -> None:
        painter.setPen(QPen(colour("text"), 1.5))
        painter.setBrush(colour("accent"))
        painter.drawEllipse(place, 4.5, 4.5)
        text = f"{dot.joint} at {self.view.session.time_text(dot.frame)}"
        if self._shift is not None:
            text = f"{np.linalg.norm(self._shift):.1f} cm, falloff {self.falloff:.2f} s (wheel)"
        width, height = painter.fontMetrics().horizontalAdvance(text) + 12, painter.fontMetrics().height() + 4
        left = max(min(place.x() + 12, self.view.width() - width), 0)
        marks.tag(painter, QRectF(left, max(place.y() - height - 10, 0), width, height), text, "text")

    def _span(self, dot: _Dot) -> Span:
        span = self.view.session.span
        return span if span and span[0] <= dot.frame <= span[1] else (dot.frame, dot.frame)

    def _show(self) -> None:
        if self._dot is not None and self._shift is not None:
            start, end = self._span(self._dot)
            x, y, z = self._shift.tolist()
            selection = Selection((self._dot.joint,), (), start, end, layer=self.view.session.selection.layer)
            self.editor.drag(self._as_offset(self._dot, self._shift) or MovePath(x, y, z, self.falloff), selection)
        self.view.update()

    def _as_offset(self, dot: _Dot, shift: Array) -> OffsetLimb | None:
        """Where the current layer holds offsets, and the dot is a limb's."""
        take, layer = self.view.session.take, self.view.session.layer
        if take is None or layer is None or layer.mode != "offset":
            return None
        joint = take.skeleton.index(dot.joint)
        x, y, z = (shift @ take.space.stage_axes + 0.0).tolist()
        return OffsetLimb(x, y, z, dot.frame, self.falloff) if body_of(take, joint).limb_of(joint) else None

    def _forget_hover(self) -> None:
        if self._start is None:
            self._dot = None

    def _let_go(self) -> None:
        self._dot = self._start = self._shift = None
        self.view.update()

    def _dot_at(self, place: QPointF) -> _Dot | None:
        """Of dots that lie on each other, the one nearest to the playhead."""
        take, shown, scene = self.view.session.take, self.view.session.shown, self.view.scene
        if take is None or shown is None or (take.frames, take.skeleton.names) != (shown.frames, shown.skeleton.names):
            return None
        found = []
        for number, trail in enumerate(trail for trail in scene.trails if trail.tone != "ghost"):
            x, y, scale = self.view.camera.project(trail.points)
            distances = np.nan_to_num(np.hypot(x - place.x(), y - place.y()), nan=np.inf)
            n = int((distances + 0.01 * np.abs(trail.frames - scene.frame)).argmin())
            if distances[n] <= _GRAB_PIXELS and has_path_to_edit(take, trail.joint):
                dot = _Dot(number, take.skeleton.names[trail.joint], int(trail.frames[n]), float(scale[n]))
                found.append((distances[n], number, dot))
        return min(found)[2] if found else None

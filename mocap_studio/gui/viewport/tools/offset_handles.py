"""A handle on the trail for each key of a hand's or foot's offset."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPen
from PySide6.QtWidgets import QApplication

from mocap_studio.gui.core.editor import Editor
from mocap_studio.gui.viewport.overlays import marks
from mocap_studio.gui.viewport.scene.scene import Trail
from mocap_studio.gui.viewport.tools.tools import Tool, Viewport
from mocap_studio.gui.widgets.theme import colour
from mocap_studio.maths import Array
from mocap_studio.model.offsets import key_times
from mocap_studio.model.selection import Selection
from mocap_studio.operations.posing.offsets import DeleteOffsetKey, MoveOffsetKey

_GRAB_PIXELS, _SIZE = 8, 4.5
_Key = Qt.KeyboardModifier


@dataclass(frozen=True, eq=False)
class OffsetHandle:
    layer: str
    joint: str
    frame: int
    trail: Trail
    offset: Array
    """On the stage."""

    @property
    def point(self) -> Array:
        return self.trail.points[:, self.frame - self.trail.frames[0]]

    @property
    def name(self) -> tuple[str, str, int]:
        return self.layer, self.joint, self.frame

    @property
    def selection(self) -> Selection:
        return Selection((self.joint,), layer=self.layer)


class OffsetHandles(Tool):
    """A drag changes the offset, and with Shift moves the key along the trail. Delete removes the key pointed at."""

    def __init__(self, view: Viewport, editor: Editor) -> None:
        super().__init__(view)
        self._editor, self._session = editor, editor.session
        self._pointer: QPointF | None = None
        self._held: OffsetHandle | None = None
        self._edit: MoveOffsetKey | None = None
        self._session.current_changed.connect(self.cancel)

    def handles(self) -> list[OffsetHandle]:
        take, found = self._session.shown, list[OffsetHandle]()
        if take is None:
            return found
        # A joint's own trail comes before that of its end site.
        trails = {trail.joint: trail for trail in reversed(self.view.scene.trails) if trail.tone != "ghost"}
        for layer, chain in ((own, chain) for own in take.playing for chain in own.solved):
            if trail := trails.get(take.skeleton.index(chain.end)):
                frames = np.intersect1d(key_times(layer.offset_keys(chain)).round().astype(int), trail.frames)
                offsets = take.space.to_stage(layer.offset(chain, frames)).T
                found += [OffsetHandle(layer.name, chain.end, int(f), trail, own) for f, own in zip(frames, offsets)]
        return [handle for handle in found if np.isfinite(self.view.camera.project(handle.point)).all()]

    def _seen(self, point: Array) -> QPointF:
        return QPointF(*self.view.camera.project(point)[:2].tolist())

    def _at(self, place: QPointF | None) -> OffsetHandle | None:
        if place is None or self._session.shown is not self._session.take:
            return None
        gaps = [(QLineF(place, self._seen(handle.point)).length(), handle) for handle in reversed(self.handles())]
        near = [
            (round(gap / 3), abs(own.frame - self._session.playhead), own) for gap, own in gaps if gap <= _GRAB_PIXELS
        ]
        return min(near, key=lambda one: one[:2])[2] if near else None

    def hover(self, place: QPointF) -> bool:
        was, self._pointer = self._pointer, place if self._at(place) else None
        if was is not None or self._pointer is not None:
            self.view.set_hovered(None)
            self.view.update()
        return self._pointer is not None

    def press(self, event: QMouseEvent) -> bool:
        self._held = self._at(event.position()) if event.button() == Qt.MouseButton.LeftButton else None
        self._start, self._in_time = event.position(), bool(event.modifiers() & _Key.ShiftModifier)
        if self._held is not None:
            self._pointer = self._start
            self.view.begin_posing()
        return self._held is not None

    def drag(self, event: QMouseEvent) -> None:
        held, place, camera = self._held, event.position(), self.view.camera
        by, take = place - self._start, self._session.take
        if (
            held is None
            or take is None
            or not (self._edit or by.manhattanLength() > QApplication.startDragDistance() / 2)
        ):
            return
        if self._in_time:
            x, y, _ = camera.project(held.trail.points)
            gaps = np.nan_to_num(np.hypot(x - place.x(), y - place.y()), nan=np.inf)
            nearest = (gaps + 0.02 * np.abs(held.trail.frames - held.frame)).argmin()
            self._edit = MoveOffsetKey(held.frame, to=int(held.trail.frames[nearest]))
        else:
            right, up, _ = camera.axes
            shift = (right * by.x() - up * by.y()) / camera.project(held.point)[2]
            self._edit = MoveOffsetKey(held.frame, *((shift @ take.space.stage_axes).round(2) + 0.0).tolist())
        self._pointer = place
        self._editor.drag(replace(self._edit, draft=True), held.selection)

    def release(self, event: QMouseEvent) -> None:
        held, edit, self._held, self._edit = self._held, self._edit, None, None
        if edit is not None:
            self._editor.finish_drag(edit)
        elif held is not None:
            self._session.set_playhead(held.frame)
            self._session.select(replace(self._session.selection, layer=held.layer))
        self.view.update()

    def cancel(self) -> None:
        if self._edit is not None:
            self._editor.cancel_drag()
        self._held = self._edit = self._pointer = None
        self.view.update()

    @property
    def pointed(self) -> OffsetHandle | None:
        return None if self._held else self._at(self._pointer)

    def delete(self) -> None:
        if handle := self.pointed:
            self._editor.perform(DeleteOffsetKey(handle.frame), handle.selection)

    def paint(self, painter: QPainter) -> None:
        handles, lit = self.handles(), self._held or self.pointed
        if lit and self._edit and self._edit.to is not None:
            frame, own = self._edit.to, (one for one in handles if one.name[:2] == lit.name[:2])
            lit = min(own, key=lambda one: abs(one.frame - frame), default=None)
        for handle in handles:
            place, is_lit = self._seen(handle.point), lit is not None and handle.name == lit.name
            painter.setPen(QPen(colour("accent"), 1.2, Qt.PenStyle.DotLine))
            painter.drawLine(place, self._seen(handle.point - handle.offset))
            painter.setPen(QPen(colour("text" if is_lit else "accent"), 1.5))
            painter.setBrush(colour("accent" if handle.offset.any() else "canvas"))
            size = _SIZE + 2 * is_lit
            painter.drawRect(QRectF(place.x() - size, place.y() - size, 2 * size, 2 * size))
            if is_lit:
                self._paint_tag(painter, handle)

    def _paint_tag(self, painter: QPainter, handle: OffsetHandle) -> None:
        """At the foot of the view, where it hides no other handle."""
        text = f"{handle.joint}: {np.linalg.norm(handle.offset):.1f} cm at {self._session.time_text(handle.frame)}"
        text += "" if self._edit else " · Drag to change · Shift: move in time · Delete: remove"
        width, height = painter.fontMetrics().horizontalAdvance(text) + 12, painter.fontMetrics().height() + 4
        left = max((self.view.width() - width) / 2, 0)
        marks.tag(painter, QRectF(left, self.view.camera.height - height - 4, width, height), text, "text")

"""The keys of the selected joints, or of all, on the current layer: to see, step through and retime."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from mocap_studio.gui.core.editor import Editor
from mocap_studio.gui.timeview.lanes import Axis, Lane
from mocap_studio.gui.widgets.theme import colour
from mocap_studio.maths import Array
from mocap_studio.maths.keys.hermite import Keys
from mocap_studio.maths.spans import Span
from mocap_studio.model.layers import WEIGHT
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.operations.keys.addressing import keyed_curves
from mocap_studio.operations.keys.editing import MoveKeys

HEIGHT, _REACH = 12, 5
_MOST_LIVE_SAMPLES = 400_000
"""Above this, a drag moves only the marks until it is let go."""


def _diamonds(painter: QPainter, places: Array) -> None:
    for x in places.tolist():
        painter.drawPolygon([QPointF(x - 4.5, 6), QPointF(x, 1.5), QPointF(x + 4.5, 6), QPointF(x, 10.5)])


def _ticks(painter: QPainter, places: Array) -> None:
    """Those that touch are drawn as one bar."""
    gaps = np.diff(places) > 1
    for left, right in zip(places[np.r_[True, gaps]].tolist(), places[np.r_[gaps, True]].tolist()):
        painter.drawRect(QRectF(left, 3, right - left + 1, HEIGHT - 6))


class KeyLane(Lane):
    def __init__(self, axis: Axis, editor: Editor) -> None:
        self.axis, self.editor, self.session = axis, editor, editor.session
        self._curves: list[Keys] = []
        self._frames = np.empty(0, int)
        self._held: Span | None = None
        self._count = self._grabbed = self._shift = 0
        self._quick = self._live = False

    @property
    def _take(self) -> Take | None:
        return self.session.take if self._held else self.session.shown

    def _selected(self) -> dict[str, Keys]:
        """A weight that never changes has no keys worth showing."""
        take, layer = self._take, self.session.layer
        if take is None:
            return {}
        joints = tuple(name for name in self.session.selection.joints if name in take.skeleton.indices)
        curves = keyed_curves(take, Selection(joints, layer=layer.name if layer else None))
        return {str(channel): keys for channel, keys in curves.items() if channel != WEIGHT or len(keys) > 1}

    @property
    def frames(self) -> Array:
        """Those that have a key, in order."""
        curves, take = list(self._selected().values()), self._take
        count = take.frames if take else 0
        if (curves, count) != (self._curves, self._count):
            self._count = count
            marked = np.zeros(count + 2, bool)
            for keys in curves:
                marked[(keys.times + 1.5).clip(0, count + 1).astype(int)] = True
            self._curves, self._frames = curves, np.flatnonzero(marked[1:-1])
        return self._frames

    @property
    def height(self) -> int:
        return HEIGHT if len(self.frames) else 0

    def step(self, direction: int) -> None:
        frames = self.frames
        ahead = frames[(frames - self.session.playhead) * direction > 0]
        if len(ahead):
            self.session.set_playhead(int(ahead[0 if direction > 0 else -1]))
        else:
            self.session.say(f"There is no {'later' if direction > 0 else 'earlier'} key.")

    def paint(self, painter: QPainter) -> None:
        frames, (first, last) = self.frames, self.axis.visible
        start, end = self._held or self.session.span or (0, -1)
        chosen = (frames >= start) & (frames <= end)
        left, scale = self.axis.x_of(0), self.axis.x_of(1) - self.axis.x_of(0)
        apart = np.count_nonzero((frames >= first) & (frames <= last)) * 9 <= (last - first) * scale
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, bool(apart))
        for group, tone in ((frames[~chosen], "muted"), (frames[chosen] + self._shift, "selected")):
            painter.setBrush(colour(tone))
            places = np.unique(np.round(left + group[(group >= first) & (group <= last)] * scale))
            if len(places):
                (_diamonds if apart else _ticks)(painter, places)

    def _nearest(self, x: float) -> int:
        frames = self.frames
        return int(frames[np.abs(frames - self.axis.frame_at(x)).argmin()])

    def grabs(self, x: float) -> bool:
        editable = self.session.preview is None or not self.session.preview.caption
        return editable and bool(self.height) and abs(self.axis.x_of(self._nearest(x)) - x) <= _REACH

    def press(self, x: float) -> None:
        frame, span, take = self._nearest(x), self.session.span, self.session.take
        self._held = span if span and span[0] <= frame <= span[1] else (frame, frame)
        self._grabbed, self._shift, self._live = self.axis.frame_at(x), 0, False
        self._quick = take is not None and len(self._curves) * take.frames <= _MOST_LIVE_SAMPLES
        self.session.set_playhead(frame)
        self.axis.redraw()

    def _request(self, span: Span) -> tuple[MoveKeys, Selection]:
        chosen = replace(self.session.selection, channels=(), start=span[0], end=span[1])
        if self.session.layer is not None:
            chosen = replace(chosen, channels=tuple(self._selected()))
        return MoveKeys(self._shift), chosen

    @property
    def _cancelled(self) -> bool:
        return self._live and not self.editor.dragging

    def drag_to(self, frame: int) -> None:
        take, frames = self.session.take, self.frames
        if self._held is None or take is None or self._cancelled:
            self._shift = 0
        elif len(held := frames[(frames >= self._held[0]) & (frames <= self._held[1])]):
            self._shift = int(np.clip(frame - self._grabbed, -held[0], take.frames - 1 - held[-1]))
            if self._quick:
                self.editor.drag(*self._request(self._held))
                self._live = self.editor.dragging
        self.axis.redraw()

    def release(self) -> None:
        held, shift = self._held, self._shift
        if held and shift and not self._cancelled:
            if self._live:
                self.editor.finish_drag()
            else:
                self.editor.perform(*self._request(held))
            if held == self.session.span:
                self.session.select_range((held[0] + shift, held[1] + shift))
        else:
            self.editor.cancel_drag()
        self._held, self._shift, self._live = None, 0, False
        self.axis.redraw()

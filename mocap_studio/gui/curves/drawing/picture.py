"""The plot's picture, kept in two layers so that a drag redraws only the curves that it moves."""

from __future__ import annotations

from dataclasses import replace

from PySide6.QtGui import QPainter, QPixmap
from PySide6.QtWidgets import QWidget

from mocap_studio.gui.curves.axes import draw_axes
from mocap_studio.gui.curves.drawing.fill_marks import draw_fills
from mocap_studio.gui.curves.drawing.key_marks import draw_keys
from mocap_studio.gui.curves.drawing.lines import FEW, Line, draw_lines
from mocap_studio.gui.curves.editing.key_picking import keys_in_sight
from mocap_studio.gui.curves.traces.series import Series
from mocap_studio.gui.curves.traces.traces import Trace
from mocap_studio.gui.curves.view import Lane, View
from mocap_studio.gui.widgets.theme import colour, theme

_MOST_SLIDE = 0.1
_RESTING, _BUFFER = 0.4, 0.9
_SAMPLES_A_PAINT = 3_000_000


class Picture:
    def __init__(self, view: View, widget: QWidget) -> None:
        self.view, self.widget = view, widget
        self.stale = True
        self._still = self._whole = QPixmap()
        self._drawn: tuple[float, float, dict[Trace, Lane]] = (0.0, 0.0, {})
        self._still_shows: object = None
        self._whole_shows: object = None
        self._unread: list[Series] = []

    def start_reading(self) -> None:
        """Other curves are to be shown."""
        content = self.view.content
        shown = [content.series[trace.key] for trace in content.visible if trace.key in content.series]
        self._unread = shown if len(shown) > FEW and sum(map(len, shown)) > _SAMPLES_A_PAINT else []

    def meanwhile(self) -> QPixmap | None:
        """A crowd of long curves is read over several paints, which show the last picture. None once it is read."""
        view, count = self.view, max(_SAMPLES_A_PAINT // max(self.view.frames, 1), FEW)
        if not self._unread or view.step < 2 or view.layout == "stacked":
            self._unread = []
            return None
        for series in self._unread[:count]:
            view.columns(series)
            _ = series.gaps
        del self._unread[:count]
        return self._whole

    def pixmap(self, panning: bool) -> QPixmap:
        if self.stale:
            lanes = self.view.lanes()
            if panning and (slid := self._slid(lanes)) is not None:
                return slid
            self.stale = False
            self._draw(lanes)
        return self._whole

    def _slid(self, lanes: dict[Trace, Lane]) -> QPixmap | None:
        """A crowd of curves is too slow to draw on every move of a pan, so its last picture slides a short way."""
        view, (first, step, drawn) = self.view, self._drawn
        shift = view.x(first) - view.area.left()
        if len(lanes) <= FEW or (step, drawn) != (view.step, lanes) or abs(shift) > view.area.width() * _MOST_SLIDE:
            return None
        pixmap = self._backdrop(lanes)
        with QPainter(pixmap) as painter:
            painter.setClipRect(view.area.intersected(view.area.translated(shift, 0)))
            painter.drawPixmap(round(shift), 0, self._whole)
        return pixmap

    def _backdrop(self, lanes: dict[Trace, Lane]) -> QPixmap:
        pixmap = QPixmap(self.widget.size() * self.view.pixel_ratio)
        pixmap.setDevicePixelRatio(self.view.pixel_ratio)
        pixmap.fill(colour("panel"))
        with QPainter(pixmap) as painter:
            painter.setFont(self.widget.font())
            draw_axes(painter, self.view, lanes)
        return pixmap

    def _draw(self, lanes: dict[Trace, Lane]) -> None:
        view, session = self.view, self.view.content.session
        self._drawn = (view.first, view.step, lanes)
        still, live = self._lines(lanes)
        timing = (view.first, view.last, view.frames, session.time_style, session.shown and session.shown.timebase)
        shows = (still, lanes, timing, view.layout, view.names, self.widget.size(), view.pixel_ratio, theme.colours)
        if shows != self._still_shows:
            self._still_shows, self._whole_shows = shows, None
            self._still = self._backdrop(lanes)
            with QPainter(self._still) as painter:
                for lines in still:
                    draw_lines(painter, view, lines)
        if (live, view.content.keys) != self._whole_shows:
            self._whole_shows, self._whole = (live, view.content.keys), self._still.copy()
            with QPainter(self._whole) as painter:
                for lines in live:
                    draw_lines(painter, view, lines)
                draw_fills(painter, view)
                draw_keys(painter, view)

    def _lines(self, lanes: dict[Trace, Lane]) -> tuple[list[list[Line]], list[list[Line]]]:
        """The ghosts and the curves at rest; then the curves being edited, and their selected samples.

        Curves pale where others are selected, or carry the fault that was gone to.
        """
        content, picked = self.view.content, {trace.key for trace in self.view.content.picked}
        leading, shades = picked or {trace.key for trace in self.view.focus}, dict[tuple[str, bool], int]()
        ghosts, resting, edited, selected = (list[Line]() for _ in range(4))
        dimmed = colour("ghost", 0.4).rgba()
        marked = {points.trace.key for points in keys_in_sight(self.view)}
        for trace, lane in lanes.items():
            if (trace.tone, trace.pale) not in shades:
                shades[trace.tone, trace.pale] = trace.colour().rgba()
            shade = shades[trace.tone, trace.pale]
            own = _faded(shade, _RESTING) if leading and trace.key not in leading else shade
            line = Line(content.series[trace.key], lane, own, trace.pale, trace.key not in content.keys)
            (edited if trace.key in picked or trace.key in content.ghosts else resting).append(line)
            if trace.key in content.buffers:
                ghosts.append(Line(content.buffers[trace.key], lane, _faded(shade, _BUFFER), dots=False, dashed=True))
            if trace.key in content.ghosts:
                ghosts.append(Line(content.ghosts[trace.key], lane, dimmed, dots=False))
            if trace.key in picked and trace.key not in marked and len(picked) <= FEW:
                selected.append(replace(line, span=content.span or (0, self.view.frames - 1), thick=True))
        return [ghosts, resting], [edited, selected]


def _faded(rgba: int, opacity: float) -> int:
    return rgba & 0xFFFFFF | round(255 * opacity) << 24

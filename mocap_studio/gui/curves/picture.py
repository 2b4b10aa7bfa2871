"""The plot's picture, kept in two layers so that a drag redraws only the curves that it moves."""

from __future__ import annotations

from dataclasses import replace

from PySide6.QtGui import QPainter, QPixmap
from PySide6.QtWidgets import QWidget

from mocap_studio.gui.curves.axes import draw_axes
from mocap_studio.gui.curves.lines import Line, draw_lines
from mocap_studio.gui.curves.traces import Trace
from mocap_studio.gui.curves.view import Lane, View
from mocap_studio.gui.theme import colour, theme


class Picture:
    def __init__(self, view: View, widget: QWidget) -> None:
        self.view, self.widget = view, widget
        self.stale = True
        self._still = self._whole = QPixmap()
        self._still_shows: object = None
        self._whole_shows: object = None

    def pixmap(self) -> QPixmap:
        if self.stale:
            self.stale = False
            self._draw()
        return self._whole

    def _draw(self) -> None:
        view, session, lanes = self.view, self.view.content.session, self.view.lanes()
        still, live = self._lines(lanes)
        timing = (view.first, view.last, view.frames, session.time_style, session.shown and session.shown.timebase)
        shows = (still, lanes, timing, view.layout, self.widget.size(), view.pixel_ratio, theme.colours)
        if shows != self._still_shows:
            self._still_shows, self._whole_shows = shows, None
            self._still = QPixmap(self.widget.size() * view.pixel_ratio)
            self._still.setDevicePixelRatio(view.pixel_ratio)
            self._still.fill(colour("panel"))
            with QPainter(self._still) as painter:
                painter.setFont(self.widget.font())
                draw_axes(painter, view, lanes)
                draw_lines(painter, view, still)
        if live != self._whole_shows:
            self._whole_shows, self._whole = live, self._still.copy()
            with QPainter(self._whole) as painter:
                for lines in live:
                    draw_lines(painter, view, lines)

    def _lines(self, lanes: dict[Trace, Lane]) -> tuple[list[Line], list[list[Line]]]:
        """The curves at rest; then the ghosts, the curves that are being edited, and their selected samples."""
        content = self.view.content
        picked, shades = {trace.key for trace in content.picked}, {}
        still: list[Line] = []
        ghosts, edited, selected = live = [list[Line]() for _ in range(3)]
        dimmed, bright = colour("ghost", 0.4).rgba(), colour("selected").rgba()
        for trace, lane in lanes.items():
            if (trace.tone, trace.pale) not in shades:
                shades[trace.tone, trace.pale] = trace.colour().rgba()
            line = Line(content.series[trace.key], lane, shades[trace.tone, trace.pale], trace.pale)
            (edited if trace.key in picked or trace.key in content.ghosts else still).append(line)
            if trace.key in content.ghosts:
                ghosts.append(Line(content.ghosts[trace.key], lane, dimmed, dots=False))
            if trace.key in picked:
                selected.append(replace(line, rgba=bright, span=content.span or (0, self.view.frames - 1)))
        return still, live

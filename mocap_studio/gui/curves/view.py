"""Where frames and values lie on the screen."""

from __future__ import annotations

from dataclasses import dataclass
from math import ceil, floor, log10
from typing import Literal

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from mocap_studio.gui.curves.traces.content import Content
from mocap_studio.gui.curves.traces.series import Series
from mocap_studio.gui.curves.traces.traces import Trace
from mocap_studio.gui.timeview.time_axis import Numbers, TimeAxis
from mocap_studio.maths import Array
from mocap_studio.maths.spans import Span

Layout = Literal["overlaid", "stacked", "normalised"]
Limits = tuple[float, float]
GUTTER, RULER, LEAST_LANE = 54, 22, 30
_LEAST_NAMES, _NAME_MARGINS = 104, 18
_FEWEST_FRAMES, _LEAST_SPREAD, _MARGIN = 6, 0.5, 0.1


@dataclass(frozen=True)
class Lane:
    """The strip in which a trace is drawn, and the values at its edges."""

    top: float
    height: float
    low: float
    high: float

    @property
    def per_pixel(self) -> float:
        return (self.high - self.low) / self.height

    def y(self, value: Numbers) -> Numbers:
        return self.top + (self.high - value) / self.per_pixel

    def value(self, y: float) -> float:
        return self.high - (y - self.top) * self.per_pixel

    def round_step(self, pixels: float) -> float:
        """The least of 1, 2 and 5 times a power of ten that is this tall."""
        least = self.per_pixel * pixels
        power = 10.0 ** floor(log10(least))
        return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)


class View:
    def __init__(self, content: Content) -> None:
        self.content, self.session = content, content.session
        self.layout: Layout = "overlaid"
        self.area = QRectF(GUTTER, RULER, 600, 200)
        self.pixel_ratio = 1.0
        self.first, self.last, self.frames = 0.0, 1.0, 0
        self.scroll = 0.0
        """Pixels by which stacked lanes that do not all fit have moved up."""
        self.values_by_hand = False
        self.names = _LEAST_NAMES
        """Pixels for the names of stacked lanes."""
        self.focus: list[Trace] = []
        """The curves that carry a fault. Others on their scales are not fitted, and may be out of sight."""
        self._limits: dict[str, Limits] = {}

    def fill(self, widget: QRectF, pixel_ratio: float, longest_name: int = 0) -> None:
        """Leaves room on the right for the stacked lanes' names, or for the scale of a second unit."""
        two_scales = self.layout == "overlaid" and len({trace.unit for trace in self.content.visible}) > 1
        self.names = max(min(longest_name + _NAME_MARGINS, int(widget.width() / 2)), _LEAST_NAMES)
        right = self.names if self.layout == "stacked" else GUTTER * two_scales
        self.area, self.pixel_ratio = widget.adjusted(GUTTER, RULER, -right, 0), pixel_ratio

    # Time

    @property
    def axis(self) -> TimeAxis:
        return TimeAxis(self.first, self.last, self.area.left(), self.area.width())

    @property
    def frames_per_pixel(self) -> float:
        return self.axis.frames_per_pixel

    @property
    def step(self) -> float:
        """Frames for each pixel of the screen itself, rounded so that panning leaves it the same."""
        return float(f"{self.frames_per_pixel / self.pixel_ratio:.9g}")

    @property
    def span(self) -> Span:
        """The frames in sight, and one more on each side."""
        return self.clamped(floor(self.first)), self.clamped(ceil(self.last))

    @property
    def shows_all(self) -> bool:
        return self.first <= 0 and self.last >= self.frames - 1

    def clamped(self, frame: float) -> int:
        return max(0, min(round(frame), self.frames - 1))

    def x(self, frame: Numbers) -> Numbers:
        return self.axis.x(frame)

    def frame(self, x: float) -> float:
        return self.axis.frame(x)

    def strip(self, first: float, last: float) -> QRectF:
        """The part of the plot that these frames cover, never too thin to see."""
        left, right = self.x(first - 0.5), self.x(last + 0.5)
        return QRectF(left, self.area.top(), max(right - left, 1.0), self.area.height()).intersected(self.area)

    def show_time(self, first: float, last: float) -> None:
        """As nearly as keeps the take in sight."""
        width = min(max(last - first, _FEWEST_FRAMES), max(self.frames * 1.5, _FEWEST_FRAMES))
        middle = min(max((first + last) / 2, 0), max(self.frames - 1, 0))
        self.first, self.last = middle - width / 2, middle + width / 2

    def show_all_time(self) -> None:
        self.show_time(-0.012 * self.frames, 1.012 * self.frames - 1)

    def zoom_time(self, factor: float, x: float) -> None:
        self.show_time(*self.axis.zoomed(factor, x, _FEWEST_FRAMES, self.frames * 1.5))

    # Values

    @property
    def lane_height(self) -> float:
        return max(self.area.height() / max(len(self.content.visible), 1), LEAST_LANE)

    @property
    def overflow(self) -> float:
        stacked = self.layout == "stacked"
        return max(0, round(self.lane_height * len(self.content.visible) - self.area.height())) if stacked else 0

    def scroll_by(self, pixels: float) -> None:
        self.scroll = min(max(self.scroll + pixels, 0), self.overflow)

    def lanes(self) -> dict[Trace, Lane]:
        """For each trace in sight."""
        top, height = self.area.top(), self.area.height()
        places = dict.fromkeys(self.content.visible, top)
        if self.layout == "stacked":
            self.scroll_by(0)
            height = self.lane_height
            tops = ((trace, top + row * height - self.scroll) for row, trace in enumerate(places))
            places = {trace: y for trace, y in tops if top - height + 1 < y < self.area.bottom() - 1}
        if unfitted := [trace for trace in places if self._scale_of(trace) not in self._limits]:
            self._limits |= {key: _padded(*limits) for key, limits in self._extents(unfitted).items()}
        blank = _padded(0, 1)  # A scale waits to be fitted while only gaps are in sight.
        return {trace: Lane(y, height, *self._limits.get(self._scale_of(trace), blank)) for trace, y in places.items()}

    @property
    def percent_lane(self) -> Lane:
        """The normalised view's scale, on which each curve ran from 0 to 100 when it was fitted."""
        return Lane(self.area.top(), self.area.height(), *self._limits.get("%", _padded(0, 100)))

    def refit(self) -> None:
        """Fit the values to the frames in sight, when they are next needed."""
        self._limits, self.values_by_hand, self.focus = {}, False, []

    def focus_on(self, traces: list[Trace]) -> None:
        self.refit()
        self.focus = traces
        if traces and self.overflow:
            self.scroll_by(self.content.visible.index(traces[0]) * self.lane_height - self.scroll)

    def fit(self, traces: list[Trace], span: Span) -> None:
        self._limits = {key: _padded(*limits) for key, limits in self._extents(traces, span).items()}
        self.values_by_hand = True

    def make_room(self) -> None:
        """Refit any scale that a curve has left, unless the user chose the scales."""
        if not self.values_by_hand:
            fitted = [trace for trace in self.content.visible if self._scale_of(trace) in self._limits]
            for key, (low, high) in self._extents(fitted).items():
                if low < self._limits[key][0] or high > self._limits[key][1]:
                    self._limits[key] = _padded(low, high)

    def move_values(self, at: QPointF, factor: float = 1.0, pixels: float = 0.0) -> None:
        """Zoom about a point and shift down, in the lanes that hold the point."""
        y = min(max(at.y(), self.area.top()), self.area.bottom() - 1)
        lanes = {self._scale_of(trace): lane for trace, lane in self.lanes().items()} | {"%": self.percent_lane}
        for key, lane in lanes.items():
            if lane.top <= y < lane.top + lane.height and 1e-4 < (lane.high - lane.low) * factor < 1e13:
                pivot, shift = lane.value(y), pixels * lane.per_pixel
                low, high = (pivot + (limit - pivot) * factor + shift for limit in (lane.low, lane.high))
                self._limits[key], self.values_by_hand = (low, high), True

    def columns(self, series: Series) -> tuple[int, Array]:
        """The first column in sight, counted from frame 0, and the lows and highs from there. For `step` >= 1."""
        step = self.step
        first = max(0, floor(self.first / step) - 1)
        return first, series.columns(step, first, ceil(self.last / step) + 1)

    def _scale_of(self, trace: Trace) -> str:
        return trace.unit if self.layout == "overlaid" else trace.key

    def _extents(self, traces: list[Trace], span: Span | None = None) -> dict[str, Limits]:
        found: dict[str, Limits] = {}
        dense, frames = span is None and self.step >= 2, span or self.span
        sources, focused = (
            (self.content.series, self.content.ghosts, self.content.buffers),
            set(map(self._scale_of, self.focus)),
        )
        traces = [trace for trace in traces if self._scale_of(trace) not in focused or trace in self.focus]
        for trace, series in ((t, each[t.key]) for t in traces for each in sources if t.key in each):
            values = self.columns(series)[1] if dense else series.between(*frames)
            key = self._scale_of(trace)
            low, high = (float(end.reduce(values, axis=None, initial=np.nan)) for end in (np.fmin, np.fmax))
            if low <= high:
                ends = (low, high, *trace.least_limits, *found.get(key, ()))
                found[key] = min(ends), max(ends)
        return found


def _padded(low: float, high: float) -> Limits:
    middle = (low + high) / 2
    half = max(high - low, _LEAST_SPREAD, abs(middle) * 1e-9) * (0.5 + _MARGIN)
    return middle - half, middle + half

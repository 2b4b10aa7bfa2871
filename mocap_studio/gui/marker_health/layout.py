"""Where the chart's rows, names and frames lie."""

from __future__ import annotations

from dataclasses import dataclass
from math import ceil

from PySide6.QtCore import QPointF, QRectF

from mocap_studio.gui.timeview.time_axis import TimeAxis

RULER = 18
_LEAST_LINE, _FULL_LINE, _TALLEST_LINE = 11, 14, 22
_MOST_ABREAST, _MOST_GUTTER = 5, 0.52


@dataclass(frozen=True)
class Layout:
    """Where rows are thinner than text, a line of several names stands beside a band of as many rows."""

    count: int
    abreast: int
    """Names on a line."""
    line: float
    cell: float
    """The width of a name with its figure."""
    figures: bool
    area: QRectF
    """Of the rows."""
    first: float = 0.0
    last: float = 1.0
    scroll: int = 0

    @classmethod
    def fitted(cls, count: int, name: float, figure: float, width: float, height: float, compact: bool) -> Layout:
        """All rows in sight if that can be read, at a pinch without their figures; and else at their full height."""
        room, widest = max(height - RULER, 1), width * _MOST_GUTTER
        abreast = ceil(count / max(room // _LEAST_LINE, 1)) or 1
        if compact and abreast <= _MOST_ABREAST and abreast * name <= widest:
            figures, line = abreast * (name + figure) <= widest, room / (ceil(count / abreast) or 1)
        else:
            abreast, figures, line = 1, True, max(room / (count or 1), _FULL_LINE)
        cell = min(name + figure * figures, widest)
        gutter = ceil(abreast * cell) + 4
        area = QRectF(gutter, RULER, max(width - gutter, 1), room)
        return cls(count, abreast, min(line, _TALLEST_LINE), cell, figures, area)

    @property
    def overflow(self) -> int:
        return max(round(ceil(self.count / self.abreast) * self.line - self.area.height()), 0)

    @property
    def in_sight(self) -> range:
        pitch = self.line / self.abreast
        return range(int(self.scroll / pitch), min(ceil((self.scroll + self.area.height()) / pitch), self.count))

    @property
    def axis(self) -> TimeAxis:
        return TimeAxis(self.first, self.last, self.area.left(), self.area.width())

    def strip(self, row: int) -> QRectF:
        top, bottom = (round(RULER + n * self.line / self.abreast) - self.scroll for n in (row, row + 1))
        return QRectF(self.area.left(), top, self.area.width(), bottom - top)

    def name_box(self, row: int) -> QRectF:
        line, column = divmod(row, self.abreast)
        return QRectF(column * self.cell, RULER + line * self.line - self.scroll, self.cell, self.line)

    def row_at(self, point: QPointF) -> int | None:
        lines = (point.y() + 0.5 - RULER + self.scroll) / self.line
        if point.x() < self.area.left():
            row = int(lines) * self.abreast + min(int(point.x() / self.cell), self.abreast - 1)
        else:
            row = int(lines * self.abreast)
        return row if point.y() >= RULER and 0 <= row < self.count else None

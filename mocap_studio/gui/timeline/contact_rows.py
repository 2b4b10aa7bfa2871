"""Where the contact bars lie, and how they look."""

from __future__ import annotations

from dataclasses import dataclass

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter

from mocap_studio.algorithms.contacts import Point
from mocap_studio.gui.core.contact_store import ContactState
from mocap_studio.gui.widgets.theme import colour

ROW_HEIGHT, _GAP = 18, 2
_MOST_HEIGHT = 8 * ROW_HEIGHT
_PART_WIDTH = 34


@dataclass(frozen=True)
class Strip:
    """A foot's row is two of these, the heel's above the toe's."""

    point: Point
    top: float
    height: float


def strips_of(state: ContactState) -> dict[Point, Strip]:
    """Many rows get slimmer, rather than crowding out the viewport."""
    feet = dict.fromkeys([*state.feet, *(c.joint for c in state.contacts if c.part != "joint")])
    rows: list[list[Point]] = [[(foot, "heel"), (foot, "toe")] for foot in feet]
    rows += [[point] for point in dict.fromkeys(c.point for c in state.contacts if c.part == "joint")]
    pitch = min(ROW_HEIGHT, _MOST_HEIGHT / max(len(rows), 1))
    height = pitch * (1 - _GAP / ROW_HEIGHT)
    return {
        point: Strip(point, number * pitch + index * height / len(row), height / len(row))
        for number, row in enumerate(rows)
        for index, point in enumerate(row)
    }


def paint_label(painter: QPainter, strip: Strip, tone: str, right: float) -> None:
    (joint, part), font = strip.point, painter.font()
    flags = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip
    if part != "joint":
        font.setPixelSize(9)
        painter.setFont(font)
        painter.setPen(colour("muted"))
        painter.drawText(QRectF(0, strip.top, right, strip.height), flags, part)
    if part != "toe":
        font.setPixelSize(11)
        painter.setFont(font)
        painter.setPen(colour(tone))
        box = QRectF(0, strip.top, right - _PART_WIDTH, strip.height * (2 if part == "heel" else 1))
        name = painter.fontMetrics().elidedText(joint, Qt.TextElideMode.ElideLeft, int(box.width()))
        painter.drawText(box, flags, name)


def paint_bars(painter: QPainter, strip: Strip, edges: set[tuple[int, int]], tone: str, opacity: float) -> None:
    """edges: in pixels, so that a long take's thousands of bars become a few hundred."""
    shade = colour(tone, opacity)
    shade = shade.darker(125) if strip.point[1] == "heel" and tone != "selected" else shade
    for left, right in edges:
        painter.fillRect(QRectF(left, strip.top, max(right - left - 1, 1), max(strip.height - 1, 1)), shade)

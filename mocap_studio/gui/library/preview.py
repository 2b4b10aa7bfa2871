"""Plays a result as a stick figure, without opening it."""

from __future__ import annotations

import time
from collections import OrderedDict
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, QTimer
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from mocap_studio.gui.core.jobs import JobQueue
from mocap_studio.gui.library.results import Found
from mocap_studio.gui.widgets.theme import colour
from mocap_studio.library import Library, Sketch, sketch
from mocap_studio.maths import Array
from mocap_studio.progress import Progress

_RATE, _REST_MS, _KEPT, _WIDTH = 30, 60, 24, 170
_TURN, _TILT = np.radians(35), np.radians(12)
_ACROSS = np.array([np.cos(_TURN), 0, -np.sin(_TURN)])
_DOWN = np.array([np.sin(_TURN) * np.sin(_TILT), -np.cos(_TILT), np.cos(_TURN) * np.sin(_TILT)])
_VIEW = np.stack([_ACROSS, _DOWN])


@dataclass(frozen=True)
class Film:
    """A sketch as a camera sees it that follows the body over the floor."""

    sketch: Sketch
    followed: Array
    """(3, frames)."""
    flat: Array
    """(frames, points, 2), in cm from the point that is followed."""
    top: float
    bottom: float
    reach: float

    @classmethod
    def of(cls, drawn: Sketch) -> Film | None:
        """Without the empty stage before and after. None if there is nothing to see."""
        filled = np.flatnonzero(np.isfinite(drawn.points[0]).any(axis=0))
        if not filled.size:
            return None
        drawn = replace(drawn, points=drawn.points[..., filled[0] : filled[-1] + 1])
        points = np.ma.masked_invalid(drawn.points)
        followed = np.ma.median(points, axis=1).filled(0).astype(float)
        followed[1] = np.percentile(points[1].min(axis=0).compressed(), 10)
        flat = (drawn.points - followed[:, None]).T @ _VIEW.T
        seen = np.ma.masked_invalid(flat)
        top, bottom = np.percentile(seen[..., 1].min(axis=1).compressed(), 5), seen[..., 1].max(axis=1).mean()
        reach = np.percentile(abs(seen[..., 0]).max(axis=1).compressed(), 80)
        return cls(drawn, followed, flat, float(top), float(bottom), float(reach))

    def paint(self, painter: QPainter, area: QRectF, place: float) -> None:
        """place: in frames of the sketch."""
        first, share = int(place), place % 1
        second = min(first + 1, len(self.flat) - 1)
        pose = self.flat[first] * (1 - share) + self.flat[second] * share if share else self.flat[first]
        followed = self.followed[:, first] * (1 - share) + self.followed[:, second] * share
        height = max(self.bottom - self.top, 1e-3)
        scale = min(area.height() / height, area.width() / max(2 * self.reach, 1e-3))
        origin = np.array([area.center().x(), area.center().y() - scale * (self.top + self.bottom) / 2])
        tile = max(height, self.reach) / 3
        ticks = np.arange(-4, 6) * tile
        x, z = np.meshgrid(ticks - followed[0] % tile, ticks - followed[2] % tile)
        floor = origin + scale * np.column_stack([x.ravel(), np.zeros(x.size), z.ravel()]) @ _VIEW.T
        painter.setPen(QPen(colour("ghost", 0.5), 2, c=Qt.PenCapStyle.RoundCap))
        painter.drawPoints([QPointF(*point) for point in floor.tolist()])

        points, seen = (origin + scale * pose).tolist(), np.isfinite(pose[:, 0]).tolist()
        bones, sides = self.sketch.bones, self.sketch.sides
        loose = set(range(len(points))).difference(*bones)
        for side in ("", "left", "right"):
            painter.setPen(QPen(colour(side or "centre"), 2, c=Qt.PenCapStyle.RoundCap))
            lines = [QLineF(*points[a], *points[b]) for a, b in bones if sides[b] == side and seen[a] and seen[b]]
            painter.drawLines(lines)
            painter.drawPoints([QPointF(*points[dot]) for dot in loose if sides[dot] == side and seen[dot]])


class Preview(QWidget):
    def __init__(self, library: Library) -> None:
        super().__init__()
        self.library, self.queue = library, JobQueue(self)
        self.found: Found | None = None
        self._films: OrderedDict[Found, Film | str] = OrderedDict()
        """Or why there is none."""
        self._began = 0.0
        self._rest, self._clock = QTimer(self, singleShot=True, interval=_REST_MS), QTimer(self, interval=1000 // _RATE)
        self._rest.timeout.connect(self._load)
        self._clock.timeout.connect(self.update)
        self.setFixedWidth(_WIDTH)

    @property
    def film(self) -> Film | None:
        film = self._films.get(self.found) if self.found else None
        return film if isinstance(film, Film) else None

    def play(self, found: Found | None) -> None:
        if found != self.found:
            if self.found and not self.film:
                self._films.pop(self.found, None)  # it may be readable next time
            self.found = found
            self.queue.cancel_all()
            self._start()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._paint(painter, QRectF(self.rect()))

    def _paint(self, painter: QPainter, area: QRectF) -> None:
        painter.fillRect(area, colour("sky"))
        if self.found is None:
            return
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        line = self.fontMetrics().height() + 6
        stage = area.adjusted(8, line + 4, -8, -12)
        if film := self.film:
            frames = len(film.flat)
            place = (time.monotonic() - self._began) * film.sketch.fps % frames
            film.paint(painter, stage, place)
            painter.fillRect(QRectF(0, area.height() - 2, area.width() * place / frames, 2), colour("accent"))
        else:
            painter.setPen(colour("muted"))
            words = str(self._films.get(self.found, "Reading…")).removeprefix(f"{self.found.record.path}: ")
            painter.drawText(stage, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, words)
        painter.setPen(colour("muted"))
        name = self.fontMetrics().elidedText(self.found.record.name, Qt.TextElideMode.ElideMiddle, self.width() - 8)
        painter.drawText(QRectF(0, 0, area.width(), line), Qt.AlignmentFlag.AlignCenter, name)

    def _start(self) -> None:
        self._began = time.monotonic()
        self._clock.stop()
        if self.found and self.film:
            self._films.move_to_end(self.found)
            self._clock.start()
        elif self.found and self.found not in self._films:
            self._rest.start()  # rows that the mouse only crosses are not read
        self.update()

    def _load(self) -> None:
        found, library = self.found, self.library
        if found is None or found in self._films:
            return

        def work(progress: Progress) -> Film | str:
            drawn = sketch(library.load(found.record, progress), _RATE, span=found.span)
            return Film.of(drawn) or "It has no joints or markers to draw."

        self.queue.cancel_all()
        self.queue.submit("Previewing", work, partial(self._loaded, found), partial(self._loaded, found))

    def _loaded(self, found: Found, film: Film | str) -> None:
        self._films[found] = film
        if len(self._films) > _KEPT:
            self._films.popitem(last=False)
        self._start()

"""Where the parts of a sequence are on the screen, and which of them is under the mouse."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from PySide6.QtCore import QPointF, QRectF

from mocap_studio.gui.timeview.time_axis import TimeAxis
from mocap_studio.model.sequence import MAX_TRACKS, Clip, Sequence

HEADER = 64
RULER = 22
GRIP = 6
TITLE = 17
SNAP_PIXELS = 8
Part = Literal["body", "head", "tail", "curve"]


@dataclass(frozen=True)
class Layout:
    axis: TimeAxis
    tracks: int
    width: int
    height: int

    @property
    def scale(self) -> float:
        """Pixels for a frame."""
        return 1 / self.axis.frames_per_pixel

    def x(self, frame: float) -> float:
        return self.axis.x(frame)

    def frame(self, x: float) -> int:
        return round(self.axis.frame(x))

    def row(self, track: int) -> QRectF:
        """Track 1 is at the bottom, and is the tallest."""
        share = (self.height - RULER) / (self.tracks + 0.6)
        return QRectF(0, RULER + (self.tracks - track) * share, self.width, share * (1.6 if track == 1 else 1))

    def track(self, y: float) -> int:
        return next((track for track in range(self.tracks, 1, -1) if y < self.row(track).bottom()), 1)

    def band(self, start: float, stop: float, track: int) -> QRectF:
        row = self.row(track)
        return QRectF(self.x(start), row.top() + 3, max((stop - start) * self.scale, 2), row.height() - 6)

    def box(self, clip: Clip) -> QRectF:
        return self.band(clip.start, clip.stop, clip.track)

    def transitions(self, sequence: Sequence) -> list[tuple[Clip, QRectF]]:
        """Each overlap on a track, with the clip that it leads to."""
        pairs = (pair for track in range(1, MAX_TRACKS + 1) for pair in pairwise(sequence.on_track(track)))
        return [(b, self.band(b.start, a.stop, b.track)) for a, b in pairs if b.start < a.stop <= b.stop]

    def hit(self, sequence: Sequence, point: QPointF) -> tuple[Clip, Part] | None:
        for clip, area in self.transitions(sequence):
            if (handle(clip, area) - point).manhattanLength() <= 1.6 * GRIP:
                return clip, "curve"
        row = sequence.on_track(self.track(point.y()))
        edges: list[tuple[float, Clip, Part]] = []
        for clip in row:
            box = self.box(clip)
            grip = min(GRIP, box.width() / 3)
            # Of two clips that meet, the one that the mouse is inside is nearer.
            edges += [(abs(box.left() + 1 - point.x()) / grip, clip, "head")]
            edges += [(abs(box.right() - 1 - point.x()) / grip, clip, "tail")]
        if edges and (nearest := min(edges, key=lambda edge: edge[0]))[0] <= 1:
            return nearest[1], nearest[2]
        under = [clip for clip in row if self.x(clip.start) <= point.x() < self.x(clip.stop)]
        return (under[-1], "body") if under else None

    def snap(self, frames: list[int], targets: list[int]) -> tuple[int, int | None]:
        """The shift that brings one of the frames to a target close by, and that target."""
        shifts = ((target - frame, target) for frame in frames for target in targets)
        near = [pair for pair in shifts if abs(pair[0]) * self.scale <= SNAP_PIXELS]
        return min(near, key=lambda pair: abs(pair[0])) if near else (0, None)


def handle(clip: Clip, area: QRectF) -> QPointF:
    """Where a transition's curves cross."""
    return QPointF(area.left() + clip.middle * area.width(), area.center().y())

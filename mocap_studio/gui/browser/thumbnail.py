"""A small picture of a take's frame, by default the middle one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from mocap_studio.gui.viewport.scene.cloud import gathered
from mocap_studio.gui.widgets.theme import colour
from mocap_studio.maths import Array
from mocap_studio.model.channels import VALUE
from mocap_studio.model.markers import marker_positions
from mocap_studio.model.names import marker_sides, side_of
from mocap_studio.model.pose import pose_at
from mocap_studio.model.skeleton import Channel
from mocap_studio.model.take import Take

_MOST_DOTS, _MOST_BARS, _DOT = 80, 9, 1e-3


@dataclass(frozen=True)
class Thumbnail:
    bones: dict[str, Array]
    """By colour name: lines (n, 4) within the unit square."""

    @classmethod
    def of(cls, take: Take, frame: int | None = None) -> Thumbnail:
        skeleton = take.skeleton
        helpers = {joint for root in skeleton.roots for joint in skeleton.trunk(root)[:-1]}
        starts = [*skeleton.parents, *skeleton.point_joints[len(skeleton) :]]
        pairs = [(start, end) for end, start in enumerate(starts) if start >= 0 and start not in helpers]
        frame = take.frames // 2 if frame is None else frame
        if not pairs:
            return cls._of_dots(take, frame) if take.markers or not take.scalars else cls._of_weights(take, frame)
        points = take.space.to_stage(pose_at(take, frame).points[..., 0])[:, np.array(pairs)]
        return cls._of_lines(points, [side_of(skeleton.names[start]) for start, _ in pairs])

    @classmethod
    def _of_dots(cls, take: Take, frame: int) -> Thumbnail:
        """Markers and rigid bodies, as lines too short to be more than their round ends."""
        markers = take.markers[:: len(take.markers) // _MOST_DOTS + 1]
        places = np.hstack([pose_at(take, frame).positions, marker_positions(take, slice(frame, frame + 1), markers)])
        points = take.space.to_stage(places[..., 0])
        kept = np.isin(points[0], gathered(points)[0])
        if not kept.any():
            return cls({})
        sides = [side for side, keep in zip(marker_sides([*take.skeleton.names, *markers]), kept) if keep]
        dots = cls._of_lines(np.repeat(points[:, kept, None], 2, axis=2), sides)
        return cls({side: lines + np.array([0, 0, 0, _DOT]) for side, lines in dots.bones.items()})

    @classmethod
    def _of_weights(cls, take: Take, frame: int) -> Thumbnail:
        names = take.scalars[:: -(-len(take.scalars) // _MOST_BARS)]
        sizes = np.nan_to_num(np.abs([take.curves[Channel(name, VALUE)][frame] for name in names]))
        x, foot = np.linspace(0, 1, len(names) + 2)[1:-1], np.full(len(names), 0.85)
        return cls({"accent": np.column_stack([x, foot, x, foot - _DOT - 0.7 * sizes / (sizes.max() or 1)])})

    @classmethod
    def _of_lines(cls, points: Array, named_sides: Sequence[str | None]) -> Thumbnail:
        """points: (3, lines, 2)."""
        ground = points[::2].reshape(2, -1)
        widest = np.linalg.eigh(np.cov(ground))[1][:, -1]
        flat = np.stack([np.einsum("a,a...->...", widest, points[::2]), -points[1]], axis=-1)
        low, high = flat.min(axis=(0, 1)), flat.max(axis=(0, 1))
        lines = ((flat - (low + high) / 2) / max((high - low).max(), 1e-9) + 0.5).reshape(-1, 4)
        sides = np.array([side or "centre" for side in named_sides])
        return cls({str(side): lines[sides == side] for side in np.unique(sides)})

    def paint(self, painter: QPainter, area: QRectF) -> None:
        corner = np.array([area.left(), area.top()] * 2)
        for side, lines in self.bones.items():
            painter.setPen(QPen(colour(side), 1.4, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap))
            painter.drawLines([QLineF(*line) for line in (corner + lines * area.width()).tolist()])

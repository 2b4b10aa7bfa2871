"""A small picture of a take's frame, by default the middle one."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from mocap_studio.gui.theme import colour
from mocap_studio.maths import Array
from mocap_studio.model.names import side_of
from mocap_studio.model.pose import pose_at
from mocap_studio.model.take import Take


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
        if not pairs:
            return cls({})
        frame = take.frames // 2 if frame is None else frame
        points = take.space.to_stage(pose_at(take, frame).points[..., 0])[:, np.array(pairs)]
        ground = points[::2].reshape(2, -1)
        widest = np.linalg.eigh(np.cov(ground))[1][:, -1]
        flat = np.stack([np.einsum("a,a...->...", widest, points[::2]), -points[1]], axis=-1)
        low, high = flat.min(axis=(0, 1)), flat.max(axis=(0, 1))
        lines = ((flat - (low + high) / 2) / max((high - low).max(), 1e-9) + 0.5).reshape(-1, 4)
        sides = np.array([side_of(skeleton.names[start]) or "centre" for start, _ in pairs])
        return cls({str(side): lines[sides == side] for side in np.unique(sides)})

    def paint(self, painter: QPainter, area: QRectF) -> None:
        corner = np.array([area.left(), area.top()] * 2)
        for side, lines in self.bones.items():
            painter.setPen(QPen(colour(side), 1.4, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap))
            painter.drawLines([QLineF(*line) for line in (corner + lines * area.width()).tolist()])

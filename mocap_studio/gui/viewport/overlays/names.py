"""The names of joints and markers."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QPainter, QPen

from mocap_studio.gui.viewport.camera.camera import Camera
from mocap_studio.gui.viewport.overlays.base import ViewportOverlay
from mocap_studio.gui.viewport.overlays.marks import tag
from mocap_studio.gui.viewport.scene.scene import Scene
from mocap_studio.gui.widgets.theme import colour
from mocap_studio.maths import Array

_NAME_GAP = 12
_MOST_NAMES_TRIED = 200


class _Label(NamedTuple):
    name: str
    place: Array
    radius: float
    selected: bool
    hovered: bool


def _labels(scene: Scene, camera: Camera, all_names: bool) -> Iterator[_Label]:
    """In order of importance."""
    if (figure := scene.figure) is not None:
        anatomy, wanted = figure.anatomy, [] if scene.hovered is None else [scene.hovered]
        if all_names:
            wanted += [*scene.selected[::-1], anatomy.hips, *np.argsort(-anatomy.joint_radii, kind="stable").tolist()]
        for j in dict.fromkeys(wanted):
            name, radius = anatomy.skeleton.names[j], anatomy.joint_radii[j]
            yield _Label(name, figure.joints[:, j], radius, j in scene.selected, j == scene.hovered)
    if (markers := scene.markers) is not None:
        wanted, chosen = [] if markers.hovered is None else [markers.hovered], set(markers.selected)
        if all_names:
            x, y, _ = camera.project(markers.points)
            in_view = (x >= 0) & (x <= camera.width) & (y >= 0) & (y <= camera.height)
            wanted += [*markers.selected[::-1], *np.flatnonzero(in_view).tolist()]
        for m in dict.fromkeys(wanted):
            yield _Label(
                markers.roster.names[m], markers.points[:, m], markers.radius, m in chosen, m == markers.hovered
            )


def _names(painter: QPainter, scene: Scene, camera: Camera, all_names: bool) -> None:
    """Leaves out any that would cover another."""
    labels = sorted(islice(_labels(scene, camera, all_names), _MOST_NAMES_TRIED), key=lambda label: not label.hovered)
    if not labels:
        return
    seen, metrics = camera.project(np.column_stack([label.place for label in labels])), painter.fontMetrics()
    middle = camera.project(scene.figure.joints[:, scene.figure.anatomy.hips])[0] if scene.figure else camera.width / 2
    view, taken = QRectF(0, 0, camera.width, camera.height), list[QRectF]()
    for label, (x, y, scale) in zip(labels, seen.T.tolist()):
        if not (np.isfinite(x) and view.contains(QPointF(x, y))):
            continue
        name = label.name if label.hovered else label.name.rpartition(":")[2]
        width, height = metrics.horizontalAdvance(name) + 10, metrics.height() + 2
        gap = _NAME_GAP + label.radius * scale
        sides = [QRectF(left, y - height / 2, width, height) for left in (x + gap, x - gap - width)]
        free = (
            box
            for box in (sides[::-1] if x < middle else sides)
            if box.left() >= 0 and box.right() <= camera.width and not any(map(box.intersects, taken))
        )
        if (box := next(free, None)) is not None:
            taken.append(box.adjusted(-1, -1, 1, 1))
            painter.setPen(QPen(colour("muted", 0.8), 0))
            painter.drawLine(QLineF(x, y, box.left() if box.left() > x else box.right(), y))
            tag(painter, box, name, "selected" if label.selected else "text")


def draw_hovered(painter: QPainter, scene: Scene, camera: Camera) -> None:
    _names(painter, scene, camera, all_names=False)


NAMES = ViewportOverlay(
    "names",
    "Joint and marker names",
    partial(_names, all_names=True),
    shortcut="Shift+X",
    icon="tag-text-outline",
    tip="Names of joints and markers",
    z=1,
)

"""What is drawn flat over the figure: trails, local axes, names, and links to a far root."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice, product
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from mocap_studio.gui.viewport.camera.camera import Camera
from mocap_studio.gui.viewport.overlays import marker_marks
from mocap_studio.gui.viewport.render.strokes import dots, lines, rings
from mocap_studio.gui.viewport.scene.figure import Figure
from mocap_studio.gui.viewport.scene.scene import OverlayOptions, Scene, Trail
from mocap_studio.gui.widgets.theme import colour
from mocap_studio.maths import Array

_NAME_GAP = 12
_LONGEST_TAKE_NAME = 140
_NAME_ROWS = (*range(0, -8, -1), *range(1, 16))
"""Enough for eight names, each of which can cover two."""
_MOST_NAMES_TRIED = 200
_CORNERS = np.array(list(product((-1, 1), repeat=3))).T
_EDGES = np.array([(a, a + bit) for a in range(8) for bit in (1, 2, 4) if not a & bit]).T


class _Label(NamedTuple):
    name: str
    place: Array
    radius: float
    selected: bool
    hovered: bool


def draw(painter: QPainter, scene: Scene, camera: Camera, aids: OverlayOptions) -> None:
    if scene.markers is not None:
        marker_marks.draw(painter, scene.markers, camera, on_body=len(scene.solid.bones) > 0)
    for trail in (*scene.trails, *scene.marker_trails):
        _trail(painter, trail, scene.frame, camera)
    if (figure := scene.figure) is not None:
        painter.setPen(QPen(colour("muted", 0.55), 0, Qt.PenStyle.DashLine))
        lines(painter, *(camera.project(figure.points[:, ends]) for ends in figure.anatomy.tethers))
        _segments(painter, scene, figure, camera)
        if aids.local_axes:
            _local_axes(painter, figure, list(scene.selected), camera)
    _names(painter, scene, camera, aids.names)


def _segments(painter: QPainter, scene: Scene, figure: Figure, camera: Camera) -> None:
    """The axes of a rigid body that is seen, and the hollow box of one that is not."""
    radii, seen = figure.anatomy.joint_radii, [j for j in figure.anatomy.segments.tolist() if j not in figure.lost]
    for axis, tone in enumerate("xyz" if seen else ""):
        painter.setPen(QPen(colour(tone), 1.5, c=Qt.PenCapStyle.RoundCap))
        arms = figure.axes[:, axis, seen] * radii[seen]
        lines(painter, *(camera.project(figure.joints[:, seen] + arms * reach) for reach in (1, 2.8)))
    for joint in figure.lost:
        corners = camera.project(figure.joints[:, [joint]] + figure.axes[..., joint] @ _CORNERS * radii[joint])
        painter.setPen(QPen(colour("selected" if joint in scene.selected else "muted", 0.8), 0))
        lines(painter, corners[:, _EDGES[0]], corners[:, _EDGES[1]])


def _trail(painter: QPainter, trail: Trail, frame: int, camera: Camera) -> None:
    """A dot on every frame, so that a pop stands off the line. The past is fainter than what is to come."""
    seen, now = camera.project(trail.points), frame - int(trail.frames[0])
    measured = seen if trail.filled is None else np.where(trail.filled, np.nan, seen)
    if trail.filled is not None and trail.filled.any():
        joins = trail.filled[:-1] | trail.filled[1:]
        painter.setPen(QPen(colour("filled"), 0))
        lines(painter, seen[:, :-1][:, joins], seen[:, 1:][:, joins])
        rings(painter, seen[:, trail.filled], np.full(trail.filled.sum(), 2.4))
    for part, opacity in ((measured[:, : now + 1], 0.7), (measured[:, now:], 1.0)):
        painter.setPen(QPen(colour(trail.tone, opacity * 0.8), 0))
        lines(painter, part[:, :-1], part[:, 1:])
        dots(painter, part, trail.tone, opacity, 2.4)
    if trail.tone != "ghost":
        dots(painter, seen[:, now : now + 1], "playhead", 1, 6)


def _local_axes(painter: QPainter, figure: Figure, selected: list[int], camera: Camera) -> None:
    """Of the selected joints, or else of all."""
    joints = selected or list(range(figure.joints.shape[1]))
    origins, anatomy = figure.joints[:, joints], figure.anatomy
    lengths = np.maximum(anatomy.joint_radii[joints] * (7 if selected else 4), anatomy.height * 0.045 * bool(selected))
    for axis, tone in enumerate("xyz"):
        painter.setPen(QPen(colour(tone), 2 if selected else 1.3, c=Qt.PenCapStyle.RoundCap))
        lines(painter, camera.project(origins), camera.project(origins + figure.axes[:, axis, joints] * lengths))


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


def take_names(painter: QPainter, scene: Scene, camera: Camera, own_name: str) -> None:
    """Above each body, in its tint; a name that would cover another goes higher, or failing that lower."""
    metrics, taken = painter.fontMetrics(), list[QRectF]()
    named = [(other.name, other.figure, other.tint) for other in scene.secondary_takes]
    for name, figure, tint in [(own_name, scene.figure, colour("centre")), *named]:
        if figure is None:
            continue
        hips = figure.points[:, figure.anatomy.hips]
        x, y, _ = camera.project(np.array([hips[0], figure.body[1].max(), hips[2]])).tolist()
        if not 0 <= x <= camera.width:
            continue
        text = metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, _LONGEST_TAKE_NAME)
        width, height = metrics.horizontalAdvance(text) + 10, metrics.height() + 4
        left, top = min(max(x - width / 2, 0), camera.width - width), max(y - height - 4, 0)
        rows = (QRectF(left, top + row * (height + 1), width, height) for row in _NAME_ROWS)
        box = next(box for box in rows if box.top() >= 0 and not any(map(box.intersects, taken)))
        taken.append(box)
        tag(painter, box, text, "text")
        painter.fillRect(QRectF(box.left(), box.bottom() - 2, width, 2), tint)


def tag(painter: QPainter, box: QRectF, text: str, tone: str, ground: str = "window", opacity: float = 0.8) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour(ground, opacity))
    painter.drawRoundedRect(box, 4, 4)
    painter.setPen(colour(tone))
    painter.drawText(box, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, text)

"""Draws characters and sets without OpenGL, as skin.glsl does: for rendered previews, and over a video."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QRect
from PySide6.QtGui import QImage, QPainter

from mocap_studio.gui.viewport.camera.camera import Camera
from mocap_studio.gui.viewport.scene.colouring import rgba
from mocap_studio.gui.viewport.scene.skinned_mesh import SUNK_CM, MeshPart, Posed
from mocap_studio.maths import Array

_LARGEST_DOUBLED = 300_000
"""Pixels. Smaller pictures are drawn at twice the size, for smooth edges."""
_AT_ONCE = 2_000_000


def draw(painter: QPainter, shown: Sequence[Posed], camera: Camera) -> None:
    if not shown:
        return
    scale = 2 if camera.width * camera.height <= _LARGEST_DOUBLED else 1
    canvas = _Canvas(replace(camera, width=camera.width * scale, height=camera.height * scale))
    for posed in shown:
        for piece in posed.skinned_mesh.pieces:
            canvas.add(piece, posed)
    image = QImage(
        canvas.pixels.data, canvas.camera.width, canvas.camera.height, QImage.Format.Format_RGBA8888_Premultiplied
    )
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    painter.drawImage(QRect(0, 0, camera.width, camera.height), image)


class _Canvas:
    """Triangles stay in homogeneous coordinates, so that those which pass behind the camera need no cutting."""

    def __init__(self, camera: Camera) -> None:
        self.camera, self.pixels = camera, np.zeros((camera.width * camera.height, 4), np.uint8)
        self._depths = np.full(len(self.pixels), np.inf)

    def add(self, piece: MeshPart, posed: Posed) -> None:
        mesh, camera = piece.mesh, self.camera
        places, normals = (mesh.positions, mesh.normals) if posed.is_set else mesh.skinned(posed.matrices)
        to_clip = camera.projection @ camera.view
        x, y, z, w = to_clip[:, :3] @ places.T + to_clip[:, 3:]
        corners = np.column_stack([(x + w) * camera.width / 2, (y + w) * camera.height / 2, w])[mesh.triangles]
        edges = np.cross(corners[:, [1, 2, 0]], corners[:, [2, 0, 1]])
        areas = np.einsum("ta,ta->t", edges[:, 0], corners[:, 0])
        drawn = ((areas < 0) if posed.is_set else (np.abs(areas) > 0)) & (corners[..., 2] > 0).any(axis=1)
        # Each row is the plane, over the picture, of one corner's share divided by w.
        shares, triangles = edges[drawn] / areas[drawn, None, None], mesh.triangles[drawn]
        planes = np.einsum("tc,tca->at", z[triangles], shares)
        facing = camera.axes @ normals.T / np.maximum(np.linalg.norm(normals, axis=1), 1e-20)
        values = np.column_stack([_lit(mesh.colours, facing), mesh.uvs, places[:, 1]]).astype(np.float32)
        for owners, columns, rows in self._covered(corners[drawn], shares):
            depths = planes[0, owners] * (columns + 0.5) + planes[1, owners] * (rows + 0.5) + planes[2, owners]
            depths[depths < -1] = np.nan
            at = rows * camera.width + columns
            np.fmin.at(self._depths, at, depths)
            seen = np.flatnonzero(depths == self._depths[at])
            own = shares[owners[seen]]
            mix = own[..., 0] * (columns[seen, None] + 0.5) + own[..., 1] * (rows[seen, None] + 0.5) + own[..., 2]
            mix = (mix / mix.sum(axis=1, keepdims=True)).astype(np.float32)
            self._paint(at[seen], np.einsum("pc,pcv->pv", mix, values[triangles[owners[seen]]]), piece, posed)

    def _covered(self, corners: Array, shares: Array) -> Iterator[tuple[Array, Array, Array]]:
        """Batches of the pixels within triangles: which triangle, the column, and the row."""
        width, height = self.camera.width, self.camera.height
        with np.errstate(divide="ignore", invalid="ignore"):
            ahead, levels = (corners[..., 2] > 0).all(axis=1), corners[..., 1] / corners[..., 2]
        tops, bottoms = np.where(ahead, levels.min(axis=1), 0), np.where(ahead, levels.max(axis=1), height)
        for owners, rows in _runs(tops, bottoms, height):
            slopes, rests = shares[owners, :, 0], shares[owners, :, 1] * (rows[:, None] + 0.5) + shares[owners, :, 2]
            crossings = -rests / np.where(slopes == 0, 1e-100, slopes)
            lefts = np.where(slopes >= 0, crossings, 0).max(axis=1)
            for spans, columns in _runs(lefts, np.where(slopes < 0, crossings, width).min(axis=1), width):
                yield owners[spans], columns, rows[spans]

    def _paint(self, at: Array, values: Array, piece: MeshPart, posed: Posed) -> None:
        colours = values[:, :3].clip(0, 1)
        if piece.pixels is None:
            colours *= 255
        else:
            size = np.array(piece.pixels.shape[:2])
            rows, columns = (np.floor(values[:, [4, 3]] * size).astype(int) % size).T
            colours *= piece.pixels[rows, columns, :3]
        if not posed.is_set:
            colours[values[:, 5] < -SUNK_CM] = rgba("error")[:3] * 220
        self.pixels[at, :3], self.pixels[at, 3] = colours, 255


def _runs(lows: Array, highs: Array, limit: int) -> Iterator[tuple[Array, Array]]:
    """Batches of the pixels whose middles are between a low and its high: which pair, and the pixel."""
    starts, stops = (np.ceil(ends - 0.5).clip(0, limit).astype(int) for ends in (lows, highs))
    counts = np.maximum(stops - starts, 0)
    for pairs in np.split(np.arange(len(counts)), np.flatnonzero(np.diff(counts.cumsum() // _AT_ONCE)) + 1):
        own = counts[pairs]
        yield pairs.repeat(own), np.arange(own.sum()) + (starts[pairs] - own.cumsum() + own).repeat(own)


def _lit(colours: Array, facing: Array) -> Array:
    """The lights of common.glsl. facing: (3, n), as the camera sees it."""
    key, fill, gloss = (np.array([[-0.48, 0.62, 0.62], [0.8, -0.1, 0.59], [-0.267, 0.344, 0.9]]) @ facing).clip(0)[
        ..., None
    ]
    light = 0.17 + 0.06 * facing[1, :, None] + key * (0.92, 0.9, 0.86) + fill * (0.2, 0.23, 0.28)
    return np.sqrt(colours**2 * light + 0.16 * gloss**32 + 0.07 * (1 - np.abs(facing[2, :, None])).clip(0) ** 3)

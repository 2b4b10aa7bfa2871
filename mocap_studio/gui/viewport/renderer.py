"""Draws a scene with OpenGL 3.3.

The floor smooths its own lines. The figures are drawn at twice the size and scaled down, only within the rectangle
that they cover: in software that costs a fraction of multisampling the whole view.
"""

from __future__ import annotations

import numpy as np
from OpenGL import GL
from PySide6.QtGui import QImage

from mocap_studio.gui.viewport import meshes
from mocap_studio.gui.viewport.camera import Camera
from mocap_studio.gui.viewport.figure import Solids
from mocap_studio.gui.viewport.floor import SHADOW_SLANT, Grid, shadows_of
from mocap_studio.gui.viewport.gl_objects import Batch, Target, program, upload
from mocap_studio.gui.viewport.scene import Scene, rgba
from mocap_studio.maths import Array, vectors
from mocap_studio.model.space import Space

_SQUARE = np.array([[-1, -1], [-1, 1], [1, 1], [-1, -1], [1, 1], [1, -1]])
_SOLID_ROW = (3, 3, 3, 3, 4)
_LARGEST_DOUBLED = 4096
_SHADOW_BLUR = 0.018
_SHADOW_BLUR_PER_CM = 0.045
"""In body heights at the floor, and in centimetres more for each centimetre above it."""


class Renderer:
    """Its context must be current."""

    def __init__(self) -> None:
        self._floor = Batch(program("floor"), _SQUARE, (2,))
        self._overlay = Batch(program("layer"), _SQUARE, (2,))
        self._shadows = Batch(program("shadow"), _SQUARE, (2,), (4, 4))
        self._balls = Batch(program("ball"), _SQUARE, (2,), (4, 4))
        self._bones = Batch(program("bone"), meshes.bone(), (3, 3), _SOLID_ROW)
        self._heads = Batch(program("head"), meshes.head(), (3, 3), _SOLID_ROW)
        self._picture, self._layer = Target(with_depth=False), Target(with_depth=True)
        self._pixels = np.empty((0, 0), np.uint32)
        GL.glBindBufferBase(GL.GL_UNIFORM_BUFFER, 0, GL.glGenBuffers(1))
        GL.glBlendFunc(GL.GL_ONE, GL.GL_ONE_MINUS_SRC_ALPHA)
        GL.glFrontFace(GL.GL_CW)  # The picture is drawn upside down, as an image is stored.

    def draw(self, scene: Scene, camera: Camera, pixel_ratio: float) -> QImage:
        width, height = (max(round(side * pixel_ratio), 1) for side in (camera.width, camera.height))
        grid = Grid.seen_by(camera)
        upload(GL.GL_UNIFORM_BUFFER, _settings(scene, camera, grid, pixel_ratio))
        casters = _casters(scene) if grid.is_floor and camera.view[:3, 3] @ camera.axes[:, 1] < 0 else np.empty((0, 8))
        box = _covered(scene, casters, camera, pixel_ratio, (width, height))
        if box is not None:
            scale = 2 if max(width, height) <= _LARGEST_DOUBLED else 1
            self._layer.use(width * scale, height * scale)
            self._draw_figures(scene, casters, [side * scale for side in box])
        self._picture.use(width, height)
        GL.glDisable(GL.GL_SCISSOR_TEST)
        GL.glDisable(GL.GL_BLEND)
        self._floor.draw()
        if box is not None:
            _draw_within(box)
            self._layer.offer_to_shaders()
            self._overlay.draw()
        return self._read(width, height, pixel_ratio)

    def _draw_figures(self, scene: Scene, casters: Array, box: list[int]) -> None:
        _draw_within(box)
        GL.glClear(GL.GL_COLOR_BUFFER_BIT | GL.GL_DEPTH_BUFFER_BIT)
        GL.glBlendEquation(GL.GL_MAX)  # Shadows that overlap are no darker.
        self._shadows.draw(casters)
        GL.glBlendEquation(GL.GL_FUNC_ADD)
        GL.glEnable(GL.GL_DEPTH_TEST)
        GL.glEnable(GL.GL_CULL_FACE)
        for solids in (scene.solid, scene.translucent):
            self._balls.draw(solids.balls)
            self._heads.draw(solids.heads)
            self._bones.draw(solids.bones)
        GL.glDisable(GL.GL_CULL_FACE)
        GL.glDisable(GL.GL_DEPTH_TEST)

    def _read(self, width: int, height: int, pixel_ratio: float) -> QImage:
        if self._pixels.shape != (height, width):
            self._pixels = np.empty((height, width), np.uint32)
        GL.glReadPixels(0, 0, width, height, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE, self._pixels.view(np.uint8))
        image = QImage(self._pixels.data, width, height, QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(pixel_ratio)
        return image


def _draw_within(box: list[int]) -> None:
    GL.glScissor(*box)
    GL.glEnable(GL.GL_SCISSOR_TEST)
    GL.glEnable(GL.GL_BLEND)


def _settings(scene: Scene, camera: Camera, grid: Grid, pixel_ratio: float) -> Array:
    """The block `Settings` of common.glsl."""
    space = scene.figure.anatomy.space if scene.figure else Space()
    grid_to_screen = (camera.projection @ camera.view)[np.ix_([0, 1, 3], [*grid.axes, 3])]
    screen_to_grid = np.eye(4)
    screen_to_grid[:3, :3] = np.linalg.pinv(grid_to_screen)
    return np.concatenate(
        [
            *(matrix.T.ravel() for matrix in (camera.view, camera.projection, screen_to_grid)),
            *(rgba(tone) for tone in ("sky", "floor", "muted", *grid.axis_tones(space))),
            [*camera.target[list(grid.axes)], grid.step, grid.reach],
            [pixel_ratio, camera.orthographic, *SHADOW_SLANT],
        ]
    )


def _capsules(solids: Solids) -> tuple[Array, Array, Array]:
    """Starts (3, n), ends (3, n) and radii that hold the bones and heads."""
    bones, heads = solids.bones.T, solids.heads.T
    starts = np.hstack([bones[9:12], heads[9:12] - heads[3:6] * 0.3])
    ends = np.hstack([bones[9:12] + bones[3:6], heads[9:12] + heads[3:6] * 0.3])
    return starts, ends, vectors.length(np.hstack([bones[:3], heads[6:9]]))


def _casters(scene: Scene) -> Array:
    """Rows for shadow.glsl: each end of a capsule, and how far its shadow reaches from there."""
    starts, ends, radii = _capsules(scene.solid)
    blur = radii + (_SHADOW_BLUR * scene.figure.anatomy.height if scene.figure else 0)
    return np.vstack([part for end in (starts, ends) for part in (end, blur + _SHADOW_BLUR_PER_CM * abs(end[1]))]).T


def _covered(scene: Scene, casters: Array, camera: Camera, ratio: float, size: tuple[int, int]) -> list[int] | None:
    """The left, top, width and height of the pixels that figures and shadows may touch."""
    starts, ends, radii = _capsules(Solids.joined([scene.solid, scene.translucent]))
    balls, feet = scene.solid.balls.T, casters.reshape(-1, 4).T
    x, y, scale = camera.project(np.hstack([starts, ends, balls[:3], shadows_of(feet[:3])]))
    if not len(x):
        return None
    if np.isnan(x).any():
        return [0, 0, *size]
    pad = np.concatenate([radii, radii, balls[3], feet[3]]) * scale * 1.3 + 2
    edges = np.array([[(x - pad).min(), (y - pad).min()], [(x + pad).max(), (y + pad).max()]])
    low, high = np.clip(edges * ratio, 0, size).astype(int)
    return [*low.tolist(), *(high - low).tolist()] if (high > low).all() else None

"""Draws a scene with OpenGL 3.3.

The floor smooths its own lines. The figures are drawn at twice the size on a layer just large enough for them, and
scaled down: in software that costs a fraction of multisampling the whole view.
"""

from __future__ import annotations

import numpy as np
from OpenGL import GL
from PySide6.QtGui import QImage

from mocap_studio.gui.viewport.camera.camera import Camera
from mocap_studio.gui.viewport.render import coverage
from mocap_studio.gui.viewport.render.gl_objects import Batch, Target, program, upload
from mocap_studio.gui.viewport.render.skins import Skins
from mocap_studio.gui.viewport.scene import meshes
from mocap_studio.gui.viewport.scene.colouring import rgba
from mocap_studio.gui.viewport.scene.floor import SHADOW_SLANT, Grid
from mocap_studio.gui.viewport.scene.scene import Scene
from mocap_studio.maths import Array

_SQUARE = np.array([[-1, -1], [-1, 1], [1, 1], [-1, -1], [1, 1], [1, -1]])
_SOLID_ROW = (3, 3, 3, 3, 4)
_LARGEST_DOUBLED = 4000
_LAYER_SPARE = 64
_SOFTWARE = (b"llvmpipe", b"softpipe", b"SwiftShader", b"Basic Render")


class Renderer:
    """Its context must be current."""

    def __init__(self) -> None:
        self._floor = Batch(program("floor"), _SQUARE, (2,))
        self._overlay = Batch(program("layer"), _SQUARE, (2,), (4, 4))
        self._shadows = Batch(program("shadow"), _SQUARE, (2,), (4, 4))
        self._balls = Batch(program("ball"), _SQUARE, (2,), (4, 4))
        self._bones = Batch(program("solid", "bone"), meshes.bone(), (3, 3), _SOLID_ROW)
        self._heads = Batch(program("solid", "head"), meshes.head(), (3, 3), _SOLID_ROW)
        self._boxes = Batch(program("solid", "bone"), meshes.box(), (3, 3), _SOLID_ROW)
        self._skins: Skins | None = None
        self._picture, self._layer = Target(with_depth=False), Target(with_depth=True)
        self._in_software = any(name in GL.glGetString(GL.GL_RENDERER) for name in _SOFTWARE)
        self._pixels = np.empty((0, 0), np.uint32)
        GL.glBindBufferBase(GL.GL_UNIFORM_BUFFER, 0, GL.glGenBuffers(1))
        GL.glEnable(GL.GL_BLEND)
        GL.glBlendFunc(GL.GL_ONE, GL.GL_ONE_MINUS_SRC_ALPHA)
        GL.glFrontFace(GL.GL_CW)  # The picture is drawn upside down, as an image is stored.

    def draw(self, scene: Scene, camera: Camera, pixel_ratio: float) -> QImage:
        width, height = (max(round(side * pixel_ratio), 1) for side in (camera.width, camera.height))
        grid = Grid.seen_by(camera)
        upload(GL.GL_UNIFORM_BUFFER, _settings(scene, camera, grid, pixel_ratio))
        casters = coverage.casters(scene, camera, grid)
        strips = np.round(coverage.strips(scene, casters, camera) * pixel_ratio).astype(int)
        if strips.size:
            strips = self._prepare_layer(strips, width, height, self._fineness(scene, width, height))
            self._draw_figures(scene, casters)
        self._picture.use(width, height)
        GL.glViewport(0, 0, width, height)
        self._draw_floor(width, height, int(coverage.horizon(camera, grid) * height))
        if strips.size:
            self._layer.offer_to_shaders()
            self._overlay.draw(strips)
        return self._read(width, height, pixel_ratio)

    def _fineness(self, scene: Scene, width: int, height: int) -> int:
        """A set may fill the view, and software cannot draw all of that at twice the size and keep up."""
        too_slow = self._in_software and any(posed.is_set for posed in scene.meshes)
        return 1 if too_slow or max(width, height) > _LARGEST_DOUBLED else 2

    def _prepare_layer(self, strips: Array, width: int, height: int, scale: int) -> Array:
        """strips: (2 corners, 2, n) in pixels. Returns their rows for layer.glsl."""
        low, size = strips[0].min(axis=1), np.array(self._layer.size)
        needed = (strips[1].max(axis=1) - low) * scale
        if (needed > size).any() or (size > needed * 1.3 + 2 * _LAYER_SPARE).any():
            size = needed + _LAYER_SPARE
        self._layer.use(*size.tolist())
        left, top = (-low * scale).tolist()
        GL.glViewport(left, top, width * scale, height * scale)
        in_picture, on_layer = strips / [[width], [height]], (strips - low[:, None]) * scale / size[:, None]
        return np.concatenate([in_picture, on_layer]).reshape(8, -1).T

    def _draw_floor(self, width: int, height: int, horizon: int) -> None:
        GL.glClearColor(*rgba("sky")[[2, 1, 0, 3]].tolist())
        GL.glClear(GL.GL_COLOR_BUFFER_BIT)
        GL.glDisable(GL.GL_BLEND)
        GL.glEnable(GL.GL_SCISSOR_TEST)
        GL.glScissor(0, horizon, width, height - horizon)
        self._floor.draw()
        GL.glDisable(GL.GL_SCISSOR_TEST)
        GL.glEnable(GL.GL_BLEND)

    def _draw_figures(self, scene: Scene, casters: Array) -> None:
        GL.glClearColor(0, 0, 0, 0)
        GL.glClear(GL.GL_COLOR_BUFFER_BIT | GL.GL_DEPTH_BUFFER_BIT)
        GL.glBlendEquation(GL.GL_MAX)  # Shadows that overlap are no darker.
        self._shadows.draw(casters.reshape(8, -1).T)
        GL.glBlendEquation(GL.GL_FUNC_ADD)
        GL.glEnable(GL.GL_DEPTH_TEST)
        if scene.meshes or self._skins:
            self._skins = self._skins or Skins()
            self._skins.draw(scene.meshes)
        if any(posed.is_set for posed in scene.meshes):
            self._shade_the_set(casters)
        if scene.has_character:  # What shows of the skeleton shows through.
            GL.glClear(GL.GL_DEPTH_BUFFER_BIT)
        GL.glEnable(GL.GL_CULL_FACE)
        for solids in (scene.solid.shown(), scene.translucent):
            self._balls.draw(solids.balls)
            self._heads.draw(solids.heads)
            self._bones.draw(solids.bones)
            self._boxes.draw(solids.boxes)
        GL.glDisable(GL.GL_CULL_FACE)
        GL.glDisable(GL.GL_DEPTH_TEST)

    def _shade_the_set(self, casters: Array) -> None:
        """A floor of its own has covered the shadows."""
        GL.glDisable(GL.GL_CULL_FACE)
        GL.glEnable(GL.GL_POLYGON_OFFSET_FILL)
        GL.glPolygonOffset(-1, -8)
        GL.glDepthMask(False)
        GL.glBlendFuncSeparate(GL.GL_ZERO, GL.GL_ONE_MINUS_SRC_ALPHA, GL.GL_ZERO, GL.GL_ONE)
        self._shadows.draw(casters.reshape(8, -1).T)
        GL.glBlendFunc(GL.GL_ONE, GL.GL_ONE_MINUS_SRC_ALPHA)
        GL.glDepthMask(True)
        GL.glDisable(GL.GL_POLYGON_OFFSET_FILL)

    def _read(self, width: int, height: int, pixel_ratio: float) -> QImage:
        if self._pixels.shape != (height, width):
            self._pixels = np.empty((height, width), np.uint32)
        GL.glReadPixels(0, 0, width, height, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE, self._pixels.view(np.uint8))
        image = QImage(self._pixels.data, width, height, QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(pixel_ratio)
        return image


def _settings(scene: Scene, camera: Camera, grid: Grid, pixel_ratio: float) -> Array:
    """The block `Settings` of common.glsl."""
    grid_to_screen = (camera.projection @ camera.view)[np.ix_([0, 1, 3], [*grid.axes, 3])]
    grid_to_screen[:, :2] *= grid.step
    screen_to_grid = np.eye(4)
    screen_to_grid[:3, :3] = np.linalg.inv(grid_to_screen) if np.linalg.det(grid_to_screen) else 0
    return np.concatenate(
        [
            *(matrix.T.ravel() for matrix in (camera.view, camera.projection, screen_to_grid)),
            rgba("sky"),
            (rgba("floor") + rgba("sky")) / 2 if camera.orthographic else rgba("floor"),
            *(rgba(tone) for tone in ("muted", *grid.axis_tones(scene.space))),
            [*camera.target[list(grid.axes)] / grid.step, grid.step / grid.reach, pixel_ratio],
            [*SHADOW_SLANT, 0, 0],
        ]
    )
